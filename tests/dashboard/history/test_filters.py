from datetime import UTC, datetime
from urllib.parse import parse_qsl

import pytest
from sqlalchemy import text

from ghostroom_dashboard.history.filters import Filter
from tests.support.history import in_berlin
from tests.support.markup import Markup
from tests.support.visitor import Visitor


def found(past, **given):
    wanted = Filter(**given)
    games = [game.id for game in past.history.all(wanted)]
    assert [game.id for game in past.history.latest_summaries(0, 100, wanted)] == games[::-1]
    return " ".join(games)


def listed(page):
    links = Markup(page.text).elements
    return [link.attributes["href"].rpartition("/")[2] for link in links if link.text == "Score sheet"]


def test_each_filter_narrows_the_games_and_they_combine(past):
    past.play("a", "mia", "opa")
    past.play("b", "mia", "ben", game="finger", house_rules=["fair_turns"])
    past.play("c", "ben", "opa", "mia", house_rules=["head_start"])
    past.play("d", "bot-1", "bot-2", simulated=True, how="round_limit")
    past.play("e", "opa", "ben", how="stopped", house_rules=["everyone_scores"])
    assert found(past) == found(past, player=[""], game="", preset="") == "a b c d e"
    assert found(past, player=["mia"]) == found(past, player=["mia", "mia"]) == "a b c"
    assert found(past, player=["mia", "opa"]) == "a c"
    assert found(past, player=["mia", "opa", "ben"]) == "c"
    assert found(past, game="finger") == "b"
    presets = ("classic", "family", "head_start", "stopped")
    assert [found(past, preset=preset) for preset in presets] == ["a d", "b", "c", "e"]
    assert (found(past, simulated=True), found(past, simulated=False)) == ("d", "a b c e")
    assert found(past, player=["opa"], game="grab", preset="classic", simulated=False) == "a"
    assert found(past, player=["nobody"]) == found(past, game="chess") == ""


def test_days_are_the_rooms_own_even_when_the_clocks_change(past):
    for name, time in {
        "a": "28 22:59:59",
        "b": "28 23:00:00",
        "c": "29 21:59:59",
        "d": "29 22:00:00",
    }.items():
        past.play(name, "mia", "opa", at=datetime.fromisoformat(f"2026-03-{time}Z"))
    with in_berlin():
        assert found(past, **{"from": "2026-03-29", "to": "2026-03-29"}) == "b c"
        assert found(past, player=["mia"], to="2026-03-28") == "a"
        assert found(past, **{"from": "0001-01-01", "to": "9999-12-31"}) == "a b c d"
        assert found(past, **{"from": "9999-12-31"}) == found(past, to="0001-01-01") == ""


@pytest.mark.parametrize("players", [[], ["mia"], ["mia", "opa"]])
def test_a_filter_reads_only_indexes_and_sorts_nothing(past, players):
    places = Filter(player=players, game="grab", preset="family", simulated=False, to="2026-01-01").places()
    query = places.order_by("place").compile(compile_kwargs={"literal_binds": True})
    with past.database.connect() as connection:
        plan = [row.detail for row in connection.execute(text(f"EXPLAIN QUERY PLAN {query}"))]
    reads = [step for step in plan if step not in ("MERGE (INTERSECT)", "LEFT", "RIGHT")]
    assert len(reads) == len(players) + 1
    assert all("USING COVERING INDEX" in step for step in reads), plan


def test_paging_keeps_the_filters_on_the_page_and_in_the_api(past, parent):
    for number in range(42):
        past.play(f"g{number}", "mia", "opa" if number % 2 else "ben")
    first = parent.get("/admin/history?player=mia&player=opa&game=grab&preset=&from=&to=2026-03-01")
    assert listed(first) == [f"g{number}" for number in range(41, 1, -2)]
    (older,) = (link.attributes["href"] for link in Markup(first.text).elements if link.text == "Older")
    kept = [("player", "mia"), ("player", "opa"), ("game", "grab"), ("to", "2026-03-01")]
    assert parse_qsl(older[1:]) == [*kept, ("page", "2")]
    second = parent.get("/admin/history" + older)
    assert listed(second) == ["g1"]
    assert "Older" not in second.text

    assert parent.api("GET", "/games", params=kept)["next_page"] == 2
    last = parent.api("GET", "/games" + older)
    assert ([game["id"] for game in last["games"]], last["next_page"]) == (["g1"], None)
    assert parent.api("GET", "/games?page=1000000000") == {"games": [], "next_page": None}


def test_a_page_shows_a_time_on_the_day_that_finds_it(past, parent):
    past.play("late", "mia", "opa", at=datetime(2026, 7, 1, 22, 30, tzinfo=UTC))
    with in_berlin():
        page = parent.get("/admin/history?from=2026-07-02")
    assert Markup(page.text).values("datetime") == ["2026-07-02T00:30:00+02:00"]
    assert "2026-07-02 00:30" in page.text


def test_the_menu_has_the_regulars_and_no_guest_but_one_who_was_asked_for(room, parent):
    players = room.dashboard.players
    _, ben, _ = (
        players.add("Mia", guest=False),
        players.add("Ben", guest=True),
        players.add("Eve", guest=True),
    )

    def offered(address):
        menu = next(each for each in Markup(parent.get(address).text).elements if each.tag == "select")
        return [text for text in menu.texts if text.strip()]

    assert offered("/admin/history?game=grab") == ["Anybody", "Mia"]
    assert offered(f"/admin/history?player={ben}") == ["Anybody", "Mia", "Ben"]


@pytest.mark.parametrize("query", ["preset=wild", "from=yesterday", "player=a/b", "page=0", "simulated=2"])
def test_a_filter_that_cannot_be_read_is_refused(parent, query):
    assert query.partition("=")[0] in parent.api("GET", f"/games?{query}", 422)["reason"]
    assert parent.get(f"/admin/history?{query}").status_code == 422


def test_with_no_pin_nothing_can_be_read_changed_or_carried_off(past, room):
    past.play("a", "mia", "opa")
    visitor = Visitor(room)
    assert "No PIN is set yet" in visitor.get("/admin/history", follow_redirects=True).text
    for path in ("a", "export/games.csv", "export/games.jsonl", "a/replay", "a/delete"):
        assert visitor.get(f"/admin/history/{path}").headers["location"].startswith("/pin")
    for path in ("a", "a/delete"):
        assert visitor.post(f"/admin/history/{path}").headers["location"].startswith("/pin")


def test_the_list_opens_on_every_real_game_and_offers_simulated_ones_only_if_there_are_both(past, parent):
    past.play("bots", "bot-1", "bot-2", simulated=True)
    page = parent.get("/admin/history")
    assert (listed(page), "Real or simulated" in page.text) == (["bots"], False)

    past.play("classic", "mia", "opa")
    past.play("family", "mia", "opa", house_rules=["everyone_scores"])
    page = parent.get("/admin/history")
    assert (listed(page), "Real or simulated" in page.text) == (["family", "classic"], True)
    assert listed(parent.get("/admin/history?player=bot-1")) == ["bots"]
    assert listed(parent.get("/admin/history?simulated=both&preset=all")) == ["family", "classic", "bots"]
    assert len(parent.api("GET", "/games")["games"]) == 3
