"""Finds the cards in rows of cells, whatever kind of file they came from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ghostroom_dashboard.cards.files import columns, report
from ghostroom_dashboard.cards.files.columns import (
    AGE,
    DETAILS,
    PARTS,
    ColumnChoices,
    Header,
    read_header,
    title_of,
)
from ghostroom_dashboard.cards.files.details import read_details
from ghostroom_dashboard.cards.files.report import CardRow, Cause, FileReport, Remark, UnreadableFile
from ghostroom_shared.contracts.cards import MAX_TEXT_LENGTH
from ghostroom_shared.contracts.library import MOST_OWN_CARDS, Draft, clean_text

MOST_FULL_NOTES = 3  # rows above the header that fill all three columns, and may yet be notes
LONGEST_QUOTATION = 80


@dataclass(frozen=True)
class TableRow:
    """A row that is not empty. Its faults count only if the row, or that cell of it, belongs to a card."""

    number: int
    cells: Sequence[str]
    fault: Cause | None = None
    cell_faults: Mapping[int, Cause] = field(default_factory=dict)
    spaced: bool = False  # a space follows a delimiter, as it follows the comma in a sentence

    def text(self, column: int) -> str:
        return clean_text(self.cells[column]) if column < len(self.cells) else ""

    @property
    def reads_like_a_card(self) -> bool:
        """A title or a list of names may fill three cells too, but not with sentences."""
        return sum(cell.rstrip().endswith((".", "?", "!")) for cell in self.cells) >= len(PARTS)

    @property
    def is_surely_a_card(self) -> bool:
        """Sentences are no header in another language, and a question in front tells the columns' order."""
        return self.reads_like_a_card and next(filter(None, map(str.strip, self.cells))).endswith("?")


def find_header(rows: Sequence[TableRow]) -> TableRow | None:
    """The first row that names all three parts, or else two: that one is a header with a mistake in it."""
    top = rows[: report.ROWS_TO_THE_HEADER]
    whole = (row for row in top if columns.is_header(row.cells))
    nearly = (row for row in top if read_header(row.cells).parts == len(PARTS) - 1)
    return next(whole, None) or next(nearly, None)


class CardCollector:
    """Takes a file's tables one by one. Raises `UnreadableFile` at the first limit, to refuse quickly."""

    def __init__(self, choices: ColumnChoices) -> None:
        self.sheet = ""
        self._choices = choices
        self._cards: list[CardRow] = []
        self._faults: list[Remark] = []
        self._unused: list[Remark] = []
        self._ages: list[str] = []  # the titles of the columns that gave ages

    def finish(self) -> FileReport:
        if not self._cards and not self._faults:
            raise UnreadableFile(Cause.NO_CARDS)
        absent = [
            clean_text(title) for title in self._choices.ages if not columns.is_among(title, self._ages)
        ]
        faults = self._faults or [Remark(cause=Cause.NO_SUCH_COLUMN, column=title) for title in absent]
        return FileReport(rows=tuple(self._cards), faults=tuple(faults), unused=tuple(self._unused))

    def fault(self, cause: Cause, row: TableRow, column: str = "") -> None:
        if len(self._faults) == report.MOST_FAULTS:
            raise UnreadableFile(Cause.MORE_FAULTS, after=self._faults)
        self._faults.append(Remark(cause=cause, row=row.number, column=column, sheet=self.sheet))

    def unused(self, cause: Cause, row: int | None = None, column: str = "", text: str = "") -> None:
        self._unused.append(Remark(cause=cause, row=row, column=column, text=text, sheet=self.sheet))

    def add_table(self, first: TableRow, rows: Sequence[TableRow], *, delimited: bool) -> None:
        """`first` is its header. Another further down takes over, as where two files were joined."""
        place = rows.index(first)
        even = len({len(row.cells) for row in rows[place + 1 :]}) == 1
        starts = [place, *(at for at in range(place + 1, len(rows)) if columns.is_header(rows[at].cells))]
        for start, end in pairwise([*starts, len(rows)]):
            top, header = rows[start], read_header(rows[start].cells, self._choices)
            if faults := header.faults():
                for cause, title in faults:
                    self.fault(cause, top, title)
                continue
            if start == place:
                self._add_rows_above(rows[:place], header)
            for row in rows[start + 1 : end]:
                if delimited and _is_shifted(row, top, header, even=even):
                    self.fault(Cause.SHIFTED, row)
                else:
                    self._add_card(row, header)
            self._add_other_columns(top, rows[start + 1 : end], header)

    def add_table_without_header(self, rows: Sequence[TableRow]) -> None:
        margin = min(next(at for at, cell in enumerate([*row.cells, "end"]) if cell.strip()) for row in rows)
        header, end = Header((), dict(enumerate(PARTS, margin))), margin + len(PARTS)
        for row in rows:
            if not row.fault and (len(row.cells) < end or "".join(row.cells[end:]).strip()):
                self.fault(Cause.NOT_THREE, row)
            else:
                self._add_card(row, header)

    def _add_card(self, row: TableRow, header: Header) -> None:
        if row.fault:
            self.fault(row.fault, row)
            return
        if columns.is_header_but_for_apostrophes(row.cells):
            row = replace(row, cells=[cell.removeprefix("'") for cell in row.cells])
        texts = {column: row.text(column) for column in header.names}
        filled = [each for each in header.wordings if any(texts[at] or at in row.cell_faults for at in each)]
        if not filled:
            self._add_unused_row(Cause.UNUSED_ROW, row)
            return
        own = header.wordings[0]
        faults = {column: _fault_of(texts[column]) for wording in (own, *filled) for column in wording}
        fields: dict[str, object] = {part: texts[column] for part, column in zip(PARTS, own, strict=True)}
        details, wrong = read_details({name: texts[at] for name, at in header.columns.items()})
        fields |= details
        faults |= {at: wrong.get(name) for name, at in header.columns.items() if name in DETAILS}
        causes = {at: cause for at in sorted(faults) if (cause := row.cell_faults.get(at) or faults[at])}
        for column, cause in causes.items():
            self.fault(cause, row, title_of(header.cells, column))
        if causes:
            return
        if len(self._cards) == MOST_OWN_CARDS:
            raise UnreadableFile(Cause.TOO_MANY_CARDS)
        fields["translations"] = {
            language: {part: texts[column] for part, column in zip(PARTS, wording, strict=True)}
            for language, wording in zip(header.languages, header.wordings, strict=True)
            if wording != own and wording in filled
        }
        self._cards.append(CardRow(number=row.number, card=Draft.model_validate(fields), sheet=self.sheet))

    def _add_rows_above(self, above: Sequence[TableRow], header: Header) -> None:
        """Sorting a sheet moves its header down among the cards."""
        full = [row for row in above if not row.spaced and all(map(row.text, header.wordings[0]))]
        for row in above:
            if row in full and (len(full) > MOST_FULL_NOTES or row.reads_like_a_card):
                self.fault(Cause.ABOVE_THE_HEADER, row)
            else:
                self._add_unused_row(Cause.UNUSED_ABOVE_THE_HEADER, row)

    def _add_unused_row(self, cause: Cause, row: TableRow) -> None:
        if (text := _quotation(map(clean_text, row.cells))) or row.fault:
            self.unused(cause, row.number, text=text)

    def _add_other_columns(self, top: TableRow, rows: Sequence[TableRow], header: Header) -> None:
        filled: dict[int, list[str]] = {}
        for row in rows:
            for column, cell in enumerate(row.cells):
                if cell and header.names.get(column, AGE) == AGE and (text := clean_text(cell)):
                    filled.setdefault(column, []).append(text)
        if (ages := header.columns.get(AGE)) is not None and (ages in filled or top.text(ages)):
            self._ages.append(title_of(top.cells, ages))
            filled.pop(ages, None)
        for column, cells in sorted(filled.items()):
            title = title_of(top.cells, column)
            self.unused(Cause.UNUSED_COLUMN, column=title, text=_quotation(dict.fromkeys(cells)))
            if not columns.is_among(title, self._choices.ignored) and columns.looks_like_ages(title, cells):
                self.fault(Cause.LIKE_AGES, top, title)


def _is_shifted(row: TableRow, top: TableRow, header: Header, *, even: bool) -> bool:
    """A comma that was not quoted pushes the last text past the header, or into a spare column.

    The second looks like a note. But a program writes rows of one length, and no space after a delimiter.
    """
    if "".join(row.cells[len(top.cells) :]).strip():
        return True
    if not "".join(row.cells[max(header.wordings[0]) + 1 :]).strip():
        return False
    longer, like_a_sentence = len(row.cells) > len(top.cells), row.spaced and not top.spaced
    return (longer and like_a_sentence) if even else (longer or like_a_sentence)


def _fault_of(text: str) -> Cause | None:
    if not text:
        return Cause.EMPTY
    return Cause.LONG_TEXT if len(text) > MAX_TEXT_LENGTH else None


def _quotation(cells: Iterable[str]) -> str:
    text = " | ".join(filter(None, cells))
    return text if len(text) <= LONGEST_QUOTATION else text[:LONGEST_QUOTATION] + "…"
