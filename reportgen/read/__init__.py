"""The read stage: the files that a config names, to a Dataset."""

from reportgen.read.dataset import read

__all__ = ["read"]
