"""Who wins Geistesblitz Junior at a table of four ages? Modelled players, and the real rules and suggestion.

How much slower a child is comes from Kail and Hall (Developmental Psychology, 1994): three times an adult at
four and twice at eight, joined here by an exponential. The suggestion's guess from an age rests on the same
paper. Young children are also less steady (Miller and Vernon, 1997) and make more mistakes (Rueda and others,
2004), but those sizes, like an adult's time at this game, are assumptions: no child has been measured at it.
The players do not learn, and go for a friend whether or not somebody has been there first. In Together they
neither call out nor copy each other, so a real team should do better.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from math import ceil
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.findings import Findings
from ghostroom_bridge.admin import judge_race
from ghostroom_deck.admin import deal_built_in
from ghostroom_rules.admin import OfflineTable
from ghostroom_scoring.admin import apply_entries
from ghostroom_scoring.store import Store
from ghostroom_shared.contracts.cards import FRIENDS
from ghostroom_shared.contracts.commands import AnswerPrompt, OpenTable, StartGame
from ghostroom_shared.contracts.devices import Press
from ghostroom_shared.contracts.games.grab import Difficulty
from ghostroom_shared.contracts.prompts import Chosen, Deal, Grab, Pause, Resumed, Shuffle, Shuffled
from ghostroom_shared.contracts.sheets import Suggestion
from ghostroom_shared.contracts.tables import Player, Setup
from ghostroom_shared.contracts.values import JsonObject
from ghostroom_shared.messaging.rpc import HOST, NOBODY

AGES = (4, 7, 12, 40)
PAIR = (4, 40)
FAMILIES = 100
GAMES_A_FAMILY = 6  # under the suggestion, starting with no history
LEAST_SHARE = 0.15
CLASSIC: JsonObject = {}
FAMILY: JsonObject = {"house_rules": ["everyone_scores"]}

TEAM_GAMES = 400  # of Together, at each difficulty
TEAM_TARGETS: dict[Difficulty, tuple[float, float]] = {
    "easy": (0.73, 0.87),
    "medium": (0.5, 0.7),
    "hard": (0.2, 0.4),
}
OTHER_TEAMS = (PAIR, (4, 7, 7, 12, 40, 40, 40, 40))

ADULT_MS = 800  # to the first right friend
NEXT_FRIEND = 0.45  # of that time, for each further one
# The standard deviations of logarithms.
BETWEEN_PEOPLE = 0.18
BETWEEN_PEOPLE_IN_MISTAKES = 0.4
BETWEEN_GAMES = 0.05


class Person(NamedTuple):
    age: int
    unsteadiness: float  # from card to card, likewise
    mistakes: float  # the chance of going for a wrong friend, on each card
    lapses: float  # the chance of not looking
    ms: float = ADULT_MS

    def somebody(self, luck: Random) -> "Person":
        slowness = (1 + 4 * 0.5 ** (self.age / 4)) * luck.lognormvariate(0, BETWEEN_PEOPLE)
        mistakes = self.mistakes * luck.lognormvariate(0, BETWEEN_PEOPLE_IN_MISTAKES)
        return self._replace(ms=self.ms * slowness, mistakes=mistakes)

    def presses(self, seat: int, grab: Grab, luck: Random) -> Iterator[Press]:
        if luck.random() < self.lapses:
            return
        wanted = luck.sample(grab.right, len(grab.right))
        if luck.random() < self.mistakes:
            wanted[luck.randrange(len(wanted))] = luck.choice(
                [each for each in FRIENDS if each not in wanted]
            )
        ms = 0.0
        for friend in wanted:
            ms += self.ms * (NEXT_FRIEND if ms else 1) * luck.lognormvariate(0, self.unsteadiness)
            yield Press(seat=seat, friend=friend, at=round(ms * 1000), input="touch")


TYPICAL = {
    4: Person(age=4, unsteadiness=0.35, mistakes=0.20, lapses=0.10),
    7: Person(age=7, unsteadiness=0.28, mistakes=0.08, lapses=0.04),
    12: Person(age=12, unsteadiness=0.22, mistakes=0.04, lapses=0.02),
    40: Person(age=40, unsteadiness=0.18, mistakes=0.02, lapses=0.01),
}


def play(people: dict[str, Person], options: JsonObject, head: int, luck: Random) -> OfflineTable:
    """A whole game, to follow the log's position `head`."""
    table, now = OfflineTable("table", "model", head), datetime.now(UTC)
    setup = Setup(game="grab", options=options, players=[Player(id=player) for player in people])
    today = [each._replace(ms=each.ms * luck.lognormvariate(0, BETWEEN_GAMES)) for each in people.values()]
    table.do(OpenTable(setup=setup), HOST, now)
    table.do(StartGame(), HOST, now)
    while prompt := table.state.prompt:
        answer: object
        match prompt.question:
            case Deal() as deal:
                answer, by, sender = deal_built_in(deal, luck), NOBODY, "deck"
            case Shuffle(cards=count):
                answer, by, sender = Shuffled(order=luck.sample(range(count), count)), NOBODY, "deck"
            case Grab() as grab:
                presses = (each for seat in grab.seats for each in today[seat].presses(seat, grab, luck))
                answer, by, sender = judge_race(grab, presses, luck), NOBODY, "bridge"
            case question:
                answer = Resumed() if isinstance(question, Pause) else Chosen(move="flip")
                by, sender = HOST, "dashboard"
        table.do(AnswerPrompt(prompt=prompt.id, answer=answer), by, now, sender)
    return table


def options_for(suggestion: Suggestion) -> JsonObject:
    if suggestion.style == "head_start":
        return {"house_rules": ["head_start"], "head_start_ms": dict(suggestion.ms)}
    return FAMILY if suggestion.style == "family" else CLASSIC


def winners_of(table: OfflineTable) -> Sequence[int]:
    assert table.state.game
    assert table.state.game.ending
    return table.state.game.ending.winners


def family_of(ages: Sequence[int], name: object, luck: Random) -> dict[str, Person]:
    return {f"family-{name}-{seat}": TYPICAL[age].somebody(luck) for seat, age in enumerate(ages)}


def run(
    store: Store, ages: Sequence[int], families: int, games: int, luck: Random
) -> Iterator[tuple[str, Sequence[int]]]:
    """Each game's kind, and its winners."""
    head = 0
    for family in range(families):
        people = family_of(ages, family, luck)
        yield "classic", winners_of(play(people, CLASSIC, 0, luck))
        yield "family", winners_of(play(people, FAMILY, 0, luck))
        for game in range(games):
            suggestion = store.suggestion(people, dict(zip(people, ages, strict=True)))
            table = play(people, options_for(suggestion), head, luck)
            head += len(table.moves)
            with store.database.begin() as connection:
                apply_entries(store, connection, (move.entry for move in table.moves))
            yield "later_games" if game else "first_game", winners_of(table)


def measure(
    families: int = FAMILIES, games: int = GAMES_A_FAMILY, seed: int = 1, ages: Sequence[int] = AGES
) -> Findings:
    """Tied leaders all win, so a row can add up to more than 100%."""
    with TemporaryDirectory(prefix="ghostroom-") as folder:
        store = Store(Path(folder))
        played = list(run(store, ages, families, games, Random(seed)))
        store.database.dispose()

    rows = {
        "classic": ("Classic", ["classic"]),
        "family": ("Family", ["family"]),
        "suggested": ("As the lobby suggests", ["first_game", "later_games"]),
        "first_game": ("  the first game, by age", ["first_game"]),
        "later_games": ("  later games, by history", ["later_games"]),
    }
    table = [(f"Wins in {families} families", "Games" + "".join(f"{f'Age {age}':>8}" for age in ages))]
    figures: dict[str, float] = {}
    for name, (label, kinds) in rows.items():
        results = [winners for kind, winners in played if kind in kinds]
        wins = Counter(seat for winners in results for seat in winners)
        shares = {age: wins[seat] / len(results) for seat, age in enumerate(ages)}
        table.append((label, f"{len(results):5}" + "".join(f"{share:8.1%}" for share in shares.values())))
        figures[f"least_win_share_{name}"] = min(shares.values())
        if name == "suggested":
            figures |= {f"win_share_at_{age}": share for age, share in shares.items()}
    figures["least_win_share"] = figures.pop("least_win_share_suggested")
    return Findings(table, figures, passed=figures["least_win_share"] >= LEAST_SHARE)


def measure_pair() -> Findings:
    """A four-year-old and one parent."""
    found = measure(FAMILIES // 2, ages=PAIR)
    return Findings(
        found.table, {"least_win_share_of_a_pair": found.figures["least_win_share"]}, found.passed
    )


def team_results(
    ages: Sequence[int], level: Difficulty, games: int, luck: Random, is_youngest_idle: bool = False
) -> tuple[float, float]:
    """Each game is another family's. Returns the share that is won, and the youngest's share of the stars."""
    wins, own_stars, stars = 0, 0, 0
    for game in range(games):
        people = family_of(ages, game, luck)
        if is_youngest_idle:
            youngest = next(iter(people))
            people[youngest] = people[youngest]._replace(lapses=1)
        table = play(people, {"together": level}, 0, luck)
        assert table.state.game
        wins += bool(winners_of(table))
        own_stars += table.state.game.scores[0]
        stars += sum(table.state.game.scores)
    return wins / games, own_stars / stars


def measure_together(games: int = TEAM_GAMES, seed: int = 1) -> Findings:
    luck, figures, passed = Random(seed), {}, True
    table = [("Together", "Games     Won      Target  Stars lit by the youngest")]

    def row(
        label: str, ages: Sequence[int], level: Difficulty, count: int, target: str = "", **how: bool
    ) -> float:
        won, stars = team_results(ages, level, count, luck, **how)
        table.append((label, f"{count:5}{won:8.1%}{target:>12}{stars:27.1%}"))
        return won

    for level, (least, most) in TEAM_TARGETS.items():
        won = figures[f"together_{level}"] = row(
            f"  {level}", AGES, level, games, f"{least:.0%} to {most:.0%}"
        )
        passed &= least <= won <= most
    fewer = ceil(games / 4)
    for ages in OTHER_TEAMS:
        figures[f"together_easy_{len(ages)}_players"] = row(
            f"  easy, {len(ages)} players", ages, "easy", fewer
        )
    figures["together_easy_youngest_idle"] = row(
        "  easy, if the youngest touches nothing", AGES, "easy", ceil(games / 10), is_youngest_idle=True
    )
    return Findings(table, figures, passed)
