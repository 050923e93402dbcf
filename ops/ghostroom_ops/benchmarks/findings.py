from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil


@dataclass(frozen=True)
class Findings:
    table: list[tuple[str, str]]  # for people
    figures: dict[str, float]  # for programs
    passed: bool = True  # false if a promise was broken


def percentile(values: Sequence[float], rank: int) -> float:
    """By nearest rank, so that it is a value that was really measured."""
    return sorted(values)[ceil(rank * len(values) / 100) - 1]
