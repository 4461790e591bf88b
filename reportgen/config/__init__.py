"""YAML to a validated Config."""

from reportgen.config.load import config_from, load_config, of_model, with_models
from reportgen.config.output import DEFAULT_FORMATS, Format, checked_formats
from reportgen.config.requirement import Requirement
from reportgen.config.schema import Config, Model
from reportgen.config.sections import Columns, DataPath, Reading, Where
from reportgen.config.slicing import CROSS, Slicing
from reportgen.config.threshold import ThresholdRule
from reportgen.config.values import InputPath

__all__ = [
    "CROSS",
    "DEFAULT_FORMATS",
    "Columns",
    "Config",
    "DataPath",
    "Format",
    "InputPath",
    "Model",
    "Reading",
    "Requirement",
    "Slicing",
    "ThresholdRule",
    "Where",
    "checked_formats",
    "config_from",
    "load_config",
    "of_model",
    "with_models",
]
