"""What the lobby suggests for an even race: head starts, or else the Family style.

Each player has a *pace*, from their recent rounds or failing that from their age. A head start is the gap to
the quickest pace at the table. `ops/bench fairness` measures how the wins are then shared.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from math import ceil
from statistics import median

from sqlalchemy import Connection, bindparam, literal_column, select

from ghostroom_scoring.game import Attempt, game_scorings, scoring_of
from ghostroom_scoring.schema import forgotten, games, seats
from ghostroom_shared.contracts.cards import GROWN_UP
from ghostroom_shared.contracts.prompts import MAX_HEAD_START_MS
from ghostroom_shared.contracts.sheets import Suggestion
from ghostroom_shared.contracts.tables import Setup
from ghostroom_shared.contracts.values import MIN_SEATS
from ghostroom_shared.storage.rounds import read_rounds

RECENT_ROUNDS = 100  # about four games: children get quicker
RECENT_GAMES = 20  # bounds the search for somebody whose games have few timed rounds
FEWEST_ROUNDS = 10
STEP_MS = 100
ADULT_MS = 840
# Against few rivals, a fair share takes second friends too. By players, and fitted to `ops/bench fairness`.
SMALL_TABLE_FACTORS = {2: 1.35, 3: 1.1}
YOUNG_CHILD = 10  # below this age, nobody keeps up with an adult


RECENT_SEATS = (
    select(seats.c.game, seats.c.seat, games.c.setup)
    .join(games)
    .where(
        seats.c.player == bindparam("player"),
        seats.c.player.not_in(select(forgotten.c.player)),
        games.c.setup["game"].as_string().in_(bindparam("names")),
        games.c.setup["simulated"].as_boolean().is_not(True),
        ~games.c.logged,
        games.c.counts,
    )
    .order_by(literal_column("seats.rowid").desc())  # the order of the log, and of the index by player
    .limit(RECENT_GAMES)
)


def suggest(history: Mapping[str, Sequence[Attempt]], ages: Mapping[str, int]) -> Suggestion:
    """`history` has everybody at the table, newest round first. `ages` has those that are known."""
    players = len(history)
    guessed = {player: pace_at_age(ages[player], players) for player in history if player in ages}
    measured = {who: paces_by_input(each, players, guessed.get(who, 0)) for who, each in history.items()}
    gaps = {player: gap_of(player, measured, guessed) for player in history}
    ms = {player: min(gap, MAX_HEAD_START_MS) for player, gap in gaps.items() if gap}

    def is_left_behind(player: str) -> bool:
        """Further than a head start can make up for, or by nobody knows how much."""
        if (gap := gaps[player]) is not None:
            return gap > MAX_HEAD_START_MS
        never_in_time = len(history[player]) >= 2 * FEWEST_ROUNDS and not measured[player]
        return never_in_time or ages.get(player, GROWN_UP) < YOUNG_CHILD

    is_family = players > 1 and any(map(is_left_behind, history))
    return Suggestion(
        style="family" if is_family else "head_start" if ms else None,
        ms=ms,
        from_age=[player for player in ms if not measured[player]],
    )


def gap_of(
    player: str, measured: Mapping[str, Mapping[str, float]], guessed: Mapping[str, float]
) -> int | None:
    """Behind the quickest other player. None if there is nobody to compare with.

    A key and a touch screen differ too much, so times are compared within one kind of input: the latest that
    somebody else has used too. A pace that is guessed from an age stands in for any kind.
    """
    own, others = measured[player], [other for other in measured if other != player]
    theirs = [kind for other in others for kind in measured[other]]
    kind = next(chain((kind for kind in own if kind in theirs), own, theirs), "")
    paces = {who: pace for who in measured if (pace := measured[who].get(kind, guessed.get(who))) is not None}
    if player not in paces or len(paces) == 1:
        return None
    return round((paces[player] - min(paces.values())) / STEP_MS) * STEP_MS


def pace_at_age(age: int, players: int) -> float:
    """Three times an adult's at four, and twice at eight (Kail and Hall, Developmental Psychology, 1994)."""
    slowness = 1 + 4 * 0.5 ** (age / 4) if age < GROWN_UP else 1
    return ADULT_MS * slowness * SMALL_TABLE_FACTORS.get(players, 1)


def paces_by_input(attempts: Sequence[Attempt], players: int, guess: float) -> dict[str, float]:
    """The input used last comes first. A round with no right touch counts against each."""
    rounds = Counter(each.input for each in attempts)
    return {
        kind: pace_of([each for each in attempts if each.input in (kind, None)], players, guess)
        for kind, count in rounds.items()
        if kind and count >= FEWEST_ROUNDS
    }


def pace_of(attempts: Sequence[Attempt], players: int, guess: float) -> float:
    """The time within which they make their share of good touches, so mistakes and misses lengthen it.

    That share is one touch in two rounds, or at a small table an equal part of the friends that they go for.
    A race closes soon after the quickest have finished. Whoever seldom gets a touch in before that is slower
    than those few touches show, and their age may tell more.
    """
    times = sorted(ms for each in attempts if not each.is_spoilt for ms in each.times)
    chances = sum(len(each.times) or 1 for each in attempts)
    needed = ceil(max(len(attempts) / 2, chances / max(players, MIN_SEATS)))
    if len(times) >= needed:
        return times[needed - 1]
    return max(median(each.times[0] for each in attempts if each.times), guess)


def recent_attempts(connection: Connection, player: str) -> list[Attempt]:
    """Newest first. Simulated games and bots say nothing about people, and are left out."""
    timed = [name for name, scoring in game_scorings().items() if scoring.attempt]
    recent = connection.execute(RECENT_SEATS, {"player": player, "names": timed}).all()
    by_game = (_attempts(connection, game, Setup(**setup), seat) for game, seat, setup in recent)
    return list(islice(chain.from_iterable(by_game), RECENT_ROUNDS))


def _attempts(connection: Connection, game: str, setup: Setup, seat: int) -> Iterator[Attempt]:
    """Newest first."""
    scoring = scoring_of(setup.game)
    if scoring.attempt and not setup.players[seat].bot:
        for played in reversed(read_rounds(connection, game)):
            attempt = scoring.attempt(scoring.record.model_validate(played["record"]), seat)
            if attempt and attempt.input != "bot":
                yield attempt
