"""Orders to a board's electronics and their answers, which share a line with what the firmware prints."""

import asyncio
import json
import logging
from asyncio.subprocess import Process
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

import psutil

from ghostroom_ops.electronics.interpreter import (
    Board,
)
from ghostroom_shared.problems import Problem

log = logging.getLogger(__name__)

MARK = b"\x1e"
STUCK_SECONDS = 1.0  # of the host's processor, in which it does more than an ESP32 does in 8 s
STUCK_AT_A_SPEED_SECONDS = 8.0  # longer, since one that has fallen behind is silent while it catches up


@dataclass(frozen=True)
class Reading:
    stamp: int
    led: bool = False
    wifi: bool = False
    power_saving: bool = False
    angle: int | None = None  # where the pointer truly is; this and the next four are the Hand's
    turns: float = 0.0  # the same, but not wrapped
    motor: float = 0.0  # the share of the supply across it
    motor_awake: bool = False
    driven_us: int = 0  # for how long it has been driven since power-on
    buzzer_hz: int = 0
    flash_changes: int = 0  # writes and erases of the file system since power-on


class SerialLine:
    def __init__(self, device_id: str, board: Board) -> None:
        self.printed: deque[str] = deque(maxlen=200)
        self._id = device_id
        self._model = board.model
        self._patience = STUCK_SECONDS if board.speed is None else STUCK_AT_A_SPEED_SECONDS
        self._commands = 0

    async def ask(self, process: Process, name: str, arguments: object) -> tuple[Reading, str | None] | None:
        """With the cause of a reset, if the board wants one. None if it is stuck."""
        assert process.stdin
        self._commands += 1
        process.stdin.write(json.dumps([self._commands, name, arguments]).encode() + b"\n")
        while (line := await _next_line(process, self._patience)) != b"":
            if line is None:
                return None
            if not line.startswith(MARK):
                self.printed.append(line.decode(errors="replace").rstrip())
                log.debug("%s: %s", self._id, self.printed[-1])
                continue
            number, reading, reset_cause = json.loads(line[1:])
            if number == self._commands:  # an earlier one was cancelled before its answer came
                return Reading(**reading), reset_cause
        last_words = self.printed[-1] if self.printed else "nothing"
        raise Problem(f"The simulated {self._model} has stopped; MicroPython said {last_words}.")


async def _next_line(process: Process, patience: float) -> bytes | None:
    """None if it computes without end. The clock moves only in waits, so its watchdog would never bite."""
    assert process.stdout
    began = None
    while True:
        with suppress(TimeoutError):
            async with asyncio.timeout(STUCK_SECONDS / 4):
                return await process.stdout.readline()
        with suppress(psutil.Error):
            used = sum(psutil.Process(process.pid).cpu_times()[:2])
            began = used if began is None else began
            if used - began >= patience:
                return None
