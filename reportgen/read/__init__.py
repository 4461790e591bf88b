"""The read stage: the files that a config names, to a Dataset."""

from reportgen.read.dataset import read
from reportgen.read.logs import log_files, truth_files
from reportgen.read.sources.files import NoData

__all__ = ["NoData", "log_files", "read", "truth_files"]
