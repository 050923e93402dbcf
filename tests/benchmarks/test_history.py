"""A sample of `ops/bench history`."""

import asyncio

import pytest

from benchmarks.history import MAX_KB_PER_GAME, kb_per_game, measure, unvisited
from benchmarks.large_history import play_a_year, store_years
from benchmarks.sitemap import explore
from ghostroom_ops.data.access import open_history
from ghostroom_ops.demo.command import set_demo_pin
from ghostroom_ops.supervisor.restarts import GHOSTROOM
from ghostroom_shared.errors import Problem


def todays_room(folder, games_a_year, years, seed):
    """Stands in for release 0.1.0, which would have to be installed."""
    store_years(play_a_year(games_a_year, seed), {folder: years})
    asyncio.run(set_demo_pin(folder))
    return GHOSTROOM


@pytest.mark.slow
def test_every_admin_page_is_found_and_answers_in_both_rooms():
    findings = asyncio.run(measure(games_a_year=24, years=(2, 3), requests=1, earlier_room=todays_room))

    assert (findings.figures["games_compared_with"], findings.figures["games"]) == (48, 72)
    assert findings.figures["pages"] > 50
    assert 0 < findings.figures["growth"] <= findings.figures["worst_growth"]
    assert f"→ {findings.figures['slowest_page_p95_ms']:5.1f} ms" in findings.table[1][1]
    ours, theirs = (findings.figures[f"{whose}slowest_page_p95_ms"] for whose in ("", "baseline_"))
    assert findings.figures["over_baseline"] == pytest.approx(ours / theirs, rel=0.05)


@pytest.mark.slow
def test_a_whole_game_takes_at_most_40_kb_over_all_five_files():
    by_file = kb_per_game(200)

    assert len(by_file) == 5
    assert sum(by_file.values()) <= MAX_KB_PER_GAME == 40, by_file


def test_a_route_that_no_link_leads_to_is_noticed():
    missed = unvisited(["/admin/history?page=2", "/admin/history/abc"])

    assert {"/admin/devices", "/admin/history/{game_id}/replay"} <= set(missed)
    assert not {"/admin/history", "/admin/history/{game_id}"} & set(missed)


@pytest.mark.slow
def test_each_year_has_the_same_games_and_regulars_but_its_own_dates_and_guests(tmp_path):
    year = play_a_year(24, seed=2)
    store_years(year, {tmp_path: 2})
    with open_history(tmp_path) as history:
        games = list(history.all())
    earlier, later = (
        {player.id for game in half for player in game.players} for half in (games[:24], games[24:])
    )

    assert [game.rounds for game in games[:24]] == [game.rounds for game in games[24:]]
    assert [game.started for game in games] == sorted({game.started for game in games})
    assert len(later - earlier) == len(year.guests) > 0
    assert "Somebody" not in {player.name for game in games for player in game.players}


def test_links_and_every_choice_of_a_form_are_followed_once_for_each_kind():
    html = """<a href="/admin/a/ann">Ann</a> <a href="/admin/a/ben">Ben</a> <a href="/pin">PIN</a>
        <form action="/admin/a"><input type="hidden" name="page" value="3"><input name="q">
          <select name="game"><option value="">All<option value="grab">Grab</select></form>
        <form method="post" action="/admin/delete"><button name="sure" value="yes"></button></form>"""

    assert explore(lambda _: html, ["/admin/a"], {"ann": "PLAYER", "ben": "PLAYER"}) == {
        "/admin/a": "/admin/a",
        "/admin/a/PLAYER": "/admin/a/ann",
        "/admin/a?page=N&q=a": "/admin/a?page=3&q=a",
        "/admin/a?game=grab&page=N": "/admin/a?game=grab&page=3",
        "/admin/a?game=grab&page=N&q=a": "/admin/a?game=grab&page=3&q=a",
    }


def test_pages_without_end_are_reported_rather_than_followed():
    with pytest.raises(Problem, match="no end"):
        explore(lambda address: f'<a href="{address}x">On</a>', ["/admin/x"], {})
