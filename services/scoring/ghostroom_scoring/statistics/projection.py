"""Keeps tallies, feats and standings in step with the finished games.

Standings are complete up to some game. A change to the past deletes them from the changed game on, and
`catch_up` recalculates them in slices, also moving the tallies of players who were merged.
"""

import zlib
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, func, select
from sqlalchemy.dialects.sqlite import insert

from ghostroom_scoring.schema import feats, forgotten, outcomes, seats
from ghostroom_scoring.schema import standings as stored_standings
from ghostroom_scoring.statistics import standings, tallies
from ghostroom_scoring.statistics.outcome import GameOutcome
from ghostroom_scoring.statistics.scopes import key_of
from ghostroom_shared.storage.database import parsing

_reached = select(func.coalesce(func.max(stored_standings.c.place), 0)).scalar_subquery()
WAITING = (
    select(outcomes.c.block)
    .where(outcomes.c.place > _reached, outcomes.c.counts)
    .order_by(outcomes.c.place)
    .limit(bindparam("limit"))
)
SEATED = (
    select(seats.c.game, seats.c.player)
    .where(seats.c.game.in_(bindparam("games")))
    .order_by(seats.c.game, seats.c.seat)
)
ADD_OUTCOME, ADD_FEAT = insert(outcomes), insert(feats)
FORGOTTEN = select(forgotten.c.player).where(forgotten.c.player.in_(bindparam("players")))


def add_game(connection: Connection, outcome: GameOutcome) -> None:
    standings.rewind(connection, outcome.place)  # a logged game may come before others
    _replace(connection, [], [outcome])
    catch_up(connection, 1)


def remove_game(connection: Connection, game: str) -> None:
    if outcome := stored_outcome(connection, game):
        _replace(connection, [outcome], [])
        standings.rewind(connection, outcome.place)


def redate(connection: Connection, game: str, local_start: datetime, place: int | None) -> None:
    """With no `place`, it stays where it is."""
    if outcome := stored_outcome(connection, game):
        redated = outcome.but(local_start=local_start, place=place or outcome.place)
        _replace(connection, [outcome], [redated])
        if place:
            standings.rewind(connection, min(place, outcome.place))


def count_game(connection: Connection, game: str, counts: bool) -> None:
    if outcome := stored_outcome(connection, game):
        _replace(connection, [outcome], [outcome.but(counts=counts)])
        standings.rewind(connection, outcome.place)


def reopen_games_of(connection: Connection, player: str) -> None:
    theirs = select(func.min(outcomes.c.place)).join(seats, seats.c.game == outcomes.c.game)
    if first := connection.scalar(theirs.where(seats.c.player == player)):
        standings.rewind(connection, first)


def forget(connection: Connection, player: str) -> None:
    """They stay in tallies and standings, or the figures of those who played with them would change."""
    connection.execute(insert(forgotten).values(player=player).on_conflict_do_nothing())
    connection.execute(delete(feats).where(feats.c.player == player))


def catch_up(connection: Connection, games: int) -> bool:
    """With at most that many games. True if it is certain that no more are waiting."""
    with parsing(connection):
        counted = list(map(_unpacked, connection.scalars(WAITING, {"limit": games})))
    if counted:
        players = defaultdict(list)
        for game, player in connection.execute(SEATED, {"games": [each.id for each in counted]}):
            players[game].append(player)
        current = {each.id: each.but(players=tuple(players[each.id])) for each in counted}
        merged = [each for each in counted if each.players != current[each.id].players]
        _replace(connection, merged, [current[each.id] for each in merged])
        standings.append(connection, current.values())
    return len(counted) < games


def stored_outcome(connection: Connection, game: str) -> GameOutcome | None:
    stored = connection.scalar(select(outcomes.c.block).where(outcomes.c.game == game))
    with parsing(connection):
        return None if stored is None else _unpacked(stored)


def _unpacked(stored: bytes) -> GameOutcome:
    try:
        return GameOutcome.model_validate_json(zlib.decompress(stored))
    except (zlib.error, TypeError) as error:  # a damaged file can hold a value of any type
        raise ValueError("not a compressed outcome") from error


def _replace(connection: Connection, old: Sequence[GameOutcome], new: Sequence[GameOutcome]) -> None:
    tallies.change(
        connection,
        off=(tally for each in old for tally in each.tallies()),
        on=(tally for each in new for tally in each.tallies()),
    )
    if old:
        for table in (feats, outcomes):
            connection.execute(delete(table).where(table.c.place.in_([each.place for each in old])))
    if new:
        rows = [
            {
                "place": each.place,
                "game": each.id,
                "block": zlib.compress(each.model_dump_json().encode()),
                "counts": each.is_counted,
            }
            for each in new
        ]
        connection.execute(ADD_OUTCOME, rows)
        _add_feats(connection, [each for each in new if each.is_counted])


def _add_feats(connection: Connection, new: Sequence[GameOutcome]) -> None:
    players = {player for each in new for player in each.players}
    players -= set(connection.scalars(FORGOTTEN, {"players": list(players)}))
    rows = [
        dict(feat._asdict(), **about, player=player)
        for each, about in zip(new, map(_about, new), strict=True)
        for feat in each.feats
        if (player := each.players[feat.seat]) in players
    ]
    if rows:
        connection.execute(ADD_FEAT, rows)


def _about(outcome: GameOutcome) -> dict[str, object]:
    key = key_of(outcome.scope.but(preset="all"))
    return {
        "place": outcome.place,
        "scope": key,
        "preset": outcome.scope.preset,
        "year": outcome.evening.year,
    }
