"""scoring.db: applies each log entry to it, and reads score sheets, awards and statistics from it."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from ghostroom_scoring.awards import assign_awards
from ghostroom_scoring.game import scoring_of
from ghostroom_scoring.head_starts import recent_attempts, suggest
from ghostroom_scoring.schema import games, outcomes, seats
from ghostroom_scoring.statistics import chronicle, highlights, projection
from ghostroom_scoring.statistics.outcome import outcome_of
from ghostroom_scoring.statistics.report import report, round_seconds
from ghostroom_scoring.statistics.scopes import evening_of
from ghostroom_shared.contracts.amendments import (
    Amendment,
    CountGame,
    DeleteGame,
    ForgetPlayer,
    LogGame,
    MergePlayers,
    RedateGame,
)
from ghostroom_shared.contracts.chronicle import PlayerFigures, PlayerRequest, YearFigures, YearRequest
from ghostroom_shared.contracts.facts import GameEnded, GameStarted, PlayerJoined, RoundPlayed, Undone
from ghostroom_shared.contracts.highlights import Highlights, HighlightsRequest
from ghostroom_shared.contracts.log import LogEntry
from ghostroom_shared.contracts.sheets import Award, SheetRow, Suggestion
from ghostroom_shared.contracts.statistics import Selection, Statistics
from ghostroom_shared.contracts.tables import GameView, Setup
from ghostroom_shared.storage.database import open_database, stamp
from ghostroom_shared.storage.places import place_by_date, place_by_position
from ghostroom_shared.storage.rounds import add_round, delete_rounds, pack_rounds, read_rounds

GAMES_A_SLICE = 100

# Built once, since building a statement takes longer than running it.
ADD_GAME, ADD_SEAT = insert(games), insert(seats)
GAME = select(games.c.setup, games.c.local_start, games.c.counts).where(games.c.id == bindparam("game"))
PLACES = select(outcomes.c.place, games.c.started).join(games)


class Store:
    def __init__(self, data_dir: Path) -> None:
        self.database = open_database(data_dir / "scoring.db", Path(__file__).parent / "migrations")

    def apply(self, connection: Connection, entry: LogEntry) -> None:
        if entry.amendment:
            _amend(connection, entry.amendment, entry)
        if (game := entry.game) is None:
            return
        for fact in entry.facts:
            match fact:
                case GameStarted(setup=setup):
                    _start(connection, game.id, setup, _dates(entry.at, entry.local_time))
                case PlayerJoined(seat=seat, setup=setup):
                    connection.execute(
                        update(games).where(games.c.id == game.id).values(setup=setup.as_json())
                    )
                    connection.execute(
                        ADD_SEAT, {"game": game.id, "seat": seat, "player": setup.players[seat].id}
                    )
                case RoundPlayed(number=number):
                    add_round(connection, game.id, number, {"points": fact.points, "record": fact.record})
                case GameEnded():
                    _end(connection, game, fact, place_by_position(entry.position))
                case Undone(rounds=standing):
                    projection.remove_game(connection, game.id)
                    pack_rounds(connection, game.id, keep=standing)

    def catch_up(self) -> bool:
        """Does a slice of the recalculation that a change to the past has left. True once that is all."""
        with self.database.begin() as connection:
            return projection.catch_up(connection, GAMES_A_SLICE)

    def statistics(
        self, selection: Selection, now: datetime, parts: Sequence[str] | None = None
    ) -> Statistics:
        with self.database.connect() as connection:
            return report(connection, selection, evening_of(now.astimezone()), parts)

    def player_figures(self, request: PlayerRequest) -> PlayerFigures:
        with self.database.connect() as connection:
            return chronicle.player_figures(connection, request)

    def year_figures(self, selection: YearRequest, now: datetime) -> YearFigures:
        with self.database.connect() as connection:
            return chronicle.year_figures(connection, selection, evening_of(now.astimezone()))

    def highlights(self, request: HighlightsRequest, now: datetime) -> Highlights:
        with self.database.connect() as connection:
            stored = connection.execute(GAME, {"game": request.game}).first()
            if not (request.game and stored):
                evening = request.date or evening_of(now.astimezone())
                return Highlights(to=request.id, cup=highlights.cup(connection, evening, request.simulated))
            setup, evening = (
                Setup.model_validate(stored.setup),
                evening_of(datetime.fromisoformat(stored.local_start)),
            )
            found = Highlights(to=request.id, cup=highlights.cup(connection, evening, setup.simulated))
            if not stored.counts:
                return found
            records = (each["record"] for each in read_rounds(connection, request.game))
            played, outcome = (
                scoring_of(setup.game).read(setup, records),
                projection.stored_outcome(connection, request.game),
            )
            players = outcome.players if outcome else [player.id for player in setup.players]
            return found.but(
                bests=tuple(
                    highlights.new_bests(connection, played, players, outcome.place if outcome else None)
                ),
                first_wins=tuple(highlights.first_wins(connection, outcome) if outcome else ()),
            )

    def sheet(self, game: str) -> tuple[SheetRow, ...]:
        setup, rounds = self._read(game)
        return add_up(len(setup.players), rounds) if setup else ()

    def awards(self, game: str) -> tuple[Award, ...]:
        setup, rounds = self._read(game)
        if setup is None:
            return ()
        scoring = scoring_of(setup.game)
        candidates = scoring.awards(scoring.read(setup, (each["record"] for each in rounds)))
        bots = [seat for seat, player in enumerate(setup.players) if player.bot]
        return assign_awards(len(setup.players), candidates, bots)

    def suggestion(self, players: Iterable[str], ages: Mapping[str, int]) -> Suggestion:
        with self.database.connect() as connection:
            suggestion = suggest({player: recent_attempts(connection, player) for player in players}, ages)
            return suggestion.but(round_seconds=round_seconds(connection))

    def _read(self, game: str) -> tuple[Setup | None, list[dict[str, Any]]]:
        with self.database.connect() as connection:
            setup = connection.scalar(GAME, {"game": game})
            return setup and Setup.model_validate(setup), read_rounds(connection, game)


def add_up(seats: int, rounds: Iterable[Mapping[str, Any]]) -> tuple[SheetRow, ...]:
    """A row for every round, scoreless ones too. Totals come from the points alone, not from the piles."""
    rows, totals = [], [0] * seats
    for number, played in enumerate(rounds, start=1):
        for points in played["points"]:
            totals[points["seat"]] += points["change"]
        rows.append(SheetRow(round=number, points=played["points"], totals=totals))
    return tuple(rows)


def _dates(started: datetime, local_start: datetime) -> dict[str, str]:
    return {"started": stamp(started), "local_start": local_start.isoformat(timespec="seconds")}


def _start(
    connection: Connection, game: str, setup: Setup, dates: dict[str, str], logged: bool = False
) -> None:
    connection.execute(ADD_GAME, {"id": game, "setup": setup.as_json(), "logged": logged, **dates})
    seated = [{"game": game, "seat": seat, "player": player.id} for seat, player in enumerate(setup.players)]
    connection.execute(ADD_SEAT, seated)


def _end(connection: Connection, game: GameView, ended: GameEnded, place: int) -> None:
    stored = connection.execute(GAME, {"game": game.id}).one()
    setup, rounds = Setup.model_validate(stored.setup), pack_rounds(connection, game.id)
    played = scoring_of(setup.game).read(setup, (each["record"] for each in rounds), ended.ending)
    sheet = add_up(len(setup.players), rounds)
    started = datetime.fromisoformat(stored.local_start)
    projection.add_game(
        connection, outcome_of(game, place, started, ended, played, sheet, counts=stored.counts)
    )


def _amend(connection: Connection, amendment: Amendment, entry: LogEntry) -> None:
    match amendment:
        case LogGame(started=started):
            view = amendment.view(entry.position)
            _start(connection, view.id, amendment.setup, _dates(started, entry.local_time), logged=True)
            _end(
                connection,
                view,
                GameEnded(ending=amendment.ending),
                place_by_date(connection, PLACES, started),
            )
        case DeleteGame(game=game):
            projection.remove_game(connection, game)
            delete_rounds(connection, game)
            connection.execute(delete(seats).where(seats.c.game == game))
            connection.execute(delete(games).where(games.c.id == game))
        case RedateGame(game=game, started=started):
            redate = update(games).where(games.c.id == game).values(_dates(started, entry.local_time))
            is_logged = connection.scalar(redate.returning(games.c.logged))
            place = (
                place_by_date(connection, PLACES.where(games.c.id != game), started) if is_logged else None
            )
            projection.redate(connection, game, entry.local_time, place)
        case CountGame(game=game, counts=counts):
            connection.execute(update(games).where(games.c.id == game).values(counts=counts))
            projection.count_game(connection, game, counts)
        case MergePlayers(player=player, into=into):
            projection.reopen_games_of(connection, player)
            connection.execute(update(seats).where(seats.c.player == player).values(player=into))
        case ForgetPlayer(player=player):
            projection.forget(connection, player)
