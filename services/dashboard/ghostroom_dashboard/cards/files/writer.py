"""Writes cards as CSV or .xlsx, so that a spreadsheet shows them as text and they import back unchanged."""

import csv
import re
from collections.abc import Iterable, Sequence
from io import BytesIO, StringIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from ghostroom_dashboard.cards.files.columns import (
    AGE,
    DETAILS,
    LAST_AGE,
    PARTS,
    column_names,
    is_header_but_for_apostrophes,
)
from ghostroom_dashboard.cards.files.formulas import escape_formula, unescape_formula
from ghostroom_shared.contracts.library import Draft, LibraryCard
from ghostroom_shared.contracts.values import LANGUAGES

TEXT_WIDTH = 50
# In a workbook, `_x0041_` stands for “A”.
LIKE_AN_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")


class UndatedZip(ZipFile):
    """A zip has no dates before 1980, and a Pi that has not found the time yet believes in 1970."""

    def writestr(self, name: str, data: bytes | str) -> None:  # type: ignore[override]  # as openpyxl calls it
        super().writestr(ZipInfo(name), data, self.compression)


def write_csv(cards: Iterable[Draft]) -> bytes:
    return _as_csv(_rows(list(cards)))


def write_listing(cards: Sequence[LibraryCard]) -> bytes:
    """CSV with the cards' ids, and with every column, be it empty."""
    rows = _rows([card.draft for card in cards], always=DETAILS)
    return _as_csv(
        [first, *row] for first, row in zip(("id", *(card.id for card in cards)), rows, strict=True)
    )


def _as_csv(rows: Iterable[Sequence[str]]) -> bytes:
    """Excel needs the byte-order mark to see UTF-8."""
    file = StringIO()
    csv.writer(file).writerows([escape_formula(cell) for cell in row] for row in rows)
    return file.getvalue().encode("utf-8-sig")


def write_xlsx(cards: Iterable[Draft]) -> bytes:
    # Importing it costs time and memory that most evenings have no use for.
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.writer.excel import ExcelWriter

    book = Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Cards", "A2"
    wrapped = Alignment(wrap_text=True, vertical="top")
    rows = _rows(list(cards))
    for number, row in enumerate(rows, 1):
        for column, (title, value) in enumerate(zip(rows[0], row, strict=True), 1):
            if title in (AGE, LAST_AGE) and value.isdigit():
                sheet.cell(number, column, int(value)).alignment = wrapped
            elif value:
                # A string needs no apostrophe, unless it has one of its own that reading would take off.
                text = value if unescape_formula(value) == value else escape_formula(value)
                cell = sheet.cell(number, column, LIKE_AN_ESCAPE.sub("_x005F_", text))
                cell.data_type, cell.alignment = "s", wrapped
                cell.quotePrefix = escape_formula(value) != value  # so that it stays text when it is edited
    for column, heading in enumerate(sheet[1], 1):
        heading.font = Font(name="Calibri", size=11, bold=True)
        if heading.value not in DETAILS:
            sheet.column_dimensions[get_column_letter(column)].width = TEXT_WIDTH
    file = BytesIO()
    ExcelWriter(book, UndatedZip(file, "w", ZIP_DEFLATED, strict_timestamps=False)).save()
    return file.getvalue()


def _rows(cards: list[Draft], always: Sequence[str] = ()) -> list[Sequence[str]]:
    """A column that no card has a use for is left out."""
    columns = {part: [getattr(card, part) for card in cards] for part in PARTS}
    for name in DETAILS:
        values = [getattr(card, name) for card in cards]
        if name in always or any(value != Draft.model_fields[name].default for value in values):
            columns[name] = ["yes" if value is True else str(value or "") for value in values]
    for language in LANGUAGES:
        if any(language in card.translations for card in cards):
            for part, name in zip(PARTS, column_names(language), strict=True):
                columns[name] = [getattr(card.translations.get(language), part, "") for card in cards]
    return [list(columns), *map(_unlike_a_header, zip(*columns.values(), strict=True))]


def _unlike_a_header(cells: Sequence[str]) -> Sequence[str]:
    return [cell and f"'{cell}" for cell in cells] if is_header_but_for_apostrophes(cells) else cells
