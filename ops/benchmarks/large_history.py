"""Rooms with many years of games, made by repeating one made-up year again and again."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from sqlalchemy import insert, select

from ghostroom_dashboard.admin import Roster
from ghostroom_dashboard.schema import players
from ghostroom_deck.library import Library
from ghostroom_ops.data.access import open_database, open_history
from ghostroom_ops.data.following import replay_log
from ghostroom_ops.demo.family import add_family_cards
from ghostroom_ops.demo.history import create_room, made_up_games
from ghostroom_rules.admin import LoggedMove
from ghostroom_shared.contracts.facts import Fact, GameStarted, PlayerJoined
from ghostroom_shared.contracts.library import LibraryCard, Search
from ghostroom_shared.contracts.values import FOLLOWERS

YEAR = timedelta(weeks=53)  # so that a Saturday stays one, and no two years overlap


class AbridgedGame(NamedTuple):
    id: str
    name: str
    seats: int
    rounds: int
    moves: list[LoggedMove]


@dataclass(frozen=True)
class Year:
    games: list[AbridgedGame]
    profiles: list[dict[str, object]]
    cards: list[LibraryCard]
    deck: bytes  # its file, so that the family's cards have the same ids in every room

    @property
    def guests(self) -> list[str]:
        return [str(profile["id"]) for profile in self.profiles if profile["guest"]]

    @property
    def regulars(self) -> list[str]:
        return [str(profile["id"]) for profile in self.profiles if not profile["guest"]]

    def roles(self, years: int) -> dict[str, str]:
        """What each id stands for, in a room with so many years."""
        yearly = dict.fromkeys(self.guests, "GUEST") | {game.id: game.name.upper() for game in self.games}
        return (
            {id_in_year(name, ago): role for name, role in yearly.items() for ago in range(years)}
            | dict.fromkeys(self.regulars, "REGULAR")
            | {card.id: "CARD" if card.built_in else "OWN" for card in self.cards}
            | {card.id: "REWORDED" for card in self.cards if card.reworded}
        )


def id_in_year(name: str, years_ago: int) -> str:
    """The id that a game or a guest has in that year, in every room."""
    return f"{name}-{years_ago}"


def play_a_year(games: int, seed: int) -> Year:
    with TemporaryDirectory(prefix="ghostroom-") as folder:
        create_room(Path(folder), lambda *_: ())
        with open_database("dashboard", Path(folder)) as database:
            whole = made_up_games(games, Random(seed), False, datetime.now(UTC), Roster(database), "past")
            played = [_abridged(moves, number) for number, moves in enumerate(whole, 1)]
            with database.connect() as connection:
                profiles = [row._asdict() | {"number": None} for row in connection.execute(select(players))]
        add_family_cards(Path(folder))
        with open_database("deck", Path(folder)) as deck:
            cards = Library(deck).snapshot().search(Search())
        return Year(played, profiles, cards, Path(folder, "deck.db").read_bytes())


def store_years(year: Year, rooms: Mapping[Path, int]) -> None:
    """Each folder gets so many years. The followers work side by side, since they take the longest."""
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as workers:
        jobs = []
        for data_dir, years in sorted(rooms.items(), key=lambda room: -room[1]):
            create_room(data_dir, partial(_games, year, years))
            _enrol(data_dir, year, years)
            (data_dir / "deck.db").write_bytes(year.deck)
            jobs += [workers.submit(replay_log, follower, data_dir, data_dir) for follower in FOLLOWERS]
        for job in jobs:
            job.result()


def games_in(data_dir: Path) -> int:
    with open_history(data_dir) as history:
        return history.count()


def _abridged(moves: list[LoggedMove], number: int) -> AbridgedGame:
    """An id holds a position that the log has reached, and an abridged log is shorter."""
    facts, last = (fact for move in moves for fact in move.entry.facts), moves[-1].entry.game
    setup = next(fact.setup for fact in facts if isinstance(fact, GameStarted))
    assert last is not None
    return AbridgedGame(
        f"past-{number}", setup.game, len(last.scores), last.rounds, list(filter(_matters, moves))
    )


def _matters(move: LoggedMove) -> bool:
    """To a follower: facts do, and the history keeps a penalty's wording once it is shown."""
    match move.entry.game and move.entry.game.board:
        case {"wording": {"penalty": _}}:
            return True
    return bool(move.entry.facts)


def _enrol(data_dir: Path, year: Year, years: int) -> None:
    regulars = [profile for profile in year.profiles if not profile["guest"]]
    guests = [
        profile | {"id": id_in_year(str(profile["id"]), ago)}
        for ago in reversed(range(years))
        for profile in year.profiles
        if profile["guest"]
    ]
    with open_database("dashboard", data_dir) as database, database.begin() as connection:
        connection.execute(insert(players), regulars + guests)


def _games(year: Year, years: int, *_room: object) -> Iterator[list[LoggedMove]]:
    head, guests = 0, year.guests
    for ago in reversed(range(years)):
        for name, *_, moves in year.games:
            yield [_moved(move, name, at, ago, guests) for at, move in enumerate(moves, head + 1)]
            head += len(moves)


def _moved(move: LoggedMove, game_id: str, position: int, ago: int, guests: Sequence[str]) -> LoggedMove:
    entry = move.entry
    game = entry.game and entry.game.but(id=id_in_year(game_id, ago))
    facts = tuple(_with_guests_of_year(fact, ago, guests) for fact in entry.facts)
    return LoggedMove(
        entry.but(position=position, at=entry.at - ago * YEAR, game=game, facts=facts),
        move.command.but(id=id_in_year(move.command.id, ago)),
    )


def _with_guests_of_year(fact: Fact, ago: int, guests: Sequence[str]) -> Fact:
    if not isinstance(fact, GameStarted | PlayerJoined):
        return fact
    text = fact.model_dump_json()  # the options name players too
    for guest in guests:
        text = text.replace(guest, id_in_year(guest, ago))
    return fact.model_validate_json(text)
