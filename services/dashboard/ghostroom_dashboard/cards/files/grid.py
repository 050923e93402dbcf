"""Finds the cards in lines of cells, whatever file they came from."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from ghostroom_dashboard.cards.files.headings import AGE, PARTS, Header, Heading, is_header, read_header
from ghostroom_dashboard.cards.files.limits import MOST_FAULTS, ROWS_TO_THE_HEADER
from ghostroom_dashboard.cards.files.readings import Cause, Fault, Reading, Row, Unreadable
from ghostroom_shared.contracts.cards import LONGEST_TEXT, OLDEST, YOUNGEST
from ghostroom_shared.contracts.drafts import MOST_BYTES, MOST_CARDS, Draft, clean_text

# Rows above the header that fill all three columns, and may yet be notes.
MOST_FULL_NOTES = 3
AGE_AS_WRITTEN = re.compile(
    r"(?:(?:from|ab|ages?) ?)?(\d{1,3})(?:[.,]0+)? ?(?:\+|[-–] ?\d+)? ?(?:years?|jahren?|j\.)?"
    r"|all|alle|[-–]|",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Line:
    """A row that is not empty. A flaw counts only if the row, or that cell of it, belongs to a card."""

    number: int
    cells: Sequence[str]
    flaw: Cause | None = None
    flawed_cells: Mapping[int, Cause] = field(default_factory=dict)
    # Whether a space follows a delimiter, as it follows the comma in a sentence.
    spaced: bool = False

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


def find_header(lines: Sequence[Line]) -> Line | None:
    """The first line that names all three parts, or else two: that one is a header with a mistake in it."""
    top = lines[:ROWS_TO_THE_HEADER]
    whole = (line for line in top if is_header(line.cells))
    nearly = (line for line in top if read_header(line.cells).parts == len(PARTS) - 1)
    return next(whole, None) or next(nearly, None)


def cards_under(first: Line, lines: Sequence[Line], *, delimited: bool) -> Iterator[Row | Fault]:
    """A header further down takes over, as where two files were joined."""
    place = lines.index(first)
    even = len({len(line.cells) for line in lines[place + 1 :]}) == 1
    starts = [place, *(at for at in range(place + 1, len(lines)) if is_header(lines[at].cells))]
    for start, end in pairwise([*starts, len(lines)]):
        top, header = lines[start], read_header(lines[start].cells)
        if flaws := list(header.flaws()):
            yield from (Fault(cause=cause, row=top.number, column=title) for cause, title in flaws)
            continue
        if start == place:
            yield from _strays(lines[:place], header)
        for line in lines[start + 1 : end]:
            if delimited and _is_shifted(line, top, header, even=even):
                yield Fault(cause=Cause.SHIFTED, row=line.number)
            else:
                yield from _card_in(line, header)


def cards_in_three_columns(lines: Sequence[Line]) -> Iterator[Row | Fault]:
    header = Header("ABC", read_header(PARTS).columns)
    margin = min(next(at for at, cell in enumerate([*line.cells, "end"]) if cell.strip()) for line in lines)
    for line in lines:
        cells = line.cells[margin:]
        if not line.flaw and (len(cells) < len(PARTS) or "".join(cells[len(PARTS) :]).strip()):
            yield Fault(cause=Cause.NOT_THREE, row=line.number)
        else:
            flawed = {column - margin: cause for column, cause in line.flawed_cells.items()}
            yield from _card_in(replace(line, cells=cells, flawed_cells=flawed), header)


def _is_shifted(line: Line, top: Line, header: Header, *, even: bool) -> bool:
    """A comma that was not quoted pushes the last text past the header, or into a spare column.

    The second looks like a note. But a program writes rows of one length, and no space after a delimiter.
    """
    last = max(header.wording(header.languages[0]))
    if "".join(line.cells[len(top.cells) :]).strip():
        return True
    if not "".join(line.cells[last + 1 :]).strip():
        return False
    longer, like_a_sentence = len(line.cells) > len(top.cells), line.spaced and not top.spaced
    return (longer and like_a_sentence) if even else (longer or like_a_sentence)


def _strays(above: Sequence[Line], header: Header) -> Iterator[Fault]:
    """Sorting a sheet moves its header down among the cards."""
    columns = header.wording(header.languages[0])
    full = [line for line in above if not line.spaced and all(map(line.text, columns))]
    for line in full:
        if len(full) > MOST_FULL_NOTES or line.reads_like_a_card:
            yield Fault(cause=Cause.ABOVE_THE_HEADER, row=line.number)


def _card_in(line: Line, header: Header) -> Iterator[Row | Fault]:
    if line.flaw:
        yield Fault(cause=line.flaw, row=line.number)
        return
    own, *others = header.languages
    texts = {
        column: line.text(column) for language in header.languages for column in header.wording(language)
    }
    filled = {column for column, text in texts.items() if text or column in line.flawed_cells}
    if not filled:
        return
    given = [own, *(language for language in others if filled.intersection(header.wording(language)))]
    flaws = {
        column: line.flawed_cells.get(column) or _flaw_of(texts[column])
        for language in given
        for column in header.wording(language)
    }
    age: int | None = YOUNGEST
    for column in header.columns.get(Heading(AGE), ()):
        age = _age(line.text(column))
        flaws[column] = line.flawed_cells.get(column) or (None if age else Cause.NO_AGE)
    if any(flaws.values()):
        for column, cause in sorted(flaws.items()):
            if cause:
                yield Fault(cause=cause, row=line.number, column=header.title(column))
        return
    wordings = {
        language: {part: texts[column] for part, column in zip(PARTS, header.wording(language), strict=True)}
        for language in given
    }
    card = Draft.model_validate({**wordings.pop(own), AGE: age, "translations": wordings})
    yield Row(number=line.number, card=card)


def _flaw_of(text: str) -> Cause | None:
    if not text:
        return Cause.EMPTY
    return Cause.LONG_TEXT if len(text) > LONGEST_TEXT else None


def _age(text: str) -> int | None:
    """A card for three-year-olds suits the youngest who can play."""
    written = AGE_AS_WRITTEN.fullmatch(text)
    if not written or (age := int(written[1] or YOUNGEST)) > OLDEST:
        return None
    return max(age, YOUNGEST)


def gather(found: Iterable[Row | Fault]) -> Reading:
    """Stops at the first limit that is passed, so that a refusal is quick."""
    rows: list[Row] = []
    faults: list[Fault] = []
    size = 0
    for one in found:
        match one:
            case Row(card=card):
                rows.append(one)
                size += card.size
                if len(rows) > MOST_CARDS:
                    raise Unreadable(Cause.TOO_MANY_CARDS)
                if size > MOST_BYTES:
                    raise Unreadable(Cause.TOO_MUCH_TEXT)
            case Fault() if len(faults) < MOST_FAULTS:
                faults.append(one)
            case _:
                faults.append(Fault(cause=Cause.MORE_FAULTS))
                break
    if not rows and not faults:
        raise Unreadable(Cause.NO_CARDS)
    return Reading(rows=tuple(rows), faults=tuple(faults))
