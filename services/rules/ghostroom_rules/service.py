"""The rules service: it applies commands to the tables, commits each move to the log, then publishes it.

The broker is trusted to deliver nothing, so every table's state and the log's head are repeated each second.
Whoever answers prompts takes a repeated one as the cue to answer again.
"""

import logging
from contextlib import suppress

from ghostroom_rules.amendments import amend
from ghostroom_rules.store import DuplicateCommand, Store
from ghostroom_rules.table import CommandContext, apply, timed
from ghostroom_shared.clock import every, spread
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.amendments import AmendRequest, AmendResult
from ghostroom_shared.contracts.commands import Command, Refused, Reply
from ghostroom_shared.contracts.facts import GameEnded, GameStarted
from ghostroom_shared.contracts.log import LogEntry, LogHead, LogPage, LogPull
from ghostroom_shared.contracts.presence import Presence
from ghostroom_shared.messaging.rpc import accepted, serve
from ghostroom_shared.runtime.service import ServiceContext, as_service
from ghostroom_shared.storage.health import StorageError

log = logging.getLogger(__name__)

MAX_TABLES = 100
PAGE_SIZE = 200
REPEAT_SECONDS = 1.0


class Rules:
    def __init__(self, context: ServiceContext) -> None:
        self._bus = context.bus
        self._clock = context.clock
        self._store = Store(context.settings.data_dir)
        self._tables = self._store.open_tables()

        serve(self._bus, topics.COMMAND, self._on_command)
        serve(self._bus, topics.AMEND, self._on_amend)
        serve(self._bus, topics.PULL, self._on_pull)
        self._bus.subscribe(topics.PRESENCE, self._on_presence)
        self._bus.on_connect(self._repeat_all)
        every(self._clock, REPEAT_SECONDS, self._on_tick)

    def close(self) -> None:
        self._store.database.dispose()

    def _on_command(self, command: Command, sender: str) -> Reply:
        try:
            self._carry_out(command, sender)
        except Refused:
            # Looked up only now, which spares each move a query. The log itself takes no id twice.
            if self._store.position_of(command.id):
                raise DuplicateCommand from None
            raise
        return accepted(command)

    def _carry_out(self, command: Command, sender: str) -> None:
        if command.withdrawn:
            raise Refused("withdrawn", "The rules service is back, but that came too late. Try again.")
        store = self._store
        context = CommandContext(store.epoch, store.head + 1, store.table_before)
        table, facts = apply(self._tables.get(command.table), command, sender, context)
        table, facts = timed(table, facts, self._clock.now())
        if table.id not in self._tables and len(self._tables) >= MAX_TABLES:
            raise Refused("invalid", "100 tables are open. Close one first.")
        state = table.state(store.epoch)
        entry = LogEntry(
            position=context.at, at=self._clock.wall(), table=table.id, game=state.game, facts=facts
        )

        store.append(entry, command, table)  # nobody hears of a move that is not on disk

        self._tables[table.id] = table
        if table.closed:
            del self._tables[table.id]
        self._bus.publish(topics.TABLE, state, table.id)
        self._bus.publish(topics.ENTRY, entry)
        _log_milestones(entry)

    def _on_amend(self, request: AmendRequest, _: str) -> AmendResult:
        store = self._store
        if request.amendment is None:
            return AmendResult(to=request.id, position=store.head)
        if position := store.position_of(request.id):
            return AmendResult(to=request.id, position=position)
        entry = LogEntry.amending(request.amendment, store.head + 1, self._clock.wall())
        tables = amend(self._tables.values(), request.amendment, entry.position)
        store.append(entry, request, *tables)
        for table in tables:
            self._tables[table.id] = table
            self._publish_state(table.id)
        self._bus.publish(topics.ENTRY, entry)
        return AmendResult(to=request.id, position=entry.position)

    def _on_pull(self, pull: LogPull, _: str) -> LogPage:
        entries = self._store.page(pull.after, PAGE_SIZE)
        return LogPage(to=pull.id, after=pull.after, entries=entries, head=self._store.head)

    def _on_presence(self, presence: Presence, _: str) -> None:
        if presence.arriving:  # only saves it the wait for the next tick
            self._repeat_all()

    def _repeat_all(self) -> None:
        for table in self._tables:
            self._publish_state(table)
        self._publish_head()

    def _on_tick(self) -> None:
        spread(self._clock, REPEAT_SECONDS, self._tables, self._publish_state)
        self._publish_head()
        with suppress(StorageError):  # the heartbeat reports it, and the next tick tries again
            self._store.archive()

    def _publish_head(self) -> None:
        self._bus.publish(topics.HEAD, LogHead(position=self._store.head, tables=tuple(self._tables)))

    def _publish_state(self, table: str) -> None:
        if table in self._tables:
            self._bus.publish(topics.TABLE, self._tables[table].state(self._store.epoch), table)


def _log_milestones(entry: LogEntry) -> None:
    for fact in entry.facts:
        match fact:
            case GameStarted(setup=setup):
                log.info(
                    "Table %s: %d players start a game of %s.", entry.table, len(setup.players), setup.game
                )
            case GameEnded(ending=ending) if entry.game:
                how = ending.how.replace("_", " ")
                log.info("Table %s: game %s is over (%s).", entry.table, entry.game.id, how)


service = as_service(Rules)
