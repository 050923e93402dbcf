"""What a log entry says has happened. Facts are the same in every game, so followers need know none."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ghostroom_shared.contracts.tables import Ending, Setup
from ghostroom_shared.contracts.values import Count, Id, JsonObject, Seat, Value

# Nothing ever leaves the log, so no player's age goes in.
LoggedSetup = Annotated[Setup, AfterValidator(lambda setup: setup.but(audience=setup.audience.only()))]


class GameStarted(Value):
    kind: Literal["game_started"] = "game_started"
    setup: LoggedSetup


class PlayerJoined(Value):
    """T3. No undo takes it back, but one can change their first round, which is in `GameView.joined`."""

    kind: Literal["player_joined"] = "player_joined"
    seat: Seat
    setup: LoggedSetup  # the game's, with this player and any options of theirs


class CardSeen(Value):
    kind: Literal["card_seen"] = "card_seen"
    card: Id


class Points(Value):
    seat: Seat
    change: int
    reason: Id
    rules: tuple[str, ...] = ()  # their numbers in docs/playing/rules.md


class RoundPlayed(Value):
    kind: Literal["round_played"] = "round_played"
    number: Count  # from 1
    points: tuple[Points, ...]
    record: JsonObject  # of its game's `GameContract.record`, with the verdicts; as it is exported


class GameEnded(Value):
    kind: Literal["game_ended"] = "game_ended"
    ending: Ending
    duration_seconds: Count | None = None  # without pauses; none if it began before games were timed


class Undone(Value):
    """The game is running again, and only its first `rounds` rounds stand."""

    kind: Literal["undone"] = "undone"
    rounds: Count


Fact = Annotated[
    GameStarted | PlayerJoined | CardSeen | RoundPlayed | GameEnded | Undone, Field(discriminator="kind")
]
