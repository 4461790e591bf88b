"""HTML to PDF, without fetching anything."""

import contextlib
import io
import os
import platform
import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from reportgen.errors import MachineError
from reportgen.render.pdf_tags import finish_tags
from reportgen.scratch import scratch_folder

LINUX_COMMANDS = {
    "debian": "sudo apt-get install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0",
    "fedora": "sudo dnf install pango",
    "rhel": "sudo dnf install pango",
    "arch": "sudo pacman -S pango",
    "alpine": "apk add pango",
    "suse": "sudo zypper install libpango-1_0-0",
}
SPACE_BEFORE_INLINE = re.compile(r"(?<=[^\s>])(\s|&nbsp;)(?=<(?:span|a|b|code)\b)")
EPOCH = datetime.fromtimestamp(0, UTC)  # an attachment must have a date; a real one would change the bytes


@dataclass(frozen=True)
class Pdf:
    content: bytes
    archival: bool  # whether it is PDF/A


def pango_install_command() -> str:
    if sys.platform == "darwin":
        return "brew install pango"
    if sys.platform == "win32":
        return "pacman -S mingw-w64-x86_64-pango, in a shell of MSYS2 (https://www.msys2.org)"
    try:
        release = platform.freedesktop_os_release()
    except OSError:
        release = {}
    kinds = f"{release.get('ID', '')} {release.get('ID_LIKE', '')}".split()
    return next(
        (LINUX_COMMANDS[k] for k in kinds if k in LINUX_COMMANDS), "install your system's `pango` package"
    )


def load_weasyprint() -> Any:
    try:
        # Without Pango, the import prints a banner before it fails.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            import weasyprint
    except OSError as error:
        what = "the PDF was not written, because the Pango library is missing"
        raise MachineError(
            what, f"{pango_install_command()}\nor ask for HTML alone: --format html"
        ) from error
    return weasyprint


@contextlib.contextmanager
def fixed_clock() -> Iterator[None]:
    """fontTools stamps the fonts that it subsets with the time, unless this variable is set."""
    was_set = "SOURCE_DATE_EPOCH" in os.environ
    os.environ.setdefault("SOURCE_DATE_EPOCH", "0")
    try:
        yield
    finally:
        if not was_set:
            os.environ.pop("SOURCE_DATE_EPOCH", None)


def with_even_lines(html: str) -> str:
    """WeasyPrint ends a line after one word when a run of text fits but for its last space."""
    html = re.sub(r"[ \n]+(?=</(?:t[dh]|p|li|caption|figcaption)>)", "", html)
    return SPACE_BEFORE_INLINE.sub(r"<span>\1</span>", html)


def to_pdf(html: str, attached: Mapping[str, bytes], archival: bool = True) -> Pdf:
    """Write a tagged PDF. It is PDF/A-3a and PDF/UA-1 unless a letter is in no font, which both forbid."""
    weasyprint = load_weasyprint()
    fetcher = weasyprint.urls.URLFetcher(allowed_protocols={"data"})
    options = {
        "pdf_variant": "pdf/a-3a" if archival else None,
        "pdf_tags": True,
        "attachments": [
            weasyprint.Attachment(
                file_obj=io.BytesIO(content), name=name, created=EPOCH, modified=EPOCH, relationship="Data"
            )
            for name, content in attached.items()
        ],
    }
    with fixed_clock(), scratch_folder() as scratch:
        fonts = weasyprint.text.fonts.FontConfiguration()
        # WeasyPrint has no setting for this, and removes a folder of its own only if it is garbage-collected.
        fonts._folder = scratch
        pages = weasyprint.HTML(string=with_even_lines(html), url_fetcher=fetcher).render(fonts, **options)
        content = bytes(pages.write_pdf(finisher=finish_tags, **options))
    # Only drawing the text shows for certain which letters are missing.
    if archival and any(font.missing for font in pages.fonts.values()):
        return to_pdf(html, attached, archival=False)
    return Pdf(content, archival)
