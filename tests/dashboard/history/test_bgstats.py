import json
from datetime import datetime
from urllib.parse import unquote

import pytest

from ghostroom_shared.contracts.amendments import ForgetPlayer, MergePlayers
from tests.support.history import in_berlin
from tests.support.markup import Markup


def play_of(parent, game):
    address, _, data = parent.api("GET", f"/games/{game}/bgstats")["url"].partition("=")
    assert address == "https://app.bgstatsapp.com/createPlay.html?data"
    assert not set(data) & set('&+#= "')
    return json.loads(unquote(data))


def test_the_link_has_the_play_as_of_its_end_in_utc(past, room, parent):
    zoe, opa = (room.dashboard.players.add(name, guest=False) for name in ('Zoë & "Z" #1+', "Opa"))
    past.play("a", zoe, opa, at=datetime.fromisoformat("2026-07-02T01:55+02:00"), seconds=400)
    with in_berlin():
        play = play_of(parent, "a")
    assert play == {
        "sourceName": "Ghostroom",
        "sourcePlayId": "a",
        "playDate": "2026-07-02 00:01:40",
        "durationMin": 7,
        "game": {
            "name": "Geistesblitz Junior",
            "sourceGameId": "grab",
            "highestWins": True,
            "noPoints": False,
        },
        "players": [
            {
                "name": 'Zoë & "Z" #1+',
                "sourcePlayerId": zoe,
                "startPlayer": False,
                "winner": True,
                "score": 2,
            },
            {"name": "Opa", "sourcePlayerId": opa, "startPlayer": False, "winner": False, "score": 1},
        ],
    }
    page = Markup(parent.get("/admin/history/a").text)
    assert parent.api("GET", "/games/a/bgstats")["url"] in page.values("href")
    assert "/admin/history/a/bgstats.svg" in page.values("src")
    parent.api("GET", "/games/b/bgstats", 404)


@pytest.mark.parametrize(("seconds", "minutes"), [(None, 0), (0, 1), (89, 1)])
def test_only_a_game_that_was_not_timed_has_no_minutes(past, parent, seconds, minutes):
    past.play("a", "mia", "opa", seconds=seconds)
    assert play_of(parent, "a")["durationMin"] == minutes


def test_a_merged_player_is_sent_once_and_a_forgotten_one_without_their_name(past, room, parent):
    mia, twin, ben = (room.dashboard.players.add(name, guest=False) for name in ("Mia", "Mai", "Ben"))
    past.play("a", twin, mia, ben)
    past.amend(MergePlayers(player=twin, into=mia))
    past.amend(ForgetPlayer(player=ben))
    sent = [(each["name"], each["score"], each["winner"]) for each in play_of(parent, "a")["players"]]
    assert sent == [("Mia", 3, True), ("Somebody", 1, False)]


@pytest.mark.parametrize("letter", ["W", "ß", "鬼", "👻", "e\u0301\u0323\u0302"])
def test_eight_of_the_longest_names_fit_a_code_and_are_whole_in_the_link(past, room, parent, letter):
    names = [f"{seat}{letter * 23}" for seat in range(8)]
    past.play("a", *(room.dashboard.players.add(name, guest=False) for name in names))
    assert parent.get("/admin/history/a/bgstats.svg").headers["content-type"] == "image/svg+xml"
    assert [each["name"] for each in play_of(parent, "a")["players"]] == names
