"""A Pi has no clock battery: it may wake in 1970, and its clock steps when it finds the network."""

import json
import os
import re
import time
from contextlib import closing
from datetime import timedelta
from itertools import cycle
from random import Random

import pytest

from ghostroom_dashboard.cards.files.reader import read_cards
from ghostroom_dashboard.cards.files.writer import write_xlsx
from ghostroom_dashboard.speech.cache import SpeechCache
from ghostroom_ops.provisioning.releases import build
from ghostroom_shared.clock import every
from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.library import Draft
from tests.support.markup import Markup
from tests.support.parent import PIN, Parent
from tests.support.processes import PROJECT
from tests.support.recount.audit import StatisticsAudit
from tests.support.room import Room
from tests.support.visitor import Visitor

HOUR = timedelta(hours=1)
TO_1970 = -timedelta(days=20_484, hours=18)
STEPS = [-5 * HOUR, TO_1970, 7 * HOUR, -30 * HOUR, 0 * HOUR, 9_000 * HOUR, -HOUR]
LABELS = {"at", "utc_offset", "started", "per", "periods", "evening", "timed_evenings"}
TIME = re.compile(r"<time\b.*?</time>", re.DOTALL)


def unlabelled(value):
    if isinstance(value, dict):
        return {name: unlabelled(each) for name, each in value.items() if name not in LABELS}
    return list(map(unlabelled, value)) if isinstance(value, list) else value


class Evening:
    """Four games with a restart of each service, while the wall clock steps every 1.7 s."""

    def __init__(self, room, steps):
        self.room, self.log, self._steps = room, [], cycle(steps)
        every(room.clock, 1.7, lambda: setattr(room.clock, "wall_error", next(self._steps)))
        room.bus.subscribe(
            topics.ENTRY, lambda entry, _: self.log.append([room.clock.now(), entry.as_json()])
        )
        self.games = []
        for number, game in enumerate(["grab", "finger", "grab", "grab"]):
            room.start_bots(game, table=f"table{number}", quick=number != 0, seats=3)
            room.wait(3)
            for service in ("bridge", "rules", "scoring", "deck", "dashboard")[number::4]:
                room.restart(service)
            self.games.append(room.finished_game(f"table{number}").id)
        room.wait(1)
        self.parent = Parent(room)
        self.audit = StatisticsAudit(self.parent, None, Random(1))

    def stay_wrong_by(self, error):
        self._steps, self.room.clock.wall_error = cycle([error]), error

    def named_by_turn(self, value):
        text = json.dumps(value)
        for number, game in enumerate(self.games):
            text = text.replace(game, f"game{number}")
        return unlabelled(json.loads(text))


@pytest.fixture(scope="module")
def evenings(tmp_path_factory):
    with (
        closing(Room(tmp_path_factory.mktemp("a"))) as one,
        closing(Room(tmp_path_factory.mktemp("b"))) as other,
    ):
        yield Evening(one, [0 * HOUR]), Evening(other, STEPS)


def test_the_steps_reach_the_labels(evenings):
    steady, stepped = ([game["started"] for game in each.audit.export()] for each in evenings)
    assert steady == sorted(steady)
    assert stepped != sorted(stepped)
    assert {entry["at"][:4] for _, entry in evenings[1].log} == {"1970", "2026", "2027"}


SEEN = {
    "the log and when each entry came": lambda evening: evening.log,
    "the export": lambda evening: evening.audit.export(),
    "the history": lambda evening: evening.parent.api("GET", "/games"),
    "a later page of the history": lambda evening: [
        game.id for game in evening.room.dashboard.history.latest_summaries(skip=1, limit=2)
    ],
    "the sheets": lambda evening: [evening.room.sheet(game).as_json() for game in evening.games],
    "ratings, streaks and records": lambda evening: [
        evening.audit.statistics(game=game) for game in (None, "grab", "finger")
    ],
}


@pytest.mark.parametrize("what", SEEN)
def test_a_stepping_clock_changes_nothing_but_labels(evenings, what):
    steady, stepped = (evening.named_by_turn(SEEN[what](evening)) for evening in evenings)
    assert stepped == steady


@pytest.mark.parametrize("error", [0 * HOUR, TO_1970], ids=["today", "in 1970"])
def test_tonight_and_the_months_follow_the_labels(evenings, error):
    evenings[1].stay_wrong_by(error)
    assert evenings[1].audit.check([{"per": per} for per in ("evening", "month", "year")])


def test_in_1970_the_pages_say_the_same_apart_from_dates(evenings):
    """So none has a duration that is worked out from the wall clock."""

    def pages(evening):
        games = [f"history/{game}{page}" for game in evening.games for page in ("", "/replay")]
        for path in ["history", *games, "statistics/records", "statistics/grab", "statistics/finger"]:
            html = evening.parent.get(f"/admin/{path}").raise_for_status().text
            yield evening.named_by_turn(Markup(TIME.sub("", html)).text)

    evenings[1].stay_wrong_by(TO_1970)
    steady, stepped = (list(pages(evening)) for evening in evenings)
    assert stepped == steady
    assert evenings[1].parent.get("/admin/statistics").status_code == 200


@pytest.mark.parametrize("step", [48 * HOUR, -48 * HOUR], ids=["forwards", "backwards"])
def test_a_step_neither_ends_nor_stretches_a_wait_for_the_pin_and_locks_no_parent_out(room, parent, step):
    guesser = Visitor(room)
    for _ in range(5):
        guesser.post("/pin", data={"pin": "0000"})

    room.clock.wall_error = step
    room.restart("dashboard")

    room.wait(28)
    assert guesser.post("/pin", data={"pin": PIN}).status_code != 303
    room.wait(3)
    assert guesser.post("/pin", data={"pin": PIN}).status_code == 303
    assert parent.get("/admin/history").status_code == 200


def test_a_workbook_and_a_release_can_be_written_in_1970(monkeypatch):
    """A zip has no dates before 1980."""
    card = Draft(truth="Why?", dare="Moo.", penalty="Hum.")
    release = build(PROJECT / "firmware" / "esp32", "pad", "2.0.0")
    monkeypatch.setattr(time, "time", lambda: 60.0)
    monkeypatch.setattr(time, "localtime", lambda _=None: time.gmtime(60))  # which dates temporary files too

    assert [row.card for row in read_cards(write_xlsx([card])).rows] == [card]
    assert build(PROJECT / "firmware" / "esp32", "pad", "2.0.0") == release


def test_recordings_make_way_in_the_order_of_hearing_after_the_clock_has_gone_back(tmp_path):
    wav = b"RIFF\4\0\0\0WAVE"
    for text in ("one", "two"):
        SpeechCache(tmp_path).keep(text, "en", "a voice", wav)
    for file in tmp_path.iterdir():
        os.utime(file, (time.time() + 5 * 3600,) * 2)
    recordings = SpeechCache(tmp_path, most_bytes=2 * len(wav))

    recordings.find("one", "en", "a voice")
    recordings.keep("three", "en", "a voice", wav)

    assert [bool(recordings.find(text, "en", "a voice")) for text in ("one", "two", "three")] == [1, 0, 1]


def test_services_and_pages_read_no_wall_clock_but_the_one_that_these_tests_step():
    reading = re.compile(
        r"\btime\.time(_ns)?\(|\bdatetime\.(utc)?now\b|\.today\(|CURRENT_TIME|func\.now|Date\.now|Date\(\)|timeOrigin"
    )
    folders = (PROJECT / name for name in ("services", "shared", "firmware"))
    files = [
        file for folder in folders for file in folder.rglob("*") if file.suffix in (".py", ".js", ".html")
    ]
    files = [file for file in files if file.name not in ("admin.py", "doctor.py")]  # for commands
    readers = sorted(file.name for file in files if reading.search(file.read_text(encoding="utf-8")))
    # Ages grow by the date. One page tells a reload from a later visit, and one checks the room's clock.
    assert readers == ["ages.py", "clock.py", "controllers.js", "health.js"]
