"""A name may be in any script. It only has to be visible, fit on a screen and leave its neighbours alone."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

from ghostroom_shared.contracts.commands import Refused

LONGEST_NAME = 24
LONGEST_WITH_MARKS = 100
UNSEEN = ("Mn", "Me", "Cf", "Zs")
BLANKS = "\u115f\u1160\u3164\uffa0\u2800"  # Hangul fillers and the empty Braille cell count as letters
DIRECTION_OVERRIDES = {"LRE", "RLE", "LRO", "RLO", "PDF", "LRI", "RLI", "FSI", "PDI"}


def clean_name(typed: str) -> str:
    """Joiners stay: Persian, Indic scripts and emoji need them."""
    kept = (
        letter
        for letter in " ".join(unicodedata.normalize("NFC", typed).split())
        if unicodedata.category(letter) not in ("Cc", "Cs")
        and unicodedata.bidirectional(letter) not in DIRECTION_OVERRIDES
    )
    name = "".join(kept).strip()
    visible = sum(unicodedata.category(letter) not in UNSEEN and letter not in BLANKS for letter in name)
    if not visible:
        raise Refused("invalid", "Type a name first.")
    if visible > LONGEST_NAME or len(name) > LONGEST_WITH_MARKS:
        raise Refused("invalid", "That name is too long for the screens: 24 letters at most.")
    return name


def told_apart(names: Iterable[str]) -> list[str]:
    """Sam, Sam (2)."""
    labels: dict[str, str] = {}
    untried: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for name in names:
        numbered = (f"{name} ({number})" if number > 1 else name for number in untried[name.casefold()])
        label = next(label for label in numbered if label.casefold() not in labels)
        labels[label.casefold()] = label
    return list(labels.values())
