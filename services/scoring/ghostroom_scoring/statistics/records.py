"""The best of the stored feats: the room's records, and a player's own bests."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    Row,
    Select,
    bindparam,
    literal,
    select,
    union_all,
)

from ghostroom_scoring.game import scoring_of
from ghostroom_scoring.schema import feats, games, outcomes
from ghostroom_scoring.statistics.outcome import GENERAL_FEATS
from ghostroom_scoring.statistics.scopes import key_of
from ghostroom_shared.contracts.statistics import Record, Scope
from ghostroom_shared.contracts.tables import PRESETS


def records(
    connection: Connection, scope: Scope, player: str | None = None, year: int | None = None
) -> Iterator[Record]:
    """`scope` is of one game."""
    names = (*GENERAL_FEATS, *scoring_of(scope.game or "").feat_names)
    for row in best_feats(connection, scope, names, player, year):
        yield Record(**row._asdict(), game=scope.game, value=abs(row.rank))


def best_feats(
    connection: Connection, scope: Scope, names: Iterable[str], player: str | None, year: int | None
) -> Iterator[Row[Any]]:
    given = {"scope": key_of(scope.but(preset="all")), "player": player, "year": year}
    wanted = {column: value for column, value in given.items() if value}
    presets = PRESETS if scope.preset == "all" else (scope.preset,)
    if names := tuple(names):
        yield from connection.execute(_best_of_each(names, presets, tuple(wanted)), wanted)


def among(presets: Iterable[str]) -> ColumnElement[bool]:
    """Naming even all of them lets SQLite go straight to the best of each."""
    return feats.c.preset.in_([literal(preset) for preset in presets])


@cache
def _best_of_each(names: tuple[str, ...], presets: tuple[str, ...], columns: tuple[str, ...]) -> Executable:
    return union_all(*(_best(name, presets, columns) for name in names))


def _best(name: str, presets: Iterable[str], columns: Iterable[str]) -> Select[Any]:
    """The limit comes before the joins, so that the search reads nothing but an index."""
    best = (
        select(feats.c.name, feats.c.player, feats.c.rank, feats.c.place)
        .where(feats.c.name == name, among(presets))
        .where(*(feats.c[column] == bindparam(column) for column in columns))
        .order_by(feats.c.rank, feats.c.place, feats.c.seat)
        .limit(1)
        .subquery()
    )
    when = games.c.id.label("game_id"), games.c.started, games.c.local_start
    return select(best, *when).join_from(best, outcomes, outcomes.c.place == best.c.place).join(games)
