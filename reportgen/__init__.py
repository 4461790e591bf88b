"""Model evaluation reports that explain which metric matters and why."""

from importlib import import_module
from typing import TYPE_CHECKING

from reportgen.errors import ReportgenError
from reportgen.version import __version__

__all__ = ["Report", "ReportgenError", "__version__", "evaluate", "run"]

if TYPE_CHECKING:
    from reportgen.api import Report, evaluate, run
else:
    # Imported on first use, so that the command line does not wait for pandas.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'reportgen' has no attribute {name!r}")
        return getattr(import_module("reportgen.api"), name)

    def __dir__():
        return __all__
