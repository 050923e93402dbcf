"""An evening as it goes: somebody is late, it is bedtime, the TV forgets its cookie, and a ninth comes."""

import json

import pytest

from ghostroom_dashboard.play.audience import RECONNECT_SECONDS
from ghostroom_dashboard.play.taps import handle_tap
from ghostroom_dashboard.web import limits
from ghostroom_shared.messaging.rpc import PATIENCE_SECONDS
from tests.support.family import Family, answer, ask, gather, player_of, spin, win_a_card
from tests.support.markup import Markup
from tests.support.screen import OpenPage


@pytest.fixture
def family(room):
    """In a running game."""
    family = Family(room)
    family.tv.act("start_game")
    return family


def names(page):
    return [player.name for player in page.views.table.seats]


class TestALatecomer:
    @pytest.mark.parametrize("game", ["finger", "grab"])
    def test_joins_from_a_phone_or_on_the_shared_screen(self, room, game):
        room.dashboard.players.add("Oma", guest=False)
        tv, _ = gather(room, game, "Mia", "Opa")
        tv.act("start_game")
        late = tv.phone("late")
        assert "Join this game" in late.regions["requests"]
        late.join("Ben")
        tv.press("+ Oma")
        tv.press("New player")
        assert (names(tv)[2:4], tv.table.game.playing) == (["Ben", "Oma"], (0, 1, 2, 3, 4))
        assert (late.regions["mine"], tv.screen.attachment.seats) == ("2", (3, 4))

    def test_is_asked_about_a_regulars_name(self, room, family):
        oma = room.dashboard.players.add("Oma", guest=False)
        assert "Is that you?" not in family.spare.regions["requests"]
        family.spare.send(kind="join", name="oma")
        assert "Is that you?" in family.spare.regions["requests"]
        family.spare.act("identify", player=oma)
        assert (player_of(family.spare), len(room.dashboard.players.called("Oma"))) == (oma, 1)

    def test_who_is_young_gets_cards_for_their_age(self, room):
        tv, phones = gather(room, "finger", "Mum", "Dad")
        for phone in phones:
            phone.act("edit_profile", age=18)
        tv.act("start_game")
        assert tv.table.setup.audience.youngest == 10
        tv.phone("late", "Mia")
        assert tv.table.setup.audience.youngest == 4

    def test_gets_the_head_start_of_a_player_of_about_their_age(self, room):
        ben, oma = (
            room.dashboard.players.add(*each[:2], age=each[2])
            for each in [("Ben", False, 5), ("Oma", False, 18)]
        )
        tv, (mia, _) = gather(room, "grab", "Mia", "Opa")
        mia.act("edit_profile", age=4)
        options = {"house_rules": ["head_start"], "head_start_ms": {player_of(mia): 900}}
        assert tv.send(kind="act", action={"kind": "choose_game", "game": "grab", "options": options}) is None
        tv.act("start_game")
        for late in (ben, oma):
            assert tv.send(kind="rejoin", player=late) is None
        assert tv.table.setup.options["head_start_ms"] == {player_of(mia): 900, ben: 900}

    def test_at_the_ending_has_no_score_and_plays_the_rematch(self, room):
        tv, phones = gather(room, "finger", "Mia", "Opa", goal=1)
        tv.act("start_game")
        win_a_card(tv, phones)
        assert f"/play/{tv.screen.table}" in tv.regions["join"]
        tv.phone("late", "Ben")
        room.wait(1)
        seats = Markup(tv.regions["seats"])
        assert (len(seats.of_class("score")), "Plays in the next game." in seats.text) == (2, True)
        tv.press("Play again")
        assert tv.table.game.playing == (0, 1, 2)

    def test_gets_one_seat_however_fast_they_ask_for_two(self, room, family):
        for name in ("Ben", "Puppet"):  # with no time for rules to answer
            handle_tap(
                family.spare.play, family.spare.screen, json.dumps({"kind": "join", "name": name}).encode()
            )
        room.wait(0)
        assert (names(family.tv)[3:], room.dashboard.players.called("Puppet")) == (["Ben"], [])

    def test_gets_one_seat_however_long_rules_is_away(self, room, family):
        room.kill("rules")
        family.spare.join("Ben")
        room.wait(PATIENCE_SECONDS + 1)
        assert "You already have a seat" in family.spare.join("Puppet")
        room.start("rules")
        room.wait(2)
        assert family.spare.join("Ben") is None  # the first try has been withdrawn by now
        assert names(family.tv)[3:] == ["Ben"]

    def test_gives_an_age_in_the_game(self, room, family):
        family.spare.join("Ben")
        family.spare.press("7 years old")
        assert room.dashboard.players.profile(player_of(family.spare)).age == 7

    def test_is_nobody_whom_a_seated_phone_brings(self, room, family):
        oma = room.dashboard.players.add("Oma", guest=False)
        before = len(list(room.dashboard.players))
        for tap in (
            {"kind": "rejoin", "player": oma},
            {"kind": "seat_controller", "controller": 1, "player": None},
        ):
            assert "You already have a seat" in family.teen.send(**tap)
        assert (len(names(family.tv)), len(list(room.dashboard.players))) == (3, before)


class TestTheLastRound:
    def shown_on(self, family):
        return {"Last round!" in page.regions["status"] for page in (*family.phones, family.spare)}

    def test_is_the_hosts_to_call_and_to_take_back(self, family):
        assert "Only the host" in ask(family.teen, "last_round", game=family.tv.table.game.id)
        assert self.shown_on(family) == {False}
        family.tv.press("Last round")
        assert self.shown_on(family) == {True}
        assert [line["text"] for line in Markup(family.tv.regions["announcements"]).lines] == ["Last round!"]
        family.tv.press("Take back the last round")
        assert self.shown_on(family) == {False}

    def test_ends_with_winners_and_says_why(self, family):
        family.tv.press("Last round")
        for _ in family.phones:
            win_a_card(family.tv, family.phones)
        assert "Everybody wins!" in family.teen.regions["stage"]
        assert "That was the last round" in family.teen.regions["stage"]


class TestHosts:
    def test_a_host_makes_a_seated_phone_one_until_it_takes_that_back(self, room, family):
        assert family.teen.send(kind="appoint", player=player_of(family.teen), is_host=True)
        assert "their own phone" in family.tv.send(kind="appoint", player=family.mia, is_host=True)
        family.tv.press("Opa is a host")
        room.restart("dashboard")
        room.wait(1)
        opa = family.tv.phone("Opa")
        opa.press("Last round")
        opa.press("Opa is a host")
        assert opa.taps("End the game") == []

    def test_it_does_not_go_with_the_seat_to_another_phone(self, family):
        family.tv.press("Opa is a host")
        family.tv.send(**family.request_seat(family.spare, player_of(family.opa)), let_in=True)
        assert [page.views.screen.is_host for page in (family.opa, family.spare)] == [False, False]

    def test_nor_stay_with_somebody_who_has_left(self, room):
        tv, (opa,) = gather(room, "finger", "Opa")
        tv.press("Opa is a host")
        tv.press("Remove Opa")
        assert not opa.views.screen.is_host

    def test_a_tv_that_has_lost_its_cookie_gets_its_table_back_from_a_host(self, room, family):
        again = OpenPage(room, family.tv.screen.table, "a new cookie", "tv")
        assert again.taps("Use this screen") == []
        family.tv.press("Opa is a host")
        family.tv.leave()
        again.press("Use this screen")
        assert (again.views.screen.is_host, family.teen.taps("Allow it")) == (False, [])
        family.opa.press("Allow it")
        assert (again.views.screen.is_host, again.screen.attachment.seats) == (True, (2,))

    def test_and_is_led_to_the_pin_if_there_is_none(self, room, family):
        family.tv.leave()
        again = OpenPage(room, family.tv.screen.table, "a new cookie", "tv")
        again.press("Use this screen")
        assert f"/pin?next=/tv/{again.screen.table}" in again.regions["requests"]


class TestTheAudience:
    @pytest.fixture
    def table(self, room):
        """Eight on phones, and three who are too many."""
        room.wait(RECONNECT_SECONDS)
        tv, phones = gather(room, "finger", *"ABCDEFGH", audience_votes=True)
        return tv, phones, [tv.phone(name, name) for name in ("Ida", "Jo", "Kim")]

    def split_the_players(self, tv, phones):
        """Three to three, so that one more vote for “not quite” and the audience's decide."""
        tv.act("start_game")
        performer, *voters = spin(tv, phones)
        performer.act("chosen", move="dare")
        for voter, done in zip(voters, [True, False] * 3 + [False], strict=True):
            voter.act("voted", done=done)

    def test_is_told_that_the_table_is_full_and_gets_free_seats_in_turn(self, room, table):
        tv, _, (ida, jo, kim) = table
        assert "The table is full" in ida.regions["audience"]
        assert "number 3 in line" in kim.regions["audience"]
        jo.leave()
        for name in "AB":
            tv.press(f"Remove {name}")
        assert (names(tv)[6:], ida.regions["mine"], ida.regions["audience"]) == (["Ida", "Kim"], "6", "")
        tv.press("Remove C")
        tv.phone("Jo")
        room.wait(1)
        assert names(tv)[7] == "Jo"

    def test_keeps_its_order_through_a_restart_whoever_is_back_first(self, room, table):
        room.restart("dashboard")
        room.wait(1)
        tv = OpenPage(room, table[0].screen.table, table[0].screen.browser, "tv")
        assert "number 3 in line" in tv.phone("Kim").regions["audience"]
        tv.press("Remove A")
        tv.phone("Ida")
        room.wait(1)
        assert names(tv)[7] == "Ida"

    def test_keeps_its_votes_through_a_restart(self, room, table):
        tv, phones, (ida, *_) = table
        self.split_the_players(tv, phones)
        ida.press("Yes")
        room.restart("dashboard")
        room.wait(2)
        tv.phone("Jo").press("Yes")
        assert max(tv.table.game.scores) == 1

    def test_takes_a_child_with_no_phone_who_then_plays_on_the_shared_screen(self, room):
        tv, _ = gather(room, "finger", *"ABCDEFGH")
        assert tv.join("Pip") == "The table is full, so you are in the audience."
        ida = tv.phone("ida", "Ida")
        assert "number 2 in line" in ida.regions["audience"]
        tv.press("Remove A")
        assert [player.name for player in tv.views.screen.mine] == ["Pip"]
        tv.press("Remove Pip")
        assert (names(tv)[7], tv.views.table.spectators) == ("Ida", [])

    def test_loses_somebody_whose_profile_is_gone(self, room, table):
        tv, *_ = table
        room.dashboard.players.remove(room.dashboard.players.called("Ida")[0].id)
        tv.press("Remove A")
        assert names(tv)[7] == "Jo"

    @pytest.mark.parametrize(("done", "phase"), [(True, "ready"), (False, "penalty")])
    def test_has_one_vote_which_is_its_majoritys(self, table, done, phase):
        tv, phones, (ida, jo, _) = table
        self.split_the_players(tv, phones)
        (again,) = ida.taps("Yes" if done else "Not quite")
        ida.send(**again)
        assert ida.send(**again) == "You have already voted."
        assert "Audience: 1 of 3" in tv.regions["moves"]
        jo.send(**again)
        assert tv.table.game.board["phase"] == phase

    def test_that_has_gone_is_not_waited_for(self, room, table):
        tv, phones, audience = table
        self.split_the_players(tv, phones)
        assert tv.table.game.board["phase"] == "task"
        for page in audience:
            page.leave()
        room.wait(1)
        assert tv.table.game.board["phase"] == "penalty"

    def test_is_no_second_vote_for_a_seated_phone(self, table):
        tv, phones, (ida, *_) = table
        self.split_the_players(tv, phones)
        assert "You already have a seat" in phones[0].send(kind="join", name="Puppet")
        assert phones[0].send(**ida.taps("Yes")[0]) == "That is for the audience."
        assert "Only the host" in answer(ida, "audience_voted", done=9)
        assert ida.send(kind="join", name="Twin") == "You are in the audience already."
        assert "Only the host" in phones[0].send(kind="leave_audience", player=ida.views.screen.spectator.id)

    def test_cheers_on_the_tv_and_cannot_flood_it(self, room, table):
        tv, phones, (ida, *_) = table
        tv.screen.outbox.clear()
        for _ in range(20):
            ida.press("Cheer")
        cheers = [message["cheer"] for message in tv.screen.outbox]
        assert cheers == [tv.views.table.spectators[0].id] * 3
        assert cheers[0] in Markup(tv.regions["applause"]).values("data-key")
        assert phones[0].phone("passer-by").send(kind="cheer") == "Take a seat, or join the audience."

    def test_is_bounded_and_the_host_can_make_room(self, room, table, monkeypatch):
        tv, *_ = table
        monkeypatch.setattr(limits, "SPECTATORS", 3)
        last = tv.phone("last")
        assert last.join("Lu") == "The table is full, and so is the audience."
        assert room.dashboard.players.called("Lu") == []
        tv.press("Remove Jo")
        assert last.join("Lu") is None
