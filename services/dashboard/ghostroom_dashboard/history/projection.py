"""Applies the log's facts and amendments to the history's tables."""

from collections.abc import Container
from datetime import datetime

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from ghostroom_dashboard.history.wordings import delete_wordings
from ghostroom_dashboard.schema import games, seats
from ghostroom_shared.contracts.amendments import (
    Amendment,
    CountGame,
    DeleteGame,
    ForgetPlayer,
    LogGame,
    MergePlayers,
    RedateGame,
)
from ghostroom_shared.contracts.facts import GameEnded, GameStarted, PlayerJoined, RoundPlayed, Undone
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.tables import Ending, GameView, Setup, preset_of
from ghostroom_shared.storage.database import stamp
from ghostroom_shared.storage.places import place_by_date, place_by_position
from ghostroom_shared.storage.rounds import add_round, delete_rounds, pack_rounds

# Built once, since building a statement takes longer than running it.
ADD_GAME, ADD_SEAT = insert(games), insert(seats)
OPTIONS = select(games.c.options).where(games.c.id == bindparam("of"))
CHANGE_GAME = update(games).where(games.c.id == bindparam("of"))
CHANGE_SEAT = update(seats).where(seats.c.game == bindparam("of"), seats.c.seat == bindparam("at"))
PLACES = select(games.c.place, games.c.started).where(games.c.place.is_not(None))


def apply_facts(connection: Connection, entry: LogEntry, game: GameView) -> None:
    for fact in entry.facts:
        match fact:
            case GameStarted(setup=setup):
                _start(connection, game.id, setup, entry.at)
            case PlayerJoined(seat=seat, setup=setup):
                connection.execute(CHANGE_GAME, {"of": game.id, "options": setup.options})
                _seat(connection, game.id, setup, [seat])
            case RoundPlayed(number=number, record=record):
                add_round(connection, game.id, number, record)
            case GameEnded(ending=ending, duration_seconds=seconds):
                _end(connection, game, ending, entry.position, seconds)
                _place(connection, game.id, place_by_position(entry.position))
            case Undone(rounds=standing):
                pack_rounds(connection, game.id, keep=standing)
                _place(connection, game.id, None)
                running = {"ended": None, "ended_at": None, "preset": None}
                connection.execute(CHANGE_GAME, {"of": game.id, **running})


def apply_amendment(connection: Connection, amendment: Amendment, position: int) -> None:
    match amendment:
        case LogGame(started=started):
            view = amendment.view(position)
            _start(connection, view.id, amendment.setup, started)
            _end(connection, view, amendment.ending, position, seconds=None)
            connection.execute(CHANGE_GAME, {"of": view.id, "logged": True})
            _redate(connection, view.id, started)
        case DeleteGame(game=game):
            delete_wordings(connection, game)
            delete_rounds(connection, game)
            connection.execute(delete(seats).where(seats.c.game == game))
            connection.execute(delete(games).where(games.c.id == game))
        case RedateGame(game=game, started=started):
            _redate(connection, game, started)
        case CountGame(game=game, counts=counts):
            connection.execute(CHANGE_GAME, {"of": game, "counts": counts})
        case MergePlayers(player=player, into=into):
            _merge(connection, player, into)
        case ForgetPlayer(player=player):
            connection.execute(
                update(seats).where(seats.c.player == player).values(forgotten=True, listed_at=None)
            )


def _start(connection: Connection, game: str, setup: Setup, at: datetime) -> None:
    about = setup.model_dump(include={"game", "options", "simulated"})
    connection.execute(ADD_GAME, {"id": game, "started": stamp(at), **about})
    _seat(connection, game, setup, range(len(setup.players)))


def _seat(connection: Connection, game: str, setup: Setup, which: Container[int]) -> None:
    seated = [
        {"game": game, "seat": seat, "player": player.id, "bot": player.bot, "score": 0, "won": False}
        for seat, player in enumerate(setup.players)
        if seat in which
    ]
    connection.execute(ADD_SEAT, seated)


def _end(connection: Connection, game: GameView, ending: Ending, position: int, seconds: int | None) -> None:
    this = {"of": game.id}
    preset = preset_of(connection.execute(OPTIONS, this).scalar_one().get("house_rules", ()), ending.how)
    ended = {"ended": ending.how, "ended_at": position, "preset": preset, "duration_seconds": seconds}
    connection.execute(CHANGE_GAME, this | ended)
    results = [
        {**this, "at": seat, "score": score, "won": seat in ending.winners, "joined": game.joined.get(seat)}
        for seat, score in enumerate(game.scores)
    ]
    connection.execute(CHANGE_SEAT, results)
    pack_rounds(connection, game.id)


def _place(connection: Connection, game: str, place: int | None) -> None:
    connection.execute(CHANGE_GAME, {"of": game, "place": place})
    connection.execute(update(seats).where(seats.c.game == game, ~seats.c.forgotten).values(listed_at=place))


def _redate(connection: Connection, game: str, started: datetime) -> None:
    dated = {"of": game, "started": stamp(started), "redated": True}
    if connection.scalar(CHANGE_GAME.returning(games.c.logged), dated):
        _place(connection, game, place_by_date(connection, PLACES.where(games.c.id != game), started))


def _merge(connection: Connection, player: str, into: str) -> None:
    """Where both sat in one game with a head start each, that of `into` stands. The touches keep both."""
    theirs = select(seats.c.game).where(seats.c.player == player)
    their_games = select(games.c.id, games.c.options).where(games.c.id.in_(theirs))
    for game, options in connection.execute(their_games).all():
        head_starts = options.get("head_start_ms", {})
        if player in head_starts:
            head_starts.setdefault(into, head_starts.pop(player))
            connection.execute(CHANGE_GAME, {"of": game, "options": options})
    connection.execute(update(seats).where(seats.c.player == player).values(player=into))
