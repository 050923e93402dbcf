"""Opens tables for visitors and clears away those that they leave, so that nobody can take them all.

It also pauses a game whose last page has closed, if bots would play on.
"""

from collections.abc import Callable, Container

from ghostroom_dashboard.play.screens import Screens
from ghostroom_dashboard.web import limits
from ghostroom_shared.clock import Clock, every
from ghostroom_shared.contracts.commands import CloseTable, OpenTable, PauseGame, Refused, Reply
from ghostroom_shared.contracts.prompts import Pause
from ghostroom_shared.contracts.tables import Setup, TableState
from ghostroom_shared.messaging.rpc import HOST, Call

CLEANUP_SECONDS = 60
LOOK_SECONDS = 2
BOTS_ALONE_SECONDS = 10  # longer than a page takes to reload, or to find a restarted room


class TableLifecycle:
    def __init__(self, clock: Clock, screens: Screens, has_devices: Callable[[str], object]) -> None:
        self._clock = clock
        self._rpc = screens.rpc
        self._screens = screens
        self._tables = screens.tables
        self._seating = screens.seating
        self._has_devices = has_devices
        self._opened_from: dict[str, str] = {}
        self._alone_since: dict[str, float] = {}  # the tables opened here that no page shows
        self._bots_alone_since: dict[str, float] = {}
        screens.on_close.append(self._forget)
        every(clock, CLEANUP_SECONDS, self._close_abandoned)
        every(clock, LOOK_SECONDS, self._pause_bots)

    def open_table(
        self, host: str, game: str, address: str | None, then: Callable[[Reply], None] = lambda _: None
    ) -> tuple[str, Call[Reply]]:
        """The host's earlier tables are cleared away, unless somebody is at one or its game is unfinished."""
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
            self._close(old)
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
        return table, self._rpc.send(table, OpenTable(setup=Setup(game=game)), HOST, opened)

    def close_those_of(self, browser: str) -> None:
        """Where it hosts, sits or looks on, unless a game is running there."""
        for table in self._open_here():
            holders = self._seating.at(table.id)
            watching = (each.browser for each in self._screens.at(table.id))
            if (
                browser in (holders.host, *holders.claims.values(), *holders.trusted, *watching)
                and not table.prompt
            ):
                self._close(table.id)

    def close_all(self, whose_host: Callable[[str | None], bool]) -> None:
        tables = [table for table in self._open_here() if whose_host(self._seating.at(table.id).host)]
        if any(table.prompt for table in tables):
            raise Refused("not_allowed", "A game is running. End it first, at its table on the front page.")
        for table in tables:
            self._close(table.id)

    def _open_here(self) -> list[TableState]:
        return [table for table in self._tables.states.values() if table.id in self._seating.hosted]

    def _close_abandoned(self) -> None:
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
                self._close(state.id)

    def _pause_bots(self) -> None:
        """A table that a program has opened, such as a simulation's, needs no page."""
        now, earlier = self._clock.now(), self._bots_alone_since
        self._bots_alone_since = {}
        for table in self._tables.states.values():
            if table.game and table.id in self._seating.hosted and self._is_left_to_bots(table):
                if now - (since := earlier.get(table.id, now)) < BOTS_ALONE_SECONDS:
                    self._bots_alone_since[table.id] = since
                else:
                    self._rpc.send(table.id, PauseGame(game=table.game.id), HOST)

    def _is_left_to_bots(self, table: TableState) -> bool:
        is_running = table.prompt is not None and not isinstance(table.prompt.question, Pause)
        return is_running and any(each.bot for each in table.setup.players) and not self._screens.at(table.id)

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

    def _close(self, table: str) -> None:
        self._rpc.send(table, CloseTable(), HOST)

    def _forget(self, table: str) -> None:
        self._opened_from.pop(table, None)


def _rounds_played(table: TableState) -> int:
    return table.game.rounds if table.game else 0
