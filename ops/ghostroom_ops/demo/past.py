"""Gives an empty data folder a past: a real log, and what each follower makes of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from random import Random

from sqlalchemy import insert

from ghostroom_dashboard.players.profiles import Players
from ghostroom_ops.data_folder.databases import store_of
from ghostroom_ops.data_folder.following import read_the_log
from ghostroom_ops.demo.evenings import calendar, fixtures
from ghostroom_ops.demo.playing import Line, play
from ghostroom_rules.schema import entries
from ghostroom_rules.store import row_of
from ghostroom_shared.contracts.values import FOLLOWERS, SERVICES
from ghostroom_shared.problems import Problem

Story = Callable[[Players, str], Iterable[list[Line]]]  # given the room's epoch, the lines of each game


def fill(
    data_dir: Path, games: int, seed: int = 0, simulated: bool = True, now: datetime | None = None
) -> None:
    """The same seed plays the same games on the same day, though under other ids."""
    write_log(data_dir, made_up(games, Random(seed), simulated, now or datetime.now(UTC)))
    for follower in FOLLOWERS:
        read_the_log(follower, data_dir, data_dir)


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
    with ExitStack() as stack:
        # All five, or a start would take the others for lost.
        stores = {service: stack.enter_context(store_of(service, data_dir)) for service in SERVICES}
        log = stores["rules"]
        if log.head:
            raise Problem(f"A room has already played in {data_dir}.")
        with log.database.begin() as connection:
            for lines in story(Players(stores["dashboard"].database), log.epoch):
                connection.execute(insert(entries), [row_of(*line) for line in lines])
