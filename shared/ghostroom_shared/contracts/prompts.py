"""What a table can be waiting for. Each question stands beside its answer."""

from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from ghostroom_shared.contracts.cards import FRIENDS, Audience, Friend, GrabCard
from ghostroom_shared.contracts.values import MAX_SEATS, Count, Id, JsonObject, Seat, Seats, Value

Input = Literal["touch", "mouse", "keyboard", "gamepad", "pad", "bot"]

MAX_HEAD_START_MS = 3_000
HeadStart = Annotated[int, Field(ge=0, le=MAX_HEAD_START_MS)]


class Deal(Value):
    kind: Literal["deal"] = "deal"
    deck: Id
    audience: Audience = Audience()
    players: tuple[Id, ...] = ()
    options: JsonObject = Field(default_factory=dict)  # the game's


class Dealt(Value):
    """A card may have a `lot`, a number. No shuffle puts it ahead of an unseen card with a lower one."""

    kind: Literal["dealt"] = "dealt"
    cards: tuple[JsonObject, ...]  # top card first


class Shuffle(Value):
    """Names no card: the stock never leaves the rules service."""

    kind: Literal["shuffle"] = "shuffle"
    cards: Count


class Shuffled(Value):
    kind: Literal["shuffled"] = "shuffled"
    order: tuple[Count, ...]  # a permutation of range(cards); rules keeps to it within each lot


class Spin(Value):
    kind: Literal["spin"] = "spin"
    seats: Seats


class Spun(Value):
    kind: Literal["spun"] = "spun"
    seat: Seat


class Touch(Value):
    seat: Seat
    friend: Friend
    ms: float = Field(ge=0)  # since the flip
    input: Input
    head_start_ms: HeadStart = 0
    error_ms: float = Field(default=0, ge=0)  # how far `ms` may be out
    stamp_error_ms: float = Field(default=0, ge=0)  # the part of that which is not its device's clock
    clock: Count | None = None  # the same for touches on one device, within one race

    @property
    def judged_ms(self) -> float:
        """Rounded to the microsecond of a stamp, so that a dead heat survives the subtraction."""
        return round(self.ms - self.head_start_ms, 3)


class Grab(Value):
    kind: Literal["grab"] = "grab"
    card: GrabCard
    right: tuple[Friend, ...]
    seats: Seats
    window_ms: Count
    grace_ms: Count  # how long the window stays open after the last right friend is taken
    after_glance: bool  # the previous card's outcome is on the screens and wants a moment
    after_photo_finish: bool = False  # and a longer one
    head_start_ms: dict[Seat, HeadStart] = Field(default_factory=dict)  # of those who are racing
    everyone_scores: bool = False  # friends are not exclusive, so the race waits for every seat

    def takes(self, touches: Iterable[Touch]) -> tuple[Touch, ...]:
        """The touches that get their friend. There is one of each (D1), or one a seat (H2)."""
        first: dict[tuple[Friend, int | None], Touch] = {}
        for touch in touches:
            first.setdefault((touch.friend, touch.seat if self.everyone_scores else None), touch)
        return tuple(first.values())


class Grabbed(Value):
    """With nobody present, the round is void."""

    kind: Literal["grabbed"] = "grabbed"
    touches: tuple[Touch, ...] = Field(default=(), max_length=MAX_SEATS * len(FRIENDS))  # in judged order
    present: Seats = ()
    cut_off: Seats = ()  # why it is void: their screen or pad lost its connection


class Choice(Value):
    move: Id
    target: Seat | None = None
    seats: Seats = ()  # who may make it
    host: bool = False  # and whether the host may


class Choose(Value):
    kind: Literal["choose"] = "choose"
    choices: tuple[Choice, ...]


class Chosen(Value):
    kind: Literal["chosen"] = "chosen"
    move: Id
    target: Seat | None = None


class Vote(Value):
    kind: Literal["vote"] = "vote"
    performer: Seat
    voters: Seats
    choices: tuple[Choice, ...] = ()  # ways to close it without a verdict
    audience: bool = False  # H5: its majority is one more vote


class Voted(Value):
    kind: Literal["voted"] = "voted"
    done: bool


class AudienceVoted(Value):
    """A head count, which replaces the last. Until the first, a vote waits for no audience."""

    kind: Literal["audience_voted"] = "audience_voted"
    done: Count = 0
    not_done: Count = 0
    undecided: Count = 0


class Verdict(Value):
    kind: Literal["verdict"] = "verdict"
    done: bool


class Pause(Value):
    kind: Literal["pause"] = "pause"
    why: Literal["asked", "idle", "too_few"]
    by: Seat | None = None


class Resumed(Value):
    kind: Literal["resumed"] = "resumed"


Question = Annotated[Deal | Shuffle | Spin | Grab | Choose | Vote | Pause, Field(discriminator="kind")]
Answer = Annotated[
    Dealt | Shuffled | Spun | Grabbed | Chosen | Voted | AudienceVoted | Verdict | Resumed,
    Field(discriminator="kind"),
]


class Prompt(Value):
    id: Id  # the room's epoch and the log position that opened it
    question: Question
    votes: dict[Seat, bool] = Field(default_factory=dict)
    audience: AudienceVoted | None = None
