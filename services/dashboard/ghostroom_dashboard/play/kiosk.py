"""A TV that starts by itself, and its table.

The room remembers the table, since the TV's browser remembers nothing.
"""

import math
from contextlib import suppress

from ghostroom_dashboard.auth.family import KIOSK
from ghostroom_dashboard.play.lifecycle import TableLifecycle
from ghostroom_dashboard.play.screens import Screens
from ghostroom_dashboard.web.rendering import GAMES
from ghostroom_dashboard.web.room_settings import RoomSettings
from ghostroom_shared.clock import Clock
from ghostroom_shared.contracts.commands import Gather, Refused, Reply
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.messaging.rpc import HOST

FIRST_GAME = GAMES[0]
ON_SECONDS = 15  # it asks what to show every second, but a small computer is slow to reload a page
RETRY_SECONDS = 3


class Kiosk:
    def __init__(
        self, clock: Clock, room_settings: RoomSettings, screens: Screens, lifecycle: TableLifecycle
    ) -> None:
        self._clock = clock
        self._room_settings = room_settings
        self._screens = screens
        self._lifecycle = lifecycle
        self._asked_at = self._next_try = -math.inf
        self.sound_checks = 0

    @property
    def is_on(self) -> bool:
        return self._clock.now() - self._asked_at < ON_SECONDS

    @property
    def table(self) -> TableState | None:
        return self._screens.tables.states.get(self._room_settings.current.kiosk_table or "")

    def note_that_it_is_on(self) -> None:
        self._asked_at = self._clock.now()

    def open_table(self) -> None:
        """Unless it has one, or rules has yet to say whether it has."""
        if self.table:
            self._next_try = -math.inf
        elif self._screens.tables.complete and self._clock.now() >= self._next_try:
            self._next_try = self._clock.now() + RETRY_SECONDS
            with suppress(Refused):  # a full disk, which the page tells of
                table, _ = self._lifecycle.open_table(KIOSK, FIRST_GAME, None, self._on_reply)
                self.move_to(table)
                self._next_try = math.inf

    @property
    def busy_table(self) -> str | None:
        """That which a TV shows, if anybody sits at it."""
        table = self.table
        return table.id if self.is_on and table and table.setup.players else None

    def move_to(self, table: str) -> None:
        self._room_settings.change(kiosk_table=table)
        self._next_try = self._clock.now() + RETRY_SECONDS  # a new table's state may be on its way

    def return_to_lobby(self) -> None:
        """A TV that is switched on shows how to join, and not who won last time."""
        table = self.table
        if table and table.game and table.game.ending and not self._screens.at(table.id):
            self._screens.rpc.send(table.id, Gather(), HOST)

    def _on_reply(self, _: Reply) -> None:
        self._next_try = self._clock.now() + RETRY_SECONDS  # the table's state may come after its reply
