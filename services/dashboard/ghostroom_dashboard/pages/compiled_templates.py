"""Compiling a table's templates is a quarter of the dashboard's start, during which every game waits."""

from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket


class CompiledTemplates(jinja2.BytecodeCache):
    """Kept as Python keeps its own, and done without where the folder cannot be written.

    Jinja notices a changed template. The seal also notices another Jinja, another `recipe` for the
    environment, and a file that a power cut has left half written.
    """

    def __init__(self, folder: Path, recipe: bytes) -> None:
        self._folder = folder
        self._maker = jinja2.__version__.encode() + recipe

    def load_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            seal, _, code = (self._folder / bucket.key).read_bytes().partition(b"\n")
            if seal == self._seal(code):
                bucket.bytecode_from_string(code)

    def dump_bytecode(self, bucket: Bucket) -> None:
        code = bucket.bytecode_to_string()
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            (self._folder / bucket.key).write_bytes(self._seal(code) + b"\n" + code)

    def _seal(self, code: bytes) -> bytes:
        return sha256(self._maker + code).hexdigest().encode()
