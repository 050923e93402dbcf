"""Finished games, kept by following the log."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Connection, Engine, Row, delete, func, insert, select, update

from ghostroom_dashboard.players import Players
from ghostroom_dashboard.store import games, rounds, seats
from ghostroom_shared.contracts.amendments import Amendment, DeleteGame, MergePlayers, RedateGame
from ghostroom_shared.contracts.log import Entry, GameEnded, GameStarted, RoundPlayed, Undone
from ghostroom_shared.contracts.values import JsonObject, Value

FINISHED = select(games).where(games.c.ended_at.is_not(None))


class SeatedPlayer(Value):
    seat: int
    id: str
    name: str


class GameRecord(Value):
    """One line of `ghostroom export games`."""

    format: Literal[1] = 1
    id: str
    game: str
    options: JsonObject
    started: datetime
    simulated: bool
    players: tuple[SeatedPlayer, ...]
    rounds: tuple[JsonObject, ...]
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    ended: str
    ended_at: int = Field(exclude=True)


class History:
    def __init__(self, database: Engine, players: Players) -> None:
        self._database = database
        self._players = players

    def apply(self, connection: Connection, entry: Entry) -> None:
        if entry.amendment:
            _amend(connection, entry.amendment)
        if entry.game is None:
            return
        game = entry.game.id
        this_game = update(games).where(games.c.id == game)
        for fact in entry.facts:
            match fact:
                case GameStarted(setup=setup):
                    started = entry.at.isoformat(timespec="seconds")
                    about = setup.model_dump(include={"game", "options", "simulated"})
                    connection.execute(insert(games).values(id=game, started=started, **about))
                    seated = [
                        {"seat": seat, "player": player.id} for seat, player in enumerate(setup.players)
                    ]
                    connection.execute(insert(seats).values(game=game, score=0, won=False), seated)
                case RoundPlayed(number=number, record=record):
                    connection.execute(insert(rounds), {"game": game, "number": number, "record": record})
                case GameEnded(ending=ending):
                    connection.execute(this_game.values(ended=ending.how, ended_at=entry.position))
                    for seat, score in enumerate(entry.game.scores):
                        this_seat = update(seats).where(seats.c.game == game, seats.c.seat == seat)
                        connection.execute(this_seat.values(score=score, won=seat in ending.winners))
                case Undone(rounds=standing):
                    connection.execute(
                        delete(rounds).where(rounds.c.game == game, rounds.c.number > standing)
                    )
                    connection.execute(this_game.values(ended=None, ended_at=None))

    def count(self) -> int:
        with self._database.connect() as connection:
            return connection.execute(select(func.count(games.c.ended_at))).scalar_one()

    def find(self, game: str) -> GameRecord | None:
        with self._database.connect() as connection:
            row = connection.execute(FINISHED.where(games.c.id == game)).first()
            return self._record(connection, row) if row else None

    def latest(self, skip: int, limit: int) -> list[GameRecord]:
        query = FINISHED.order_by(games.c.ended_at.desc()).offset(skip).limit(limit)
        with self._database.connect() as connection:
            return [self._record(connection, row) for row in connection.execute(query)]

    def all(self) -> Iterator[GameRecord]:
        """Oldest first, from one snapshot."""
        with self._database.connect() as connection:
            for row in connection.execute(FINISHED.order_by(games.c.ended_at)):
                yield self._record(connection, row)

    def _record(self, connection: Connection, game: Row[*tuple[Any, ...]]) -> GameRecord:
        seated = connection.execute(select(seats).where(seats.c.game == game.id).order_by(seats.c.seat)).all()
        played = connection.scalars(
            select(rounds.c.record).where(rounds.c.game == game.id).order_by(rounds.c.number)
        )
        return GameRecord(
            **game._asdict(),
            players=[
                SeatedPlayer(seat=row.seat, id=row.player, name=self._players.name(row.player))
                for row in seated
            ],
            rounds=played.all(),
            scores=[row.score for row in seated],
            winners=[row.seat for row in seated if row.won],
        )


def _amend(connection: Connection, amendment: Amendment) -> None:
    match amendment:
        case DeleteGame(game=game):
            for table in (rounds, seats):
                connection.execute(delete(table).where(table.c.game == game))
            connection.execute(delete(games).where(games.c.id == game))
        case RedateGame(game=game, started=started):
            stamp = started.astimezone(UTC).isoformat(timespec="seconds")
            connection.execute(update(games).where(games.c.id == game).values(started=stamp))
        case MergePlayers(player=player, into=into):
            connection.execute(update(seats).where(seats.c.player == player).values(player=into))
