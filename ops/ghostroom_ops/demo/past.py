"""Gives an empty data folder a past: a real log, and what each follower makes of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from random import Random

from sqlalchemy import Connection, Engine, MetaData, insert, update

from ghostroom_dashboard.history import History
from ghostroom_dashboard.players.profiles import Players
from ghostroom_dashboard.store import Store as DashboardStore
from ghostroom_ops.demo.evenings import calendar, fixtures
from ghostroom_ops.demo.playing import Line, play
from ghostroom_rules.schema import entries
from ghostroom_rules.store import Store as Log
from ghostroom_rules.store import row_of
from ghostroom_shared.contracts.log import Entry
from ghostroom_shared.contracts.values import SERVICES, ServiceName
from ghostroom_shared.follower import cursor_table
from ghostroom_shared.problems import Problem

FOLLOWERS: tuple[ServiceName, ...] = ("scoring", "dashboard", "deck")
PAGE_SIZE = 2_000

Story = Callable[[Players, str], Iterable[list[Line]]]  # given the room's epoch, the lines of each game


def fill(
    data_dir: Path, games: int, seed: int = 0, simulated: bool = True, now: datetime | None = None
) -> None:
    """The same seed plays the same games on the same day, though under other ids."""
    write_log(data_dir, made_up(games, Random(seed), simulated, now or datetime.now(UTC)))
    for follower in FOLLOWERS:
        catch_up(follower, data_dir)


def made_up(games: int, luck: Random, simulated: bool, now: datetime) -> Story:
    def story(players: Players, epoch: str) -> Iterator[list[Line]]:
        head = 0
        for fixture in fixtures(calendar(games, now, luck), players, luck):
            lines = play(fixture._replace(setup=fixture.setup.but(simulated=simulated)), epoch, head, luck)
            head += len(lines)
            yield lines

    return story


def write_log(data_dir: Path, story: Story) -> None:
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    for service in SERVICES:  # or a start would take the others for lost
        import_module(f"ghostroom_{service}.store").Store(data_dir).database.dispose()
    log = Log(data_dir)
    with _transaction(log.database) as connection, _disposing(DashboardStore(data_dir).database) as profiles:
        if log.head:
            raise Problem(f"A room has already played in {data_dir}.")
        for lines in story(Players(profiles), log.epoch):
            connection.execute(insert(entries), [row_of(*line) for line in lines])


def catch_up(follower: ServiceName, data_dir: Path) -> None:
    """What the service would do on meeting the log, but in one transaction and with no broker."""
    log, store = Log(data_dir), import_module(f"ghostroom_{follower}.store").Store(data_dir)
    apply: Callable[[Connection, Entry], None] = (
        History(store.database, Players(store.database)).apply if follower == "dashboard" else store.apply
    )
    with _disposing(log.database), _transaction(store.database) as connection:
        for after in range(0, log.head, PAGE_SIZE):
            for entry in log.page(after, PAGE_SIZE):
                apply(connection, entry)
        connection.execute(update(cursor_table(MetaData())).values(position=log.head))


@contextmanager
def _disposing(database: Engine) -> Iterator[Engine]:
    try:
        yield database
    finally:
        database.dispose()


@contextmanager
def _transaction(database: Engine) -> Iterator[Connection]:
    with _disposing(database), database.begin() as connection:
        yield connection
