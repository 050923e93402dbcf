import re
from contextlib import closing
from datetime import UTC, datetime
from shutil import copytree

import pytest

from ghostroom_ops.demo.history import fill_history
from ghostroom_shared.contracts.commands import StopGame, Undo
from tests.support.family import gather, play_to_a_win, player_of, spin
from tests.support.markup import Markup
from tests.support.parent import Parent
from tests.support.room import Room

PAGES = [f"/admin/statistics{topic}" for topic in ("", "/records", "/finger", "/grab")]


@pytest.fixture(scope="module")
def past(tmp_path_factory):
    folder = tmp_path_factory.mktemp("past")
    fill_history(folder, 24, now=datetime(2026, 1, 31, 18, tzinfo=UTC))
    return folder


@pytest.fixture
def demo(past, tmp_path):
    """A parent in a room whose games are all simulated."""
    with closing(Room(copytree(past, tmp_path / "demo"))) as room:
        yield Parent(room)


def read(parent, path, **parameters):
    response = parent.get(path, params=parameters)
    assert response.status_code == 200
    return Markup(response.text)


def rows(page):
    return [each.text for each in page.elements if each.tag == "tr"]


def test_a_new_room_invites_to_a_first_game(parent):
    for path in PAGES:
        assert "Nothing to count yet" in read(parent, path).text
    assert parent.api("GET", "/statistics")["games"] == 0


def test_a_game_counts_the_moment_it_is_won_and_no_longer_once_that_is_undone(room, parent):
    name = "<i>Mia & %s"
    tv, phones = gather(room, "finger", name, "Opa")
    tv.act("start_game")
    performer = spin(tv, phones)[0]
    swapped = tv.table.game.board
    performer.act("chosen", move="swap")
    performer.act("chosen", move="dare")
    tv.act("verdict", done=True)
    play_to_a_win(tv, phones)

    found = parent.api("GET", "/statistics")
    winner = player_of(phones[tv.table.game.ending.winners[0]])
    assert found["evening"]["players"][0] == {"player": winner, "games": 1, "wins": 1}
    assert sorted(found["names"].values()) == [name, "Opa"]
    assert found["wordings"] == {swapped["round"]["card"]: swapped["wording"]}

    wins, records, finger = (read(parent, path, player="") for path in PAGES[:3])
    assert "Tonight" in wins.text
    assert f"/admin/history/{tv.table.game.id}" in records.values("href")
    assert f"/admin/cards/{swapped['round']['card']}" in finger.values("href")
    assert swapped["wording"]["dare"] in finger.text
    for page in (wins, records, finger, read(parent, PAGES[0], player=player_of(phones[0]))):
        assert name in page.text
        assert "i" not in {each.tag for each in page.elements}
        assert not page.of_class("simulated")

    room.do(Undo(verdict=tv.table.last_verdict), table=tv.table.id)
    assert parent.api("GET", "/statistics")["games"] == 0


@pytest.mark.parametrize("game", ["finger", "grab"])
def test_a_game_that_is_stopped_before_its_first_round_is_left_out(room, parent, game):
    room.start_game(game)
    room.do(StopGame(game=room.table.game.id))
    for path in (*PAGES[:2], f"{PAGES[0]}/{game}"):
        assert "Nothing to count yet" in read(parent, path).text


def test_every_chart_has_a_name_and_its_numbers_in_a_table(demo):
    player = demo.api("GET", "/statistics")["players"][0]["player"]
    for path in (PAGES[0], *PAGES[2:]):
        for focus in ("", player):
            html = demo.get(path, params={"player": focus, "lang": "de"}).text
            panels = [Markup(each) for each in html.split("<section")[1:] if 'class="chart"' in each]
            assert len(panels) >= 2
            for panel in panels:
                assert all(chart.attributes["aria-label"] for chart in panel.of_class("chart"))
                assert len(rows(panel)) >= 2


def test_the_tables_hold_the_apis_numbers(demo):
    found = demo.api("GET", "/statistics?game=finger&preset=all")
    career, seat = found["players"][0], found["finger"]["picks_by_seat"][0]
    name, ratings = found["names"][career["player"]], ", ".join(map(str, career["ratings"]))
    assert f"{name}{career['rating']}{ratings}" in rows(read(demo, PAGES[0], game="finger"))
    assert f"Seat 1{seat['picked']}{seat['expected']:.1f}{2 * seat['spread']:.1f}" in rows(
        read(demo, PAGES[2])
    )


def test_simulated_games_are_labelled_and_an_empty_page_leads_to_where_the_games_are(demo):
    assert read(demo, PAGES[0]).of_class("simulated")
    empty = read(demo, PAGES[3], simulated="false", game="", preset="", per="")
    assert "24 other games are counted apart" in empty.text
    assert sum(int(each.text) for each in empty.of_class("count")) == 24
    ways = [link for link in empty.values("href") if "simulated=True" in link]
    assert ways
    for link in ways:
        assert Markup(demo.get(link if link.startswith("/") else PAGES[3] + link).text).of_class("simulated")


@pytest.mark.parametrize("per", ["evening", "month", "year"])
def test_the_periods_can_be_chosen(demo, per):
    periods = demo.api("GET", f"/statistics?per={per}&preset=all")["periods"]
    assert {f"{each['name']}{each['games']}" for each in periods} <= set(rows(read(demo, PAGES[0], per=per)))


def test_a_player_who_has_not_played_is_told_so(demo):
    newcomer = demo.room.dashboard.players.add("Nele", guest=True)
    assert "Nele has not finished a game of this kind yet" in read(demo, PAGES[0], player=newcomer).text


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/admin/statistics?player=nobody", 404),
        ("/admin/statistics/chess", 404),
        ("/admin/statistics?game=chess", 404),
        ("/admin/statistics?preset=mixed", 422),
        ("/api/statistics?game=chess", 404),
        ("/api/statistics?player=%00", 422),
        ("/api/statistics?per=century", 422),
    ],
)
def test_what_cannot_be_counted_is_refused(parent, path, status):
    assert parent.get(path).status_code == status


def test_without_scoring_the_page_says_so_rather_than_show_nothing(room, parent):
    room.kill("scoring")
    response = parent.get(PAGES[0])
    assert (response.status_code, "The scoring service is not answering" in response.text) == (503, True)


def test_a_family_that_only_plays_family_rules_sees_its_games_at_once(room, parent):
    tv, phones = gather(room, "finger", "Mia", "Opa", house_rules=["fair_turns"], goal=1)
    tv.act("start_game")
    play_to_a_win(tv, phones)
    page = read(parent, PAGES[0])
    assert all(words in page.text for words in ("Tonight", "Ratings: Family", "the evening before"))
    assert "Real or simulated" not in page.text
    assert parent.api("GET", "/statistics")["games"] == 0
    room.start_bots("grab")
    room.finished_game()
    assert "Real or simulated" in read(parent, PAGES[0]).text


def test_a_childs_page_has_their_figures_and_names_nobody_else(demo):
    names = {each["name"]: each["id"] for each in demo.api("GET", "/players")["players"]}
    pip = names.pop("Pip")
    assert f"/admin/statistics/players/{pip}?simulated=true" in read(demo, PAGES[0]).values("href")
    figures, text = (
        demo.api("GET", f"/statistics/players/{pip}"),
        read(demo, f"{PAGES[0]}/players/{pip}").text,
    )
    assert all(
        f"{number} {what}" in text
        for number, what in [(figures["games"], "games"), (figures["finger"]["dares"], "dares")]
    )
    assert [name for name in names if name in text] == []
    assert demo.get(f"{PAGES[0]}/players/a-stranger").status_code == 404


def test_any_two_are_compared_head_to_head(demo):
    one, other, *_ = (each["player"] for each in demo.api("GET", "/statistics?preset=all")["players"])
    pairs = demo.api("GET", f"/statistics?preset=all&player={one}&other={other}")["pair"]
    tiles = read(demo, f"{PAGES[0]}/head-to-head", player=one, other=other).of_class("tiles")
    assert len(pairs) == 2
    assert [re.findall(r"\d+", each.text) for each in tiles] == [
        [str(n) for n in (each["ahead"], each["games"] - each["ahead"] - each["behind"], each["behind"])]
        for each in pairs
    ]
    assert "Choose two players" in read(demo, f"{PAGES[0]}/head-to-head").text


def test_the_calendar_leads_to_the_podium_of_every_evening(demo):
    evenings = [each["date"] for each in demo.api("GET", "/statistics/year?year=2025")["evenings"]]
    links = [
        each for each in read(demo, f"{PAGES[0]}/calendar", year=2025).values("href") if "podium" in each
    ]
    assert [link.split("/")[-2] for link in links] == evenings != []
    assert "points" in Markup(demo.get(links[0]).text).text


def test_the_year_book_has_a_leaf_for_each_child_and_none_for_a_grown_up(demo):
    leaves = read(demo, f"{PAGES[0]}/years/2025").of_class("child-leaf")
    assert [re.search(r"(\w+)’s year", leaf.text)[1] for leaf in leaves] == ["Pip", "Lotte", "Theo"]
    assert "No game in 1999" in read(demo, f"{PAGES[0]}/years/1999").text
