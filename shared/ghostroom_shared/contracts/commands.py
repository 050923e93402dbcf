"""What can be asked of the rules service, and how it replies."""

from typing import Annotated, Literal

from pydantic import Field

from ghostroom_shared.contracts.cards import Audience
from ghostroom_shared.contracts.prompts import Answer
from ghostroom_shared.contracts.tables import Player, Setup
from ghostroom_shared.contracts.values import Count, Id, JsonObject, Seat, Value


class OpenTable(Value):
    kind: Literal["open_table"] = "open_table"
    setup: Setup


class CloseTable(Value):
    kind: Literal["close_table"] = "close_table"


class ChooseGame(Value):
    kind: Literal["choose_game"] = "choose_game"
    game: Id
    options: JsonObject = Field(default_factory=dict)


class SitDown(Value):
    """In the lobby, in a running game (T3) or at its ending."""

    kind: Literal["sit_down"] = "sit_down"
    player: Player
    audience: Audience | None = None  # in place of the table's
    options: JsonObject | None = None  # the table's, with what concerns this player, such as a head start


class StandUp(Value):
    kind: Literal["stand_up"] = "stand_up"
    player: Id


class MoveSeat(Value):
    kind: Literal["move_seat"] = "move_seat"
    player: Id
    to: Seat


class ChangeAudience(Value):
    """Somebody's age has changed, or whether they stay seated. In a game, it holds for the cards to come."""

    kind: Literal["change_audience"] = "change_audience"
    audience: Audience


class StartGame(Value):
    """From the lobby, or as a rematch once a game has ended."""

    kind: Literal["start_game"] = "start_game"
    audience: Audience | None = None  # in place of the table's


class Gather(Value):
    """Back to the lobby after a game."""

    kind: Literal["gather"] = "gather"


class AnswerPrompt(Value):
    kind: Literal["answer"] = "answer"
    prompt: Id
    answer: Answer


class PauseGame(Value):
    kind: Literal["pause_game"] = "pause_game"
    game: Id


class SitOut(Value):
    kind: Literal["sit_out"] = "sit_out"
    game: Id
    seat: Seat
    out: bool = True


class LastRound(Value):
    """H4."""

    kind: Literal["last_round"] = "last_round"
    game: Id
    called: bool = True


class StopGame(Value):
    kind: Literal["stop_game"] = "stop_game"
    game: Id


class Undo(Value):
    kind: Literal["undo"] = "undo"
    verdict: Count


LobbyAction = ChooseGame | SitDown | StandUp | MoveSeat | ChangeAudience
GameAction = AnswerPrompt | PauseGame | SitOut | LastRound | StopGame
Action = Annotated[
    OpenTable | CloseTable | StartGame | Gather | Undo | LobbyAction | GameAction, Field(discriminator="kind")
]


class Actor(Value):
    """The person behind a command. Its sender vouches for this."""

    player: Id | None = None
    host: bool = False


class Command(Value):
    id: Id  # the same on every repetition, and never used for another command
    table: Id
    action: Action
    by: Actor = Actor()
    withdrawn: bool = False  # a last copy, which only asks whether an earlier one was accepted


RefusalCode = Literal[
    "malformed",
    "oversized",
    "duplicate",
    "too_late",
    "no_such_table",
    "not_found",
    "not_allowed",
    "out_of_turn",
    "invalid",
    "unavailable",
    "withdrawn",
    "disk_full",
    "damaged",
]


class Reply(Value):
    kind: Literal["reply"] = "reply"
    to: Id | None = None  # the command's id, if it could be read
    outcome: Literal["accepted", "stale", "refused"]
    code: RefusalCode | None = None
    reason: str | None = None  # a sentence that can be shown to a player

    @property
    def took_effect(self) -> bool:
        """A duplicate means that an earlier copy was accepted and its reply was lost."""
        return self.outcome == "accepted" or self.code == "duplicate"


class Refused(Exception):
    def __init__(self, code: RefusalCode, reason: str) -> None:
        super().__init__(reason)
        self.code = code

    def reply(self, to: str | None = None) -> Reply:
        stale = self.code in ("duplicate", "too_late")
        return Reply(to=to, outcome="stale" if stale else "refused", code=self.code, reason=str(self))
