"""What the finished games add up to. docs/api/statistics.md defines every figure."""

from datetime import date
from typing import TYPE_CHECKING, Literal

from pydantic import AwareDatetime, Field, create_model

from ghostroom_shared.contracts.games import game_contracts
from ghostroom_shared.contracts.rpc import RpcRequest, RpcResult
from ghostroom_shared.contracts.tables import Preset
from ghostroom_shared.contracts.values import Count, Id, Value

Per = Literal["evening", "month", "year"]
Presets = Literal[Preset, "all"]

FIRST_RATING = 1000
RATINGS_KEPT = 30  # in a career
GAME_STATISTICS = {name: game.statistics for name, game in game_contracts().items() if game.statistics}
SIMULATED = Field(None, description="If it is left out: real games, unless the room has only simulated ones.")


class Selection(Value):
    game: Id | None = Field(default=None, description="The name of a game. All, if it is left out.")
    preset: Presets = "classic"
    simulated: bool | None = SIMULATED
    player: Id | None = Field(default=None, description="Lists this player too, and gives their own records.")
    other: Id | None = Field(default=None, description="Lists this one too, and compares the two in `pair`.")
    per: Per | None = Field(
        default=None, description="If it is left out: months, once there are games in three of them."
    )


class Scope(Value):
    """Games that are counted together."""

    game: Id | None
    preset: Presets
    simulated: bool

    def includes(self, other: "Scope") -> bool:
        is_alike = self.game in (None, other.game) and self.preset in ("all", other.preset)
        return is_alike and self.simulated == other.simulated


class ScopeSize(Scope):
    games: Count


class Time(Value):
    """Without pauses. Logged games and those from before games were timed have none."""

    games: Count = Field(description="Those that were timed.")
    seconds: Count


class GameTime(Time):
    game: Id
    round_seconds: float | None = Field(description="Null until 30 rounds have been timed.")


class Wins(Value):
    player: Id
    games: Count
    wins: Count


class Career(Wins):
    streak: Count
    longest_streak: Count
    mu: float | None = None
    sigma: float | None = None
    rating: int | None = Field(default=None, description="Null if they have no game of the `rated` preset.")
    ratings: tuple[int, ...] = Field(
        default=(), description="After each of their latest games, oldest first."
    )


class LongWait(Value):
    game: Id
    player: Id
    games: Count = Field(description="Since their last win.")


class Period(Value):
    name: str = Field(examples=["2026-01-31", "2026-01", "2026"])
    games: Count
    time: Time
    players: tuple[Wins, ...]


class Evening(Value):
    date: date
    is_tonight: bool
    games: Count
    other_games: Count = Field(description="That evening's games of another kind or preset.")
    time: Time
    players: tuple[Wins, ...]


class Meetings(Value):
    player: Id
    other: Id
    games: Count
    ahead: Count
    behind: Count


class Pair(Value):
    """`player` and `other`, in one kind of game."""

    game: Id
    games: Count = Field(description="Against each other.")
    ahead: Count
    behind: Count
    together: Count = Field(description="In one team.")
    won_together: Count


class Record(Value):
    game: Id
    name: Id
    value: Count
    player: Id
    game_id: Id
    started: AwareDatetime


if TYPE_CHECKING:
    GameFields = Value
else:
    _fields = {name: (model | None, None) for name, model in GAME_STATISTICS.items()}
    GameFields = create_model("GameFields", __base__=Value, **_fields)


class Statistics(GameFields):
    """A game with figures of its own has a field of its name, which is null if it has no game in scope."""

    scope: Scope
    scopes: tuple[ScopeSize, ...] = Field(description="Where all the room's finished games are.")
    games: Count
    rounds: Count
    time: Time
    timed_evenings: Count
    time_by_game: tuple[GameTime, ...]
    rated: Preset | None = Field(description="The preset that the ratings are of.")
    players: tuple[Career, ...] = Field(description="The most active, and the one in focus.")
    more_players: bool
    without_a_win: tuple[LongWait, ...]
    per: Per
    periods: tuple[Period, ...]
    evening: Evening | None
    head_to_head: tuple[Meetings, ...]
    pair: tuple[Pair, ...]
    records: tuple[Record, ...]

    def card_ids(self) -> list[str]:
        """A game's figures may have a list `cards`, whose rows each name a `card`."""
        return [row.card for game in GAME_STATISTICS for row in getattr(getattr(self, game), "cards", ())]


class StatisticsRequest(RpcRequest, Selection):
    parts: tuple[Id, ...] | None = Field(
        default=None,
        description="Of what takes longest, only these are filled in: `wins` (ratings, periods, the evening "
        "and head to head), `records`, `waits` (without a win), and a game's name. All, if it is left out.",
    )
    as_of: Count = 0  # scoring stays silent until it has read the log this far


class StatisticsResult(RpcResult):
    statistics: Statistics
