"""Who wins Geistesblitz Junior at a table of four ages? Modelled players, and the real rules and suggestion.

How much slower a child is comes from Kail and Hall (Developmental Psychology, 1994): three times an adult at
four and twice at eight, joined here by an exponential. The suggestion's guess from an age rests on the same
paper. Young children are also less steady (Miller and Vernon, 1997) and make more mistakes (Rueda and others,
2004), but those sizes, like an adult's time at this game, are assumptions: no child has been measured at it.
The players do not learn, and go for a friend whether or not somebody has been there first.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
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
from ghostroom_shared.contracts.cards import AGE_BANDS, FRIENDS
from ghostroom_shared.contracts.commands import AnswerPrompt, OpenTable, StartGame
from ghostroom_shared.contracts.devices import Press
from ghostroom_shared.contracts.prompts import Chosen, Deal, Grab, Pause, Resumed, Shuffle, Shuffled
from ghostroom_shared.contracts.sheets import Suggestion
from ghostroom_shared.contracts.tables import Player, Setup
from ghostroom_shared.contracts.values import JsonObject
from ghostroom_shared.messaging.rpc import HOST, NOBODY

FAMILIES = 100
GAMES_A_FAMILY = 6  # under the suggestion, starting with no history
LEAST_SHARE = 0.15
CLASSIC: JsonObject = {}
FAMILY: JsonObject = {"house_rules": ["everyone_scores"]}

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


TYPICAL = (
    Person(age=4, unsteadiness=0.35, mistakes=0.20, lapses=0.10),
    Person(age=7, unsteadiness=0.28, mistakes=0.08, lapses=0.04),
    Person(age=12, unsteadiness=0.22, mistakes=0.04, lapses=0.02),
    Person(age=40, unsteadiness=0.18, mistakes=0.02, lapses=0.01),
)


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


def band_of(age: int) -> int:
    """All that a profile says of an age, and so all that the lobby knows."""
    return max(band for band in AGE_BANDS if band <= age)


def winners_of(table: OfflineTable) -> Sequence[int]:
    assert table.state.game
    assert table.state.game.ending
    return table.state.game.ending.winners


def run(store: Store, families: int, games: int, luck: Random) -> Iterator[tuple[str, Sequence[int]]]:
    """Each game's kind, and its winners."""
    head = 0
    for family in range(families):
        people = {f"family-{family}-{typical.age}": typical.somebody(luck) for typical in TYPICAL}
        ages = {player: person.age for player, person in people.items()}
        yield "classic", winners_of(play(people, CLASSIC, 0, luck))
        yield "family", winners_of(play(people, FAMILY, 0, luck))
        yield "exact_ages", winners_of(play(people, options_for(store.suggestion(people, ages)), 0, luck))
        for game in range(games):
            suggestion = store.suggestion(people, {player: band_of(age) for player, age in ages.items()})
            table = play(people, options_for(suggestion), head, luck)
            head += len(table.moves)
            with store.database.begin() as connection:
                apply_entries(store, connection, (move.entry for move in table.moves))
            yield "later_games" if game else "first_game", winners_of(table)


def measure(families: int = FAMILIES, games: int = GAMES_A_FAMILY, seed: int = 1) -> Findings:
    """Tied leaders all win, so a row can add up to more than 100%."""
    with TemporaryDirectory(prefix="ghostroom-") as folder:
        store = Store(Path(folder))
        played = list(run(store, families, games, Random(seed)))
        store.database.dispose()

    rows = {
        "classic": ("Classic", ["classic"]),
        "family": ("Family", ["family"]),
        "suggested": ("As the lobby suggests", ["first_game", "later_games"]),
        "first_game": ("  the first game, by age band", ["first_game"]),
        "later_games": ("  later games, by history", ["later_games"]),
        "exact_ages": ("A first game, if exact ages were known", ["exact_ages"]),
    }
    table = [(f"Wins in {families} families", "Games" + "".join(f"{f'Age {p.age}':>8}" for p in TYPICAL))]
    figures: dict[str, float] = {}
    for name, (label, kinds) in rows.items():
        results = [winners for kind, winners in played if kind in kinds]
        wins = Counter(seat for winners in results for seat in winners)
        shares = {person.age: wins[seat] / len(results) for seat, person in enumerate(TYPICAL)}
        table.append((label, f"{len(results):5}" + "".join(f"{share:8.1%}" for share in shares.values())))
        figures[f"least_win_share_{name}"] = min(shares.values())
        if name == "suggested":
            figures |= {f"win_share_at_{age}": share for age, share in shares.items()}
    figures["least_win_share"] = figures.pop("least_win_share_suggested")
    return Findings(table, figures, passed=figures["least_win_share"] >= LEAST_SHARE)
