"""Don't Point the Finger: options, board, round record and statistics. See docs/playing/rules.md."""

from typing import Literal, Self

from pydantic import Field, computed_field

from ghostroom_shared.contracts.courses import Course
from ghostroom_shared.contracts.games import BasicOptions, GameContract
from ghostroom_shared.contracts.values import Count, Id, Language, Seat, Seats, Value

FingerPhase = Literal["ready", "spin", "draw", "pick", "task", "penalty"]
TaskResult = Literal["done", "failed", "refused"]

CARDS_TO_WIN = 6  # R12
MOST_CARDS_TO_WIN = 12  # that 92 cards allow a full table


class FingerOptions(BasicOptions):
    house_rules: tuple[Literal["fair_turns", "goal", "audience_votes"], ...] = ()
    goal: int = Field(default=CARDS_TO_WIN, ge=1, le=MOST_CARDS_TO_WIN)  # H3
    audience_votes: bool = False  # H5
    themes: tuple[Id, ...] = Field(default=(), max_length=16, exclude_if=lambda packs: not packs)  # D10

    def as_played(self) -> Self:
        votes = self.audience_votes or "audience_votes" in self.house_rules
        return self.but(audience_votes=votes)._listing(goal=self.goal != CARDS_TO_WIN, audience_votes=votes)


class FingerRound(Value):
    """Filled in as it is played."""

    card: str | None = None
    swapped: tuple[str, ...] = ()
    playing: Seats = ()
    active: int = 0
    reader: int = 0
    joker_to: int | None = None
    # D9: the card that the joker was played on, if the named player got another.
    passed_on: str | None = Field(default=None, exclude_if=lambda card: card is None)
    task: Literal["truth", "dare"] | None = None
    result: TaskResult | None = None
    penalty: TaskResult | None = None

    @property
    def performer(self) -> int:
        return self.active if self.joker_to is None else self.joker_to


class FingerRecord(FingerRound):
    """A finished round, as it is stored and exported."""

    card: str
    rule: str  # that settled it: R6 or R11 for a task done, R7 for a penalty done, R8 for neither
    due: Seats = Field(default=(), exclude_if=lambda due: not due)  # H4: the Hand could pick only these
    scores: tuple[int, ...]
    stock: int
    discards: int


class FingerOutcome(Value):
    """What the screens show of the previous turn."""

    round: FingerRound
    change: int  # to the performer's pile

    @computed_field  # type: ignore[prop-decorator]
    @property
    def performer(self) -> int:
        return self.round.performer


class FingerBoard(Value):
    phase: FingerPhase
    round: FingerRound | None  # once the Hand has picked
    performer: int | None
    is_match_point: bool  # this task would win the game
    wording: dict[str, str]
    translations: dict[Language, dict[str, str]]
    pictures: dict[str, str] = Field(default_factory=dict)  # emoji for `truth`, `dare` and `theme`
    last: FingerOutcome | None
    dropped: FingerOutcome | None  # T2: a turn since then that came to nothing
    jokers_spent: Seats
    stock: int
    discards: int
    cards_to_win: int


# Statistics. Where `player` is null, a row is about everybody.


class Tasks(Value):
    player: Id | None
    truths: Count
    truths_done: Count
    dares: Count
    dares_done: Count


class Jokers(Value):
    player: Id | None
    played: Count
    done: Count = Field(description="The named player did the task.")
    won: Count = Field(description="Whoever played the joker won that game.")


class AvoidedCard(Value):
    card: Id
    swapped: Count
    refused: Count


class UnwantedCard(Value):
    player: Id
    card: Id
    dealt: Count
    avoided: Count = Field(description="Swapped or refused.")


class Picks(Value):
    picked: Count
    expected: float
    spread: float = Field(description="The standard deviation of `picked` around `expected`, by chance.")


class SeatPicks(Picks):
    seat: Seat


class PlayerPicks(Picks):
    player: Id


class FingerStatistics(Value):
    tasks: tuple[Tasks, ...]
    jokers: tuple[Jokers, ...]
    cards: tuple[AvoidedCard, ...]
    unwanted: tuple[UnwantedCard, ...]
    picks_by_seat: tuple[SeatPicks, ...]
    picks_by_player: tuple[PlayerPicks, ...]


class FavouriteCard(Value):
    card: Id
    task: Literal["truth", "dare"]
    done: Count


class FingerFigures(Value):
    """One player's own."""

    truths: Count
    truths_done: Count
    dares: Count
    dares_done: Count
    daring: Course = Field(description="The share of their tasks that were dares, and done.")
    cards: tuple[FavouriteCard, ...]


CONTRACT = GameContract(
    options=FingerOptions,
    board=FingerBoard,
    record=FingerRecord,
    statistics=FingerStatistics,
    player_figures=FingerFigures,
    device="hand",
)
