"""Which browsers host a table, which plays for whom, and who waits for a seat.

A player is not a device: a browser can hold several seats, and the shared screen holds all that are
unclaimed. That is the browser which opened the table, until a host names another.
"""

import secrets
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Engine, Executable, delete, insert, select, update

from ghostroom_dashboard.auth.family import KIOSK
from ghostroom_dashboard.schema import claims, hosts, spectators, trusted
from ghostroom_shared.contracts.prompts import Vote
from ghostroom_shared.contracts.tables import Setup
from ghostroom_shared.storage.health import StorageError

CODE_LETTERS = "bcdfghjkmnpqrstvwxz"  # no vowels, so no words
CODE_LENGTH = 6  # 47 million, since the address of a table lets a browser in


class Spectator(NamedTuple):
    player: str
    browser: str
    has_phone: bool  # if not, a host has put them in line, and they will play on that screen
    prompt: str | None = None  # that the vote answers
    vote: bool | None = None


@dataclass(frozen=True)
class SeatHolders:
    host: str | None  # the shared screen's browser; none at a program's table
    claims: dict[str, str]  # player → browser
    appointed: frozenset[str] = frozenset()  # players whose phones have been made hosts
    trusted: dict[str, bool] = field(default_factory=dict)  # browser → whether it is a host too
    line: tuple[Spectator, ...] = ()  # the earliest first

    def holder_of(self, player: str) -> str | None:
        return self.claims.get(player, self.host)

    def jury(self, vote: Vote, setup: Setup) -> tuple[int, ...]:
        """Nobody can tell who taps a screen, so neither the shared one nor the performer's gets a ballot."""
        performers = self.holder_of(setup.players[vote.performer].id)
        return tuple(
            seat for seat in vote.voters if self.claims.get(setup.players[seat].id) not in (None, performers)
        )

    def seats_of(self, browser: str, setup: Setup) -> tuple[int, ...]:
        return tuple(
            seat
            for seat, player in enumerate(setup.players)
            if not player.bot and self.holder_of(player.id) == browser
        )


class Seating:
    def __init__(self, database: Engine, has_pin: Callable[[str], bool] = lambda _: False) -> None:
        self._database = database
        self._has_pin = has_pin
        self._known: dict[str, SeatHolders] = {}
        # Kept here for the clearing away of tables, since even a read can write to the journal's index.
        with database.connect() as connection:
            self.hosted = set(connection.scalars(select(hosts.c.table_id)))

    def at(self, table: str) -> SeatHolders:
        """Nobody's, if the file is damaged there, so that the table's screens can still say so."""
        if table not in self._known:
            with suppress(StorageError), self._database.connect() as connection:
                host = connection.scalar(select(hosts.c.browser).where(hosts.c.table_id == table))
                claimed = connection.execute(select(claims).where(claims.c.table_id == table)).all()
                appointed = frozenset(claim.player for claim in claimed if claim.is_host)
                browsers = {claim.player: claim.browser for claim in claimed}
                screens = connection.execute(select(trusted).where(trusted.c.table_id == table))
                is_host = {screen.browser: screen.is_host for screen in screens}
                line = select(*spectators.c[Spectator._fields]).where(spectators.c.table_id == table)
                waiting = tuple(map(Spectator._make, connection.execute(line.order_by(spectators.c.number))))
                self._known[table] = SeatHolders(host, browsers, appointed, is_host, waiting)
        return self._known.get(table) or SeatHolders(None, {})

    def is_host(self, table: str, browser: str) -> bool:
        """T1: the shared screen, which a kiosk always is; any with the PIN; a phone that was made one."""
        holders = self.at(table)
        if browser in (holders.host, KIOSK) or holders.trusted.get(browser) or self._has_pin(browser):
            return True
        return any(holders.claims[player] == browser for player in holders.appointed)

    def is_trusted(self, table: str, browser: str) -> bool:
        """To have controllers, which any page could invent for a second seat or a second vote."""
        return browser in self.at(table).trusted or self.is_host(table, browser)

    def new_table(self, host: str) -> str:
        while True:
            table = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
            with self._database.begin() as connection:
                is_new = connection.execute(
                    insert(hosts).prefix_with("OR IGNORE").values(table_id=table, browser=host)
                ).rowcount
            if is_new:
                self.hosted.add(table)
                return table

    def replace_shared_screen(self, table: str, browser: str) -> None:
        """With the seats of its controllers."""
        self._write(
            table,
            update(hosts).where(hosts.c.table_id == table).values(browser=browser),
            delete(claims).where(claims.c.table_id == table, claims.c.browser == self.at(table).host),
        )

    def trust(self, table: str, browser: str, is_host: bool = False) -> None:
        row = insert(trusted).values(table_id=table, browser=browser, is_host=is_host)
        self._write(table, row.prefix_with("OR IGNORE"))

    def appoint(self, table: str, player: str, is_host: bool) -> None:
        """It holds until that seat moves."""
        seat = (claims.c.table_id == table) & (claims.c.player == player)
        self._write(table, update(claims).where(seat).values(is_host=is_host))

    def claim(self, table: str, player: str, browser: str | None) -> None:
        """With no browser, the seat goes back to the shared screen."""
        old = delete(claims).where(claims.c.table_id == table, claims.c.player == player)
        new = [insert(claims).values(table_id=table, player=player, browser=browser)] if browser else []
        self._write(table, old, *new)

    def set_line(self, table: str, line: Iterable[Spectator]) -> None:
        rows = (insert(spectators).values(table_id=table, **each._asdict()) for each in line)
        self._write(table, delete(spectators).where(spectators.c.table_id == table), *rows)

    def forget(self, table: str) -> None:
        """On a full disk it stays among the `hosted`, so that `TableLifecycle` tries again."""
        with suppress(StorageError):
            parts = (claims, trusted, spectators, hosts)
            self._write(table, *(delete(part).where(part.c.table_id == table) for part in parts))
            self.hosted.discard(table)
        self._known.pop(table, None)

    def _write(self, table: str, *statements: Executable) -> None:
        with self._database.begin() as connection:
            for statement in statements:
                connection.execute(statement)
        self._known.pop(table, None)
