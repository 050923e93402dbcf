"""Styles, lengths, suggestions and undo, as the host's buttons offer them."""

from random import Random

import pytest

from ghostroom_dashboard.web.rendering import ui
from ghostroom_shared.contracts.prompts import Spun
from tests.support.family import gather, next_race, play_to_a_win, player_of, settle
from tests.support.markup import Markup
from tests.support.table import HOST, FingerTable

FAMILY = {"finger": "fair_turns", "grab": "everyone_scores"}


def house_rules(tv):
    return tv.table.setup.options["house_rules"]


def pressed(tv):
    elements = Markup(tv.regions["stage"]).elements
    return {each.text for each in elements if each.attributes.get("aria-pressed") == "true"}


@pytest.mark.parametrize(("game", "other"), [("finger", "grab"), ("grab", "finger")])
def test_family_is_kept_across_games_until_classic_is_chosen(room, game, other):
    tv, _ = gather(room, game, "Mia", "Opa")
    assert (house_rules(tv), pressed(tv) & {"Classic", "Family"}) == ([], {"Classic"})
    tv.press("Family")
    assert (house_rules(tv), pressed(tv) & {"Classic", "Family"}) == ([FAMILY[game]], {"Family"})
    for button in ("start_game", "stop_game", "start_game"):
        tv.act(button)
    assert "House rule" in tv.regions["status"]
    tv.act("stop_game")
    tv.act("gather")
    tv.act("choose_game", game=other)
    assert house_rules(tv) == [FAMILY[other]]
    tv.press("Classic")
    tv.act("choose_game", game=game)
    assert house_rules(tv) == []


def options(tv):
    return tv.table.setup.options


def switch_head_starts(tv, to):
    (tap,) = [tap for label, tap in Markup(tv.regions["dialogs"]).buttons if label.strip() == to]
    assert tv.send(**tap) is None


def test_a_style_ends_head_starts_and_keeps_them_and_the_other_settings(room):
    tv, _ = gather(room, "grab", "Mia", "Opa")
    tv.press("Advanced")
    tv.press("More for Mia")
    given = options(tv)
    assert list(given["head_start_ms"].values()) == [100]
    for style, rules in (("Family", ["everyone_scores"]), ("Classic", [])):
        tv.press(style)
        assert options(tv) == given | {"house_rules": rules, "head_start_ms": {}}
        switch_head_starts(tv, "On")
        assert options(tv) == given


@pytest.mark.parametrize("style", ["Classic", "Family"])
def test_switching_head_starts_off_brings_back_the_style_even_after_a_game_and_a_restart(room, style):
    tv, _ = gather(room, "grab", "Mia", "Opa")
    tv.press(style)
    before = options(tv)
    switch_head_starts(tv, "On")
    tv.press("More for Mia")
    for button in ("start_game", "stop_game", "gather"):
        tv.act(button)
    room.restart("rules")
    switch_head_starts(tv, "Off")
    assert options(tv) == before


def test_no_step_of_a_head_start_switches_family_off_and_none_goes_below_zero(room):
    tv, _ = gather(room, "grab", "Mia", "Opa")
    assert not tv.taps("Less for")
    tv.press("Family")
    assert not tv.taps("Less for") + tv.taps("More for")


@pytest.mark.parametrize("game", FAMILY)
def test_from_any_settings_a_control_changes_only_its_own_and_a_game_is_found_as_it_was_left(room, game):
    luck = Random(game)
    tv, _ = gather(room, game, "Mia", "Opa")
    (other,) = FAMILY.keys() - {game}
    style = {"house_rules", "head_start_ms", "real_figures"}
    its_own = {"Classic": style, "Family": style, "More for": style, "Less for": {"head_start_ms"}}
    its_own |= {"Basic": {"advanced"}, "Advanced": {"advanced"}, "6 s": {"window_ms"}, "20 s": {"window_ms"}}
    its_own |= {
        "Real figures": style,
        "Cards: 4,": {"goal"},
        "Cards: 35,": {"goal"},
        "Votes": {"audience_votes"},
    }
    for _ in range(40):
        before = options(tv)
        control = luck.choice([label for label in its_own if tv.taps(label)])
        assert tv.press(control) is None
        after = options(tv)
        assert {name for name in after if after[name] != before[name]} <= its_own[control]
        tv.act("choose_game", game=other)
        tv.act("choose_game", game=game)
        assert options(tv) == after


def test_real_figures_outlast_another_game_that_is_played_as_family(room):
    tv, _ = gather(room, "grab", "Mia", "Opa")
    tv.press("Real figures")
    tv.act("choose_game", game="finger")
    tv.press("Family")
    tv.act("choose_game", game="grab")
    assert pressed(tv) & {"Classic", "Family", "Real figures"} == {"Real figures"}


def test_a_short_game_is_short_in_every_word_and_picture(room):
    tv, phones = gather(room, "finger", "Mia", "Opa")
    tv.press("Cards: 3,")
    assert all("3 cards win." in phones[0].regions[region] for region in ("stage", "guide"))
    tv.act("start_game")
    assert "3 cards win." in [line["text"] for line in Markup(tv.regions["cues"]).lines]
    assert Markup(tv.regions["board"]).values("aria-label").count("0 of 3 cards") == 2
    play_to_a_win(tv, phones)
    assert max(tv.table.game.scores) == 3


def test_the_usual_stock_follows_the_style_until_one_is_chosen(room):
    tv, (mia, _) = gather(room, "grab", "Mia", "Opa")
    for control, cards in (("Classic", 55), ("Family", 20), ("Cards: 35,", 35), ("Classic", 35)):
        tv.press(control)
        assert f"There are {cards} cards." in mia.regions["stage"]
        assert [label for label in pressed(tv) if label.startswith(f"{cards} ≈")]
    tv.act("start_game")
    assert "35 cards left" in tv.reading.text


@pytest.mark.parametrize(("style", "rules"), [("classic", []), ("family", ["fair_turns"])])
def test_the_mean_rounds_behind_the_minutes_are_those_of_the_rules(style, rules):
    luck, seats, games, rounds = Random(1), 4, 30, 0
    for _ in range(games):
        table = FingerTable(seats, goal=3, house_rules=rules)
        while not table.ending:
            table.choose(HOST, "spin")
            table.answer(Spun(seat=(seat := luck.choice(table.question.seats))), None, "bridge")
            table.choose(seat, "dare")
            table.verdict(is_done := luck.random() < 0.8)
            if not is_done:
                table.verdict(True)
            rounds += 1
    assert ui("finger").MEAN_ROUNDS[style][3][seats - 2] == pytest.approx(rounds / games, rel=0.12)


def with_ages(room, *ages):
    tv, phones = gather(room, "grab", "Dad", "Mia")
    for phone, age in zip(phones, ages, strict=True):
        if age:
            assert phone.send(kind="edit_profile", player=player_of(phone), age=age) is None
    room.wait_until(lambda: tv.taps("Suggested"))
    return tv, phones


def test_ages_suggest_a_head_start_which_one_tap_takes(room):
    tv, (_, mia) = with_ages(room, 18, 4)
    assert "Their age suggests 2.3 s." in tv.regions["dialogs"]
    assert not mia.taps("Suggested")
    tv.press("Suggested: a head start")
    assert (house_rules(tv), options(tv)["head_start_ms"]) == (["head_start"], {player_of(mia): 2300})
    for style in (None, "Family", "Real figures"):
        assert not style or tv.press(style) is None
        assert not tv.taps("Suggested")


def test_a_child_among_players_of_unknown_pace_suggests_family(room):
    tv, _ = with_ages(room, None, 4)
    tv.press("Suggested: everyone scores")
    assert house_rules(tv) == ["everyone_scores"]


def test_a_rematch_takes_the_head_start_that_the_game_has_shown_to_be_fair(room):
    tv, (dad, mia) = with_ages(room, 18, 4)
    tv.press("Suggested")
    tv.act("start_game")
    tv.act("chosen", move="flip")
    assert [race(tv, dad, mia, behind=0.5) for _ in range(10)] == [[0, 1]] * 10
    tv.act("stop_game")
    room.wait(1)
    (rematch,) = tv.taps("Again, with fair head starts")
    assert mia.send(**rematch)
    assert tv.table.game.ending
    tv.send(**rematch)
    assert (tv.table.game.rounds, options(tv)["head_start_ms"]) == (0, {player_of(mia): 500})


def race(tv, dad, mia, behind):
    friend = next_race(tv).right[0]
    dad.pad.press(0, friend)
    tv.room.wait(behind)
    mia.pad.press(1, friend)
    return settle(tv)["changes"]


def test_a_head_start_suggested_by_the_last_game_reaches_the_dialog_and_wins_a_race(room):
    tv, (dad, mia) = gather(room, "grab", "Dad", "Mia")
    room.wait(1)
    assert "suggest" not in tv.html.lower()
    tv.act("start_game")
    tv.act("chosen", move="flip")
    assert [race(tv, dad, mia, behind=0.5) for _ in range(10)] == [[1, 0]] * 10
    tv.act("stop_game")
    tv.act("gather")
    room.wait(1)
    assert "Suggested: a head start" in tv.regions["stage"]
    assert tv.regions["dialogs"].count("Earlier games suggest") == 1
    assert "Earlier games suggest 0.5 s." in tv.regions["dialogs"]
    switch_head_starts(tv, "On")
    tv.act("start_game")
    assert tv.table.setup.options["head_start_ms"] == {player_of(mia): 500}
    assert all("0.5 s" in page.regions["seats"] for page in (tv, dad, mia))
    tv.act("chosen", move="flip")
    assert race(tv, dad, mia, behind=0.4) == [0, 1]

    tv.act("stop_game")
    tv.act("gather")
    room.wait(1)
    tv.act("stand_up", player=player_of(dad))
    assert "suggest" not in tv.html


def test_undo_is_offered_at_the_ending_and_not_in_the_next_lobby(room):
    tv, phones = gather(room, "finger", "Mia", "Opa")
    tv.act("start_game")
    play_to_a_win(tv, phones)
    (undo,) = tv.taps("Undo the win")
    tv.act("gather")
    assert not tv.taps("Undo")
    assert tv.send(**undo) == "That is not the last verdict."


def test_undo_names_the_race_that_it_takes_back_and_every_screen_is_told(room):
    tv, (dad, mia) = gather(room, "grab", "Dad", "Mia")
    tv.act("start_game")
    tv.act("chosen", move="flip")
    for _ in range(2):
        race(tv, dad, mia, behind=0.5)
    tv.press("Undo round 2")
    assert all("Round 2 was taken back." in page.reading.text for page in (tv, dad, mia))
    tv.act("chosen", move="flip")
    assert "taken back" not in tv.html
