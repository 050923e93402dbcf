"""How one of a player's figures went over the months. docs/api/players.md defines spread and trend."""

from typing import Literal

from pydantic import Field

from ghostroom_shared.contracts.values import Count, Value


class Month(Value):
    month: str = Field(examples=["2026-01"])
    count: Count = Field(description="Of the reactions, touches or tasks behind it.")
    value: float = Field(description="A mean, or a share from 0 to 1.")
    low: float = Field(description="With `high`, its spread.")
    high: float


class Trend(Value):
    """The straight line through the months, from the first to the last."""

    direction: Literal["up", "down"]
    first: float
    last: float


class Course(Value):
    months: tuple[Month, ...] = Field(description="The latest twelve with enough to count, oldest first.")
    trend: Trend | None = Field(description="Null unless chance is an unlikely reason for it.")
