"""A browser at a table: what its socket is given, its buttons, and the pad as `pad.js` works it."""

import json
from collections.abc import Callable
from random import Random
from typing import Any

from ghostroom_dashboard.dashboard import Dashboard
from ghostroom_dashboard.pages import rendering
from ghostroom_dashboard.table.scene import Scene
from ghostroom_dashboard.table.screens import Screen
from ghostroom_ops.benchmarks.faults.storm import Process, Storm
from ghostroom_ops.benchmarks.faults.witness import Witness
from ghostroom_ops.benchmarks.table_socket import Tap, buttons_in
from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.devices import RaceShow


class Page:
    def __init__(self, browser: str, storm: Storm, witness: Witness, luck: Random) -> None:
        self.browser = browser
        self.scene: Scene | None = None  # the last that it was given
        self.screen: Screen | None = None
        self._storm = storm
        self._witness = witness
        self._luck = luck
        self._server: Process | None = None
        self._is_writing = False
        self._ahead = luck.uniform(-1e5, 1e5)
        self._race: str | None = None
        self._presses: list[Tap] = []
        self._is_racing = False
        self._flip_at = 0

    @property
    def is_connected(self) -> bool:
        return self._server is not None and self._server.is_in

    def visit(self, table: str) -> None:
        """Opens a socket, unless it has one to that table."""
        old = self.screen if self.is_connected else None
        if old and old.table == table:
            return
        kind: Any = "tv" if self.browser == "host" else "play"

        def connect(dashboard: Dashboard) -> None:
            if old:
                dashboard.screens.remove(old)
            self._server, self._is_writing, self.scene = self._storm.running, False, None
            self.screen = Screen(table, self.browser, kind, "http://room.test", wake=self._wake)
            dashboard.screens.add(self.screen)

        self.request(connect)

    def request(self, step: Callable[[Dashboard], object]) -> None:
        server = self._storm.processes.get("dashboard")
        if server and isinstance(dashboard := server.service, Dashboard):
            server.run(lambda: step(dashboard))

    def buttons(self, region: str) -> list[Tap]:
        """Only the region that somebody looks at is rendered."""
        if not self.scene:
            return []
        macro = getattr(rendering.macros("table/" + self.scene.layout.split()[0]), region, None)
        return buttons_in(macro(self.scene)) if macro else []

    def send(self, tap: Tap) -> None:
        if self.is_connected and (screen := self.screen):
            self._witness.tapped(screen.table, tap)
            self.request(lambda dashboard: dashboard.taps.handle(screen, json.dumps(tap).encode()))

    def _wake(self) -> None:
        if self._server and not self._is_writing:
            self._is_writing = True
            self._server.after(0, self._write)

    def _write(self) -> None:
        screen, dashboard = self.screen, self._server and self._server.service
        assert screen
        assert isinstance(dashboard, Dashboard)
        self._is_writing = False
        while screen.outbox:
            message: Any = screen.outbox.popleft()
            if "pad" in message:
                self._obey(message["pad"])
            elif "notice" in message:
                self._witness.told(self.browser, message["notice"])
        if screen.outdated:
            screen.outdated = False
            table = dashboard.tables.states.get(screen.table)
            self.scene = dashboard.staging.scene(screen, table) if table else None
            self._witness.shown(screen, table.position if table else None, self.scene)

    def _obey(self, order: dict[str, Any]) -> None:
        match order:
            case {"kind": "probe", "number": number}:
                self._report({"kind": "echo", "number": number, "at": self._stamp()})
            case {"kind": "arm", "race": race, "flip_at": flip_at}:
                self._flip_at = flip_at
                if race != self._race:
                    self._race, self._presses, self._is_racing = race, [], True
                    for sitter in self.scene.mine if self.scene else ():
                        self._react(race, sitter.seat, self._luck.uniform(-0.05, 0.6))
            case {"kind": "close", "race": race} if race == self._race:
                self._is_racing = False
                self._report({"kind": "report", "race": race, "presses": list(self._presses)})

    def _react(self, race: str, seat: int, seconds: float) -> None:
        """Somebody grabs what is right, mostly, so long after the flip."""
        if race != self._race or not self._is_racing:
            return
        if (wait := (self._flip_at - self._stamp()) / 1e6 + seconds) > 0.001:
            self._storm.clock.after(wait, lambda: self._react(race, seat, seconds))
            return
        show = self.scene and self.scene.show
        card = show.card if isinstance(show, RaceShow) and self._luck.random() < 0.9 else None
        if card and card.has_black_ghost and self.scene and self.scene.setup.options["advanced"]:
            return
        for friend in card.in_own_colour if card else [self._luck.choice(FRIENDS)]:
            press = {"seat": seat, "friend": friend, "at": self._stamp(), "input": "touch"}
            self._presses.append(press)
            self._witness.pressed(race, seat, friend)
            self._report({"kind": "pressed", "race": race, "press": press})

    def _report(self, message: Tap) -> None:
        self._storm.clock.after(0.001, lambda: self.send({"kind": "pad", "message": message}))

    def _stamp(self) -> int:
        return round((self._storm.clock.now() + self._ahead) * 1e6)
