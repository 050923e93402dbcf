"""What a game's module in `games/` can add to scoring: awards, reaction times, records and statistics.

A game with no module still gets a score sheet, wins, ratings and the general records. A module only reads the
verdicts that rules stored in each round's record.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

from ghostroom_scoring.statistics.tallies import OwnTallies, Tallies
from ghostroom_shared.contracts.games import discover_games
from ghostroom_shared.contracts.sheets import Award
from ghostroom_shared.contracts.tables import Ending, Setup
from ghostroom_shared.contracts.values import JsonObject, Value

R = TypeVar("R", bound=Value)  # a game's round record

NO_WINNER = Ending(how="stopped")


class AwardCandidate(NamedTuple):
    """An award that would be true."""

    award: Award
    merit: float  # how glad its seat would be of it, from 0 to 1


class TallyMark(NamedTuple):
    """Counts one event, for the player in `seat` and for everybody together."""

    topic: str
    seat: int | None
    detail: str = ""
    amount: int = 0  # is summed beside the count; often 1 for a success
    personal: bool = True  # if not, it counts only for everybody together


class OwnMark(NamedTuple):
    """Counts one event for a player's own figures, under its year or its month."""

    topic: str
    seat: int
    detail: str = ""
    amount: int = 0
    by_month: bool = False


class Feat(NamedTuple):
    """What a seat did in one game that could be a record."""

    name: str
    seat: int
    value: int
    lowest_wins: bool = False
    round: int = 0  # from 1, if a personal best of this kind is to be celebrated as it happens

    @property
    def rank(self) -> int:
        return self.value if self.lowest_wins else -self.value


class BestKind(NamedTuple):
    """What a feat is called as a personal best."""

    name: str
    input: str | None = None
    friend: str | None = None


class Attempt(NamedTuple):
    """How quick one seat was in one round."""

    input: str | None  # none if it touched nothing right
    times: tuple[float, ...]  # of its right touches in ms, quickest first, whether or not they came too late
    is_spoilt: bool  # by a mistake, so that they could earn nothing


@dataclass(frozen=True)
class PlayedGame(Generic[R]):
    setup: Setup
    rounds: Sequence[R]
    ending: Ending

    @property
    def winners(self) -> Sequence[int]:
        return self.ending.winners


@dataclass(frozen=True)
class GameScoring(Generic[R]):
    """Each module in `games/` has one, named `SCORING`."""

    record: type[R]
    awards: Callable[[PlayedGame[R]], Iterable[AwardCandidate]] = lambda game: ()
    # For head starts: that of a seat, unless the round says nothing of how quick it is.
    attempt: Callable[[R, int], Attempt | None] | None = None
    marks: Callable[[PlayedGame[R]], Iterable[TallyMark]] = lambda game: ()
    feats: Callable[[PlayedGame[R]], Iterable[Feat]] = lambda game: ()
    feat_names: tuple[str, ...] = ()  # in the order in which the records are shown
    # The contract's `statistics`, from the marks of many games, with rows for these players.
    statistics: Callable[[Tallies, Sequence[str]], Value | None] = lambda tallies, players: None
    own_marks: Callable[[PlayedGame[R]], Iterable[OwnMark]] = lambda game: ()
    player_figures: Callable[[OwnTallies], Value | None] = lambda tallies: None  # from their own marks
    firsts: Callable[[PlayedGame[R]], Iterable[tuple[str, int]]] = lambda game: ()  # names and seats
    first_names: tuple[str, ...] = ()
    bests: Mapping[str, BestKind] = field(default_factory=dict)  # by feat, if it is more than its name

    def best_kind(self, feat: str) -> BestKind:
        return self.bests.get(feat, BestKind(feat))

    def read(self, setup: Setup, records: Iterable[JsonObject], ending: Ending = NO_WINNER) -> PlayedGame[R]:
        return PlayedGame(setup, [self.record.model_validate(record) for record in records], ending)


@cache
def game_scorings() -> dict[str, GameScoring[Any]]:
    return {name: module.SCORING for name, module in discover_games("ghostroom_scoring.games").items()}


def scoring_of(game: str) -> GameScoring[Any]:
    return game_scorings().get(game, GameScoring(Value))


def awards_by_count(
    name: str, counts: Mapping[int, int], worth: float, at_least: int = 1
) -> Iterator[AwardCandidate]:
    """`counts` are by seat. The award is worth its full `worth` only to whoever did most."""
    for seat, count in counts.items():
        if count >= at_least:
            award = Award(seat=seat, name=name, count=count)
            yield AwardCandidate(award, worth * count / max(counts.values()))
