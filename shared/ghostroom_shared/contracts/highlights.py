"""What a table celebrates: an evening's cup, and the personal bests of a game as they happen."""

import datetime

from pydantic import Field

from ghostroom_shared.contracts.rpc import RpcRequest, RpcResult
from ghostroom_shared.contracts.values import Count, Id, Seat, Value


class CupPlace(Value):
    player: Id
    place: Count = Field(description="From 1. Equal points share a place.")
    points: Count
    games: Count
    wins: Count


class Cup(Value):
    """Over one evening's games of every kind, at every table: 3 points for a win, 2 for second, else 1."""

    date: datetime.date
    games: Count
    players: tuple[CupPlace, ...] = Field(description="By place. Empty until a game has been played out.")


class Best(Value):
    """The most that a player has managed, or the quickest with one kind of input."""

    name: Id = Field(examples=["quickest", "longest_run", "most_dares"])
    value: Count
    input: Id | None = None
    friend: Id | None = None


class NewBest(Best):
    seat: Seat
    round: Count = Field(description="In which it was set, from 1.")
    previous: Count


class HighlightsRequest(RpcRequest):
    game: Id | None = None  # running or finished; it decides the evening, and whether that is simulated
    date: datetime.date | None = None  # with no game: the evening, or else tonight
    simulated: bool = False
    as_of: Count = 0  # scoring stays silent until it has read the log this far


class Highlights(RpcResult):
    cup: Cup
    bests: tuple[NewBest, ...] = ()  # of the whole game so far, by round
    first_wins: tuple[Id, ...] = ()  # the players for whom it is their first win of any game
