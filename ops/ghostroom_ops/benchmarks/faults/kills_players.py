"""Somebody at a page. Like link.js it pings, redials and queues nothing; they act on what it shows."""

import asyncio
import json
import re
from collections import Counter
from contextlib import suppress
from random import Random
from time import monotonic
from typing import Literal, NamedTuple

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import WebSocketException

from ghostroom_ops.benchmarks.faults.kills_sights import DEALING, ENDED, Sight, on_a_page
from ghostroom_ops.benchmarks.table_socket import (
    BEAT_SECONDS,
    Tap,
    buttons_in,
    dial,
    liking,
    right_friends,
    stamp,
)
from ghostroom_shared.contracts.cards import FRIENDS

THINK_SECONDS = (0.05, 0.2)
AGAIN_SECONDS = 1.0  # after which somebody whose tap did nothing taps again
WRONG_FRIEND = 0.1

Deed = tuple[object, ...]
# Hosts who keep the deck and scoring in demand end each game once it is dealt. One awaits the awards.
Habit = Literal["plays", "redeals", "awaits awards", "leaves"]


class Trip(NamedTuple):
    """From a tap to its outcome on the same screen, by way of one more service than every move needs."""

    through: str
    tapped: float
    shown: float


def deed(action: Tap) -> Deed:
    """What tells one tap from another, in a page's button and in the log alike."""
    answer = action.get("answer", {})
    about = action.get("prompt") or action.get("game")
    return action["kind"], about, answer.get("kind"), answer.get("move"), answer.get("done")


class Player:
    def __init__(self, table: str, token: str, name: str, habit: Habit | None, luck: Random) -> None:
        """The host has a habit, and sits at the TV."""
        self.table, self.habit = table, habit
        self.sights: list[Sight] = []
        self.deeds: Counter[Deed] = Counter()
        self.trips: list[Trip] = []
        self._token, self._name, self._luck = token, name, luck
        self._has_joined = False  # to ask again would seat a namesake
        self._socket: ClientConnection | None = None
        self._regions: dict[str, str] = {}
        self._under_way: dict[str, float] = {}  # when each trip began
        self._race: Tap = {}  # the last order to arm
        self._presses: list[Tap] | None = None  # once they have gone for that race's card

    @property
    def has_finished(self) -> bool:
        return bool(self.sights) and self.sights[-1].stage == ENDED

    async def play(self, address: str) -> None:
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._keep_tapping())
            tasks.create_task(self._keep_pinging())
            while True:
                with suppress(OSError, WebSocketException):
                    await self._listen(address)
                self._socket = None
                await asyncio.sleep(BEAT_SECONDS)

    async def _listen(self, address: str) -> None:
        async with dial(address, "tv" if self.habit else "play", self.table, self._token) as self._socket:
            async for text in self._socket:
                message = json.loads(text)
                if "regions" in message:
                    self._see(message["regions"])
                elif "pad" in message:
                    await self._obey(message["pad"])

    async def _send(self, **message: object) -> bool:
        if self._socket:
            with suppress(WebSocketException):
                await self._socket.send(json.dumps(message))
                return True
        return False

    async def _keep_pinging(self) -> None:
        while True:
            await asyncio.sleep(BEAT_SECONDS)
            await self._send(kind="ping")

    def _see(self, changed: dict[str, str]) -> None:
        self._regions |= changed
        if not (sight := on_a_page(self._regions)):
            return
        if self.sights[-1:] != [sight]:
            self.sights.append(sight)
        arrived = {
            "deck": sight.stage not in (DEALING, ENDED),
            "bridge": sight.stage == "pick",
            "scoring": self._shows_awards,
        }
        for service in [service for service in self._under_way if arrived[service]]:
            self.trips.append(Trip(service, self._under_way.pop(service), monotonic()))

    @property
    def _shows_awards(self) -> bool:
        return self._regions["layout"] == "ending" and "<strong>" in self._regions["seats"]

    async def _keep_tapping(self) -> None:
        tapped, again_at = None, 0.0
        while True:
            await asyncio.sleep(self._luck.uniform(*THINK_SECONDS))
            await self._grab()
            taps = self._taps()
            if taps and (taps != tapped or monotonic() > again_at):
                tapped, again_at = taps, monotonic() + AGAIN_SECONDS
                await self._tap(self._luck.choices(taps, list(map(liking, taps)))[0])

    def _taps(self) -> list[Tap]:
        """The buttons that they would press now."""
        layout = self._regions.get("layout", "absent")
        if layout == "absent":
            return []
        if layout == "lobby" and self._name not in self._regions["seats"]:
            return [] if self._has_joined else [{"kind": "join", "name": self._name, "guest": True}]
        if layout == "ending":
            waits = self.habit == "leaves" or (self.habit == "awaits awards" and not self._shows_awards)
            return [] if waits else self._buttons("moves", "start_game")
        if layout != "lobby" and self.habit not in (None, "plays"):
            return self._buttons("menu", "stop_game") if self._regions["board"] else []
        offered = self._buttons("moves", "answer", "start_game")
        return [tap for tap in offered if self.habit or tap["action"]["answer"].get("move") != "spin"]

    def _buttons(self, region: str, *kinds: str) -> list[Tap]:
        taps = buttons_in(self._regions[region])
        return [tap for tap in taps if tap.get("action", {}).get("kind") in kinds]

    async def _tap(self, tap: Tap) -> None:
        began = monotonic()
        if not await self._send(**tap):
            return
        self._has_joined = True
        if action := tap.get("action"):
            self.deeds[deed(action)] += 1
            move = action.get("answer", {}).get("move", action["kind"])
            if service := {"start_game": "deck", "spin": "bridge", "stop_game": "scoring"}.get(move):
                self._under_way.setdefault(service, began)
            if move == "start_game":
                self._under_way.pop("scoring", None)  # they did not wait for the awards

    async def _obey(self, order: Tap) -> None:
        if order["kind"] == "probe":
            await self._send(kind="pad", message={"kind": "echo", "number": order["number"], "at": stamp()})
        elif order["kind"] == "arm":
            if order["race"] != self._race.get("race"):
                self._presses = None
            self._race = order
        elif order["kind"] == "close" and order["race"] == self._race.get("race"):
            self._presses = self._presses or []
            report = {"kind": "report", "race": order["race"], "presses": self._presses}
            await self._send(kind="pad", message=report)

    async def _grab(self) -> None:
        wanted = right_friends(self._regions.get("board", ""))
        if wanted is None or not self._race or self._presses is not None:
            return
        if stamp() < self._race["flip_at"]:
            return
        race, seat = self._race["race"], int(re.findall(r'data-seat="(\d)"', self._regions["pads"])[0])
        if self._luck.random() < WRONG_FRIEND:
            wanted.append(self._luck.choice(FRIENDS))
        self._presses = [{"seat": seat, "friend": each, "at": stamp(), "input": "touch"} for each in wanted]
        self.deeds.update(("touch", race, seat, friend) for friend in wanted)
        for press in self._presses:
            await self._send(kind="pad", message={"kind": "pressed", "race": race, "press": press})
