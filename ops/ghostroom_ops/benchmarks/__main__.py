"""Prints a table for people, then one JSON object as the last line."""

import argparse
import asyncio
import json
import sys
from collections.abc import Callable, Coroutine

from ghostroom_ops.benchmarks import fairness, hand, history, power_cuts
from ghostroom_ops.benchmarks.findings import Findings
from ghostroom_shared.problems import Problem

BENCHMARKS: dict[str, Callable[[], Coroutine[None, None, Findings]]] = {
    "fairness": fairness.measure,
    "hand": hand.measure,
    "history": history.measure,
    "power-cuts": power_cuts.measure,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="ops/bench", description=__doc__)
    parser.add_argument("name", choices=BENCHMARKS)
    try:
        findings = asyncio.run(BENCHMARKS[parser.parse_args().name]())
    except Problem as problem:
        sys.exit(str(problem))
    width = max(len(label) for label, _ in findings.table)
    for label, value in findings.table:
        print(f"{label:<{width}}  {value}")
    print(json.dumps(findings.figures))


if __name__ == "__main__":
    main()
