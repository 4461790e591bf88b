"""YAML to a validated Config."""

from reportgen.config.load import config_from, load_config
from reportgen.config.schema import Config, Model
from reportgen.config.sections import Columns, Format, Reading, Requirement, Slicing, ThresholdRule
from reportgen.config.values import InputPath

__all__ = [
    "Columns",
    "Config",
    "Format",
    "InputPath",
    "Model",
    "Reading",
    "Requirement",
    "Slicing",
    "ThresholdRule",
    "config_from",
    "load_config",
]
