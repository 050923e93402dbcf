"""Which column is which, by what the header calls it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ghostroom_dashboard.cards.files.readings import Cause
from ghostroom_shared.contracts.drafts import clean_text
from ghostroom_shared.contracts.values import LANGUAGES, Language

PARTS = ("truth", "dare", "penalty")
AGE = "from_age"
LONGEST_HEADING = 60

ENGLISH = {
    "truth": "truth truths",
    "dare": "dare dares",
    "penalty": "penalty penalties forfeit forfeits",
    AGE: "age ages fromage minage years",
}
GERMAN = {
    "truth": "wahrheit wahrheiten wahrheitsfrage",
    "dare": "pflicht pflichten pflichtaufgabe mutprobe mutproben",
    "penalty": "strafe strafen strafaufgabe quatschaufgabe quatschaufgaben quatsch",
    AGE: "alter mindestalter jahre jahren",
}
NAMES = {
    word: name
    for words in (ENGLISH, GERMAN)
    for name, spellings in words.items()
    for word in spellings.split()
}
ANY_NAME = re.compile("|".join(NAMES))
GERMAN_WORDS = {word for part in PARTS for word in GERMAN[part].split()}
LANGUAGE_WORDS: dict[Language, set[str]] = {
    "en": {"en", "english", "englisch"},
    "de": {"de", "german", "deutsch"},
}
PADDING = {
    "text",
    "question",
    "frage",
    "task",
    "aufgabe",
    "silly",
    "in",
    "auf",
    "from",
    "ab",
    "min",
    "minimum",
}


class Heading(NamedTuple):
    name: str
    language: Language | None = None

    def __str__(self) -> str:
        return f"{self.name}_{self.language}" if self.language else self.name


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\s_:*/()\[\]\u200b-]+", clean_text(text).casefold()))


def _heading(cell: str) -> Heading | None:
    """“Dare (German)” and “Penalty (if refused)” are headings. “Dare 2” and “Truth?” could be cards."""
    if not cell or len(cell := cell.strip()) > LONGEST_HEADING:
        return None
    language = next((language for language in LANGUAGES if LANGUAGE_WORDS[language] & _words(cell)), None)
    words = _words(re.sub(r"\(\D*\)", " ", cell)).difference(PADDING, *LANGUAGE_WORDS.values())
    match list({NAMES.get(word) for word in words}):
        case [str(name)]:
            return Heading(name, None if name == AGE else language)
    return None


@dataclass(frozen=True)
class Header:
    cells: Sequence[str]
    columns: dict[Heading, list[int]]

    @property
    def parts(self) -> int:
        """How many of truth, dare and penalty it names."""
        return len({heading.name for heading in self.columns} - {AGE})

    @property
    def languages(self) -> list[Language | None]:
        """That of the card itself, then those of its translations."""
        named = {heading.language for heading in self.columns if heading.name != AGE}
        return [language for language in (None, *LANGUAGES) if language in named]

    def wording(self, language: Language | None) -> list[int]:
        return [self.columns[Heading(part, language)][0] for part in PARTS]

    def title(self, column: int) -> str:
        return clean_text(self.cells[column])

    def flaws(self) -> Iterator[tuple[Cause, str]]:
        for heading in (Heading(part, language) for language in self.languages for part in PARTS):
            if heading not in self.columns:
                yield Cause.MISSING_COLUMN, self._title_for(heading)
        for columns in self.columns.values():
            if len(columns) > 1:
                yield Cause.DOUBLE_COLUMN, self.title(columns[1])

    def _title_for(self, missing: Heading) -> str:
        if missing.language is None and all(
            _is_german(self.cells[columns[0]])
            for heading, columns in self.columns.items()
            if heading.name != AGE
        ):
            return GERMAN[missing.name].split()[0].capitalize()
        return str(missing)


def _is_german(cell: str) -> bool:
    return bool(_words(cell) & GERMAN_WORDS)


def read_header(cells: Sequence[str]) -> Header:
    found = {column: heading for column, cell in enumerate(cells) if (heading := _heading(cell))}
    plain = [column for column, heading in found.items() if heading.name != AGE and not heading.language]
    german = [column for column in plain if _is_german(cells[column])]
    if len(plain) == 2 * len(german) == 2 * len(PARTS):
        found |= {column: Heading(found[column].name, "de") for column in german}
    columns: dict[Heading, list[int]] = {}
    for column, heading in found.items():
        columns.setdefault(heading, []).append(column)
    return Header(cells, columns)


def is_header(cells: Sequence[str]) -> bool:
    """Asked of every row, so the cheap test comes first."""
    return len(ANY_NAME.findall("\t".join(cells).casefold())) >= len(PARTS) == read_header(cells).parts
