"""A card file's header: which column holds what, and how people write ages."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from string import ascii_uppercase

from ghostroom_dashboard.cards.files.report import MOST_COLUMNS, Cause
from ghostroom_shared.contracts.cards import MAX_AGE, MIN_AGE
from ghostroom_shared.contracts.library import clean_text, folded
from ghostroom_shared.contracts.values import LANGUAGES, Language, Value

PARTS = ("truth", "dare", "penalty")
AGE, LAST_AGE, STANDING = "from_age", "to_age", "standing"
PICTURES = ("truth_picture", "dare_picture")
DETAILS = (AGE, LAST_AGE, STANDING, *PICTURES)
LONGEST_HEADING = 60

# The words that name each part, by their language.
HEADINGS = {
    ("truth", "en"): "truth truths",
    ("dare", "en"): "dare dares",
    ("penalty", "en"): "penalty penalties forfeit forfeits",
    ("truth", "de"): "wahrheit wahrheiten wahrheitsfrage",
    ("dare", "de"): "pflicht pflichten pflichtaufgabe mutprobe mutproben",
    ("penalty", "de"): "strafe strafen strafaufgabe quatschaufgabe quatschaufgaben quatsch",
}
PART_OF = {word: part for (part, _), words in HEADINGS.items() for word in words.split()}
GERMAN_WORDS = {word for part in PARTS for word in HEADINGS[part, "de"].split()}
ANY_PART = re.compile("|".join(PART_OF))
LANGUAGE_WORDS = {"en": {"en", "english", "englisch"}, "de": {"de", "german", "deutsch"}}
FILLER_WORDS = {"text", "question", "frage", "task", "aufgabe", "silly", "in", "auf"}

AGE_WORD = "ages?|years?|alters?|jahren?|fsk|usk|pegi"
AGE_FILLER = (
    "from|min|minimum|group|range|band|rating|limit|level|recommended|suitable|optional|for|in|of"
    "|ab|mind|mindest|freigabe|gruppe|stufe|klasse|empfehlung|empfohlenes|grenze|angabe|beschränkung|bereich"
)
AGE_HEADING = re.compile(f"(?!(year|jahr)$)({AGE_FILLER})*({AGE_WORD})({AGE_WORD}|{AGE_FILLER})*")
UP_TO = "to|upto|until|max|maximum|bis|höchst"
PICTURE = "picture|image|emoji|bild"
# Without spaces and signs.
DETAIL_HEADINGS = {
    AGE: AGE_HEADING,
    LAST_AGE: re.compile(f"({UP_TO})({AGE_WORD})|({AGE_WORD})({UP_TO})"),
    STANDING: re.compile("standing|standup|(im)?stehen|stehend"),
    "truth_picture": re.compile(f"(truth|wahrheits?)({PICTURE})|({PICTURE})(truth|wahrheit)"),
    "dare_picture": re.compile(f"(dare|pflicht)({PICTURE})|({PICTURE})(dare|pflicht)"),
}
AGE_CELL = re.compile(
    r"(?:(?:from(?: age)?|ab|ages?|fsk|usk|pegi|ü|>=|≥) ?)*(\d{1,3})(?:[.,]0+)? ?"
    r"(?:\+|(?:[-–]|to|bis) ?(\d{1,3}))? ?(?:years?|yrs?\.?|jahren?|j\.)?(?: and (?:up|over|older))?"
    r"|all(?: ages)?|alle|[-–]|",
    re.IGNORECASE,
)
OLDER = r"adults?(?: only)?|grown.?ups?|(?:(?:nur )?für )?erwachsene?|teen(?:ager)?s?|jugendliche|nsfw"
AGE_HINT_IN_CELL = re.compile(rf"{OLDER}|\d\d ?\+|(?:ab|ü|fsk) ?\d\d", re.IGNORECASE)
AGE_HINT_IN_TITLE = re.compile(
    rf"(?<![a-z])ages?(?![a-z])|alter(?!n)|\b(?:{OLDER}|audience|zielgruppe)|\b1[68]\b", re.IGNORECASE
)
NUMBERING_TITLE = re.compile(r"(?:card|karten?)? ?(?:#|no|nr|id|number|nummer)\.?", re.IGNORECASE)


class ColumnChoices(Value):
    """What the parent has said about columns, each by its title."""

    ages: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()


BY_HEADING = ColumnChoices()


def column_names(language: Language | None) -> list[str]:
    """As an export calls them: `truth`, `dare`, `penalty`, or `truth_de` and so on for a translation."""
    return [f"{part}_{language}" if language else part for part in PARTS]


@dataclass(frozen=True)
class Header:
    cells: Sequence[str]
    names: dict[int, str]  # by column: one of `column_names`, or of DETAILS

    @cached_property
    def columns(self) -> dict[str, int]:
        """The first of each name."""
        return {name: column for column, name in reversed(self.names.items())}

    @cached_property
    def languages(self) -> list[Language | None]:
        """That of the card itself, then those of its translations."""
        return [each for each in (None, *LANGUAGES) if self.columns.keys() & column_names(each)]

    @cached_property
    def wordings(self) -> list[list[int]]:
        """The three columns of each language. Only a header without faults has them all."""
        return [[self.columns[name] for name in column_names(language)] for language in self.languages]

    @property
    def parts(self) -> int:
        """How many of truth, dare and penalty it names."""
        return len({name.partition("_")[0] for name in self.columns if name not in DETAILS})

    def faults(self) -> list[tuple[Cause, str]]:
        is_german = all(
            _is_german(self.cells[at]) for name, at in self.columns.items() if name not in DETAILS
        )
        missing = [
            HEADINGS[name, "de"].split()[0].capitalize() if is_german and not language else name
            for language in self.languages
            for name in column_names(language)
            if name not in self.columns
        ]
        doubled = [title_of(self.cells, at) for at, name in self.names.items() if at != self.columns[name]]
        return [(Cause.MISSING_COLUMN, title) for title in missing] + [
            (Cause.DOUBLE_COLUMN, title) for title in doubled
        ]


def read_header(cells: Sequence[str], choices: ColumnChoices = BY_HEADING) -> Header:
    names = {column: name for column, cell in enumerate(cells) if (name := _name_of(cell))}
    if choices != BY_HEADING:  # a column that was chosen for the ages replaces one that is only called so
        ages = [column for column in range(MOST_COLUMNS) if is_among(title_of(cells, column), choices.ages)]
        names = {
            column: name
            for column, name in names.items()
            if not is_among(title_of(cells, column), choices.ignored) and not (ages and name == AGE)
        } | dict.fromkeys(ages, AGE)
    plain = [column for column, name in names.items() if name in PARTS]
    german = [column for column in plain if _is_german(cells[column])]
    if len(plain) == 2 * len(german) == 2 * len(PARTS):  # German headings beside English ones
        names |= {column: f"{names[column]}_de" for column in german}
    return Header(cells, names)


def is_header(cells: Sequence[str]) -> bool:
    """Asked of every row, so the cheap test comes first."""
    return len(ANY_PART.findall("\t".join(cells).casefold())) >= len(PARTS) == read_header(cells).parts


def is_header_but_for_apostrophes(cells: Sequence[str]) -> bool:
    """A card that says “Truth”, “Dare” and “Penalty” is exported with an apostrophe before each cell."""
    return is_header([cell.lstrip("'") for cell in cells])


def title_of(cells: Sequence[str], column: int) -> str:
    """Its heading, or else the letters that a spreadsheet gives it."""
    first, last = divmod(column, len(ascii_uppercase))
    letters = ascii_uppercase[first - 1 : first] + ascii_uppercase[last]
    return clean_text("".join(cells[column : column + 1]))[:LONGEST_HEADING].strip() or letters


def is_among(title: str, titles: Iterable[str]) -> bool:
    return any(folded(clean_text(title)) == folded(clean_text(other)) for other in titles)


def read_age(text: str) -> int | None:
    """A card for three-year-olds suits the youngest who can play."""
    written = AGE_CELL.fullmatch(text)
    if not written or (age := int(written[1] or MIN_AGE)) > MAX_AGE:
        return None
    return max(age, MIN_AGE)


def read_last_age(text: str) -> int | None:
    """The end of a range, such as 6-8."""
    written = AGE_CELL.fullmatch(text)
    return min(max(int(written[2]), MIN_AGE), MAX_AGE) if written and written[2] else None


def looks_like_ages(title: str, cells: Sequence[str]) -> bool:
    """By a column's filled cells. In doubt it does, as a question costs less than a wrong age."""
    if AGE_HINT_IN_TITLE.search(title) or any(map(AGE_HINT_IN_CELL.fullmatch, cells)):
        return True
    if NUMBERING_TITLE.fullmatch(title) or list(cells) == [str(at + 1) for at in range(len(cells))]:
        return False
    ages = [age for age in map(read_age, cells) if age]
    return 2 * len(ages) >= len(cells) and max(ages) > MIN_AGE


def _name_of(cell: str) -> str | None:
    """“Dare (German)” and “Penalty (if refused)” are headings. “Dare 2” and “Truth?” could be cards."""
    if not cell or len(cell := cell.strip()) > LONGEST_HEADING:
        return None
    letters = re.sub(r"[\W_]", "", clean_text(cell).casefold())
    if detail := next(
        (name for name, heading in DETAIL_HEADINGS.items() if heading.fullmatch(letters)), None
    ):
        return detail
    language = next((language for language in LANGUAGES if LANGUAGE_WORDS[language] & _words(cell)), None)
    words = _words(re.sub(r"\(\D*\)", " ", cell)).difference(FILLER_WORDS, *LANGUAGE_WORDS.values())
    match list({PART_OF.get(word) for word in words}):
        case [str(part)]:
            return f"{part}_{language}" if language else part
    return None


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\s_:*/()\[\]\u200b-]+", clean_text(text).casefold()))


def _is_german(cell: str) -> bool:
    return bool(_words(cell) & GERMAN_WORDS)
