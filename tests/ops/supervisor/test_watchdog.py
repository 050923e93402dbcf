"""A process that hangs is started again, and one that is only slow or without its broker is not."""

import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

from ghostroom_ops.supervisor import restarts
from ghostroom_ops.supervisor.restarts import CHECK_SECONDS, HUNG_SECONDS, START_SECONDS, Supervised
from tests.support.processes import ghostroom_play, is_alive, until

CARD = {"pack": "", "new_pack": "Ours", "truth": "Who?", "dare": "Moo.", "penalty": "Baa.", "from_age": "4"}


class FakeChild:
    status = None

    def __init__(self):
        self.sent = []

    def messages(self):
        sent, self.sent = self.sent, []
        return sent

    def kill(self):
        """It is no process."""


@pytest.fixture
def deck(monkeypatch):
    """Supervised in a room that is open, on a clock that stands still."""
    clock = SimpleNamespace(now=1000.0)
    monkeypatch.setattr(restarts, "time", SimpleNamespace(monotonic=lambda: clock.now))
    deck = Supervised("deck", FakeChild)
    deck.clock = clock
    deck.mark_ready()
    deck.keep_running()
    return deck


def seconds_until_killed(deck, heartbeats):
    for beats in heartbeats:
        deck.child.sent = [None] * beats
        deck.kill_if_hung()
    checks = 0
    while deck.child:
        deck.kill_if_hung()
        checks += 1
    deck.keep_running()
    return checks * CHECK_SECONDS


@pytest.mark.parametrize(
    ("heartbeats", "seconds"), [([], START_SECONDS), ([2], HUNG_SECONDS), ([2, 0, 0, 1], HUNG_SECONDS)]
)
def test_silence_is_counted_in_checks_however_long_the_machine_slept(deck, heartbeats, seconds):
    assert seconds_until_killed(deck, heartbeats) == seconds


def test_one_that_soon_hangs_again_is_given_longer(deck):
    assert [seconds_until_killed(deck, [1]) / HUNG_SECONDS for _ in range(6)] == [1, 1, 2, 4, 8, 8]


def wait_after(deck, status):
    deck.child.status = status
    deck.keep_running()
    wait, deck.clock.now = deck.start_at - deck.clock.now, deck.start_at
    deck.keep_running()
    return round(wait, 1)


def test_one_that_keeps_failing_waits_longer_each_time_and_one_that_was_killed_does_not(deck):
    assert [wait_after(deck, 1) for _ in range(6)] == [0.5, 1.5, 3.5, 7.5, 10, 10]
    assert wait_after(deck, -signal.SIGKILL) == 0


def test_one_that_cannot_be_started_again_at_once_is_tried_again(deck):
    def start():
        if outcome := next(outcomes):
            raise outcome
        return FakeChild()

    outcomes = iter([OSError("no memory"), None])
    again = Supervised("deck", start)
    again.mark_ready()
    again.keep_running()
    assert not again.child
    deck.clock.now += 1
    again.keep_running()
    assert again.child


@pytest.mark.slow
def test_a_card_that_a_stopped_deck_did_not_answer_for_is_not_saved_when_it_goes_on(tmp_path):
    with ghostroom_play(tmp_path) as room, room.parent() as parent:
        deck = room.child("deck")
        deck.suspend()
        refused = parent.post("/admin/cards/new", data=CARD)
        deck.resume()
        assert (refused.status_code, "deck service is not answering" in refused.text) == (503, True)
        assert parent.get("/api/cards", params={"q": "Who? Moo. Baa."}).json()["cards"] == []


@pytest.mark.slow
def test_a_stopped_service_is_replaced_and_no_other(tmp_path):
    with ghostroom_play(tmp_path) as room:
        children, deck = room.children, room.child("deck")
        deck.suspend()
        until(lambda: not is_alive(deck))
        until(room.is_healthy)
        assert [child for child in children if not is_alive(child)] == [deck]
        assert "The deck service has stopped answering" in room.output


@pytest.mark.slow
@pytest.mark.parametrize("broker", ["mosquitto", "embedded"])
def test_a_stopped_broker_is_replaced_and_no_service(tmp_path, broker, mosquitto_program):
    with ghostroom_play(tmp_path, "--broker", broker) as room:
        children, stopped = room.children, room.child(broker)
        stopped.suspend()
        until(lambda: not is_alive(stopped))
        until(room.is_healthy)
        assert [child for child in children if not is_alive(child)] == [stopped]


def test_under_compose_a_service_that_hangs_says_where_and_ends():
    service = """
import threading
from ghostroom_ops.supervisor import service
from ghostroom_shared.runtime.settings import Settings
service.ALARM_SECONDS = 1
service.Heartbeat(Settings(installed_by="compose")).beat()
threading.Event().wait()
"""
    ended = subprocess.run([sys.executable, "-c", service], capture_output=True, timeout=60, check=False)
    assert ended.returncode == -signal.SIGALRM
    assert b"in wait" in ended.stderr
