"""An age grows by itself, and is never higher than the truth."""

from datetime import date

import pytest

from ghostroom_dashboard.players import ages
from tests.support.family import gather, player_of, win_a_card
from tests.support.markup import Markup
from tests.support.parent import Parent


@pytest.fixture
def it_is(monkeypatch):
    return lambda day: monkeypatch.setattr(ages, "today", lambda: date.fromisoformat(day))


@pytest.fixture
def parent(room):
    return Parent(room)


@pytest.mark.parametrize(
    ("entered_on", "details", "last_day_at_five", "first_day_at_six"),
    [
        ("2027-06-15", {"age": 5}, "2028-06-14", "2028-06-15"),
        ("2028-02-29", {"age": 5}, "2029-02-27", "2029-02-28"),
        ("2027-01-02", {"birth_year": 2021}, "2027-12-30", "2027-12-31"),
        ("2027-06-15", {"age": 9, "birth_year": 2021}, "2027-12-30", "2027-12-31"),
    ],
)
def test_a_child_turns_six_on_the_last_day_that_can_be_their_birthday(
    parent, it_is, entered_on, details, last_day_at_five, first_day_at_six
):
    it_is(entered_on)
    mia = parent.api("POST", "/players", 201, json={"name": "Mia"} | details)["id"]
    for day, age in [(entered_on, 5), (last_day_at_five, 5), (first_day_at_six, 6)]:
        it_is(day)
        assert parent.api("GET", f"/players/{mia}")["age"] == age


def test_saving_a_profile_again_keeps_its_birthday_and_that_it_stays_seated(parent, it_is):
    it_is("2027-06-15")
    mia = parent.api("POST", "/players", 201, json={"name": "Mia", "age": 5, "stays_seated": True})["id"]
    it_is("2028-06-01")
    parent.api("PUT", f"/players/{mia}", json={"name": "Maria", "age": 5})
    parent.api("PUT", f"/players/{mia}", json={"name": "Maria", "age": 5, "birth_year": 2022})
    it_is("2028-06-15")
    later = parent.api("GET", f"/players/{mia}")
    assert (later["age"], later["stays_seated"]) == (6, True)


def test_the_form_takes_an_age_or_a_year_and_gives_back_what_is_neither(parent, it_is):
    it_is("2027-06-15")
    page = parent.post("/admin/players", data={"name": "Oma"}).headers["location"]

    def saved(**form):
        parent.post(page, data={"name": "Oma"} | form)
        (oma,) = parent.api("GET", "/players")["players"]
        return oma["age"], oma["stays_seated"]

    assert [saved(), saved(age="7"), saved(age="1950", stays_seated="on")] == [
        (None, False), (7, False), (76, True)
    ]  # fmt: skip
    for wrong in ("195", "2027", "-3"):
        refused = Markup(parent.post(page, data={"name": "Resi", "age": wrong}).text)
        assert "four digits" in refused.of_class("refusal")[0].text
        assert {"Resi", wrong} <= set(refused.values("value"))
    assert saved(age="76") == (76, False)


def test_a_candle_gives_an_age_and_the_last_two_make_nobody_younger(room):
    tv, (teen,) = gather(room, "finger", "Teen")
    profiles, player = room.dashboard.players, player_of(teen)
    teen.press("13 or older")
    teen.press("Stays seated")
    assert (profiles.profile(player).age, profiles.profile(player).stays_seated) == (13, True)
    teen.send(kind="edit_profile", player=player, age=15)
    teen.press("13 or older")
    assert profiles.profile(player).age == 15
    assert tv.taps("13 or older") == []


def test_a_child_of_three_plays_as_one_of_four(room):
    tv, phones = gather(room, "finger", "Pip", "Opa")
    phones[0].press("3 years old")
    phones[1].press("Grown-up")
    tv.act("choose_game", game="grab")
    room.wait(1)
    assert tv.views.table.suggestion.from_age == (player_of(phones[0]),)
    tv.act("choose_game", game="finger")
    tv.act("start_game")
    win_a_card(tv, phones)
    assert max(tv.table.game.scores) == 1
