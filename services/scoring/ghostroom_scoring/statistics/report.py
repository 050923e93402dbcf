"""Answers a request for statistics from the tallies, feats and standings."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import permutations

from sqlalchemy import ColumnElement, Connection, select

from ghostroom_scoring.game import scoring_of
from ghostroom_scoring.schema import careers, forgotten, tallies
from ghostroom_scoring.statistics import standings
from ghostroom_scoring.statistics.records import records
from ghostroom_scoring.statistics.scopes import ROOM, every_preset, games_in, key_of, scope_at, unlisted_bots
from ghostroom_scoring.statistics.tallies import EVERYBODY, Tallies, Tally, summed
from ghostroom_shared.contracts.statistics import (
    GAME_STATISTICS,
    RATINGS_KEPT,
    Career,
    Evening,
    GameTime,
    LongWait,
    Meetings,
    Pair,
    Per,
    Period,
    Scope,
    ScopeSize,
    Selection,
    Statistics,
    Time,
    Wins,
)
from ghostroom_shared.contracts.tables import TOGETHER

PLAYERS = 12
PERIODS = 12
MONTHS_FOR_A_CHART = 3
LONG_WITHOUT_A_WIN = 10
FEWEST_TIMED_ROUNDS = 30
MOST_GAMES_FIRST = (tallies.c.times.desc(), tallies.c.player)


def report(
    connection: Connection, selection: Selection, tonight: date, parts: Sequence[str] | None
) -> Statistics:
    sizes = scope_sizes(connection)
    simulated = is_simulated(sizes, selection.simulated)
    scope = Scope(game=selection.game, preset=selection.preset, simulated=simulated)
    within = {each: tally for each, tally in sizes.items() if scope.includes(each)}
    by_game = {each.game: scope.but(game=each.game) for each in within if each.game}

    listed, more_players = _listed(connection, scope, [selection.player, selection.other])
    players = [each.player for each in listed]
    sums = Tallies(connection, key_of(scope), players)
    game_sums = {game: Tallies(connection, key_of(each), players) for game, each in by_game.items()}
    has_months = len(sums.latest("month", MONTHS_FOR_A_CHART)) == MONTHS_FOR_A_CHART
    per = selection.per or ("month" if has_months else "evening")
    parts = ("wins", "records", "waits", *by_game) if parts is None else parts
    with_wins, with_records = "wins" in parts, "records" in parts
    rated = _rated_scope(scope, within) if with_wins else None
    games, rounds = summed(within.values())
    return Statistics(
        scope=scope,
        scopes=[ScopeSize(**dict(each), games=tally.times) for each, tally in sizes.items()],
        games=games,
        rounds=rounds,
        time=time_of(summed(sums.dated("time by year").values())),
        timed_evenings=sum(rows for rows, _ in sums.by_year("time by evening").values()),
        time_by_game=[_game_time(game, each) for game, each in game_sums.items()],
        rated=rated and rated.preset,
        players=[_career(connection, scope, rated, each) for each in listed],
        more_players=more_players,
        without_a_win=_long_waits(connection, by_game.values(), players) if "waits" in parts else (),
        per=per,
        periods=_periods(sums, per, players) if with_wins else (),
        evening=_evening(connection, scope, tonight) if with_wins else None,
        head_to_head=_head_to_head(sums, players) if with_wins else (),
        pair=[row for game, each in game_sums.items() if (row := _pair(game, each, selection, players))],
        records=[
            row
            for each in by_game.values()
            if with_records
            for row in records(connection, each, selection.player)
        ],
        **{
            game: scoring_of(game).statistics(each, players)
            for game, each in game_sums.items()
            if game in GAME_STATISTICS and game in parts
        },
    )


def scope_sizes(connection: Connection) -> dict[Scope, Tally]:
    """The games and rounds of each game and preset, sorted."""
    return {scope_at(key): tally for key, tally in Tallies(connection, ROOM).dated("scopes").items()}


def is_simulated(scopes: Iterable[Scope], wanted: bool | None) -> bool:
    return {each.simulated for each in scopes} == {True} if wanted is None else wanted


def may_be_listed(
    simulated: bool, player: ColumnElement[str] = tallies.c.player
) -> list[ColumnElement[bool]]:
    return [player.not_in(select(forgotten.c.player)), player.not_in(unlisted_bots(simulated))]


def wins_of(player: str, tally: Tally) -> Wins:
    return Wins(player=player, games=tally.times, wins=tally.total)


def time_of(tally: Tally) -> Time:
    return Time(games=tally.times, seconds=tally.total)


def round_seconds(connection: Connection) -> dict[str, dict[str, float]]:
    """For the lobby, by game and preset, and for each game under all its presets together."""
    found: dict[str, dict[str, float]] = {}
    real = [scope for scope in scope_sizes(connection) if not scope.simulated]
    for scope in (*real, *{every_preset(False, scope.game) for scope in real}):
        if scope.game and (seconds := _a_round(Tallies(connection, key_of(scope)))):
            found.setdefault(scope.game, {})[scope.preset] = seconds
    return found


def _a_round(sums: Tallies) -> float | None:
    rounds = sums.of("timed rounds")[None, ""]
    return rounds.mean if rounds.times >= FEWEST_TIMED_ROUNDS else None


def _game_time(game: str, sums: Tallies) -> GameTime:
    games, seconds = summed(sums.dated("time by year").values())
    return GameTime(game=game, games=games, seconds=seconds, round_seconds=_a_round(sums))


def _listed(connection: Connection, scope: Scope, focus: Iterable[str | None]) -> tuple[list[Wins], bool]:
    """And whether anybody is left out."""
    sums, wanted = Tallies(connection, key_of(scope)), may_be_listed(scope.simulated, careers.c.player)
    active = sums.most_active(PLAYERS + 3, *wanted)
    found = active[:PLAYERS]
    for player in filter(None, focus):
        found += sums.most_active(1, *wanted, careers.c.player == player)
    listed = {player: wins_of(player, tally) for player, tally in found}
    return list(listed.values()), any(player not in listed for player, _ in active)


def _rated_scope(scope: Scope, within: dict[Scope, Tally]) -> Scope | None:
    """Ratings never mix presets, so all presets together show those of the one that is played most."""
    if scope.preset != "all":
        return None if scope.preset == TOGETHER else scope
    games: Counter[str] = Counter()
    for each, tally in within.items():
        if each.preset not in (TOGETHER, "stopped"):
            games[each.preset] += tally.times
    return scope.but(preset=max(sorted(games), key=games.__getitem__)) if games else None


def _career(connection: Connection, scope: Scope, rated: Scope | None, wins: Wins) -> Career:
    recent = standings.latest(connection, key_of(rated), wins.player, RATINGS_KEPT) if rated else []
    (now,) = recent[-1:] if rated == scope else standings.latest(connection, key_of(scope), wins.player, 1)
    career = Career(**dict(wins), streak=now.streak, longest_streak=now.longest_streak)
    if not recent:
        return career
    ratings = tuple(each.rating for each in recent)
    return career.but(mu=recent[-1].mu, sigma=recent[-1].sigma, rating=ratings[-1], ratings=ratings)


def _long_waits(
    connection: Connection, scopes: Iterable[Scope], players: Sequence[str]
) -> Iterator[LongWait]:
    for scope in scopes:
        for player in players:
            for now in standings.latest(connection, key_of(scope), player, 1):
                if now.since_win >= LONG_WITHOUT_A_WIN:
                    yield LongWait(game=scope.game, player=player, games=now.since_win)


def _periods(sums: Tallies, per: Per, players: Sequence[str]) -> Iterator[Period]:
    times = sums.latest(f"time by {per}", PERIODS)
    periods = sums.latest(per, PERIODS)
    played = sums.of_each([games_in(name) for name in periods])
    for name, tally in periods.items():
        wins = [wins_of(player, own) for player in players if (own := played.get((games_in(name), player)))]
        yield Period(name=name, games=tally.times, time=time_of(times.get(name, Tally())), players=wins)


def _evening(connection: Connection, scope: Scope, tonight: date) -> Evening | None:
    sums, everything = (Tallies(connection, key_of(each)) for each in (scope, every_preset(scope.simulated)))
    for name, tally in sums.latest("evening", 1, until=tonight.isoformat()).items():
        order = [tallies.c.total.desc(), *MOST_GAMES_FIRST]
        leaders = sums.first(games_in(name), PLAYERS, may_be_listed(scope.simulated), order)
        return Evening(
            date=name,
            is_tonight=name == tonight.isoformat(),
            games=tally.times,
            other_games=everything.dated("evening", EVERYBODY, name)[name].times - tally.times,
            time=time_of(sums.dated("time by evening", EVERYBODY, name)[name]),
            players=[wins_of(player, each) for player, _, each in leaders],
        )
    return None


def _head_to_head(sums: Tallies, players: Sequence[str]) -> Iterator[Meetings]:
    met = sums.among_players("meetings")
    for player, other in permutations(players, 2):
        times, ahead = met[player, other]
        if times:
            yield Meetings(
                player=player, other=other, games=times, ahead=ahead, behind=met[other, player].total
            )


def _pair(game: str, sums: Tallies, selection: Selection, players: Sequence[str]) -> Pair | None:
    player, other = selection.player or "", selection.other or ""
    if player not in players or other not in players:
        return None
    met = sums.among_players("meetings")
    (games, ahead), (teams, won) = met[player, other], sums.among_players("teams")[player, other]
    behind = met[other, player].total
    pair = Pair(game=game, games=games, ahead=ahead, behind=behind, together=teams, won_together=won)
    return pair if games or teams else None
