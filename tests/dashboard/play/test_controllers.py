"""Seats for those with no phone: on a controller, or by picture."""

import json

import pytest

from ghostroom_dashboard.auth.family import KIOSK
from tests.support.family import NOT_YOURS, gather, spin
from tests.support.markup import Markup
from tests.support.screen import OpenPage


def plug_in(page, player=None):
    """As controllers.js does: it asks for the seat, and then says what is playing there."""
    assert page.send(kind="seat_controller", controller=1, player=player) is None
    (player,) = [message["seated"]["player"] for message in page.screen.outbox if "seated" in message]
    report(page, *(each.player for each in page.screen.controllers or ()), player)
    return player


def report(page, *players, asleep=()):
    seats = [{"player": player, "layout": "gamepad", "awake": player not in asleep} for player in players]
    assert page.send(kind="controllers", seats=seats) is None


def names(page):
    return [player.name for player in page.views.table.seats]


def held(page):
    return json.loads(Markup(page.regions["controllers"]).values("data-held")[0])


def vote(page, player, done=True):
    action = {"kind": "answer", "prompt": page.table.prompt.id, "answer": {"kind": "voted", "done": done}}
    return page.send(kind="act", player=player, action=action)


def begin_a_task(tv, pages):
    """The performer, and the others."""
    tv.act("start_game")
    spin(tv, pages)[0].act("chosen", move="dare")
    players = [player.id for player in tv.table.setup.players]
    return players.pop(tv.table.game.board["performer"]), players


@pytest.mark.parametrize(("language", "called"), [("en", ["Fox", "Bear"]), ("de", ["Fuchs", "Bär"])])
def test_a_child_who_types_nothing_is_called_after_their_picture(room, language, called):
    tv = OpenPage.hosting(room, "grab", language=language)
    tv.act("new_player")
    assert names(tv) == called[:1]
    tv.act("edit_profile", avatar="bear")
    assert names(tv) == [each.name for each in room.dashboard.players.regulars()] == called[1:]


def test_a_ninth_controller_is_refused_and_leaves_no_profile(room):
    tv = OpenPage.hosting(room, "grab")
    for _ in range(8):
        tv.act("add_bot")
    assert "full" in tv.send(kind="seat_controller", controller=1, player=None)
    assert room.dashboard.players.regulars() == []


def test_a_controller_takes_no_seat_from_a_phone_or_another_controller(room):
    tv, (opa,) = gather(room, "grab", "Opa")
    tv.join("Mia")
    mia = plug_in(tv, tv.table.setup.players[1].id)
    for player in tv.table.setup.players:
        assert tv.send(kind="seat_controller", controller=2, player=player.id) == NOT_YOURS
    report(opa, mia)
    assert (held(tv), held(opa)) == ({mia: 1}, {})
    tv.press("No controller")
    assert held(tv) == {}


def test_a_kiosks_controllers_vote_though_a_phone_opened_the_table(room):
    mama = OpenPage.hosting(room, "finger", "mama")
    tv = OpenPage(room, mama.screen.table, KIOSK, "tv")
    mama.join("Mia")
    plug_in(tv, tv.table.setup.players[0].id)
    plug_in(tv)
    _, (voter,) = begin_a_task(tv, [tv] * 2)
    assert vote(tv, voter) is None


def test_a_controller_joins_a_running_game_as_a_regular_or_as_somebody_new(room):
    ben = room.dashboard.players.add("Ben", guest=False)
    tv, _ = gather(room, "grab", "Mia", "Opa")
    tv.act("start_game")
    report(tv)
    assert Markup(tv.regions["controllers"]).values("data-player") == [ben, ""]
    late = [plug_in(tv, ben), plug_in(tv)]
    assert (held(tv), tv.table.game.playing) == (dict(zip(late, (2, 3), strict=True)), (0, 1, 2, 3))


def test_controllers_vote_unless_they_perform_or_sleep(room):
    tv = OpenPage.hosting(room, "finger")
    players = [plug_in(tv) for _ in range(3)]
    performer, (sleeper, voter) = begin_a_task(tv, [tv] * 3)
    report(tv, *players, asleep=[sleeper])
    assert {tap["player"] for _, tap in tv.reading.buttons if "voted" in str(tap)} == {voter}
    assert {vote(tv, performer), vote(tv, sleeper)} == {"The other players judge this one."}
    assert vote(tv, voter) is None
    assert max(tv.table.game.scores) == 1


def test_a_sleeping_controller_leaves_no_ballot_on_the_tv_while_a_phone_performs(room):
    tv, (opa,) = gather(room, "finger", "Opa")
    players = [plug_in(tv) for _ in range(2)]
    tv.act("start_game")
    while (performer := spin(tv, [opa, tv, tv])[0]) is not opa:
        performer.act("chosen", move="dare")
        tv.act("verdict", done=False)
        tv.act("verdict", done=True)
    opa.act("chosen", move="dare")
    report(tv, *players, asleep=players[:1])
    assert vote(tv, players[0]) == "The other players judge this one."
    assert vote(tv, players[1]) is None


def test_a_phone_with_two_seats_gets_no_vote_by_inventing_controllers(room):
    tv, (teen,) = gather(room, "finger", "Teen")
    teen.join("Friend")
    report(teen, *(player.id for player in tv.table.setup.players))
    _, (other,) = begin_a_task(tv, [teen] * 2)
    assert vote(teen, other) == "The other players judge this one."


@pytest.mark.parametrize("is_allowed", [True, False])
def test_controllers_on_a_tv_that_is_no_host_join_late_and_vote_if_a_host_allows_it(room, is_allowed):
    mama = OpenPage.hosting(room, "finger", "mama")
    tv = OpenPage(room, mama.screen.table, "a TV", "tv")
    report(tv)
    players = [plug_in(tv), plug_in(tv)]
    assert "has controllers" in mama.regions["requests"]
    mama.press("Allow it" if is_allowed else "Leave it")
    room.restart("dashboard")
    room.wait(1)
    mama, tv = (OpenPage(room, tv.screen.table, browser, "tv") for browser in ("mama", "a TV"))
    report(tv, *players)
    _, (voter,) = begin_a_task(mama, [tv] * 2)
    refusals = vote(tv, voter), tv.send(kind="seat_controller", controller=3, player=None)
    assert [refusal is None for refusal in refusals] == [is_allowed] * 2
    assert not tv.views.screen.is_host


def test_the_performers_controller_gives_the_verdict_only_when_no_juror_is_there(room):
    tv, (opa,) = gather(room, "finger", "Opa", house_rules=["fair_turns"])
    mia = plug_in(tv)
    tv.act("start_game")
    if spin(tv, [opa, tv])[0] is opa:
        opa.act("chosen", move="dare")
        tv.act("verdict", done=True)
        spin(tv, [opa, tv])
    tv.act("chosen", move="dare")
    assert Markup(tv.regions["moves"]).values("data-not-for") == [mia]
    opa.leave()
    moves = Markup(tv.regions["moves"])
    assert (moves.values("data-not-for"), "phone is away" in moves.text) == ([], True)


def test_a_swap_and_a_refusal_have_their_own_words_and_pictures_and_are_spoken(room):
    tv, phones = gather(room, "finger", "Mia", "Opa")
    tv.act("start_game")
    active, _ = spin(tv, phones)
    assert "new card, take a penalty instead" in Markup(tv.regions["cues"]).lines[-1]["text"]
    assert {"#swap", "#penalty"} <= set(Markup(active.regions["moves"]).values("href"))
    active.press("Penalty instead")
    active.press("Give up")
    assert tv.table.game.board["last"]["round"]["penalty"] == "refused"


@pytest.mark.parametrize(("text", "is_read"), [("Mia & Ben", True), ("Something rude", False)])
def test_the_room_reads_aloud_only_what_the_page_shows(room, text, is_read):
    tv, _ = gather(room, "grab", "Mia & Ben")
    assert tv.html
    tv.send(kind="read_aloud", text=text, language="en")
    said = [line["text"] for message in tv.screen.outbox for line in message.get("lines", ())]
    assert said == [text] * is_read


def test_a_second_big_screen_has_sound_of_its_own_if_it_asks(room):
    tv, (phone,) = gather(room, "grab", "Mia")
    grannys = OpenPage(room, tv.screen.table, "granny", "tv")
    for speakers in ([tv, grannys], [tv]):
        grannys.press("Sound here too")
        assert [page for page in (tv, grannys, phone) if Markup(page.regions["narrator"]).lines] == speakers
