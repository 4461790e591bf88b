"""The read stage: the files that a config names, to a Dataset."""

from reportgen.read.dataset import read
from reportgen.read.logs import log_files, models_in_logs, truth_files
from reportgen.read.sources.files import NoData
from reportgen.read.sources.log_files import LogFiles

__all__ = ["LogFiles", "NoData", "log_files", "models_in_logs", "read", "truth_files"]
