"""What gives the narrator something to say: topics with their lines, and the occasions for them.

A game adds its own in `games/NAME/narration.py`. In a game that has none, the narrator keeps out of the way.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from ghostroom_dashboard.web.rendering import PACKAGE
from ghostroom_shared.contracts.tables import GameView, Setup
from ghostroom_shared.contracts.values import Value

B = TypeVar("B", bound=Value)  # a game's board

Kind = Literal[
    "rule",  # once at a table
    "news",  # as long as it has a line that is new in this game
    "small_talk",  # the same, but only after a few quiet rounds
    "greeting",  # this and the next are for everybody whom they concern, so two may hear the same line
    "celebration",
]


class Topic:
    """Lines that mean the same. They may hold `%(name)s` and `%(num)s`, and claim only the occasion."""

    def __init__(self, kind: Kind, *lines: str, friend: str | None = None) -> None:
        self.kind = kind
        self.lines = lines
        self.friend = friend  # who is pictured beside a line

    def __call__(self, seat: int | None = None, number: int = 0) -> "Occasion":
        return Occasion(self, seat, number)


class Occasion(NamedTuple):
    topic: Topic
    seat: int | None
    number: int


class Scene(NamedTuple):
    """A game that has just been dealt, or has just finished a round."""

    setup: Setup
    game: GameView
    earlier: Mapping[int, tuple[int, ...]]  # the scores after so many rounds; a restart forgets them
    may_be_teased: frozenset[int]  # grown-ups and bots. Somebody with no age may be a child.

    def deficits(self, seat: int) -> list[int]:
        """How far that seat was behind the lead after each of the earlier rounds."""
        return [max(scores) - scores[seat] for scores in self.earlier.values() if seat < len(scores)]


@dataclass(frozen=True)
class Narration(Generic[B]):
    """Each `games/NAME/narration.py` has one, named `NARRATION`."""

    board: type[B]
    # In milliseconds: after the game's own announcement has begun. None while a card is up.
    speaks_after: Callable[[Setup, B], int | None]
    occasions: Callable[[Scene, B], Iterable[Occasion]]  # the one most worth saying first
    comeback: int  # from so many points behind
    small_talk_every: int = 1  # rounds
    bests: Mapping[tuple[str, str | None], Topic] = field(default_factory=dict)  # by name and friend


@cache
def narrations() -> dict[str, Narration[Any]]:
    names = sorted(file.parent.name for file in PACKAGE.glob("games/*/narration.py"))
    return {name: import_module(f"ghostroom_dashboard.games.{name}.narration").NARRATION for name in names}
