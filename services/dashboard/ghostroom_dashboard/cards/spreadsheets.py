"""A spreadsheet runs a CSV cell that starts like a formula, unless an apostrophe comes first.

German spreadsheets also start a cell at every semicolon. A text that has such an apostrophe of its own
gets a second, so that taking one off always gives the text back.
"""

import re

LIKE_A_FORMULA = r"""(?='*[\t\r]|['"\s]*[-=+@－＝＋＠])"""
UNGUARDED = re.compile(f"(^|;){LIKE_A_FORMULA}")
GUARDED = re.compile(f"(^|;)'{LIKE_A_FORMULA}")


def as_text(cell: str) -> str:
    return UNGUARDED.sub(r"\1'", cell)


def from_text(cell: str) -> str:
    return GUARDED.sub(r"\1", cell)
