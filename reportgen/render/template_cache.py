"""Compiled templates, kept between reports and between runs: compiling takes longer than drawing."""

import hashlib
import os
import sys
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from tempfile import NamedTemporaryFile

import jinja2
from jinja2 import BytecodeCache, Environment
from jinja2.bccache import Bucket

from reportgen.render.own_templates import PREFIX

SEAL_BYTES = hashlib.sha256().digest_size


class TemplateCache(BytecodeCache):
    """Jinja checks each entry against its template's text. Whatever fails here, it compiles afresh."""

    def __init__(self) -> None:
        self._compiled: dict[str, bytes] = {}
        self._ours: set[str] = set()  # a user's templates are never written to disk

    def get_bucket(self, environment: Environment, name: str, filename: str | None, source: str) -> Bucket:
        if not name.startswith(PREFIX):
            self._ours.add(self.get_cache_key(name, filename))
        return super().get_bucket(environment, name, filename, source)

    def load_bytecode(self, bucket: Bucket) -> None:
        if bucket.key not in self._compiled and (file := self._file_for(bucket)):
            with suppress(OSError):
                stored = file.read_bytes()
                if stored[:SEAL_BYTES] == self._seal(stored[SEAL_BYTES:]):
                    self._compiled[bucket.key] = stored[SEAL_BYTES:]
        if bucket.key in self._compiled:
            bucket.bytecode_from_string(self._compiled[bucket.key])

    def dump_bytecode(self, bucket: Bucket) -> None:
        code = self._compiled[bucket.key] = bucket.bytecode_to_string()
        if file := self._file_for(bucket):
            with suppress(OSError):
                _write_whole(file, self._seal(code) + code)

    def _file_for(self, bucket: Bucket) -> Path | None:
        return self._folder / bucket.key if self._folder and bucket.key in self._ours else None

    def _seal(self, code: bytes) -> bytes:
        return hashlib.sha256(self._compiler + code).digest()

    @cached_property
    def _compiler(self) -> bytes:
        """What else shapes the code: Jinja runs our filters on constants as it compiles."""
        digest = hashlib.sha256(f"{sys.version} {jinja2.__version__}".encode())
        for module in sorted(Path(__file__).parent.glob("*.py")):
            digest.update(module.read_bytes())
        return digest.digest()

    @cached_property
    def _folder(self) -> Path | None:
        """The entries are run as code, so no one else may be able to write them."""
        try:
            configured = Path(os.environ.get("XDG_CACHE_HOME", ""))
            folder = (configured if configured.is_absolute() else Path.home() / ".cache") / "reportgen"
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.stat()
        except (OSError, RuntimeError):  # read-only, or no home
            return None
        if sys.platform == "win32":
            return folder if folder.is_relative_to(Path.home()) else None
        return folder if status.st_uid == os.geteuid() and not status.st_mode & 0o022 else None


def _write_whole(file: Path, content: bytes) -> None:
    """Other runs may be reading it."""
    with NamedTemporaryFile(dir=file.parent, delete=False) as draft:
        try:
            draft.write(content)
            draft.close()
            Path(draft.name).replace(file)
        finally:
            Path(draft.name).unlink(missing_ok=True)
