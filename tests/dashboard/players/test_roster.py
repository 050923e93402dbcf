import asyncio
from contextlib import closing
from itertools import chain, repeat

import pytest

from ghostroom_dashboard.players.ages import today
from ghostroom_dashboard.speech.cache import FOLDER, SpeechCache
from ghostroom_shared.contracts.commands import Refused
from tests.support.family import gather, player_of
from tests.support.markup import Markup

MARKUP = '<img src=x>"&'


def play(room, *names, stop=True):
    """Returns the TV and the players' ids."""
    tv, phones = gather(room, "finger", *names)
    tv.act("start_game")
    if stop:
        tv.act("stop_game")
    return tv, [player_of(phone) for phone in phones]


def names_in_history(room):
    room.wait(1)
    return [[player.name for player in game.players] for game in room.dashboard.history.all()]


def shown(tv):
    return Markup("".join(tv.regions.values())).text


def files_that_know(room):
    files = [file for file in room.settings.data_dir.rglob("*") if file.is_file()]
    return {file.suffix for file in files if b"Zebulon" in file.read_bytes()}


def test_a_profile_is_added_and_changed_whole(parent):
    added = parent.api("POST", "/players", 201, json={"name": "  Oma   Resi ", "age": 18})
    assert added | {"id": 0} == {
        "id": 0, "name": "Oma Resi", "guest": False, "avatar": "fox", "language": None, "age": 18, "games": 0,
        "birth_year": today().year - 18, "stays_seated": False,
    }  # fmt: skip
    changes = {"name": "Resi", "guest": True, "avatar": "owl", "language": "de", "age": None}
    changes |= {"birth_year": None, "stays_seated": True}
    parent.api("PUT", f"/players/{added['id']}", json=changes)
    parent.room.restart("dashboard")
    assert parent.api("GET", "/players") == {"players": [added | changes], "total": 1}


def test_a_new_name_shows_at_once_at_the_table_and_in_old_games(room, parent):
    tv, (mia, _) = play(room, "Mia", "Ben")
    assert parent.api("PUT", f"/players/{mia}", json={"name": "Maria"})["games"] == 1
    assert names_in_history(room) == [["Maria", "Ben"]]
    assert "Maria" in shown(tv)


@pytest.mark.parametrize(
    "bad",
    [{"name": " "}, {"name": "x" * 25}, {"age": 121}, {"avatar": "robot"}, {"language": "fr"}, {"nmae": "A"}],
)
def test_a_bad_detail_changes_nothing(parent, bad):
    mia = parent.api("POST", "/players", 201, json={"name": "Mia"})
    for method, path in (("PUT", f"/players/{mia['id']}"), ("POST", "/players")):
        assert parent.api(method, path, 422, json={"name": "Ben", "guest": True} | bad)["reason"]
    assert parent.api("GET", "/players")["players"] == [mia]


def test_a_refused_form_keeps_what_was_typed(parent):
    page = parent.post("/admin/players", data={"name": "Mia"}).headers["location"]
    refused = parent.post(page + "?lang=de", data={"name": "x" * 25, "age": "10", "language": ""})
    form = Markup(refused.text)
    assert refused.status_code == 422
    assert "24" in form.of_class("refusal")[0].text
    assert "x" * 25 in form.values("value")
    assert "10" in form.values("value")
    assert parent.post(page, data={"name": "Mia", "age": "old"}).status_code == 422


def test_regulars_come_first_then_the_latest_guests_and_a_search_ignores_case(room, parent):
    for name, guest in [("Jörg", True), ("Mia", False), ("JÖRN", True), ("Björn", False)]:
        room.dashboard.players.add(name, guest)

    def listed(**query):
        return [each["name"] for each in parent.api("GET", "/players", params=query)["players"]]

    assert listed() == ["Mia", "Björn", "JÖRN", "Jörg"]
    assert listed(q="jör") == ["Björn", "JÖRN", "Jörg"]
    assert listed(guest=True, skip=1) == ["Jörg"]


def test_a_merge_gives_the_games_and_missing_details_to_the_profile_that_is_kept(room, parent):
    _, (typo, _) = play(room, "Mai", "Ben")
    _, (mia, _) = play(room, "Mia", "Ben")
    parent.api(
        "PUT", f"/players/{typo}", json={"name": "Mai", "age": 10, "language": "de", "stays_seated": True}
    )
    before = parent.api("PUT", f"/players/{mia}", json={"name": "Mia", "guest": True, "language": "en"})
    kept = parent.api("POST", f"/players/{typo}/merge", json={"into": mia})
    gained = {"age": 10, "birth_year": today().year - 10, "stays_seated": True}
    assert kept == before | gained | {"games": 2, "guest": False}
    assert names_in_history(room) == [["Mia", "Ben"], ["Mia", "Ben"]]
    parent.api("GET", f"/players/{typo}", 404)


def test_two_who_have_played_each_other_are_not_merged(room, parent):
    _, (mia, ben) = play(room, "Mia", "Ben")
    assert "each other" in parent.api("POST", f"/players/{mia}/merge", 422, json={"into": ben})["reason"]
    parent.api("POST", f"/players/{mia}/merge", 422, json={"into": mia})
    parent.api("POST", f"/players/{mia}/merge", 404, json={"into": "bot-1"})
    assert names_in_history(room) == [["Mia", "Ben"]]


def test_a_forgotten_name_is_in_no_file_and_on_no_screen(room, parent):
    tv, (gone, _) = play(room, "Zeb", "Ben")
    parent.api("PUT", f"/players/{gone}", json={"name": "Zebulon"})
    parent.api("PUT", f"/players/{gone}", json={"name": "Zebulon the Great"})
    SpeechCache(room.settings.data_dir / FOLDER).keep("Zebulon wins!", "en", "voice", b"Zebulon wins!")
    assert files_that_know(room) >= {".wav", ".db-wal"}
    parent.api("DELETE", f"/players/{gone}", 204)
    assert files_that_know(room) == set()
    assert names_in_history(room) == [["Somebody", "Ben"]]
    assert "Zebulon" not in shown(tv)
    assert "Ben" in shown(tv)


def test_a_name_that_a_stalled_download_keeps_in_the_journal_goes_when_that_ends(room, parent):
    play(room, "Mia", "Ben")
    gone = parent.api("POST", "/players", 201, json={"name": "Zebulon"})["id"]
    with closing(room.dashboard.history.all()) as download:
        next(download)
        parent.api("DELETE", f"/players/{gone}", 204)
        room.wait(3)
        assert files_that_know(room)
    room.wait(2)
    assert files_that_know(room) == set()


def test_a_player_whom_rules_forgets_after_the_page_has_given_up_leaves_no_trace_either(room, parent):
    gone = room.dashboard.players.add("Zebulon", guest=False)
    SpeechCache(room.settings.data_dir / FOLDER).keep("Zebulon wins!", "en", "voice", b"Zebulon wins!")
    delays = chain([0], repeat(12))  # the first only asks whether rules is there
    room.network.delays = lambda path: [next(delays) if "amend/request" in path else 0]
    assert parent.api("DELETE", f"/players/{gone}", 202)["status"] == "pending"
    room.wait(5)
    assert files_that_know(room) == set()


def test_two_profiles_merged_into_each_other_at_once_leave_one(room):
    mai, mia = (room.dashboard.players.add(name, guest=False) for name in ("Mai", "Mia"))

    async def merge_both_ways():
        roster = room.dashboard.roster
        both = asyncio.gather(roster.merge(mai, mia), roster.merge(mia, mai), return_exceptions=True)
        while not both.done():
            await asyncio.sleep(0)
            room.wait(0.05)
        return both.result()

    kept, refusal = asyncio.run(merge_both_ways())
    assert [each.id for each in room.dashboard.players] == [kept.id] == [mia]
    assert isinstance(refusal, Refused)


def test_somebody_in_a_game_is_not_forgotten_and_the_page_leads_to_their_table(room, parent):
    tv, (mia, _) = play(room, "Mia", "Ben", stop=False)
    refused = parent.post(f"/admin/players/{mia}/forget")
    assert refused.status_code == 409
    assert f"/play/{tv.screen.table}" in Markup(refused.text).values("href")
    assert room.dashboard.players.name(mia) == "Mia"


def test_nothing_is_forgotten_while_rules_is_down(room, parent):
    mia = room.dashboard.players.add("Mia", guest=False)
    room.kill("rules")
    parent.api("DELETE", f"/players/{mia}", 503)
    assert mia in room.dashboard.players


def test_a_merge_gets_through_a_network_that_loses_and_doubles(room, parent):
    typo, mia = (room.dashboard.players.add(name, guest=False) for name in ("Mai", "Mia"))
    seen = set()

    def first_lost_then_doubled(path):
        is_first = path not in seen
        seen.add(path)
        return [] if is_first else [0, 0.3]

    room.network.delays = first_lost_then_doubled
    parent.api("POST", f"/players/{typo}/merge", json={"into": mia})
    assert [each.name for each in room.dashboard.players] == ["Mia"]
    room.wait(3)
    assert room.dashboard.follower.position == 1


def test_a_name_stays_text_on_every_page_about_players(room, parent):
    one, other = (room.dashboard.players.add(MARKUP, guest=False) for _ in range(2))
    for path in ("", f"?q={MARKUP}", f"/{one}", f"/{one}/forget", f"/{one}/merge?into={other}"):
        page = Markup(parent.get("/admin/players" + path).text)
        assert MARKUP in page.text
        assert "x" not in page.values("src")
