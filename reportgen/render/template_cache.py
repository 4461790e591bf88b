"""Compiled templates, kept between reports and between runs: compiling takes longer than drawing."""

import hashlib
from contextlib import suppress
from pathlib import Path
from types import CodeType

import jinja2
from jinja2.bccache import Bucket

from reportgen.render.own_templates import PREFIX
from reportgen.scratch import cache_folder


class TemplateCache(jinja2.FileSystemBytecodeCache):
    """Jinja's cache, for the built-in templates alone. A fault in it costs only the time to compile."""

    def __init__(self) -> None:
        self._folder = cache_folder()
        self._loaded: dict[tuple[str, str], CodeType | None] = {}
        super().__init__(str(self._folder))
        # Jinja runs our filters on constants as it compiles, so their code shapes each entry too.
        modules = b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py"))))
        self._compiler = jinja2.__version__ + hashlib.sha256(modules).hexdigest()

    def get_source_checksum(self, source: str) -> str:
        return super().get_source_checksum(self._compiler + source)

    def get_cache_key(self, name: str, filename: str | None = None) -> str:
        """The key is empty for a template that is not to be kept."""
        return super().get_cache_key(name, filename) if self._folder and not name.startswith(PREFIX) else ""

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._loaded.get((bucket.key, bucket.checksum))
        if bucket.key and not bucket.code:
            with suppress(Exception):  # unpickling raises whatever the damage leads to
                super().load_bytecode(bucket)
                self._loaded[bucket.key, bucket.checksum] = bucket.code

    def dump_bytecode(self, bucket: Bucket) -> None:
        if bucket.key:
            with suppress(OSError):
                super().dump_bytecode(bucket)
