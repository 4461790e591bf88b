"""Model evaluation reports that explain which metric matters and why."""

from reportgen.errors import ReportgenError
from reportgen.version import __version__

__all__ = ["ReportgenError", "__version__"]
