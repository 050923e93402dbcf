"""The built-in packs: `NAME.en.toml` has cards `NAME-01` and on, and `NAME.de.toml` their translations."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ghostroom_shared.contracts.cards import ActionCard

PACKS = Path(__file__).parent / "packs"
FOR_ALL_ITS_CARDS = ("from_age", "to_age", "theme")  # unless a card has its own


@dataclass(frozen=True, eq=False)
class BuiltInPack:
    titles: dict[str, str]  # by language
    theme: str | None
    cards: tuple[ActionCard, ...]


@cache
def all_packs() -> dict[str, BuiltInPack]:
    """By name: those of the age bands from the youngest up, then the themed ones."""
    names = sorted(file.name.removesuffix(".en.toml") for file in PACKS.glob("*.en.toml"))
    packs = {name: _read(name) for name in names}
    return dict(sorted(packs.items(), key=lambda named: _place(named[1])))


def builtin_cards() -> tuple[ActionCard, ...]:
    return tuple(card for pack in all_packs().values() for card in pack.cards)


def _place(pack: BuiltInPack) -> tuple[bool, int]:
    return bool(pack.theme), min(card.from_age for card in pack.cards)


def _read(name: str) -> BuiltInPack:
    editions = {
        file.suffixes[0].lstrip("."): tomllib.loads(file.read_text(encoding="utf-8"))
        for file in sorted(PACKS.glob(f"{name}.*.toml"))
    }
    titles = {language: edition["title"] for language, edition in editions.items() if "title" in edition}
    english = editions.pop("en")
    translations: dict[str, dict[str, object]] = {card["id"]: {} for card in english["cards"]}
    for language, edition in editions.items():
        for card in edition["cards"]:
            translations[card["id"]][language] = card
    defaults = {field: english[field] for field in FOR_ALL_ITS_CARDS if field in english}
    cards = (
        ActionCard(**defaults | card, translations=translations[card["id"]]) for card in english["cards"]
    )
    return BuiltInPack(titles, english.get("theme"), tuple(cards))
