"""What a module in games/ provides: its state, and pure functions with no I/O, clock or chance.

match.py does what all games share: deals, shuffles, votes, pauses, latecomers and undo.
States are stored as JSON, so a new field needs a default.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Self, TypeVar

from pydantic import Field

from ghostroom_shared.contracts.cards import Audience
from ghostroom_shared.contracts.facts import Fact
from ghostroom_shared.contracts.games import GameContract, GameOptions
from ghostroom_shared.contracts.prompts import Answer, Question
from ghostroom_shared.contracts.tables import Ending
from ghostroom_shared.contracts.values import Id, Seats, Value

CardIds = tuple[str, ...]


class Cards(Value):
    """Where every card is. Each move takes from one place and gives to another, so none is ever lost."""

    stock: CardIds  # top card first
    piles: tuple[CardIds, ...]  # by seat
    in_play: CardIds = ()  # one card or none
    discards: CardIds = ()
    shuffle_due: bool = False  # the game waits until the deck service has shuffled the stock

    @property
    def pile_sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self.piles))

    def draw(self) -> Self:
        return self.but(in_play=self.stock[:1], stock=self.stock[1:])

    def bring_up(self, card: str) -> Self:
        """To the top of the stock. If it lay elsewhere, the bottom of the stock takes its place."""
        leaving = card if card in self.stock else self.stock[-1]

        def exchanged(cards: CardIds) -> CardIds:
            return tuple(leaving if each == card else each for each in cards)

        stock = (card, *(each for each in self.stock if each != leaving))
        return self.but(
            stock=stock, discards=exchanged(self.discards), piles=tuple(map(exchanged, self.piles))
        )

    def put_under(self) -> Self:
        return self.but(in_play=(), stock=self.stock + self.in_play)

    def award(self, seat: int) -> Self:
        """The card in play if there is one, else the top of the stock."""
        cards = self if self.in_play else self.draw()
        return cards._with_pile(seat, cards.piles[seat] + cards.in_play).but(in_play=())

    def discard(self) -> Self:
        return self.but(in_play=(), discards=self.discards + self.in_play)

    def discard_from(self, seat: int) -> Self:
        pile = self.piles[seat]
        return self._with_pile(seat, pile[:-1]).but(discards=self.discards + pile[-1:])

    def put_back(self) -> Self:
        return self.but(in_play=())._into_stock(self.in_play)

    def put_back_from(self, seat: int) -> Self:
        pile = self.piles[seat]
        return self._with_pile(seat, pile[:-1])._into_stock(pile[-1:])

    def put_back_discards(self) -> Self:
        return self.but(discards=())._into_stock(self.discards)

    def shuffled(self, order: Sequence[int], rank: Callable[[str], float]) -> Self:
        """Cards of a lower rank stay on top, so chance orders only those of the same."""
        stock = sorted((self.stock[index] for index in order), key=rank)
        return self.but(stock=tuple(stock), shuffle_due=False)

    def cut_to(self, size: int) -> Self:
        """The rest of the stock is discarded."""
        return self.but(stock=self.stock[-size:], discards=self.discards + self.stock[:-size])

    def replaced_by(self, deck: CardIds) -> Self:
        """Between rounds. Each pile keeps its size, and is made from the bottom of the new deck."""
        stock = list(deck)
        piles = tuple(tuple(stock.pop() for _ in pile) for pile in self.piles)
        return self.but(stock=tuple(stock), piles=piles, discards=(), shuffle_due=False)

    def _into_stock(self, cards: CardIds) -> Self:
        return self.but(stock=self.stock + cards, shuffle_due=self.shuffle_due or bool(cards))

    def _with_pile(self, seat: int, pile: CardIds) -> Self:
        return self.but(piles=(*self.piles[:seat], pile, *self.piles[seat + 1 :]))


class GameState(Value):
    """A game narrows `deck` and `options` to its own types and adds what else it must remember."""

    deck: dict[str, Any] = Field(exclude=True)  # each card by its id; stored once, with the deal
    options: GameOptions
    cards: Cards
    players: tuple[Id, ...] = ()  # by seat
    bots: Seats = ()
    audience: Audience | None = None  # whom the deck is for; without one, every card suits everybody
    playing: Seats  # who is not sitting out
    rounds: int = 0
    ends_after: int | None = None  # H4: so many rounds, once the last round is called
    ending: Ending | None = None

    @property
    def scores(self) -> tuple[int, ...]:
        return self.cards.pile_sizes

    @property
    def leaders(self) -> tuple[int, ...]:
        return tuple(seat for seat, score in enumerate(self.scores) if score == max(self.scores))

    @property
    def round_seats(self) -> tuple[int, ...]:
        """Who takes part in the round under way. Nobody, between rounds."""
        return ()

    @property
    def rounds_left(self) -> int | None:
        return None if self.ends_after is None else self.ends_after - self.rounds


S = TypeVar("S", bound=GameState)


@dataclass(frozen=True)
class StepResult(Generic[S]):
    state: S
    facts: tuple[Fact, ...] = ()
    is_verdict: bool = False  # the host can take it back


@dataclass(frozen=True)
class GameRules(Generic[S]):
    contract: GameContract
    deck: str  # what to ask the deck service for
    fewest_cards: Callable[[int], int]  # for so many players
    state: type[S]  # its defaults are how a game starts
    prompt: Callable[[S], Question]
    step: Callable[[S, Answer], StepResult[S]]  # only ever given an answer that the prompt allows
    view: Callable[[S], Value]  # the one place that strips secrets
    start: Callable[[S], S] = lambda state: state  # once the cards are dealt
    suits: Callable[[S, Audience], bool] = lambda state, audience: True  # T3: or it takes a new deal
    last_rounds: Callable[[S], int] = lambda state: 1  # H4: how many are still played
    after_undo: Callable[[S], S] = lambda state: state
    drop_turn: Callable[[S], S | None] = lambda state: None  # T2: if it is the turn of somebody who sits out
