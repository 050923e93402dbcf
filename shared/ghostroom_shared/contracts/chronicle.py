"""One player's own figures, and one year's. docs/api/players.md defines them."""

from datetime import date
from typing import TYPE_CHECKING, Annotated

from pydantic import Field, create_model

from ghostroom_shared.contracts.games import game_contracts
from ghostroom_shared.contracts.highlights import Best
from ghostroom_shared.contracts.rpc import RpcRequest, RpcResult
from ghostroom_shared.contracts.statistics import SIMULATED, Record, Time, Wins
from ghostroom_shared.contracts.values import Count, Id, Value

YearNumber = Annotated[int, Field(ge=1969, le=2200)]

PLAYER_FIGURES = {name: game.player_figures for name, game in game_contracts().items() if game.player_figures}


class Dated(Value):
    game: Id
    game_id: Id
    date: date  # of its evening


class First(Dated):
    name: Id = Field(examples=["game", "win", "dare", "black_ghost"])


class DatedBest(Dated, Best):
    pass


if TYPE_CHECKING:
    OwnGameFields = Value
else:
    _fields = {name: (model | None, None) for name, model in PLAYER_FIGURES.items()}
    OwnGameFields = create_model("OwnGameFields", __base__=Value, **_fields)


class PlayerFigures(OwnGameFields):
    """Of every preset, and about nobody else. A game's field is null if they have not played it."""

    player: Id
    simulated: bool
    year: int | None = Field(description="Null for all years.")
    years: tuple[int, ...] = Field(description="In which they have played, oldest first.")
    games: Count
    wins: Count
    evenings: Count
    time: Time
    firsts: tuple[First, ...] = Field(description="Their first ever, if it was in that year. Oldest first.")
    bests: tuple[DatedBest, ...]

    def card_ids(self) -> list[str]:
        """A game's figures may have a list `cards`, whose rows each name a `card`."""
        return [row.card for game in PLAYER_FIGURES for row in getattr(getattr(self, game), "cards", ())]


class PlayerSelection(Value):
    year: YearNumber | None = Field(default=None, description="All, if it is left out.")
    simulated: bool | None = SIMULATED


class PlayerRequest(RpcRequest, PlayerSelection):
    player: Id
    in_brief: bool = False  # only what the year book shows: no other year, no best for a single friend
    as_of: Count = 0  # scoring stays silent until it has read the log this far


class PlayerResult(RpcResult):
    figures: PlayerFigures


class CalendarEvening(Value):
    date: date
    games: Count
    time: Time


class YearFigures(Value):
    """Of the evenings of one year, in every preset."""

    year: int
    years: tuple[int, ...] = Field(description="That have an evening, oldest first.")
    simulated: bool
    games: Count
    games_by_name: dict[Id, Count]
    rounds: Count
    time: Time
    evenings: tuple[CalendarEvening, ...] = Field(description="Oldest first.")
    players: tuple[Wins, ...] = Field(description="The most active.")
    records: tuple[Record, ...]


class YearSelection(Value):
    year: YearNumber | None = Field(default=None, description="If it is left out: the latest with a game.")
    simulated: bool | None = SIMULATED


class YearRequest(RpcRequest, YearSelection):
    with_records: bool = True  # which take longest to find
    as_of: Count = 0


class YearResult(RpcResult):
    figures: YearFigures
