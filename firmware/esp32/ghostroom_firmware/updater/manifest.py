"""A manifest whose signature is good.

It stays in the pieces that it came in, and its files are parsed one at a time: after some play, the heap has
no gap for the whole text, and no room for all that it says.
"""

import json
import re
import sys

from .. import reasons
from ..reasons import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

LONGEST_PATH = 100
_NAME = "^[A-Za-z0-9_][A-Za-z0-9_.-]*$"


class Manifest:
    def __init__(self, pieces: "list[bytes]") -> None:
        self.size = sum(map(len, pieces))
        self._pieces = pieces
        head = b"".join(pieces[:2]).split(b"[", 1)[0] + b"[]}"  # `files` is the only list, and comes last
        self._head = _parse(head, format=int, counter=int, version=str, micropython=str)
        self.version: str = self._head["version"]
        self.is_app: bool = self._head.get("part") == "app"

    def files(self) -> "Iterator[tuple[str, int, str]]":
        rest = b""
        for piece in self._pieces:
            entries = (rest + piece).split(b"}")
            rest = entries.pop()
            for entry in entries:
                if b"{" in entry:
                    file = _parse(entry[entry.rfind(b"{") :] + b"}", path=str, size=int, sha256=str)
                    yield file["path"], file["size"], file["sha256"]

    def check_address(self, model: str, device_id: str, counter: int, highest: int) -> None:
        head = self._head
        if head.get("model") != model:
            raise Refusal(reasons.WRONG_MODEL, "")
        if head.get("device") != device_id:
            raise Refusal(reasons.WRONG_DEVICE, "")
        if head["counter"] <= highest:
            raise Refusal(reasons.REPLAYED, "")
        if head["counter"] != counter:
            raise Refusal(reasons.BAD_MANIFEST, "counter")

    def check_content(self) -> None:
        if self._head["format"] != 1 or len(self.version) > 40 or not _is_plain(self.version):
            raise Refusal(reasons.BAD_MANIFEST, "format")
        count = 0
        for path, size, _ in self.files():
            count += 1
            if size < 0:
                raise Refusal(reasons.BAD_MANIFEST, "size")
            if self.is_app and not _is_plain(path):
                raise Refusal(reasons.BAD_PATH, path)
        if not (count if self.is_app else count == 1 and self._head.get("part") == "micropython"):
            raise Refusal(reasons.BAD_MANIFEST, "part")
        if self.is_app:
            _check_runtime(self._head["micropython"])


def _parse(text: bytes, **types: type) -> "Any":
    try:
        found = json.loads(text)
    except ValueError:
        found = None
    if not isinstance(found, dict) or any(type(found.get(name)) is not types[name] for name in types):
        raise Refusal(reasons.BAD_MANIFEST, "format")
    return found


def _is_plain(path: str) -> bool:
    if len(path) > LONGEST_PATH or "\0" in path:
        return False
    return all(re.match(_NAME, name) for name in path.split("/"))


def _check_runtime(needed: str) -> None:
    try:
        numbers = tuple(map(int, needed.split("-")[0].split(".")))
    except ValueError:
        raise Refusal(reasons.BAD_MANIFEST, "micropython")
    if numbers > tuple(sys.implementation.version[:3]):
        raise Refusal(reasons.MICROPYTHON_TOO_OLD, needed)
