"""Opens tables for visitors and clears away those that they leave, so that nobody can take them all."""

from collections.abc import Callable, Container

from ghostroom_dashboard.house import limits
from ghostroom_dashboard.neighbours.errands import Errand, Errands
from ghostroom_dashboard.table.screens import Screens
from ghostroom_dashboard.table.seating import Seating
from ghostroom_shared.clock import Clock, every
from ghostroom_shared.contracts.commands import CloseTable, OpenTable, Refused, Reply
from ghostroom_shared.contracts.tables import Setup, TableState
from ghostroom_shared.courier import HOST

ROUND_SECONDS = 60


class Caretaker:
    def __init__(
        self,
        clock: Clock,
        errands: Errands,
        screens: Screens,
        seating: Seating,
        has_devices: Callable[[str], object],
    ) -> None:
        self._clock = clock
        self._errands = errands
        self._screens = screens
        self._tables = screens.tables
        self._seating = seating
        self._has_devices = has_devices
        self._opened_from: dict[str, str] = {}
        self._alone_since: dict[str, float] = {}  # the tables opened here that no page shows
        screens.on_close.append(self._forget)
        every(clock, ROUND_SECONDS, self._go_round)

    def open_table(self, host: str, game: str, then: Callable[[Reply], None], address: str | None) -> str:
        """The host's earlier tables are cleared away, unless somebody is at one or its game is unfinished."""
        sender = address or host
        cleared = [
            old.id
            for old in self._tables.states.values()
            if self._seating.at(old.id).host == host and not old.prompt and not self._screens.at(old.id)
        ]
        own = {table for table, opener in self._opened_from.items() if opener == address}
        if len(own - set(cleared)) >= limits.TABLES_OF_AN_ADDRESS:
            if not (making_way := self._least_missed(own - set(cleared))):
                raise Refused("not_allowed", "You have too many tables open. Close one first.")
            cleared += making_way
        elif not cleared and len(self._tables.states) >= limits.TABLES:
            cleared = self._least_missed(self._tables.states)
        for old in cleared:
            self._close(old, sender)
            self._alone_since.pop(old, None)  # so that it makes way only once

        def opened(reply: Reply) -> None:
            if not reply.took_effect:
                self._forget(table)
                if reply.code != "unavailable":  # or else it may be open after all
                    self._seating.forget(table)
            then(reply)

        table = self._seating.new_table(host)
        if address:
            self._opened_from[table] = address
        self._errands.send(sender, Errand(table, OpenTable(setup=Setup(game=game)), HOST, opened))
        return table

    def _go_round(self) -> None:
        if not self._tables.complete:
            return
        watched, now = {table.id for table in self._screens.watched()}, self._clock.now()
        self._alone_since = {
            table: self._alone_since.get(table, now) for table in self._seating.hosted - watched
        }
        for table in self._long_alone():
            if table not in self._tables.states:
                self._seating.forget(table)
        for state in self._abandoned():
            if not state.prompt:
                self._close(state.id, "caretaker")

    def _long_alone(self) -> list[str]:
        latest = self._clock.now() - limits.ABANDONED_SECONDS
        return [table for table, since in self._alone_since.items() if since <= latest]

    def _abandoned(self) -> list[TableState]:
        return [
            state
            for table in self._long_alone()
            if (state := self._tables.states.get(table))
            and not (self._screens.at(table) or self._has_devices(table))
        ]

    def _least_missed(self, among: Container[str]) -> list[str]:
        """The abandoned table with the shortest game, if there is one."""
        return [old.id for old in sorted(self._abandoned(), key=_rounds_played) if old.id in among][:1]

    def _close(self, table: str, sender: str) -> None:
        self._errands.send(sender, Errand(table, CloseTable(), HOST, lambda _: None))

    def _forget(self, table: str) -> None:
        self._opened_from.pop(table, None)


def _rounds_played(table: TableState) -> int:
    return table.game.rounds if table.game else 0
