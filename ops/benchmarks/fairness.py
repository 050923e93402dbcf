"""Does the first touch win? The bridge's clocks and referee, over a model of congested Wi-Fi.

Then, can everybody win, alone or together? That part is `mixed_ages.py`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from benchmarks import mixed_ages
from benchmarks.findings import Findings
from benchmarks.race_model import RaceModel, Result
from ghostroom_shared.runtime.settings import Settings

RACES = 10_000  # for each gap
RACES_A_GAME = 20  # then come new phones, with new clocks and delays
GAPS_MS = (2, 5, 10, 20, 50)
HEADLINE_GAP_MS = 10
SEED = 1


@dataclass
class Tally:
    races: int = 0
    right: int = 0
    right_by_arrival: int = 0
    wrong_but_too_close: int = 0  # wrong calls whose margin was within the clocks' errors
    too_close: int = 0
    lost: int = 0  # races in which a touch was not counted at all
    beyond_error: int = 0  # margins that were further from the truth than the errors allow

    def add(self, result: Result, gap_ms: float) -> None:
        right = bool(result.judged) and result.judged[0].seat == result.first
        self.races += 1
        self.right += right
        self.right_by_arrival += result.arrivals[:1] == [result.first]
        if len(result.judged) < 2:
            self.lost += 1
            return
        winner, loser = result.judged
        margin, error = loser.ms - winner.ms, winner.error_ms + loser.error_ms
        self.too_close += margin <= error
        self.wrong_but_too_close += not right and margin <= error
        self.beyond_error += abs(margin - (gap_ms if right else -gap_ms)) > error

    @property
    def wrong(self) -> int:
        return self.races - self.right


def run(gap_ms: float, races: int, seed: int, in_order: bool = False) -> Tally:
    settings, luck, tally = Settings(seed=seed), Random(f"{seed} {gap_ms}"), Tally()
    while tally.races < races:
        model = RaceModel(settings, luck, in_order)
        for _ in range(min(RACES_A_GAME, races - tally.races)):
            tally.add(model.race(gap_ms), gap_ms)
    return tally


async def measure() -> Findings:
    parts = (
        measure_touches(),
        mixed_ages.measure(),
        mixed_ages.measure_pair(),
        mixed_ages.measure_together(),
    )
    return Findings(
        [row for part in parts for row in (("", ""), *part.table)][1:],
        {name: figure for part in parts for name, figure in part.figures.items()},
        all(part.passed for part in parts),
    )


def measure_touches(races: int = RACES, seed: int = SEED, gaps_ms: Sequence[int] = GAPS_MS) -> Findings:
    tallies = {f"{gap}ms": run(gap, races, seed) for gap in gaps_ms}
    tallies[f"{HEADLINE_GAP_MS}ms_in_order"] = run(HEADLINE_GAP_MS, races, seed, in_order=True)

    figures: dict[str, float] = {"races": races}
    table = [(f"{races} races each", "   Right  By arrival  Too close to call  Wrong  Of those, too close")]
    for name, tally in tallies.items():
        right, by_arrival = tally.right / races, tally.right_by_arrival / races
        figures |= {f"right_at_{name}": right, f"arrival_right_at_{name}": by_arrival}
        shares = f"{right:8.2%}  {by_arrival:10.2%}  {tally.too_close / races:17.2%}"
        label = name.replace("ms", " ms apart").replace("_in_order", ", in order")
        table.append((label, f"{shares}  {tally.wrong:5}  {tally.wrong_but_too_close:19}"))
    for count in ("wrong", "wrong_but_too_close", "lost", "beyond_error"):
        figures[count] = sum(getattr(tally, count) for tally in tallies.values())
    table.append(("A touch not counted", f"{figures['lost']:8}"))
    table.append(("Error bound exceeded", f"{figures['beyond_error']:8}"))
    return Findings(table, figures)
