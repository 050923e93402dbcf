"""Finds MicroPython, and starts it on a board's flash."""

import json
import os
import shutil
import subprocess
from asyncio.subprocess import Process
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from ghostroom_ops.running.tether import tethered
from ghostroom_shared.contracts.values import Model
from ghostroom_shared.problems import Problem

INSTALL_MICROPYTHON = "micromamba create -p .tools/micropython -c conda-forge micropython"
ENVIRONMENT = {"MICROPYPATH": os.pathsep.join([str(Path(__file__).parent), ".frozen"])}
TICKS_WRAP = 2**30

Magnet = Literal["fine", "weak", "strong", "missing"]
Router = Literal["on", "off", "starting"]  # while it starts, it turns the right password down
Part = Literal[
    "sensor", "driver", "motor_wires", "memory", "chain", "data_line"
]  # see board/hand.py and pad.py


@dataclass(frozen=True)
class World:
    """What is so about a device whether or not it has power."""

    wifi_name: str = "Ghostroom"
    wifi_password: str = "boo-boo-boo"
    router: Router = "on"
    jammed: tuple[int, ...] = ()
    broken: tuple[Part, ...] = ()
    angle: int = 0
    battery_mv: int = 5600
    magnet: Magnet = "fine"
    friction: float = 0.3  # of the pointer's bearing, in the volts that it takes to overcome
    motor_rpm: int = 200  # at the pointer, on 6 V
    held: bool = False
    new_micropython_starts: bool = True


@dataclass(frozen=True)
class Memory:
    """Objects are up to twice their size on the board, and the stand-ins take 40 KB of the same heap."""

    heap: str = "160K"
    prelude: str = "pass"  # runs before the stand-ins are imported


ROOMY = Memory()


@dataclass(frozen=True)
class Board:
    model: Model
    world: World = World()
    chip: str = "246f28000001"
    seed: int = 0
    speed: float | None = None
    stamp: int = (
        TICKS_WRAP - 20_000_000
    )  # at power-on: a board starts at 0, but then no game would see a wrap
    reset_cause: str = "power_on"
    partition: str = "ota_0"
    keeps_journal: bool = False  # of every write and erase of the file system, in the flash's `journal`


def find_micropython() -> str:
    program = shutil.which(os.environ.get("GHOSTROOM_MICROPYTHON") or "micropython")
    if program and _is_recent(program):
        return str(Path(program).absolute())
    raise Problem(
        f"MicroPython 1.29 or newer was not found; run {INSTALL_MICROPYTHON}, "
        "and set GHOSTROOM_MICROPYTHON to .tools/micropython/bin/micropython."
    )


@cache
def _is_recent(program: str) -> bool:
    """Distributions ship versions from before `asyncio` had that name."""
    check = "import sys; print(sys.implementation.version[:2] >= (1, 29))"
    with suppress(OSError, subprocess.TimeoutExpired):
        answer = subprocess.run([program, "-c", check], capture_output=True, timeout=30)
        return answer.stdout.strip() == b"True"
    return False


@asynccontextmanager
async def interpreter(
    flash: Path, board: Board, program: str, memory: Memory = ROOMY
) -> AsyncIterator[Process]:
    """The program must begin with `wire_up` or `switch_on`, from `board.power`."""
    command = (find_micropython(), "-X", f"heapsize={memory.heap}", "-c", f"{memory.prelude}\n{program}")
    async with tethered(command, ENVIRONMENT, piped=True, folder=flash) as process:
        assert process.stdin
        process.stdin.write(json.dumps(asdict(board), ensure_ascii=False).encode() + b"\n")
        yield process
