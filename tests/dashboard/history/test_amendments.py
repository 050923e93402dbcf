from datetime import datetime

import pytest

from ghostroom_dashboard.history.filters import Filter
from ghostroom_shared.contracts.amendments import DeleteGame, ForgetPlayer, MergePlayers, RedateGame
from ghostroom_shared.contracts.commands import Undo
from ghostroom_shared.contracts.prompts import Verdict
from tests.support.family import gather, win_a_card
from tests.support.history import NOON, in_berlin
from tests.support.markup import Markup


@pytest.fixture
def game(room):
    room.start_bots("finger", seats=2)
    return room.finished_game()


def games_with(past, player):
    return [game.id for game in past.history.all(Filter(player=[player]))]


def test_a_deleted_or_undone_game_counts_for_nobody(past):
    for name in "abc":
        past.play(name, "mia", "opa")
    past.amend(DeleteGame(game="a"))
    past.undo("c")
    assert games_with(past, "mia") == ["b"]
    assert (past.history.games_of(["opa"]), past.history.together("mia", "opa")) == ({"opa": 1}, 1)


def test_an_amendment_of_what_is_not_there_changes_nothing(past):
    past.play("a", "mia", "opa")
    before = list(past.history.all())
    past.amend(DeleteGame(game="x"))
    past.amend(RedateGame(game="x", started=NOON))
    past.amend(MergePlayers(player="x", into="mia"))
    past.amend(ForgetPlayer(player="x"))
    assert list(past.history.all()) == before


def test_a_merge_moves_games_and_head_starts_and_counts_a_shared_game_once(past):
    past.play("alone", "twin", "opa", head_start_ms={"twin": 300, "opa": 100})
    past.play("both", "mia", "twin", head_start_ms={"twin": 300, "mia": 500})
    past.amend(MergePlayers(player="twin", into="mia"))
    alone, both = past.history.all()
    assert alone.options["head_start_ms"] == {"mia": 300, "opa": 100}
    assert ([seated.id for seated in both.players], both.options["head_start_ms"]) == (
        ["mia"] * 2,
        {"mia": 500},
    )
    assert past.history.games_of(["mia", "twin"]) == {"mia": 2, "twin": 0}
    past.amend(DeleteGame(game="both"))
    assert games_with(past, "mia") == ["alone"]


def test_a_forgotten_players_moves_stay_under_somebody(past, room, parent):
    mia, opa = (room.dashboard.players.add(name, guest=False) for name in ("Mia", "Opa"))
    past.play("a", mia, opa, "stranger", opa)
    past.amend(ForgetPlayer(player=mia))
    assert parent.api("GET", "/games/a")["players"][:2] == [
        {"seat": 0, "id": mia, "name": "Somebody", "forgotten": True},
        {"seat": 1, "id": opa, "name": "Opa"},
    ]
    (result,) = Markup(parent.get("/admin/history?lang=de").text).of_class("result")
    assert result.text == "Jemand (2) 4 Opa 3 Jemand 2 Opa 1"
    assert games_with(past, mia) == []


def test_a_forgotten_player_is_drawn_with_nobodys_picture(room, parent):
    tv, phones = gather(room, "finger", "Mia", "Opa")
    tv.act("start_game")
    win_a_card(tv, phones)
    tv.act("stop_game")
    game = room.finished_game(tv.screen.table)
    mia, opa = (room.dashboard.players.profile(seated.id) for seated in game.players)
    parent.api("DELETE", f"/players/{mia.id}", 204)
    for path in ("", f"/{game.id}", f"/{game.id}/replay", f"/{game.id}/delete"):
        links = Markup(parent.get(f"/admin/history{path}").text).values("href")
        pictures = {link for link in links if link.startswith("#avatar-")}
        assert pictures == {"#avatar-somebody", f"#avatar-{opa.avatar}"}


def test_a_date_is_corrected_on_the_rooms_clock_and_the_game_keeps_its_place(room, parent, game):
    room.start_bots("finger", seats=2, table="later")
    later = room.finished_game("later")
    with in_berlin():
        done = parent.post(f"/admin/history/{later.id}", data={"started": "2020-07-01T00:30"})
        page = Markup(parent.get(done.headers["location"]).text)
    assert "2020-07-01T00:30" in page.values("value")
    assert page.of_class("done")
    assert not page.of_class("no-pin")
    first, second = room.dashboard.history.all()
    assert (first, second) == (game, later.but(started=datetime.fromisoformat("2020-06-30T22:30Z")))


@pytest.mark.parametrize("offset", ["+02:00", "+01:00"])
def test_in_the_hour_that_autumn_repeats_a_game_moves_only_as_far_as_it_is_told(room, parent, game, offset):
    def started_after(typed):
        assert parent.post(f"/admin/history/{game.id}", data={"started": typed}).status_code == 303
        return room.dashboard.history.find(game.id).started

    started = datetime.fromisoformat(f"2025-10-26T02:30:17{offset}")
    parent.api("PATCH", f"/games/{game.id}", json={"started": started.isoformat()})
    with in_berlin():
        (shown,) = Markup(parent.get(f"/admin/history/{game.id}").text).values("value")
        assert started_after(shown) == started
        assert started_after("2025-10-26T02:35") == started.replace(minute=35, second=0)


def test_a_time_that_spring_skips_is_refused(room, parent, game):
    with in_berlin():
        response = parent.post(f"/admin/history/{game.id}", data={"started": "2025-03-30T02:30"})
    assert "clocks went forward" in Markup(response.text).of_class("refusal")[0].text
    assert room.dashboard.history.find(game.id) == game


def test_digits_are_never_taken_for_seconds_since_1970(room, parent, game):
    for digits in ("20260131", 20260131, "2026", "31.1", "0"):
        parent.api("PATCH", f"/games/{game.id}", 422, json={"started": digits})
    assert room.dashboard.history.find(game.id) == game
    parent.api("GET", "/games?from=0", 422)
    day = f"{game.started.astimezone():%Y%m%d}"
    assert len(parent.api("GET", f"/games?from={day}&to={day}")["games"]) == 1


def test_health_does_not_blame_the_clock_for_a_date_that_a_parent_gave(parent, game):
    parent.api("PATCH", f"/games/{game.id}", json={"started": "2062-01-31T19:00Z"})
    findings = parent.api("GET", "/health")["findings"]
    assert [each for each in findings if (each["area"], each["level"]) == ("clock", "problem")] == []


def test_a_date_that_cannot_be_comes_back_as_it_was_typed(room, parent, game):
    for typed in ("", "soon", "2026-02-30T10:00", "0001-01-01T00:00", "9999-12-31T23:59", "1900-01-01T12:00"):
        response = parent.post(f"/admin/history/{game.id}", data={"started": typed})
        page = Markup(response.text)
        assert (response.status_code, page.values("value")) == (422, [typed])
        assert "between 1970 and 2199" in page.of_class("refusal")[0].text
    assert room.dashboard.history.find(game.id) == game


def test_a_refused_date_comes_back_on_a_page_whose_language_can_be_changed(parent, game):
    *_, address = Markup(parent.get(f"/admin/history/{game.id}").text).values("action")
    refused = parent.post(address, data={"started": "soon"})
    assert "?lang=de" in Markup(refused.text).values("href")
    assert "Punktezettel" in parent.get(address + "?lang=de").text


def test_the_api_corrects_a_date_and_deletes_a_game(room, parent, game):
    path = f"/games/{game.id}"
    assert (
        parent.api("PATCH", path, json={"started": "2025-12-24T18:00+01:00"})["started"]
        == "2025-12-24T17:00:00Z"
    )
    for bad in ("2025-12-24T18:00", "0001-01-01T00:00+23:59", "9999-12-31T23:59-23:59"):
        parent.api("PATCH", path, 422, json={"started": bad})
    parent.api("DELETE", path, 204)
    for method, rest in [("DELETE", ""), ("GET", ""), ("GET", "/sheet"), ("GET", "/replay")]:
        parent.api(method, path + rest, 404)
    parent.api("PATCH", path, 404, json={"started": "2025-12-24T18:00Z"})
    parent.api("DELETE", "/games/no%00id", 404)
    assert room.dashboard.history.last_wording(game.rounds[0]["card"]) is None


def test_the_page_asks_before_it_deletes(room, parent, game):
    assert "cannot be brought back" in parent.get(f"/admin/history/{game.id}/delete").text
    assert room.dashboard.history.find(game.id)
    done = parent.post(f"/admin/history/{game.id}/delete")
    assert "has been deleted" in parent.get(done.headers["location"]).text
    assert room.dashboard.history.count() == 0


def test_a_game_that_does_not_count_is_kept_and_marked_until_that_is_taken_back(room, parent, game):
    def marks():
        return (
            bool(Markup(parent.get("/admin/history").text).of_class("uncounted")),
            not parent.api("GET", "/games")["games"][0]["counts"],
            '"counts":false' in parent.get("/api/games/export").text,
            parent.get("/api/games/export?format=csv").text.strip().endswith(",false"),
        )

    def press(button):
        forms = Markup(parent.get(f"/admin/history/{game.id}").text).elements
        (form,) = (each for each in forms if each.tag == "form" and button in each.text)
        assert parent.post(form.attributes["action"]).status_code == 303

    press("don’t count it")
    assert all(marks())
    assert parent.api("GET", f"/games/{game.id}/sheet")["rounds"]
    press("Let it count again")
    assert not any(marks())
    assert room.dashboard.history.find(game.id) == game


def test_a_game_goes_on_not_counting_after_an_undo_and_a_new_date(room, parent):
    game = room.win_at_finger(seats=2).game.id
    assert not parent.api("PATCH", f"/games/{game}", json={"counts": False})["counts"]
    room.do(Undo(verdict=room.table.last_verdict))
    room.answer(Verdict(done=True))
    assert not parent.api("PATCH", f"/games/{game}", json={"started": NOON.isoformat()})["counts"]


@pytest.mark.parametrize("body", [{}, {"counts": None}, {"counts": "no"}, {"count": False}])
def test_a_correction_that_says_nothing_clear_is_refused(past, parent, body):
    past.play("a", "mia", "opa")
    parent.api("PATCH", "/games/a", 422, json=body)
