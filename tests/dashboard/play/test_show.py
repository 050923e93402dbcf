"""The narrator, applause, tonight's cup and Together, as a table's screens get them."""

import re

import pytest

from ghostroom_dashboard.games.finger.narration import MATCH_POINT, TEASING
from ghostroom_dashboard.play import commentary
from ghostroom_dashboard.play.occasions import narrations
from tests.support.evening import evening
from tests.support.family import gather, next_race, play_to_a_win, player_of, settle, spin
from tests.support.markup import Markup


def remarks(tv):
    return [line["text"] for line in Markup(tv.regions["narrator"]).lines]


def is_about(tv, topic):
    return any(line.text in topic.lines for line in tv.views.remark.lines)


def aged(phones, *ages):
    for phone, age in zip(phones, ages, strict=True):
        phone.send(kind="edit_profile", player=player_of(phone), age=age)


class TestTheNarrator:
    def test_greets_each_by_name_and_in_their_language(self, room):
        tv, _ = gather(room, "finger")
        for name, language in (("Mia", "en"), ("Oma", "de")):
            tv.phone(name, name, language)
            (line,) = Markup(tv.regions["narrator"]).lines
            assert (name in line["text"], line["language"]) == (True, language)

    @pytest.mark.parametrize("language", ["en", "de"])
    def test_says_nothing_twice_in_a_game_and_nothing_while_a_card_is_up(self, room, language):
        tv, phones = gather(room, "finger", "Mia", "Ben", "Opa", language=language)
        tv.act("start_game")
        said = remarks(tv)
        while not tv.table.game.ending:
            active, *_ = spin(tv, phones)
            assert remarks(tv) == []
            active.act("chosen", move="truth" if tv.table.game.rounds % 2 else "dare")
            assert remarks(tv) == []
            tv.act("verdict", done=True)
            said += remarks(tv)
        assert len(set(said)) == len(said) > tv.table.game.rounds

    def test_keeps_quiet_from_ready_until_a_race_is_settled(self, room):
        tv, phones = gather(room, "grab", "Mia", "Ben")
        tv.act("start_game")
        said = remarks(tv)
        tv.act("chosen", move="flip")
        while not tv.table.game.ending:
            race = next_race(tv)
            assert remarks(tv) == []
            seat = tv.table.game.rounds % 3 % 2
            phones[seat].pad.press(seat, race.right[0])
            settle(tv)
            said += remarks(tv)
        assert len(set(said)) == len(said) > 15

    def test_explains_a_rule_the_first_time_that_it_matters(self, room):
        tv, phones = gather(room, "finger", "Mia", "Ben")
        tv.act("start_game")
        told = []
        for _ in range(5):
            spin(tv, phones)[0].act("chosen", move="dare")
            tv.act("verdict", done=False)
            tv.act("verdict", done=True)
            told.append("A penalty wins no card, but it keeps your pile safe." in remarks(tv))
        assert told == [True, False, False, False, False]

    def test_notices_match_point_and_takes_it_back_with_an_undo(self, room):
        tv, phones = gather(room, "finger", "Mia", "Ben", goal=2)
        tv.act("start_game")
        active, *_ = spin(tv, phones)
        active.act("chosen", move="dare")
        tv.act("verdict", done=True)
        assert (is_about(tv, MATCH_POINT), tv.views.remark.lines[0].player) == (True, player_of(active))
        tv.act("undo")
        assert remarks(tv) == []

    def test_notices_a_comeback(self, room):
        tv, phones = gather(room, "grab", "Mia", "Ben")
        tv.act("start_game")
        tv.act("chosen", move="flip")
        noticed = []
        for seat in [0] * 4 + [1] * 4:
            phones[seat].pad.press(seat, next_race(tv).right[0])
            settle(tv)
            noticed.append(is_about(tv, commentary.COMEBACK))
        assert noticed == [False] * 7 + [True]

    def test_notices_a_first_win_and_no_second(self, room):
        tv, phones = gather(room, "finger", "Mia", "Ben", goal=1)
        winners = []
        for _ in range(4):
            tv.act("start_game")
            play_to_a_win(tv, phones)
            room.wait(1)
            assert is_about(tv, commentary.FIRST_WIN) == (tv.table.game.ending.winners not in winners)
            winners.append(tv.table.game.ending.winners)

    @pytest.mark.parametrize(("age", "is_teased"), [(7, False), (40, True)])
    def test_teases_only_grown_ups(self, room, age, is_teased):
        tv, phones = gather(room, "finger", "Mia", "Ben")
        aged(phones, age, age)
        tv.act("start_game")
        teased = []
        for _ in range(6):
            spin(tv, phones)[0].act("chosen", move="dare")
            for _ in range(2):
                tv.act("verdict", done=False)
            teased.append(is_about(tv, TEASING))
        assert any(teased) == is_teased

    def test_celebrates_a_childs_best_as_it_happens(self, room):
        tv, phones = gather(room, "grab", "Mia", "Dad", goal=20, house_rules=["everyone_scores"])
        aged(phones, 5, 40)
        celebrated = []
        for ms in (900, 900, 900, 600):
            tv.act("start_game")
            tv.act("chosen", move="flip")
            while not tv.table.game.ending:
                race = next_race(tv, ms)
                for seat in (0, 1):
                    phones[seat].pad.press(seat, race.right[0])
                settle(tv)
                celebrated += [
                    (ms, each.player, each.friend) for each in tv.views.remark.lines if each.friend
                ]
        friends = {friend for _, friend in narrations()["grab"].bests if friend}
        assert sorted(celebrated) == sorted((600, player_of(phones[0]), friend) for friend in friends)


def test_a_player_applauds_on_the_tv_but_not_during_a_race(room):
    tv, (mia, _) = gather(room, "grab", "Mia", "Ben")
    tv.act("start_game")

    def cheers():
        tv.screen.outbox.clear()
        mia.act("cheer")
        return [each["cheer"] for each in tv.screen.outbox if "cheer" in each]

    assert cheers() == [player_of(mia)]
    tv.act("chosen", move="flip")
    next_race(tv)
    assert cheers() == []


def test_the_cup_runs_across_both_games_and_ends_on_a_podium(room, parent):
    tv, phones = gather(room, "finger", "Mia", "Ben", "Opa", goal=1)
    tv.act("start_game")
    play_to_a_win(tv, phones)
    (first,) = tv.table.game.ending.winners
    tv.act("gather")
    tv.send(kind="act", action={"kind": "choose_game", "game": "grab", "options": {"goal": 1}})
    tv.act("start_game")
    tv.act("chosen", move="flip")
    phones[first].pad.press(first, next_race(tv).right[0])
    settle(tv)
    room.wait(1)
    assert [(row.seat == first, row.place, row.points) for row in tv.views.table.cup] == [
        (True, 1, 6),
        (False, 2, 4),
        (False, 2, 4),
    ]
    assert phones[0].send(kind="podium", on=True) == "Only the host can end the evening."
    tv.press("End the evening")
    assert f"{tv.views.table.seats[first].name} wins tonight’s cup!" in Markup(tv.regions["stage"]).text

    parent.api("PATCH", f"/games/{tv.table.game.id}", json={"counts": False})
    room.wait(1)
    assert [row.points for row in tv.views.table.cup] == [3, 2, 2]
    tv.press("One more game")
    assert (tv.regions["layout"], tv.views.table.has_podium) == ("lobby", False)


class TestTogether:
    @pytest.fixture
    def team(self, room):
        tv, phones = gather(room, "grab", "Mia", "Dad")
        tv.press("Together")
        tv.press("Hard")
        assert not tv.taps("Suggested")
        tv.act("start_game")
        tv.act("chosen", move="flip")
        return tv, phones

    def test_is_won_by_everybody_and_moves_no_rating(self, room, parent, team):
        tv, phones = team
        while not tv.table.game.ending:
            assert len(tv.reading.of_class("lit")) == tv.table.game.rounds
            for friend in next_race(tv).right:
                for seat, phone in enumerate(phones):
                    phone.pad.press(seat, friend)
            settle(tv)
        assert "Everybody wins!" in tv.reading.text
        careers = parent.api("GET", "/statistics?preset=all")["players"]
        assert [(each["wins"], each["rating"]) for each in careers] == [(1, None)] * 2
        assert "lights a star" in parent.get(f"/admin/history/{tv.table.game.id}").text

    def test_pauses_if_the_team_has_left_and_is_lost_to_the_night(self, room, team):
        tv, _ = team
        next_race(tv)
        room.wait(60)
        assert "Nobody is grabbing. Is anybody there?" in tv.reading.text
        assert "The moon has taken 1 of 2 steps" in tv.reading.values("aria-label")
        tv.act("resumed")
        next_race(tv)
        settle(tv)
        assert "The night won this time." in tv.reading.text
        assert tv.taps("Undo round 2")
        tv.act("gather")
        tv.press("Classic")
        assert not {"together"} & {*tv.table.setup.options, *tv.table.setup.options["house_rules"]}


def test_the_lobbys_minutes_come_from_the_familys_own_games(room):
    tv, phones = gather(room, "finger", "Mia", "Ben", goal=12)

    def minutes():
        return [int(each) for each in re.findall(r"≈ (\d+) min", Markup(tv.regions["stage"]).text)]

    usual = minutes()
    for _ in range(3):
        tv.act("start_game")
        while not tv.table.game.ending:
            spin(tv, phones)[0].act("chosen", move="dare")
            room.wait(14.9)  # with the spin, half of the usual 40 s
            tv.act("verdict", done=True)
    tv.act("gather")
    room.wait(1)
    assert minutes() == pytest.approx([each / 2 for each in usual], abs=1)


def test_the_tv_has_no_engineering_words(room):
    jargon = re.compile(
        r"\b(ms|milliseconds?|clocks?|errors?|connection|offline|latency|server|broker)\b", re.IGNORECASE
    )
    shown = (screens["tv"].reading.text for _, screens in evening(room, "en", "en") if "tv" in screens)
    assert {word for text in shown for word in jargon.findall(text)} == set()
