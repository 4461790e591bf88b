"""How the document looks."""

import base64
import re
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from reportgen.config.sections import Section
from reportgen.config.values import AnyCase, File, InputPath, Invalid, Labels, Text

LARGEST_LOGO = 100_000
SIGNATURES = {rb"\x89PNG": "png", rb"\xff\xd8\xff": "jpeg", rb"(?s).{0,2000}<svg": "svg+xml"}


def _colour(text: str) -> str:
    if not re.fullmatch(r"#?([0-9a-fA-F]{3}){1,2}", text.strip()):
        raise Invalid(f"{text!r} is not a colour", 'write it in hex, in quotes: "#0b4f86"')
    return "#" + text.strip().removeprefix("#")


def _data_uri(logo: InputPath) -> str:
    try:
        with logo.path.open("rb") as file:
            image = file.read(LARGEST_LOGO + 1)
    except OSError as error:
        raise Invalid(f"cannot read the logo: {error.strerror}", "paths are relative to the config") from None
    if len(image) > LARGEST_LOGO:
        raise Invalid(f"a logo may hold {LARGEST_LOGO // 1000} kB at most", "save it about 400 pixels wide")
    kind = next((kind for start, kind in SIGNATURES.items() if re.match(start, image)), None)
    if kind is None:
        raise Invalid("the logo is not a PNG, JPEG or SVG image", "save it as one of those")
    return f"data:image/{kind};base64,{base64.b64encode(image).decode()}"


def _readable(logo: InputPath) -> InputPath:
    _data_uri(logo)
    return logo


class Style(Section):
    authors: Labels = Field((), description="Names to print under the title.")
    logo: Annotated[File, AfterValidator(_readable)] | None = Field(
        None, description="A PNG, JPEG or SVG file of up to 100 kB."
    )
    accent: Annotated[Text, AfterValidator(_colour)] | None = Field(
        None, description='The colour of the title and section numbers, as "#0b4f86".'
    )
    paper: Annotated[Literal["a4", "letter", "A4", "Letter"], AnyCase] | None = Field(
        None, description="`A4`, the default, or `letter`."
    )
    number_prefix: Text | None = Field(
        None, description="Goes before table and figure numbers; S in an appendix."
    )

    def stored(self) -> dict[str, str | list[str]]:
        """The logo is embedded, so that results.json alone can give the same report."""
        logo = self.logo and _data_uri(self.logo)
        values = dict(self) | {"authors": list(self.authors), "logo": logo}
        return {key: value for key, value in values.items() if value}
