"""The figures that are particular to one game. Where `player` is null, a row is about everybody."""

from pydantic import Field

from ghostroom_shared.contracts.cards import Friend
from ghostroom_shared.contracts.prompts import Input
from ghostroom_shared.contracts.values import Count, Id, Seat, Value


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
    picks_by_seat: tuple[SeatPicks, ...]
    picks_by_player: tuple[PlayerPicks, ...]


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
