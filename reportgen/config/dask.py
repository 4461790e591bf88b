"""The `dask` section."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from reportgen.config.sections import Section
from reportgen.config.values import Invalid, Text


def _address(text: str) -> str:
    found = re.fullmatch(r"(?:(?:tcp|tls)://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):([0-9]{1,5})", text)
    if not found or not 0 < int(found[1]) < 2**16:
        raise Invalid("this is not a scheduler's address", "write it as tcp://HOST:8786 or tls://HOST:8786")
    return text


class Dask(Section):
    scheduler: Annotated[Text, AfterValidator(_address)] = Field(description="As in tcp://HOST:8786.")
