from dataclasses import dataclass


@dataclass(frozen=True)
class Findings:
    table: list[tuple[str, str]]  # for people
    figures: dict[str, float]  # for programs
    passed: bool = True  # false if a promise was broken
