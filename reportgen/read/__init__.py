"""The read stage: the files that a config names, to a Dataset."""

from reportgen.read.dataset import read
from reportgen.read.files import NoData
from reportgen.read.logs import log_files, truth_files

__all__ = ["NoData", "log_files", "read", "truth_files"]
