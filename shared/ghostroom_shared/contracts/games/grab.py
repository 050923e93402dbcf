"""Geistesblitz Junior: options, board, round record and statistics. See docs/playing/rules.md."""

from typing import Any, Literal, Self

from pydantic import Field, computed_field, model_validator

from ghostroom_shared.contracts.cards import Colour, Friend, GrabCard
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.courses import Course
from ghostroom_shared.contracts.facts import Points
from ghostroom_shared.contracts.games import GameContract, GameOptions
from ghostroom_shared.contracts.prompts import MAX_HEAD_START_MS, Input, Touch
from ghostroom_shared.contracts.tables import TOGETHER
from ghostroom_shared.contracts.values import Count, Id, Seat, Seats, Value

STOCK = 55  # R1
SHORT_GAME_CARDS = 20  # H2
LAST_CARDS = 3  # H4

# H6. `ops/bench fairness` measures how often a table then wins.
Difficulty = Literal["easy", "medium", "hard"]
STARS = 12
SPARE_STEPS: dict[Difficulty, int] = {"easy": 4, "medium": 2, "hard": 0}


class GrabOptions(GameOptions):
    house_rules: tuple[Literal["head_start", "everyone_scores", "goal", "together"], ...] = ()
    goal: int | None = Field(default=None, ge=1, le=STOCK)  # H3. Null for the usual number of cards.
    real_figures: bool = False  # D11
    together: Difficulty | None = Field(default=None, exclude_if=lambda level: level is None)  # H6
    # H1. By player, since seats move in the lobby.
    head_start_ms: dict[Id, int] = Field(default_factory=dict)
    # D4
    grace_ms: int = Field(default=700, ge=0, le=5_000)
    window_ms: int = Field(default=6_000, ge=1_000, le=30_000)
    black_window_ms: int = Field(default=3_000, ge=1_000, le=30_000)

    @property
    def everyone_scores(self) -> bool:  # H2
        return "everyone_scores" in self.house_rules

    @property
    def shares_friends(self) -> bool:  # H2, H6
        return self.everyone_scores or self.together is not None

    @property
    def usual_cards(self) -> int:
        return SHORT_GAME_CARDS if self.everyone_scores else STOCK

    @property
    def cards(self) -> int:
        """H6 ends by its stars, so a `goal` that was chosen before is only kept for later."""
        return STOCK if self.together else self.goal or self.usual_cards

    def moon_steps(self, players: int) -> int:
        """H6: every further pair of hands makes further mistakes."""
        return players + SPARE_STEPS[self.together or "easy"]

    def as_played(self) -> Self:
        return self.but(goal=self.cards)._listing(goal=self.cards != self.usual_cards)

    def for_players(self, players: tuple[str, ...]) -> Self:
        return self.but(head_start_ms={who: ms for who, ms in self.head_start_ms.items() if who in players})

    @model_validator(mode="before")
    @classmethod
    def _complete_together(cls, given: object) -> object:
        """The difficulty puts the house rule in force, and the house rule alone means the easiest."""
        if not (isinstance(given, dict) and isinstance(rules := given.get("house_rules", ()), list | tuple)):
            return given
        if TOGETHER in rules:
            return given | {"together": given.get("together") or "easy"}
        return given | {"house_rules": (*rules, TOGETHER)} if given.get("together") else given

    @model_validator(mode="after")
    def _fit_together(self) -> Self:
        if self.together and (self.everyone_scores or "head_start" in self.house_rules):
            raise Refused("invalid", "Together is a style of its own, with no head start.")
        if self.everyone_scores and "head_start" in self.house_rules:
            raise Refused(
                "invalid", "When everyone scores, nobody needs a head start. Choose one of the two."
            )
        if self.real_figures and (self.everyone_scores or "head_start" in self.house_rules):
            raise Refused("invalid", "Real figures are played in the Classic style, with no head start.")
        if self.head_start_ms and "head_start" not in self.house_rules:
            raise Refused("invalid", "Switch head starts on before giving one.")
        if not all(0 <= ms <= MAX_HEAD_START_MS for ms in self.head_start_ms.values()):
            raise Refused("invalid", "A head start is between 0 and 3 seconds.")
        return self


class JudgedTouch(Touch):
    clock: Count | None = Field(default=None, exclude=True)  # means nothing after its race
    stamp_error_ms: float = Field(default=0, exclude=True)
    verdict: Literal["right", "wrong", "too_late"]
    rule: str  # R3 or R10 for one that took its friend, D1 for a later one, D2 for a tie lost by lot


class HeldFriend(Value):
    """D11: a real figure in somebody's hand. Nobody knows when it was taken."""

    seat: Seat
    friend: Friend
    verdict: Literal["right", "wrong"]
    rule: str  # R3 or R10


class Sky(Value):
    """H6: the team wins with all its stars, unless the moon has taken all its steps."""

    stars: tuple[Seat, ...]  # who lit each so far
    goal: Count
    kept: tuple[Seat, ...]  # for whom each of the next is kept; any others are anybody's
    moon: Count
    steps: Count


class GrabRecord(Value):
    """A settled race, as it is stored and exported. Only the rules judge; all others read this."""

    card: dict[Friend, Colour]
    right: tuple[Friend, ...]
    keep_still: bool  # R10 applied, so no friend was right
    present: Seats
    touches: tuple[JudgedTouch, ...]  # in judged order, which under H1 is not that of their times
    forfeits: tuple[Points, ...]  # R6: the seats whose right friends earned nothing, each with no change
    scores: tuple[int, ...]
    stock: int
    # Only with real figures, where there are no touches.
    held: tuple[HeldFriend, ...] | None = Field(default=None, exclude_if=lambda held: held is None)
    # Only under H6: whether the team won the card, and the sky after it.
    won: bool | None = Field(default=None, exclude_if=lambda won: won is None)
    sky: Sky | None = Field(default=None, exclude_if=lambda sky: sky is None)

    @property
    def takes(self) -> tuple[JudgedTouch | HeldFriend, ...]:
        """The friends that were taken, in either kind of round."""
        return self.held or tuple(touch for touch in self.touches if touch.verdict != "too_late")


class PhotoFinish(Value):
    friend: Friend
    first: Seat
    second: Seat
    margin_ms: float  # after head starts
    error_ms: float  # of the two clocks together
    too_close: bool  # the clocks cannot tell; the order stands all the same


def _grabs_from_taken(stored: dict[str, Any]) -> dict[Friend, Seats]:
    """For an outcome that was stored when only one seat could get a friend."""
    return {friend: (seat,) for friend, seat in stored["taken"].items()}


class GrabOutcome(Value):
    """What the screens show between two cards."""

    card: GrabCard
    right: tuple[Friend, ...]
    taken: dict[Friend, int]  # who was first
    grabs: dict[Friend, Seats] = Field(default_factory=_grabs_from_taken)  # everybody who got it
    photo_finishes: tuple[PhotoFinish, ...] = ()  # closest first
    present: Seats
    changes: tuple[int, ...]
    won: bool | None = None  # H6: by the team

    @computed_field  # type: ignore[prop-decorator]
    @property
    def scorers(self) -> Seats:
        return tuple(seat for seat, change in enumerate(self.changes) if change > 0)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def blunderers(self) -> Seats:
        wrong = (seats for friend, seats in self.grabs.items() if friend not in self.right)
        return tuple(sorted({seat for seats in wrong for seat in seats}))


class VoidRace(Value):
    cut_off: Seats  # nobody, if the race was interrupted or nobody was there


class GrabBoard(Value):
    stock: int
    cards_left: int
    is_drawn: bool  # a card has left the stock for a race
    last: GrabOutcome | None
    void: VoidRace | None
    sky: Sky | None = None  # H6
    # D11: the card that lies face up, the friend who is asked about, and the answers so far.
    card: GrabCard | None = None
    asking: Friend | None = None
    holders: dict[Friend, Seat | None] = Field(default_factory=dict)


# Statistics. Where `player` is null, a row is about everybody.


class Accuracy(Value):
    player: Id | None
    friend: Friend | None = Field(description="Null for all four together.")
    touches: Count
    right: Count


class ReactionTime(Value):
    input: Input
    player: Id | None
    friend: Friend | None = Field(description="Null for all four together.")
    reactions: Count
    mean_ms: float


class GrabStatistics(Value):
    accuracy: tuple[Accuracy, ...]
    reaction_times: tuple[ReactionTime, ...]


class Growth(Value):
    """Over games that can be compared: with one kind of input, in rounds that close in the same way."""

    input: Input
    everyone_scores: bool = Field(description="Such rounds wait for slow touches, which others cut off.")
    reaction_ms: Course
    accuracy: Course


class Trick(Value):
    """A friend in a colour that is not its own."""

    friend: Friend | None = Field(description="Null for any friend in that colour.")
    colour: Colour | None = Field(description="Null for that friend in any wrong colour.")
    shown: Count
    touched: Count


class GrabFigures(Value):
    """One player's own."""

    growth: tuple[Growth, ...] = Field(description="The one with most touches first.")
    tricks: tuple[Trick, ...] = Field(description="Those that they fell for, the likeliest first.")
    black_ghosts: Count
    black_ghosts_resisted: Count


CONTRACT = GameContract(
    options=GrabOptions,
    board=GrabBoard,
    record=GrabRecord,
    statistics=GrabStatistics,
    player_figures=GrabFigures,
    device="pad",
)
