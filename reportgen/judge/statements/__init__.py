"""What a report concludes, as values that a test can assert without knowing their wording.

Statements follow from the results alone and are not stored, so a results.json of any release gets them.
`TooExtreme` in calibration.py is worded by the macro `too_extreme` in templates/statements/calibration.html.
"""

from typing import dataclass_transform

from msgspec import Struct
from pydantic.alias_generators import to_snake


@dataclass_transform(frozen_default=True)
class Statement(Struct, frozen=True):
    """A conclusion, with the facts that its sentences need. As dataclasses, they slowed every start."""

    @classmethod
    def topic(cls) -> str:
        return cls.__module__.rpartition(".")[2]

    @classmethod
    def kind(cls) -> str:
        return to_snake(cls.__name__)
