"""What each screen is shown, and what it may do."""

from random import Random

import pytest

from tests.support.screen import OpenPage


@pytest.fixture
def tv(room):
    return OpenPage.hosting(room, "finger")


def names(page):
    labels = page.room.dashboard.players.labels([player.id for player in page.table.setup.players])
    return [labels[player.id] for player in page.table.setup.players]


def spin(tv, *phones):
    """The phones, the active player's first."""
    tv.press("Start the game")
    tv.press("Spin the Hand")
    tv.room.wait(5)
    return sorted(phones, key=lambda phone: not phone.taps("Dare"))


class TestLobby:
    def test_two_players_with_one_name_get_a_seat_each(self, tv):
        first, second = tv.phone("one", "Sam"), tv.phone("two", "Sam")
        assert names(tv) == ["Sam", "Sam (2)"]
        second.press("Remove")
        assert (names(tv), len(first.taps("Remove"))) == (["Sam"], 1)

    def test_a_regular_who_is_not_seated_does_not_number_a_namesake_who_is(self, room, tv):
        tv.send(kind="join", name="Sam")
        another = OpenPage.hosting(room, "grab", "another host")
        another.send(kind="join", name="Sam", guest=True)
        another.act("identify", player=None)
        assert another.taps("+ Sam (2)")

    def test_a_regular_is_offered_again_and_a_guest_is_not(self, room, tv):
        tv.send(kind="join", name="Mia")
        tv.send(kind="join", name="Visitor", guest=True)
        mia = tv.table.setup.players[0]
        another = OpenPage.hosting(room, "grab", "another host")
        assert not another.taps("Visitor")
        another.press("+ Mia")
        assert another.table.setup.players == (mia,)

    def test_a_ninth_player_on_the_shared_screen_is_told_so_and_waits_in_the_audience(self, room, tv):
        for _ in range(8):
            tv.press("Add a bot")
        assert "full" in tv.send(kind="join", name="Ninth")
        assert [each.name for each in tv.views.table.spectators] == ["Ninth"]

    def test_a_hosts_new_table_clears_away_an_idle_one_but_not_a_game(self, room):
        idle, playing = OpenPage.hosting(room, "grab"), OpenPage.hosting(room, "grab")
        for label in ("Add a bot", "Add a bot", "Start the game"):
            playing.press(label)
        for page in (idle, playing):
            page.leave()
        new = OpenPage.hosting(room, "finger")
        assert set(room.tables) == {playing.screen.table, new.screen.table}


class TestSeats:
    def test_a_phone_takes_over_a_seat_that_the_host_moves(self, tv):
        tv.send(kind="join", name="Mia")
        tv.send(kind="join", name="Opa")
        phone, rival = tv.phone("one"), tv.phone("two")
        phone.press("Mia")
        tv.press("Move the seat")
        assert (phone.regions["mine"], rival.regions["mine"]) == ("0", "")
        rival.press("Mia")
        tv.press("Move the seat")
        assert (phone.regions["mine"], rival.regions["mine"]) == ("", "0")

    def test_hosts_and_seats_outlast_a_restart(self, room, tv):
        spin(tv, tv.phone("one", "Mia"), tv.phone("two", "Opa"))
        before = [tv.html, tv.phone("one").html]
        room.restart("dashboard")
        room.wait(1)
        assert [OpenPage(room, tv.screen.table, "host", "tv").html, tv.phone("one").html] == before


@pytest.mark.parametrize(
    "payload", [b"", b"\xff", b"[]", b'{"kind": "act"}', b'{"kind": "join", "name": 5}', b" " * 20_000]
)
def test_a_bad_message_from_a_page_is_answered_and_changes_nothing(tv, payload):
    before = tv.table
    assert tv.send(payload).startswith("The message")
    assert tv.table == before


def test_a_tap_that_nobody_answers_is_reported(room, tv):
    room.kill("rules")
    tv.press("Add a bot")
    room.wait(11)
    assert any("not answering" in message.get("notice", "") for message in tv.screen.outbox)


def appeal(text, tap):
    """Enough of the walk must get as far as a game."""
    rare = ("End the game", "Remove", "Sit out", "Pause", "Last round", "Undo")
    if tap["kind"] in ("edit_profile", "request_seat", "appoint") or any(label in text for label in rare):
        return 1
    return 100 if "Start the game" in text else 12


@pytest.mark.parametrize("game", ["finger", "grab"])
def test_every_state_renders_and_every_button_that_is_offered_works(room, game):
    luck = Random(game)
    room.start_bots(game, table="beside")  # the same bots then play at every table
    tv = OpenPage.hosting(room, game)
    pages = [tv, tv.phone("one", "Mia"), tv.phone("two", "Opa"), tv.phone("passer-by")]
    tv.send(kind="join", name="Kim")
    tv.press("Add a bot")
    layouts = set()
    for _ in range(400):
        page = luck.choice(pages)
        kept = page.regions
        room.dashboard.play.screens.refresh(page.screen.table)
        page.screen.rendered.clear()
        afresh = page.regions
        assert [each.regions for each in pages]  # so that all have views to keep through the next tap
        assert kept == afresh, "a region was kept that should have changed"
        layouts.add(afresh["layout"])
        buttons = [(text, tap) for text, tap in page.reading.buttons if "Close the table" not in text]
        if buttons:
            weights = [appeal(*button) for button in buttons]
            text, tap = luck.choices(buttons, weights)[0]
            waiting = len(page.views.table.spectators)
            assert page.send(**tap) is None or len(page.views.table.spectators) == waiting + 1, text
        room.wait(luck.choice([0, 0, 1, 3]))
    assert {"lobby", "ending", f"playing {game}"} <= layouts
