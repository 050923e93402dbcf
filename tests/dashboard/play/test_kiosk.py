import pytest

from ghostroom_dashboard.auth.family import KIOSK
from ghostroom_dashboard.play.hosts import AWAY_SECONDS
from ghostroom_dashboard.play.kiosk import ON_SECONDS
from ghostroom_dashboard.web.context import BROWSER_COOKIE, browser_id
from ghostroom_shared.runtime import network
from tests.support.family import ask, gather, player_of, win_a_card
from tests.support.markup import Markup
from tests.support.parent import PIN, Parent, Phone
from tests.support.screen import OpenPage
from tests.support.visitor import Visitor

NO_SAY = "Only a host can make somebody a host."


def browser(room):
    """As at every boot: on the room's machine, with no cookies."""
    return Visitor(room, "localhost:8765", "127.0.0.1")


def news(room):
    return browser(room).get("/kiosk/news").json()


def switch_on(room):
    room.wait_until(lambda: news(room) and room.dashboard.play.kiosk.table, step=1, limit=10)
    assert 'data-socket="/kiosk/socket"' in browser(room).get("/kiosk").text
    room.wait(0)
    return OpenPage(room, room.dashboard.play.kiosk.table.id, KIOSK, "tv")


def power_cut(room):
    for name in list(room.services):
        room.restart(name)


def volunteer(phone):
    return phone.send(kind="appoint", player=player_of(phone), is_host=True)


@pytest.fixture
def tv(room):
    browser(room).post("/setup/dismiss")
    return switch_on(room)


def test_a_new_rooms_tv_shows_the_code_once_there_is_a_network_and_opens_no_table(room, monkeypatch):
    room.dashboard.settings = room.settings.model_copy(update={"host": "0.0.0.0"})
    monkeypatch.setattr(network, "home_address", lambda: None)
    room.wait(2)
    before = news(room)
    assert "Waiting for the Wi-Fi" in browser(room).get("/kiosk").text
    assert news(room) == before
    monkeypatch.setattr(network, "home_address", lambda: "192.168.1.20")
    assert news(room)["mark"] != before["mark"]
    link = f"http://192.168.1.20:8765/setup#{room.dashboard.pin.offer_code()}"
    assert link in Markup(browser(room).get("/kiosk").text).values("href")
    room.wait(2)
    assert room.tables == {}


def test_just_play_leads_the_parents_phone_to_the_table_that_the_tv_then_shows(room):
    phone = Phone(room)
    phone.post("/setup", data={"code": room.dashboard.pin.offer_code()})
    news(room)
    assert Phone(room).post("/setup/dismiss").headers["location"] == "/"
    onward = phone.post("/setup/dismiss").headers["location"]
    assert onward == f"/play/{switch_on(room).screen.table}"
    assert phone.post("/setup/dismiss").headers["location"] == onward
    assert Phone(room).post("/setup/dismiss").headers["location"] == "/"  # the address would let it in
    assert len(room.tables) == 1


def test_a_browser_elsewhere_is_the_kiosk_only_with_the_pin(room):
    Parent(room)
    laptop = Visitor(room)
    assert laptop.get("/kiosk").headers["location"] == "/pin?next=%2Fkiosk"
    laptop.post("/pin", data={"pin": PIN})
    assert laptop.get("/kiosk").status_code == 200


def test_the_sound_check_reaches_a_tv_that_is_on_and_says_so_of_one_that_is_not(room):
    parent, before = Parent(room), news(room)["checks"]
    assert "Play it on the TV" in parent.get("/setup/sound").text
    news(room)
    assert parent.post("/setup/sound").status_code == 303
    assert news(room)["checks"] == before + 1
    room.wait(ON_SECONDS)
    refused = parent.post("/setup/sound")
    assert (refused.status_code, "Play it on the TV" in refused.text) == (409, False)


def test_phones_alone_choose_start_judge_and_play_again(room, tv):
    mama, teen = tv.phone("mama", "Mama"), tv.phone("teen", "Teen")
    assert "Only the host" in ask(mama, "start_game")
    mama.press("Be the host")
    assert "Only the host" in ask(teen, "start_game")
    assert volunteer(teen) == NO_SAY
    for game in ("grab", "finger"):
        mama.act("choose_game", game=game)
    mama.act("start_game")
    while not tv.table.game.ending:
        win_a_card(mama, [mama, teen])
    first = tv.table.game.id
    mama.press("Play again")
    assert tv.table.game.id != first
    assert tv.regions["speaker"] == "here"
    mama.press("Sound from here")
    assert tv.regions["speaker"] == ""
    mama.press("Sound from the TV")
    assert tv.regions["speaker"] == "here"


def test_an_unfinished_game_is_back_after_a_power_cut_with_a_way_in(room, tv):
    mama, _ = tv.phone("mama", "Mama"), tv.phone("teen", "Teen")
    mama.press("Be the host")
    mama.act("start_game")
    assert tv.regions["join"] == ""
    game = tv.table.game.id
    power_cut(room)
    again = switch_on(room)
    assert (again.table.game.id, list(room.tables)) == (game, [tv.screen.table])
    assert f"/play/{tv.screen.table}" in again.regions["join"]
    assert [again.phone(name).views.screen.is_host for name in ("mama", "teen")] == [True, False]


def test_after_a_finished_game_it_boots_to_the_lobby_and_after_a_closed_table_to_a_new_one(room, tv):
    tv.phone("mama", "Mama"), tv.phone("teen", "Teen")
    tv.act("start_game")  # by its remote
    tv.act("stop_game")
    assert f"/play/{tv.screen.table}" in tv.regions["join"]
    power_cut(room)
    again = switch_on(room)
    assert (again.screen.table, again.regions["layout"]) == (tv.screen.table, "lobby")
    again.act("close_table")
    assert list(room.tables) == []
    assert [switch_on(room).screen.table] == list(room.tables) != [tv.screen.table]


def test_with_no_pin_a_phone_that_replaces_the_only_hosts_gets_its_seat_and_its_say(room, tv):
    mama, teen = tv.phone("mama", "Mama"), tv.phone("teen", "Teen")
    mama.press("Be the host")
    mama.act("start_game")
    room.wait(1)
    mama.leave()
    room.wait(AWAY_SECONDS - 5)  # it may only be asleep
    assert volunteer(teen) == NO_SAY
    room.wait(10)
    new = tv.phone("mama's new one")
    assert new.send(kind="appoint", player=player_of(teen), is_host=True) == NO_SAY
    new.press("Mama")
    new.act("appoint")
    assert new.taps("End the game")


def test_no_phone_makes_itself_the_host_of_a_kiosk_whose_remote_is_in_use(room, tv):
    teen = tv.phone("teen", "Teen")
    assert teen.taps("Be the host")
    tv.act("new_player")
    assert (teen.taps("Be the host"), volunteer(teen)) == ([], NO_SAY)
    room.wait(AWAY_SECONDS + 2)
    teen.press("Be the host")
    teen.act("start_game")


def test_a_phone_that_ends_the_wizard_leaves_the_seats_to_the_tv_and_both_are_hosts(room):
    parent = Phone(room)
    parent.post("/setup", data={"code": room.dashboard.pin.offer_code()})
    for name in ("Mama", "Mia"):
        parent.post("/setup/players", data={"name": name})
    news(room)
    parent.post("/setup/play?game=grab")
    power_cut(room)
    tv = switch_on(room)
    mama = tv.phone(browser_id(parent.cookies[BROWSER_COOKIE]))
    assert (tv.screen.attachment.seats, mama.screen.attachment.seats) == ((0, 1), ())
    mama.send(**Markup(mama.regions["form"]).buttons[-2][1])  # her picture, under “Already at the table?”
    assert (tv.screen.attachment.seats, mama.screen.attachment.seats) == ((1,), (0,))
    mama.act("start_game")
    tv.act("stop_game")


def test_with_no_pin_and_no_host_a_seat_that_is_being_played_is_not_simply_taken(room, tv):
    mama, _ = tv.phone("mama", "Mama"), tv.phone("teen", "Teen")
    player = player_of(mama)
    assert tv.phone("late").send(kind="request_seat", player=player) is None
    assert player_of(mama) == player


def test_with_a_pin_that_or_the_remote_is_the_way_to_a_host(room, tv):
    Parent(room)
    teen = tv.phone("teen", "Teen")
    assert volunteer(teen) == NO_SAY
    assert "Parent’s PIN" in teen.regions["moves"]
    tv.press("Teen is a host")
    teen.act("add_bot")


def test_nobody_makes_themselves_the_host_of_another_table(room):
    host, (guest,) = gather(room, "grab", "Guest")
    host.leave()
    assert volunteer(guest) == NO_SAY
