"""Bytes into text: Unicode in any form, or else Windows-1252."""

import codecs
import re

from ghostroom_dashboard.cards.files.readings import Cause, Unreadable

SAMPLE = 4096
# UTF-32's mark begins with UTF-16's.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
# An umlaut, a dash or quotation mark, an emoji, the mark. Not any valid pair: “ß…” in Windows-1252 is one.
SURELY_UTF_8 = re.compile(rb"\xc3[\x80-\xbf]|\xe2\x80[\x80-\xbf]|\xf0\x9f|\xef\xbb\xbf")
# Bytes that it does not have, an old Mac's umlauts, a word in another script.
NOT_WINDOWS_1252 = re.compile(rb"[\x81\x8d\x8f\x90\x9d]|[a-z][\x8a\x9f]|[\xc0-\xff]{6}")


def decode(data: bytes) -> str:
    """A byte that is out of place in UTF-8 becomes a lone surrogate, so that its row can be named."""
    if wide := _wide_encoding(data[:SAMPLE]):
        try:
            return _if_text(data.decode(wide))
        except UnicodeDecodeError:
            raise Unreadable(Cause.OTHER_ENCODING) from None
    try:
        return _if_text(data.decode())
    except UnicodeDecodeError:
        text = _if_text(data.decode(errors="surrogateescape"))
    if SURELY_UTF_8.search(data):
        return text
    if NOT_WINDOWS_1252.search(data):
        raise Unreadable(Cause.OTHER_ENCODING)
    return data.decode("cp1252")


def _wide_encoding(start: bytes) -> str | None:
    """Without a mark, UTF-16 shows in the zero that goes with each plain letter and comma."""
    for mark, encoding in MARKS.items():
        if start.startswith(mark):
            return encoding
    before, after = start[0::2].count(0), start[1::2].count(0)
    if max(before, after) > max(len(start) / 50, 2 * min(before, after), 8):
        return "utf-16-be" if before > after else "utf-16-le"
    return None


def _if_text(text: str) -> str:
    """A tenth of all bytes are control characters, and a text has next to none."""
    text = text.rstrip("\0\x1a")
    start = text[:SAMPLE]
    if len(CONTROL.findall(start)) > 4 + len(start) / 25:
        raise Unreadable(Cause.OTHER_FILE)
    return text
