"""All that statistics need of one finished game, and the tallies that it adds to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from itertools import permutations, product
from typing import Any, NamedTuple, cast

from ghostroom_scoring.game import Feat, OwnMark, PlayedGame, TallyMark, scoring_of
from ghostroom_scoring.statistics.scopes import (
    ROOM,
    evening_of,
    every_preset,
    games_in,
    key_of,
    periods_of,
    unlisted_bots,
)
from ghostroom_scoring.statistics.tallies import EVERYBODY, Tally, TallyKey
from ghostroom_shared.contracts.facts import GameEnded
from ghostroom_shared.contracts.sheets import SheetRow
from ghostroom_shared.contracts.statistics import Scope
from ghostroom_shared.contracts.tables import TOGETHER, GameView, preset_of
from ghostroom_shared.contracts.values import Value

GENERAL_FEATS = ("highest_score", "widest_win", "greatest_comeback")
GENERAL_FIRSTS = ("game", "win")
CUP_WIN, CUP_SECOND, CUP_PLAYED = 3, 2, 1

Tallied = Iterator[tuple[TallyKey, Tally]]


class SeatTally(NamedTuple):
    topic: str
    seat: int | None  # none for everybody together
    detail: str
    tally: Tally


class OwnTally(NamedTuple):
    topic: str
    seat: int
    detail: str
    by_month: bool
    tally: Tally


class RankedFeat(NamedTuple):
    name: str
    seat: int
    rank: int  # its value, negative where the highest wins


class Finish(NamedTuple):
    score: int
    won: bool


class GameOutcome(Value):
    id: str
    place: int
    scope: Scope
    local_start: datetime
    players: tuple[str, ...]  # by seat
    scores: tuple[int, ...]
    winners: tuple[int, ...]
    latecomers: tuple[int, ...]  # their seats
    is_team: bool
    is_empty: bool  # it was given up before a round was played
    counts: bool  # unless a parent has said otherwise
    rounds: int
    seconds: int | None
    marks: tuple[SeatTally, ...]
    own_marks: tuple[OwnTally, ...]
    feats: tuple[RankedFeat, ...]
    firsts: tuple[tuple[str, int], ...]  # whatever would be a seat's first, by name

    @property
    def is_counted(self) -> bool:
        return self.counts and not self.is_empty

    @property
    def is_stopped(self) -> bool:
        return self.scope.preset == "stopped"

    @property
    def evening(self) -> date:
        return evening_of(self.local_start)

    @property
    def scopes(self) -> list[Scope]:
        """Its own first, and then the wider ones."""
        kinds = product((self.scope.game, None), (self.scope.preset, "all"))
        return [self.scope.but(game=game, preset=preset) for game, preset in kinds]

    @property
    def finishes(self) -> dict[str, Finish]:
        """A merge can leave one player in two seats. They have played once, in the better of them."""
        best: dict[str, Finish] = {}
        for seat, player in enumerate(self.players):
            finish = Finish(self.scores[seat], seat in self.winners)
            best[player] = max(finish, best.get(player, finish))
        return best

    @property
    def rated(self) -> set[str]:
        """T3: those who were there from the start. H6: nobody in a team."""
        punctual = {player for seat, player in enumerate(self.players) if seat not in self.latecomers}
        return set() if self.is_team else punctual

    def tallies(self) -> Tallied:
        if not self.is_counted:
            return
        yield TallyKey(ROOM, "scopes", EVERYBODY, key_of(self.scope)), Tally(1, self.rounds)
        for scope in self.scopes:
            yield from self._of_results(key_of(scope))
            if scope.game:
                yield from self._of_moves(key_of(scope))
        yield from self._of_the_year(key_of(every_preset(self.scope.simulated)))
        yield from self._of_each_player(key_of(every_preset(self.scope.simulated, self.scope.game)))

    def _of_results(self, key: str) -> Tallied:
        finishes, periods = self.finishes, periods_of(self.local_start)
        for per, period in periods.items():
            yield TallyKey(key, per, EVERYBODY, period), Tally(1)
            if self.seconds is not None:
                yield TallyKey(key, f"time by {per}", EVERYBODY, period), Tally(1, self.seconds)
        for topic in (games_in(), *map(games_in, periods.values())):
            for player, finish in finishes.items():
                yield TallyKey(key, topic, player, ""), Tally(1, finish.won)
        for player, other in permutations(finishes, 2):
            if self.is_team:
                yield TallyKey(key, "teams", player, other), Tally(1, finishes[player].won)
            else:
                yield TallyKey(key, "meetings", player, other), Tally(1, finishes[player] > finishes[other])

    def _of_moves(self, key: str) -> Tallied:
        for topic, seat, detail, tally in self.marks:
            yield TallyKey(key, topic, EVERYBODY if seat is None else self.players[seat], detail), tally
        if self.seconds is not None and self.rounds:
            yield TallyKey(key, "timed rounds", EVERYBODY, ""), Tally(self.rounds, self.seconds)

    def _of_the_year(self, key: str) -> Tallied:
        """A year is that of the evening, so New Year's Eve is not cut in two."""
        evening, year = self.evening.isoformat(), self.evening.year
        yield TallyKey(key, "games by year", EVERYBODY, f"{year} {self.scope.game}"), Tally(1, self.rounds)
        for player, finish in self.finishes.items():
            yield TallyKey(key, games_in(f"the evenings of {year}"), player, ""), Tally(1, finish.won)
            yield TallyKey(key, "own evenings", player, evening), Tally(1, finish.won)
            if self.seconds is not None:
                yield TallyKey(key, "own time", player, str(year)), Tally(1, self.seconds)
        if not self.is_stopped:
            yield TallyKey(key, "cups", EVERYBODY, evening), Tally(1)
            for player, points in self._cup_points().items():
                yield TallyKey(key, f"cup {evening}", player, ""), Tally(1, points)

    def _cup_points(self) -> dict[str, int]:
        finishes = self.finishes
        second = (
            None if self.is_team else max((each for each in finishes.values() if not each.won), default=None)
        )
        return {
            player: CUP_WIN if finish.won else CUP_SECOND if finish == second else CUP_PLAYED
            for player, finish in finishes.items()
        }

    def _of_each_player(self, key: str) -> Tallied:
        """Each detail begins with its date, so that one year's lie together."""
        evening = self.evening.isoformat()
        for topic, seat, detail, by_month, tally in self.own_marks:
            period = evening[:7] if by_month else evening[:4]
            yield TallyKey(key, f"own {topic}", self.players[seat], f"{period} {detail}"), tally
        when = self.local_start.isoformat(timespec="seconds")
        for name, seat in self.firsts:
            yield TallyKey(key, f"first {name}", self.players[seat], f"{when} {self.id}"), Tally(1)


def outcome_of(
    game: GameView,
    place: int,
    local_start: datetime,
    ended: GameEnded,
    played: PlayedGame[Any],
    sheet: Sequence[SheetRow],
    *,
    counts: bool,
) -> GameOutcome:
    setup, scoring, ending = played.setup, scoring_of(played.setup.game), ended.ending
    players = [player.id for player in setup.players]  # nobody is merged while they play
    bots = {seat for seat, player in enumerate(players) if player in unlisted_bots(setup.simulated)}
    house_rules = cast(list[str], setup.options.get("house_rules", []))
    is_team = TOGETHER in house_rules
    feats = [*(() if is_team else _general_feats(game, ending.winners, sheet))]
    feats += scoring.feats(played) if sheet else ()
    firsts = {*product(["game"], range(len(players))), *product(["win"], ending.winners)}
    firsts.update(scoring.firsts(played))
    return GameOutcome(
        id=game.id,
        place=place,
        scope=Scope(game=setup.game, preset=preset_of(house_rules, ending.how), simulated=setup.simulated),
        local_start=local_start,
        players=players,
        scores=game.scores,
        winners=ending.winners,
        latecomers=tuple(game.joined),
        is_team=is_team,
        is_empty=not sheet and ending.how != "won",  # a logged game has no rounds either
        counts=counts,
        rounds=len(sheet),
        seconds=ended.duration_seconds,
        marks=_added_up(mark for mark in scoring.marks(played) if mark.seat not in bots),
        own_marks=_own_added_up(mark for mark in scoring.own_marks(played) if mark.seat not in bots),
        feats=_best_by_seat(feat for feat in feats if feat.seat not in bots),
        firsts=sorted((name, seat) for name, seat in firsts if seat not in bots),
    )


def _added_up(marks: Iterable[TallyMark]) -> list[SeatTally]:
    amounts: defaultdict[tuple[str, int | None, str], list[int]] = defaultdict(list)
    for mark in marks:
        amounts[mark.topic, None, mark.detail].append(mark.amount)
        if mark.personal and mark.seat is not None:
            amounts[mark.topic, mark.seat, mark.detail].append(mark.amount)
    return [SeatTally(*key, Tally(len(each), sum(each))) for key, each in amounts.items()]


def _own_added_up(marks: Iterable[OwnMark]) -> list[OwnTally]:
    amounts: defaultdict[tuple[str, int, str, bool], list[int]] = defaultdict(list)
    for mark in marks:
        amounts[mark.topic, mark.seat, mark.detail, mark.by_month].append(mark.amount)
    return [OwnTally(*key, Tally(len(each), sum(each))) for key, each in amounts.items()]


def _best_by_seat(feats: Iterable[Feat]) -> list[RankedFeat]:
    ranks: defaultdict[tuple[str, int], list[int]] = defaultdict(list)
    for feat in feats:
        ranks[feat.name, feat.seat].append(feat.rank)
    return [RankedFeat(*key, min(each)) for key, each in ranks.items()]


def _general_feats(game: GameView, winners: Sequence[int], sheet: Sequence[SheetRow]) -> Iterator[Feat]:
    scores = game.scores
    feats = [Feat("highest_score", seat, score) for seat, score in enumerate(scores)]
    for seat in winners:
        own_rounds = sheet[game.joined.get(seat, 0) :]
        behind = max((max(row.totals) - row.totals[seat] for row in own_rounds), default=0)
        feats += [
            Feat("widest_win", seat, scores[seat] - sorted(scores)[-2]),
            Feat("greatest_comeback", seat, behind),
        ]
    return (feat for feat in feats if feat.value > 0)
