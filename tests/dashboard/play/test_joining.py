"""One person stays one player: whatever they type, and whichever phone they bring."""

import pytest

from ghostroom_shared.contracts.commands import OpenTable
from ghostroom_shared.contracts.tables import Setup
from tests.support.family import answer, gather, player_of, spin
from tests.support.markup import Markup
from tests.support.screen import OpenPage
from tests.support.table import players


def asked(page):
    """The buttons under “Is that you?”."""
    return [" ".join(label.split()) for label, _ in Markup(page.regions["requests"]).buttons]


def handed_back(page):
    return [message["retype"] for message in page.screen.outbox if "retype" in message]


def profiles(room):
    return [(profile.name, profile.guest) for profile in room.dashboard.players]


class TestAKnownName:
    @pytest.mark.parametrize("guest", [False, True])
    @pytest.mark.parametrize("typed", ["oma resi", "OmaResi", "Oma Resi\u200b"])
    def test_is_asked_about_and_keeps_its_profile(self, room, typed, guest):
        known = room.dashboard.players.add("Oma Resi", guest)
        tv, _ = gather(room, "finger")
        phone = tv.phone("hers")
        phone.send(kind="join", name=typed)
        assert asked(phone) == ["Oma Resi Guest" if guest else "Oma Resi", "No, I am new here", "Cancel"]
        assert (tv.table.setup.players, asked(tv)) == ((), [])
        phone.act("identify", player=known)
        assert (player_of(phone), profiles(room), asked(phone)) == (known, [("Oma Resi", guest)], [])

    def test_can_be_somebody_elses(self, room):
        tv, _ = gather(room, "finger", "Sam")
        other = tv.phone("another Sam's")
        other.send(kind="join", name="Sam\u200b", guest=True)
        other.press("No, I am new here")
        assert profiles(room) == [("Sam", False), ("Sam\u200b", True)]
        assert "Sam\u200b (2)" in tv.reading.text

    def test_opens_no_other_profile(self, room):
        visitor = room.dashboard.players.add("Visitor", guest=True)
        tv, _ = gather(room, "finger", "Sam")
        tv.send(kind="join", name="Sam")
        assert tv.send(kind="identify", player=visitor) == "Type a name first."
        assert len(tv.table.setup.players) == 1

    def test_that_is_seated_on_this_screen_gets_no_second_seat(self, room):
        tv, _ = gather(room, "finger")
        tv.join("Mia")
        tv.send(kind="join", name="Mia")
        assert tv.press("at this table") == "That player already has a seat."
        assert (len(tv.table.setup.players), asked(tv)) == (1, [])


class TestAReplacementPhone:
    @pytest.mark.parametrize("types_the_name", [False, True])
    def test_gets_its_own_seat_in_the_lobby(self, room, types_the_name):
        tv, (flat, _) = gather(room, "finger", "Mum", "Opa")
        mum, new = player_of(flat), tv.phone("mum's new one")
        if types_the_name:
            new.send(kind="join", name="mum")
        new.act("identify" if types_the_name else "request_seat", player=mum)
        tv.press("Move the seat")
        assert (player_of(new), player_of(flat)) == (mum, None)
        assert profiles(room) == [("Mum", False), ("Opa", False)]

    def test_can_take_back_its_request(self, room):
        tv, _ = gather(room, "finger", "Mum", "Opa")
        tv.act("start_game")
        new = tv.phone("new")
        new.press("Opa")
        (too_late,) = tv.taps("Move the seat")
        new.press("Cancel")
        assert (asked(tv), asked(new)) == ([], ["Mum", "Opa"])
        assert tv.send(**too_late) == "That screen is no longer asking."


class TestANameThatLeadsToNoSeatIsHandedBack:
    def test_if_it_is_too_long(self, room):
        tv, _ = gather(room, "finger")
        assert "too long" in tv.send(kind="join", name="x" * 25, guest=True)
        assert handed_back(tv) == [{"name": "x" * 25, "guest": True}]

    def test_if_the_table_is_full(self, room):
        _, (phone, *_) = gather(room, "finger", *"ABCDEFGH")
        assert "full" in phone.send(kind="join", name="Ninth")
        assert handed_back(phone) == [{"name": "Ninth", "guest": False}]

    def test_if_the_question_is_cancelled(self, room):
        tv, _ = gather(room, "finger", "Sam")
        tv.send(kind="join", name="Sam")
        tv.press("Cancel")
        assert (handed_back(tv), asked(tv)) == ([{"name": "Sam", "guest": False}], [])


def test_two_names_on_one_phone_judge_the_others_but_not_each_other(room):
    tv, (shared, opa) = gather(room, "finger", "Teen", "Opa", house_rules=["fair_turns"])
    shared.join("Puppet")
    tv.act("start_game")
    players, ballots = [player.id for player in tv.table.setup.players], {}
    for _ in players:
        performer = spin(tv, [shared, opa, shared])[0]
        seat = tv.table.game.board["performer"]
        performer.act("chosen", move="dare")
        ballots[seat] = len(shared.taps("Yes")), len(opa.taps("Yes"))
        if performer is shared:
            vote = {"kind": "answer", "prompt": tv.table.prompt.id, "answer": {"kind": "voted", "done": True}}
            told = shared.send(kind="act", player=players[2 - seat], action=vote)
            assert (told, tv.table.prompt.votes) == ("The other players judge this one.", {})
        assert answer(tv, "verdict", done=True) is None
    assert ballots == {0: (0, 1), 1: (2, 0), 2: (0, 1)}


class TestTheParentsPages:
    @pytest.mark.parametrize("page", ["/admin/players", "/setup/players"])
    def test_ask_before_they_add_a_known_name(self, room, parent, page):
        sam = room.dashboard.players.add("Sam", guest=True)
        question = parent.post(page, data={"name": "sam\u200b"})
        assert "Is it the same person?" in question.text
        assert any(link.endswith(sam) for link in Markup(question.text).values("href"))
        assert len(profiles(room)) == 1
        assert parent.post(page, data={"name": "sam\u200b", "namesake": "1"}).status_code == 303
        assert "sam\u200b (2)" in Markup(parent.get(page).text).text

    @pytest.mark.parametrize("page", ["/admin/players/", "/setup/players?player="])
    def test_ask_before_they_rename_to_one_but_not_if_it_stays(self, room, parent, page):
        _, second, ben = (room.dashboard.players.add(name, guest=False) for name in ("Sam", "Sam", "Ben"))
        assert "Is it the same person?" in parent.post(page + ben, data={"name": "SAM"}).text
        assert room.dashboard.players.name(ben) == "Ben"
        assert parent.post(page + second, data={"name": "Sam", "age": "10"}).status_code == 303

    def offered(self, parent, player, search=""):
        page = Markup(parent.get(f"/admin/players/{player}?q={search}").text)
        known = {profile.id for profile in parent.room.dashboard.players}
        options = (each for each in page.elements if each.attributes.get("value") in known)
        return {each.attributes["value"]: each.text for each in options}

    def test_tell_any_two_profiles_apart_and_merge_them(self, room, parent):
        add = room.dashboard.players.add
        first = add("Grannie", guest=True, avatar="owl")
        crowd = [add("Cousin", guest=True, avatar="fox") for _ in range(60)]
        last = add("Granny", guest=True)
        labels = self.offered(parent, last)
        assert len(set(labels.values())) == len(labels) == 50
        assert labels[crowd[-1]] == "Cousin (60) · fox · Guest · 0 games"
        assert self.offered(parent, last, "gran") == {first: "Grannie · owl · Guest · 0 games"}
        assert parent.post(f"/admin/players/{last}/merge?into={first}").status_code == 303
        assert last not in room.dashboard.players

    def test_merge_two_who_sat_in_one_game_after_a_warning(self, room, parent):
        tv, _ = gather(room, "finger")
        old, new = (player_of(tv.phone(phone, "Mum")) for phone in ("old", "new"))
        tv.act("start_game")
        tv.act("stop_game")
        room.wait(1)
        question = Markup(parent.get(f"/admin/players/{new}/merge?into={old}").text)
        assert "These two sat in one game together." in question.text
        (action,) = (each for each in question.values("action") if "/merge" in each)
        assert parent.post(action).status_code == 303
        assert [(each["id"], each["games"]) for each in parent.api("GET", "/players")["players"]] == [
            (old, 1)
        ]


def test_a_programs_table_has_no_host_to_ask_so_a_phone_takes_its_seat(room):
    room.do(OpenTable(setup=Setup(game="finger", players=players(2))))
    phone = OpenPage(room, "table", "phone")
    phone.act("request_seat")
    assert phone.regions["mine"] == "0"
