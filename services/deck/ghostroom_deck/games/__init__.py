"""How each game's cards are dealt: every module here defines `DECK`, a `GameDeck`.

A game that is played with another game's deck needs no module.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from ghostroom_deck.snapshot import LibrarySnapshot
from ghostroom_shared.contracts.games import discover_games
from ghostroom_shared.contracts.prompts import Deal, Dealt
from ghostroom_shared.contracts.values import Value


@dataclass(frozen=True)
class DealContext:
    """The library is read only on demand, so that a deck that does without it is dealt whatever its state."""

    deal: Deal
    luck: Random
    library: Callable[[], LibrarySnapshot]


@dataclass(frozen=True)
class GameDeck:
    name: str  # as a game's rules ask for it
    deal: Callable[[DealContext], Sequence[Value]]  # top card first


def deal_deck(context: DealContext) -> Dealt:
    deck = context.deal.deck
    for game in discover_games(__name__).values():
        if deck == game.DECK.name:
            return Dealt(cards=tuple(card.as_json() for card in game.DECK.deal(context)))
    raise LookupError(f"There is no deck called {deck!r}.")
