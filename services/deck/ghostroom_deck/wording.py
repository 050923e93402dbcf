"""Comparing and searching what cards say, and telling which language they say it in."""

import re
import unicodedata
from collections import Counter
from functools import cache
from math import log

from ghostroom_deck.builtin_packs import builtin_cards
from ghostroom_shared.contracts.cards import ActionCard, Translation
from ghostroom_shared.contracts.library import Draft, folded
from ghostroom_shared.contracts.values import LANGUAGES, Language

Worded = ActionCard | Draft | Translation

UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
QUOTES = re.compile("['\"‘’‚“”„«»]")
ACCENTS = re.compile("[\u0300-\u036f]")


def text_of(card: Worded) -> str:
    return f"{card.truth}\n{card.dare}\n{card.penalty}"


def fingerprint(card: Worded) -> tuple[str, ...]:
    """Cards with the same one are the same card."""
    return folded(card.truth), folded(card.dare), folded(card.penalty)


def spellings(text: str) -> tuple[str, str]:
    """Kühe as kuehe and as kuhe."""
    text = QUOTES.sub("", unicodedata.normalize("NFC", text.casefold()))
    spelt_out, bare = (unicodedata.normalize("NFKD", each) for each in (text.translate(UMLAUTS), text))
    return ACCENTS.sub("", spelt_out), ACCENTS.sub("", bare)


def language_of(card: Worded) -> Language:
    """The one in which the built-in cards more often use its runs of three letters."""
    runs = _runs(text_of(card))
    return max(LANGUAGES, key=lambda language: sum(log(1 + _usage(language)[run]) for run in runs))


@cache
def _usage(language: Language) -> Counter[str]:
    editions = (card.translations.get(language, card) for card in builtin_cards())
    return Counter(_runs(" ".join(map(text_of, editions))))


def _runs(text: str) -> list[str]:
    letters = " ".join(["", *re.findall(r"\w+", text.lower()), ""])
    return [letters[start : start + 3] for start in range(len(letters) - 2)]
