"""Gives an empty data folder a history: a real log, and what each follower makes of it."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random

from ghostroom_dashboard.admin import Roster
from ghostroom_ops.data.databases import open_store
from ghostroom_ops.data.following import replay_log
from ghostroom_ops.demo.offline_game import play
from ghostroom_ops.demo.schedule import GAMES_TONIGHT, calendar, schedule_games
from ghostroom_rules.admin import LoggedMove, write_log
from ghostroom_shared.contracts.amendments import AmendRequest, CountGame
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.values import FOLLOWERS, SERVICES
from ghostroom_shared.errors import Problem


def fill_history(
    data_dir: Path,
    games: int,
    seed: int = 0,
    simulated: bool = True,
    now: datetime | None = None,
    uncounted: int = 0,
) -> None:
    """The same seed plays the same games on the same day, though under other ids."""
    played = partial(made_up_games, games, Random(seed), simulated, now or datetime.now(UTC))
    create_room(data_dir, partial(played, uncounted=uncounted))
    for follower in FOLLOWERS:
        replay_log(follower, data_dir, data_dir)


def made_up_games(
    games: int, luck: Random, simulated: bool, now: datetime, roster: Roster, epoch: str, uncounted: int = 0
) -> Iterator[list[LoggedMove]]:
    """The last `uncounted` games before tonight's are marked as not counting."""
    head = 0
    for number, game in enumerate(schedule_games(calendar(games, now, luck), roster, luck)):
        moves = play(game._replace(setup=game.setup.but(simulated=simulated)), epoch, head, luck)
        if 0 < games - GAMES_TONIGHT - number <= uncounted:
            moves.append(_not_counting(moves[-1].entry))
        head += len(moves)
        yield moves


def _not_counting(last: LogEntry) -> LoggedMove:
    assert last.game is not None
    amendment = CountGame(game=last.game.id, counts=False)
    return LoggedMove(
        LogEntry.amending(amendment, last.position + 1, last.at), AmendRequest(amendment=amendment)
    )


def create_room(data_dir: Path, games: Callable[[Roster, str], Iterable[list[LoggedMove]]]) -> None:
    """`games` gets the new room's roster and epoch, and gives each game's moves for the log."""
    data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
    with ExitStack() as stack:
        # All five, or a start would take the others for lost.
        stores = {service: stack.enter_context(open_store(service, data_dir)) for service in SERVICES}
        log = stores["rules"]
        if log.head:
            raise Problem(f"A room has already played in {data_dir}.")
        write_log(log, chain.from_iterable(games(Roster(stores["dashboard"].database), log.epoch)))
