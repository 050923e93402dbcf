"""kill -9 of real processes."""

import re

import pytest

from ghostroom_rules.store import Store
from tests.support.markup import Markup
from tests.support.processes import exported, ghostroom_play, is_alive, until
from tests.support.socket_player import SocketPlayer

SEAL = re.compile(r"seal=\w+")  # each start of the dashboard has a new key for the addresses of speech


@pytest.fixture
def short_spins(monkeypatch):
    monkeypatch.setenv("GHOSTROOM_BRIDGE_SPEED", "20")


def private_table(folder):
    store = Store(folder)
    (table,) = store.open_tables().values()
    store.database.dispose()
    return table


@pytest.mark.slow
def test_after_a_kill_of_everything_the_task_jokers_seats_and_stock_are_as_they_were(tmp_path, short_spins):
    with ghostroom_play(tmp_path) as room, SocketPlayer.hosting(room.url, "finger") as host:
        host.start_with("Mia", "Opa")
        host.press("Spin the Hand")
        host.wait_for("Truth")
        host.send(**next(tap for _, tap in Markup(host.regions["moves"]).buttons if "joker" in str(tap)))
        host.wait_to_read("played the joker")
        host.press("Dare")
        host.wait_for("Done!")
        shown, before = dict(host.regions), private_table(tmp_path)
        children = room.children
        room.process.kill()
    until(lambda: not any(map(is_alive, children)))
    assert (tmp_path / "broker.url").exists()  # it had no chance to tidy up

    with ghostroom_play(tmp_path, port=room.port), host.back_again():
        host.wait_for("Done!")
        for region in ("seats", "board", "stage", "moves"):
            assert SEAL.sub("", host.regions[region]) == SEAL.sub("", shown[region])
        assert private_table(tmp_path) == before
        host.press("Done!")
        host.wait_to_read("gets two cards")
    state = before.match.state
    assert state.jokers_spent == (state.round.active,)
    cards = private_table(tmp_path).match.state.cards
    assert cards.piles[state.round.performer] + cards.stock == state.cards.in_play + state.cards.stock


@pytest.mark.slow
def test_play_goes_on_while_scoring_is_down_and_scoring_catches_up(tmp_path, short_spins):
    with ghostroom_play(tmp_path) as room, SocketPlayer.hosting(room.url, "finger") as host:
        scoring = room.child("scoring")
        scoring.suspend()
        host.start_with("Mia", "Opa")
        for label in ("Spin the Hand", "Truth", "Done!", "End the game"):
            host.press(label)
        host.wait_for("Play again")
        assert "Storyteller" not in host.regions["seats"]
        scoring.kill()  # and with it whatever it had yet to read
        host.wait_to_read("Storyteller")
    (game,) = exported(tmp_path)
    assert sorted(game["scores"]) == [0, 1]
