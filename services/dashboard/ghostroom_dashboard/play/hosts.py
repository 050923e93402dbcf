"""Making a seated phone a host (T1). `Seating.is_host` says who is one."""

from contextlib import suppress
from typing import Literal

from ghostroom_dashboard.auth.family import KIOSK
from ghostroom_dashboard.auth.pin import Pin
from ghostroom_dashboard.play.screens import Screen, Screens
from ghostroom_shared.clock import Clock, every
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Id, Value
from ghostroom_shared.storage.health import StorageError

# A phone sleeps through a dare, and a remote lies still. Neither is the moment for a child to take over.
AWAY_SECONDS = 120


class Appoint(Value):
    kind: Literal["appoint"]
    player: Id
    is_host: bool


class Hosts:
    def __init__(self, clock: Clock, screens: Screens, pin: Pin) -> None:
        self._clock = clock
        self._screens = screens
        self._seating = screens.seating
        self._pin = pin
        self._seen_at: dict[str, float] = {}  # a host, lately, by table
        screens.on_change.append(self._dismiss_those_who_left)
        every(clock, 1, self._review)

    def note_tap(self, screen: Screen) -> None:
        """A tap on a kiosk shows that it has a remote or a gamepad."""
        if screen.browser == KIOSK:
            is_news = screen.table not in self._seen_at
            self._seen_at[screen.table] = self._clock.now()
            if is_news:
                self._screens.refresh(screen.table)

    def is_attended(self, table: str) -> bool:
        """Whether a host is at hand. An idle kiosk does not count, since it may have no remote."""
        return table in self._seen_at or self._is_open_at_a_host(table)

    def is_vacant(self, table: str) -> bool:
        """A table is never without a way to get a host, not even at a kiosk with no remote and no PIN."""
        return self._may_fall_vacant(table) and not self.is_attended(table)

    def appoint(self, screen: Screen, table: TableState, tap: Appoint) -> None:
        holder = self._seating.at(table.id).claims.get(tap.player)
        is_volunteer = holder == screen.browser and self.is_vacant(table.id)
        if not (is_volunteer or self._seating.is_host(table.id, screen.browser)):
            raise Refused("not_allowed", "Only a host can make somebody a host.")
        if holder is None or table.setup.seat_of(tap.player) is None:
            raise Refused("invalid", "Only a player with their own phone can be made a host.")
        self._seating.appoint(table.id, tap.player, tap.is_host)
        self._screens.refresh(table.id)

    def _is_open_at_a_host(self, table: str) -> bool:
        browsers = {screen.browser for screen in self._screens.at(table)} - {KIOSK}
        return any(self._seating.is_host(table, browser) for browser in browsers)

    def _may_fall_vacant(self, table: str) -> bool:
        return not self._pin.is_set and any(screen.browser == KIOSK for screen in self._screens.at(table))

    def _review(self) -> None:
        now = self._clock.now()
        for state in self._screens.watched():
            if self._may_fall_vacant(state.id) and self._is_open_at_a_host(state.id):
                self._seen_at[state.id] = now
        for table in [table for table, at in self._seen_at.items() if now - at > AWAY_SECONDS]:
            del self._seen_at[table]
            self._screens.refresh(table)

    def _dismiss_those_who_left(self, table: TableState) -> None:
        for player in self._seating.at(table.id).appointed:
            if table.setup.seat_of(player) is None:
                with suppress(StorageError):  # the next change tries again
                    self._seating.appoint(table.id, player, is_host=False)
