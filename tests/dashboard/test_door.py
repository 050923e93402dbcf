import asyncio
import re

import pytest
from fastapi.routing import iter_route_contexts
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from ghostroom_dashboard.web.app import create_app
from ghostroom_dashboard.web.door import LARGEST_BODY
from tests.support.family import gather
from tests.support.markup import Markup
from tests.support.parent import PIN
from tests.support.visitor import Visitor


def guarded_routes(room):
    found = {
        (method, re.sub(r"\{[^}]+\}", "some", route.path))
        for route in iter_route_contexts(create_app(room.dashboard).routes)
        if re.match("/(admin|api)", route.path or "")
        for method in route.methods or ()
    }
    assert {("GET", "/admin/devices"), ("DELETE", "/api/players/some")} < found
    return found - {("POST", "/api/session")}


def open_to(visitor):
    def is_turned_away(response):
        return response.status_code == 401 or response.headers.get("location", "").startswith("/pin?")

    routes = guarded_routes(visitor.room)
    return {route for route in routes if not is_turned_away(asyncio.run(visitor.request(*route)))}


def with_token(room, token):
    return Visitor(room, headers={"authorization": f"Bearer {token}"})


def test_once_there_is_a_pin_every_route_needs_it(room, parent):
    assert open_to(Visitor(room)) == set()
    assert open_to(Visitor(room, "localhost:8765", "127.0.0.1")) == set()
    assert open_to(with_token(room, PIN)) == set()


def test_until_then_only_the_history_and_the_devices_are_open(room):
    paths = ("/admin", "/admin/history", "/admin/history/some", "/admin/devices")
    assert open_to(Visitor(room)) == {("GET", path) for path in paths}


def test_playing_and_the_manual_need_no_pin(room, parent):
    for path in ("/", "/pin", "/docs", "/openapi.json"):
        assert Visitor(room).get(path).status_code == 200


def test_the_pin_leads_on_to_the_page_that_was_wanted(room, parent):
    visitor, wanted = Visitor(room), "/admin/players?q=J%C3%B6rg+%26+Co"
    pin_page = visitor.get(wanted).headers["location"]
    assert visitor.post(pin_page, data={"pin": PIN}).headers["location"] == wanted
    assert visitor.get(wanted).status_code == 200


def test_whoever_lacks_the_pin_can_go_back_to_their_table_and_not_to_the_locked_page(room, parent):
    def back(visitor):
        return Markup(visitor.get("/pin?next=/admin/cards").text).values("href")[-1]

    child, table = Visitor(room), f"/play/{gather(room, 'finger')[0].screen.table}"
    assert (back(parent), back(child)) == ("/admin/cards", "/")
    child.get(table)
    assert back(child) == table


def test_a_program_gets_a_token_for_the_pin_and_can_give_it_back(room, parent):
    program = with_token(room, Visitor(room).post("/api/session", json={"pin": PIN}).json()["token"])
    assert program.get("/api/players").status_code == 200
    assert asyncio.run(program.request("DELETE", "/api/session")).status_code == 204
    assert program.get("/api/players").status_code == 401


def test_guesses_through_the_api_count_with_those_on_the_page(room, parent):
    guesser = Visitor(room)
    for _ in range(3):
        guesser.post("/pin", data={"pin": "0000"})
    answers = [guesser.post("/api/session", json={"pin": pin}) for pin in ("1111", "2222", PIN)]
    assert [answer.status_code for answer in answers] == [403, 429, 429]
    assert answers[-1].headers["retry-after"] == "30"


@pytest.mark.parametrize("sign", [{"origin": "http://elsewhere.test"}, {"sec-fetch-site": "same-site"}])
def test_another_site_cannot_use_the_parents_cookie(room, parent, sign):
    mia = room.dashboard.players.add("Mia", guest=False)
    assert parent.post(f"/admin/players/{mia}/forget", headers=sign).status_code == 403
    parent.api("DELETE", f"/players/{mia}", 403, headers=sign)
    assert mia in room.dashboard.players


def test_an_oversized_body_is_refused_in_words(room, parent):
    assert "too large" in parent.api("POST", "/players", 413, content=b" " * (LARGEST_BODY + 1))["reason"]
    assert Visitor(room).post("/api/session", content=b" " * 5000).status_code == 413


def test_the_devices_socket_is_behind_the_door_too(room, parent):
    def first_message(**headers):
        client = TestClient(create_app(room.dashboard))
        with client.websocket_connect("/admin/devices", headers=headers) as socket:
            return socket.receive_json()

    cookie = f"ghostroom_browser={parent.cookies['ghostroom_browser']}"
    assert "regions" in first_message(cookie=cookie)
    for headers in ({}, {"cookie": cookie, "origin": "http://elsewhere.test"}):
        with pytest.raises(WebSocketDisconnect):
            first_message(**headers)


def test_a_devices_page_that_is_open_when_it_is_locked_can_do_no_more(room, parent):
    cookie = f"ghostroom_browser={parent.cookies['ghostroom_browser']}"
    client = TestClient(create_app(room.dashboard))
    with client.websocket_connect("/admin/devices", headers={"cookie": cookie}) as socket:
        socket.receive_json()
        parent.post("/pin/lock")
        socket.send_json({"kind": "update_all"})
        assert "PIN" in socket.receive_json()["notice"]
