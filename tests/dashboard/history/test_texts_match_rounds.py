"""Seeded, untidy games under the real rules. Whatever is then said of one must follow from its rounds.

Each sentence is read as a player reads it, and one that these tests cannot read fails them.
"""

import re
from collections import Counter
from datetime import UTC, datetime
from functools import cache
from itertools import accumulate, pairwise
from random import Random
from types import SimpleNamespace

import pytest

from ghostroom_dashboard.history.feature import PastSeat
from ghostroom_dashboard.history.models import GameSummary, SeatedPlayer
from ghostroom_dashboard.history.replay import explain, steps_of
from ghostroom_dashboard.statistics.routes import StatisticsView
from ghostroom_dashboard.web.rendering import macros, ui
from ghostroom_deck.games import grab
from ghostroom_scoring.awards import assign_awards
from ghostroom_scoring.game import scoring_of
from ghostroom_scoring.store import add_up
from ghostroom_shared.contracts.cards import FRIENDS, OWN_COLOUR
from ghostroom_shared.contracts.facts import RoundPlayed
from ghostroom_shared.contracts.prompts import Choose, Pause, Spun
from ghostroom_shared.contracts.tables import preset_of
from tests.support.markup import Markup
from tests.support.table import FingerTable, GameTable, GrabTable

SEEDS = range(60)
NAMES = "ABCDEFGH"
FRIENDS_TITLES = {
    "Ghost whisperer": "ghost",
    "Frog catcher": "frog",
    "Chicken’s chum": "chicken",
    "Piglet’s pal": "piglet",
}


def finger_table(luck, seats, rounds):
    table = FingerTable(seats, house_rules=luck.choice([[], ["fair_turns"]]))
    away, jokers = luck.randrange(seats) if seats > 2 else None, set(range(seats))
    for _ in range(rounds):
        if table.ending:
            break
        if away is not None and luck.random() < 0.2:
            table.sit_out(away, out=away in table.state.game.playing)
        table.choose("host", "spin")
        table.answer(Spun(seat=(seat := luck.choice(table.question.seats))), None, "bridge")
        if luck.random() < 0.2:
            table.choose(seat, "swap")
        if seat in jokers and luck.random() < 0.4:
            jokers.remove(seat)
            named = luck.choice([other for other in table.state.game.playing if other != seat])
            table.choose(seat, "joker", named)
            seat = named
        table.choose(seat, luck.choice(["truth", "dare", "truth", "dare", "refuse"]))
        while table.question and table.question.kind == "vote":
            if luck.random() < 0.15:
                table.choose(seat, "refuse")
            else:
                table.verdict(luck.random() < 0.6)
    return table


def grab_table(luck, seats, rounds):
    head_start = {"house_rules": ["head_start"], "head_start_ms": {"player-0": luck.choice([100, 900])}}
    options = luck.choice([{}, head_start, {"house_rules": ["everyone_scores"]}])
    table = GameTable("grab", seats, grab.deal(luck), advanced=luck.random() < 0.5, **options)
    keenness, sloppiness = [luck.random() for _ in range(seats)], luck.choice([0, 0.1, 0.3])
    for _ in range(rounds):
        if table.ending:
            break
        if isinstance(table.question, Pause):
            table.resume()
        if isinstance(table.question, Choose):
            table.choose("host", "flip")
        present = [seat for seat in range(seats) if seat == 0 or luck.random() < 0.9]
        touches = [
            GrabTable.touch(table, seat, friend, luck.randrange(300, 1200, 100))  # coarse, for dead heats
            for seat in present
            for friend in FRIENDS
            if luck.random() < (keenness[seat] if friend in table.question.right else sloppiness)
        ]
        GrabTable.race(table, *sorted(touches, key=lambda touch: touch.judged_ms), present=present)
    return table


class Game:
    def __init__(self, name, seed):
        luck = Random(seed)
        self.seats = range(luck.randint(2, 8))
        table = (finger_table if name == "finger" else grab_table)(
            luck, len(self.seats), luck.choice([0, 2, 5, 12, 40])
        )
        if not table.ending:
            table.stop()
        self.setup, self.ending = table.state.setup, table.ending
        played = [fact for fact in table.facts if isinstance(fact, RoundPlayed)]
        self.rounds = [each.record for each in played]
        self.house_rules = self.setup.options["house_rules"]
        self.players = [PastSeat(seat, NAMES[seat], "fox", 0, False, 0) for seat in self.seats]
        summary = GameSummary(
            **dict(self.setup, players=[SeatedPlayer(seat=n, id=f"player-{n}", name="") for n in self.seats]),
            id="game",
            preset=preset_of(self.house_rules, self.ending.how),
            started=datetime(2026, 1, 1, tzinfo=UTC),
            rounds_played=len(played),
            scores=table.scores,
            winners=self.ending.winners,
            ended=self.ending.how,
            ended_at=1,
        )
        rows = add_up(len(self.seats), (each.as_json() for each in played))
        self.sheet = explain(summary, list(zip(self.rounds, rows, strict=True)), {}, "en")

    def awards(self):
        """As the ending words them, by seat."""
        scoring = scoring_of(self.setup.game)
        given = assign_awards(len(self.seats), scoring.awards(scoring.read(self.setup, self.rounds)))
        table, game = (
            SimpleNamespace(setup=self.setup),
            SimpleNamespace(awards=dict(enumerate(given)), newcomers=()),
        )
        return [text_of(macros("play/ending").award(table, game, player)) for player in self.players]

    def replay(self, played):
        *steps, _ = steps_of(self.sheet, played)
        return [text_of(ui(f"{self.setup.game}/history").step(step, self.players)) for step in steps]

    def gains(self, seat):
        return [new - old for old, new in pairwise([0, *(each["scores"][seat] for each in self.rounds)])]

    def is_black(self, race):
        return self.setup.options["advanced"] and "black" in race["card"].values()

    def touches(self, race):
        """Each with whether its friend was right, and the touch that took that friend."""
        for touch in race["touches"]:
            friend, is_shared = touch["friend"], "everyone_scores" in self.house_rules
            first = touch if is_shared else next(each for each in race["touches"] if each["friend"] == friend)
            yield touch, not self.is_black(race) and race["card"].get(friend) == OWN_COLOUR[friend], first


game_of = cache(Game)


def text_of(html):
    return " ".join(Markup(str(html)).text.split())


def performer_in(turn):
    return turn["active"] if turn["joker_to"] is None else turn["joker_to"]


def finger_deeds(game, seat):
    """What an award may say, with # for its number, and what that number must be."""
    own = [turn for turn in game.rounds if performer_in(turn) == seat]
    done = [turn for turn in own if turn["result"] == "done"]
    picked = Counter(turn["active"] for turn in game.rounds)
    others = [picked[other] for turn in game.rounds for other in turn["playing"]] or [0]
    return {
        "Daredevil! Did # dares?": sum(turn["task"] == "dare" for turn in done),
        "Storyteller! Told # truths?": sum(turn["task"] == "truth" for turn in done),
        "Good sport! Did # silly penalt(?:y|ies)": sum(turn["penalty"] == "done" for turn in own),
        "To the rescue! Stepped in after # jokers?": sum(turn["joker_to"] == seat for turn in done),
        "Trickster! Played # joker": sum(
            turn["active"] == seat != performer_in(turn) for turn in game.rounds
        ),
        "Hand magnet! Was picked #": picked[seat] if min(others) < picked[seat] == max(others) else None,
        "Front-row seat! Sat next to the Hand’s pick #": sum(
            seat in turn["playing"] and abs(turn["active"] - seat) in (1, len(game.seats) - 1)
            for turn in game.rounds
        ),
    }


def grab_deeds(game, seat):
    caught, late, wins, wrong, still = Counter(), 0, [], 0, 0
    for number, race in enumerate(game.rounds):
        for touch, is_right, first in game.touches(race):
            if is_right and touch is first and game.gains(touch["seat"])[number] > 0:
                wins.append((touch["ms"], touch["seat"], number))
            if touch["seat"] == seat:
                caught[touch["friend"]] += is_right and touch is first
                late += is_right and touch is not first
                wrong += not is_right
        has_moved = any(touch["seat"] == seat for touch in race["touches"])
        still += game.is_black(race) and seat in race["present"] and not has_moved
    quickest = min(wins, default=[None])[0]
    armfuls = Counter(number for _, winner, number in wins if winner == seat)
    runs = accumulate(game.gains(seat), lambda run, gain: run + 1 if gain > 0 else 0, initial=0)
    return {
        "Lightning hand! Won a friend in # seconds": float(f"{quickest / 1000:.2f}")
        if (quickest, seat) in [win[:2] for win in wins]
        else None,
        "Sharp eyes! Took # friends, and never a wrong one": None if wrong else caught.total(),
        "Still as a statue! Kept still for # black ghosts?": still,
        "What an armful! Took # friends at once": max(armfuls.values(), default=0),
        "On fire! Scored # in a row": max(runs),
        "Good spotting! Spotted # right friends? who went to somebody else": late,
        **{f"{title}! Caught that friend #": caught[friend] for title, friend in FRIENDS_TITLES.items()},
    }


@pytest.mark.parametrize(("name", "deeds"), [("finger", finger_deeds), ("grab", grab_deeds)])
def test_every_award_is_true_and_none_is_given_twice(name, deeds):
    unseen = set(deeds(game_of(name, 0), 0))
    for seed in SEEDS:
        game = game_of(name, seed)
        awards = game.awards()
        assert len({award.partition("!")[0] for award in awards}) == len(game.seats), (seed, awards)
        for seat, award in enumerate(awards):
            if award.endswith("! Had a seat at the table."):
                continue
            ((deed, said, true),) = [
                (deed, found[1], true)
                for deed, true in deeds(game, seat).items()
                if (
                    found := re.fullmatch(
                        deed.replace("#", r"(?:([\d.]+)(?: times)?|a|the|once)") + r"\.", award
                    )
                )
            ]
            assert 0 < float(said or 1) == true, (seed, seat, award)
            unseen.discard(deed)
    assert not unseen


def test_a_replay_of_finger_says_what_each_round_was_and_no_more():
    verdicts = {"done": "did it.", "failed": "did not quite manage it.", "refused": "passed."}
    for game in (game_of("finger", seed) for seed in SEEDS):
        for played, turn in zip(game.sheet.rounds, game.rounds, strict=True):
            picked, performer = NAMES[turn["active"]], NAMES[performer_in(turn)]
            true = [f"The Hand picked {picked}."]
            true += ["A card was swapped for another."] * len(turn["swapped"]) + ["A card was drawn."]
            if picked != performer:
                true += [f"{picked} played the joker on {performer}."]
            if turn["task"]:
                true += [f"{performer} chose the {turn['task']}."]
            true += [f"{performer} {verdicts[turn['result']]}"]
            if turn["penalty"]:
                true += [f"A penalty for {performer}!", f"{performer} {verdicts[turn['penalty']]}"]
            assert game.replay(played) == true


def test_a_replay_of_grab_gives_each_touch_its_real_time_and_its_fate():
    fates = set()
    for game in (game_of("grab", seed) for seed in SEEDS):
        for played, race in zip(game.sheet.rounds, game.rounds, strict=True):
            true = ["The card was flipped." + " The black ghost: hands off!" * game.is_black(race)]
            for touch, is_right, first in game.touches(race):
                if touch is first:
                    fate = "right" if is_right else "wrong"
                elif touch["ms"] - touch["head_start_ms"] == first["ms"] - first["head_start_ms"]:
                    fate = "lost by lot"
                else:
                    fate = "too late"
                helped = f" {ms} ms head start" if (ms := touch["head_start_ms"]) else ""
                true.append(f"{NAMES[touch['seat']]} {touch['ms']:.0f} ms{helped} {fate}")
                fates.add((fate, touch["head_start_ms"] > touch["ms"]))
            assert game.replay(played) == true
    assert fates >= {("right", True), ("wrong", False), ("too late", False), ("lost by lot", False)}


def finger_reasons(game, turn, seat):
    is_theirs, is_done = performer_in(turn) == seat, turn["result"] == "done"
    return {
        "+1 did the task": is_theirs and is_done,
        "+1 was named by a joker": turn["joker_to"] == seat and is_done,
        "-1 missed the penalty too": is_theirs and turn["penalty"] in ("failed", "refused"),
    }


def grab_reasons(game, race, seat):
    took = [right for touch, right, first in game.touches(race) if touch is first and touch["seat"] == seat]
    right, wrong = took.count(True), took.count(False)
    still = game.is_black(race) and seat in race["present"] and not took
    return {
        "+1 right friend": 0 if wrong else right,
        "+1 kept still for the black ghost": still,
        "+1 earned with the stock empty": 0 if wrong or race["stock"] else right + still,
        "-1 wrong friend": wrong,
        "nothing, for taking a wrong friend": bool(right and wrong),
    }


@pytest.mark.parametrize(("name", "reasons"), [("finger", finger_reasons), ("grab", grab_reasons)])
def test_every_line_of_a_score_sheet_has_its_reason_and_the_lines_add_up(name, reasons):
    for game in (game_of(name, seed) for seed in SEEDS):
        cells = Markup(str(macros("history/parts").score_sheet(game.sheet, game.players))).of_class("points")
        for number, (cell, played) in enumerate(zip(cells, game.rounds, strict=True)):
            lines = re.findall(r"([A-H]) (.+?)(?: [RH]\d+)+", cell.text)
            assert lines or cell.text == "Nobody scored."
            for seat in game.seats:
                said = Counter(reason for who, reason in lines if who == NAMES[seat])
                assert said <= Counter(reasons(game, played, seat)), (cell.text, played)
                changes = (int(line[:2]) for line in said.elements() if line[0] in "+-")
                assert sum(changes) == game.gains(seat)[number]


@pytest.mark.parametrize("name", ["finger", "grab"])
def test_the_ending_names_the_leaders_of_a_finished_game_and_nobody_else(name):
    for game in (game_of(name, seed) for seed in SEEDS):
        scores = game.sheet.game.scores
        leaders = [NAMES[seat] for seat in game.seats if scores[seat] == max(scores)]
        said = text_of(macros("play/ending").headline(SimpleNamespace(seats=game.players), game))
        if game.ending.how == "stopped":
            assert said == "The game was stopped."
        elif len(leaders) == len(scores):
            assert said == "Everybody wins!"
        else:
            assert re.findall(r"\b[A-H]\b", said) == leaders


@pytest.mark.parametrize(("right", "said"), [(0, "0%"), (1, "1%"), (150, "50%"), (299, "99%"), (300, "100%")])
def test_statistics_say_all_or_none_only_if_it_was(right, said):
    assert StatisticsView.percentage(right / 300)[0] == said
