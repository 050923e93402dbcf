"""The result of reading a card file (its cards, its faults and what is left out), and the limits on one."""

from collections.abc import Iterable
from enum import Enum

from ghostroom_dashboard.web.languages import catalogue, translatable
from ghostroom_shared.contracts import cards, library
from ghostroom_shared.contracts.library import Draft
from ghostroom_shared.contracts.values import Language, Value

# Each is above what a full library of ordinary cards needs. docs/cards.md states them.
MEGABYTE = 1_000_000
LARGEST_FILE = 10 * MEGABYTE
MOST_ROWS = 50_000
MOST_CELLS = 300_000
MOST_COLUMNS = 256
LONGEST_ROW = 50_000
ROWS_TO_THE_HEADER = 100
MOST_FAULTS = 50
LARGEST_UNPACKED = 64 * MEGABYTE
WORKBOOK_SECONDS = 30
WORKBOOK_MEMORY = 500 * MEGABYTE

FIGURES: dict[str, object] = {
    "cards": library.MOST_OWN_CARDS,
    "characters": cards.MAX_TEXT_LENGTH,
    "oldest": cards.MAX_AGE,
    "megabytes": LARGEST_FILE // MEGABYTE,
    "unpacked": LARGEST_UNPACKED // MEGABYTE,
    "rows": MOST_ROWS,
    "cells": MOST_CELLS,
    "columns": MOST_COLUMNS,
    "row_characters": LONGEST_ROW,
}


class Cause(Enum):
    TOO_LARGE = translatable("This is too large: %(megabytes)s MB at most.")
    TOO_LARGE_UNPACKED = translatable(
        "This workbook is too large: %(unpacked)s MB at most when unpacked. Copy the cards into a new one."
    )
    TOO_COMPLEX = translatable(
        "This workbook holds too much to read. Copy the cards into a new one, %(cards)s at most."
    )
    TOO_MANY_CARDS = translatable("These are too many cards: %(cards)s at most.")
    TOO_MANY_ROWS = translatable(
        "This table is too large: %(cards)s cards, %(rows)s rows and %(cells)s filled cells at most."
    )
    NO_CARDS = translatable("There are no cards in this.")
    NO_HEADER = translatable(
        "The header is missing. Put a row above the cards that names the columns: truth, dare, penalty."
    )
    LOCKED = translatable(
        "This file has a password, is damaged, or is no spreadsheet. Save it as .xlsx, without a password."
    )
    NUMBERS = translatable("This is a Numbers file. In Numbers, choose File, Export To, then Excel or CSV.")
    PDF = translatable("This is a PDF. Copy the cards into a spreadsheet, and save that as .xlsx or CSV.")
    OTHER_FILE = translatable(
        "This is no CSV, .xlsx, .xls or .ods file. Copy the cards into a spreadsheet, and save that."
    )
    DAMAGED = translatable("This workbook is damaged. Open it and save it again, as .xlsx or CSV.")
    OTHER_ENCODING = translatable("The letters in this file cannot be read. Save it as “CSV UTF-8”.")
    MORE_FAULTS = translatable("There is more to mend further down. Begin with these rows.")

    SHEET_WITHOUT_HEADER = translatable(
        "This sheet seems to hold cards, but has no header. Give it one, or hide the sheet."
    )
    MISSING_COLUMN = translatable("The header lacks this column. Add it, or check its spelling.")
    DOUBLE_COLUMN = translatable("The header has this column twice. Remove or rename one of them.")
    LIKE_AGES = translatable(
        "This column looks like ages. Say whether to use it for them or to leave it out."
    )
    NO_SUCH_COLUMN = translatable("There is no such column to take the ages from.")
    ABOVE_THE_HEADER = translatable("This looks like a card, but is above the header. Move the header up.")
    OPEN_QUOTE = translatable(
        "A quotation mark is not closed, or is out of place. Close it, and double any inside a quoted text."
    )
    SHIFTED = translatable(
        "This row has too many cells. If a text has a comma or a semicolon in it, put it in quotation marks."
    )
    NOT_THREE = translatable(
        "A card needs three cells: truth, dare and penalty. Put tabs or semicolons between them, "
        "or name the columns in a row above."
    )
    LONG_ROW = translatable("This row is too long: %(row_characters)s characters at most.")
    WIDE_ROW = translatable("This row is too wide: %(columns)s columns at most.")

    EMPTY = translatable("The text is missing.")
    LONG_TEXT = translatable("The text is too long: %(characters)s characters at most.")
    NO_AGE = translatable("The age must be a whole number of years, %(oldest)s at most.")
    AGES_REVERSED = translatable("A card’s last age cannot be below its first.")
    NO_ANSWER = translatable("Write yes or no, or leave it empty.")
    NO_PICTURE = translatable("A picture must be one emoji, such as 🐸.")
    DATE = translatable("The spreadsheet has made a date or a time of this. Type an apostrophe before it.")
    FORMULA = translatable(
        "This is a formula without a result. If it is meant as text, type an apostrophe before it."
    )

    UNUSED_ABOVE_THE_HEADER = translatable("Not used, as it is above the header: “%(text)s”")
    UNUSED_ROW = translatable("Not used, as it has no truth, dare or penalty: “%(text)s”")
    UNUSED_COLUMN = translatable("Not used: “%(text)s”")
    UNUSED_SHEET = translatable("Not used, as it has no header.")
    HIDDEN_SHEET = translatable("Not used, as it is hidden.")


class Remark(Value):
    """A fault, or something that is filled in and not used: in a row, a column, a sheet or the whole file."""

    cause: Cause
    row: int | None = None
    column: str = ""
    sheet: str = ""
    text: str = ""  # the start of what is not used

    def explain(self, language: Language) -> str:
        """Plain text that may quote the file, so a page must escape it."""
        _ = catalogue(language).gettext
        words = dict(self) | {"cause": _(self.cause.value) % (FIGURES | {"text": self.text})}
        if self.column and self.row is not None:
            words["cause"] = _("Row %(row)s, column “%(column)s”: %(cause)s") % words
        elif self.column:
            words["cause"] = _("Column “%(column)s”: %(cause)s") % words
        elif self.row is not None:
            words["cause"] = _("Row %(row)s: %(cause)s") % words
        return _("Sheet “%(sheet)s”. %(cause)s") % words if self.sheet else str(words["cause"])


class CardRow(Value):
    number: int
    card: Draft
    sheet: str = ""


class FileReport(Value):
    """The sound rows are here even if others are not. They are for a preview: any fault stops the import."""

    rows: tuple[CardRow, ...] = ()
    faults: tuple[Remark, ...] = ()
    unused: tuple[Remark, ...] = ()

    @property
    def drafts(self) -> tuple[Draft, ...]:
        return tuple(row.card for row in self.rows)


class UnreadableFile(Exception):
    """Ends the reading of a whole file."""

    def __init__(self, cause: Cause, after: Iterable[Remark] = ()) -> None:
        self.report = FileReport(faults=(*after, Remark(cause=cause)))
