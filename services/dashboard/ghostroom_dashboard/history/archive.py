from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Engine, Row, func, select

from ghostroom_dashboard.history.keeping import amend, keep_facts, keep_wording
from ghostroom_dashboard.history.records import GameRecord, SeatedPlayer, Wording
from ghostroom_dashboard.players import STRANGER, Players
from ghostroom_dashboard.store import games, reread, rounds, seats, sittings, wordings
from ghostroom_shared.contracts.log import Entry

FINISHED = select(games).where(games.c.ended_at.is_not(None))


class History:
    def __init__(self, database: Engine, players: Players) -> None:
        self._database = database
        self._players = players
        with database.connect() as connection:
            self._reread_to: int = connection.execute(select(reread.c.position)).scalar_one()

    def apply(self, connection: Connection, entry: Entry) -> None:
        is_new = entry.position > self._reread_to
        if entry.amendment and is_new:
            amend(connection, entry.amendment)
        if entry.game and is_new:
            keep_facts(connection, entry, entry.game)
        if entry.game and (is_new or connection.scalar(select(games.c.id).filter_by(id=entry.game.id))):
            keep_wording(connection, entry, entry.game)

    def last_wording(self, card_id: str) -> Wording | None:
        query = (
            select(wordings.c.texts).where(wordings.c.card == card_id).order_by(wordings.c.position.desc())
        )
        with self._database.connect() as connection:
            texts = connection.scalar(query.limit(1))
        return Wording(**texts) if texts else None

    def games_of(self, players: Sequence[str]) -> dict[str, int]:
        query = select(sittings.c.player, func.count()).where(sittings.c.player.in_(players))
        with self._database.connect() as connection:
            counted = connection.execute(query.group_by(sittings.c.player))
            return dict.fromkeys(players, 0) | dict(counted.all())

    def together(self, one: str, other: str) -> int:
        beside = sittings.alias()
        both = sittings.join(beside, beside.c.ended_at == sittings.c.ended_at)
        query = (
            select(func.count()).select_from(both).where(sittings.c.player == one, beside.c.player == other)
        )
        with self._database.connect() as connection:
            return connection.execute(query).scalar_one()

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
                SeatedPlayer(
                    seat=row.seat,
                    id=row.player,
                    name=STRANGER if row.forgotten else self._players.name(row.player),
                    bot=row.bot,
                    forgotten=row.forgotten,
                )
                for row in seated
            ],
            rounds=played.all(),
            scores=[row.score for row in seated],
            winners=[row.seat for row in seated if row.won],
        )
