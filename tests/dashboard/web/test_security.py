import socket
from contextlib import nullcontext

import pytest
from fastapi import Request
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from ghostroom_dashboard.web import limits
from ghostroom_dashboard.web.origins import is_own_host
from ghostroom_shared.errors import Problem
from ghostroom_shared.runtime.settings import load_settings
from tests.support.parent import Parent
from tests.support.visitor import Visitor

OWN = """192.168.1.7:8765 [fe80::1]:8765 localhost raspberrypi Pi.LOCAL:80 pi.local. pi.lan pi.home
pi.home.arpa pi.internal pi.fritz.box pi.speedport.ip attic.example.org play.example.org games.example.org
a.b.example.net"""
STRANGE = """example.org 192.168.1.7.example.org localhost.example.org pi.local.example.org example.box
notfritz.box example.homes arpa.example x.games.example.org example.net badexample.net example.org.
*.example.net example.org@localhost localhost:80@example.org localhost;script-src localhost:x [example.org]
[1] .local"""


def test_the_room_answers_only_to_names_that_no_stranger_can_have(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Attic.example.org")
    listed = "Games.example.org, *.example.net"
    settings = load_settings(public_url="https://play.example.org", allowed_hosts=listed)
    hosts = ["", *OWN.split(), *STRANGE.split()]
    assert [host for host in hosts if is_own_host(host, settings)] == OWN.split()


@pytest.mark.parametrize("listed", ["http://example.org", "example.org:80", "*", "*example.org"])
def test_a_setting_that_is_no_list_of_names_is_refused(listed):
    with pytest.raises(Problem, match="no scheme or port"):
        load_settings(allowed_hosts=listed)


def test_a_strange_name_is_told_of_the_setting_and_gets_no_cookie(room):
    visitor = Visitor(room, "rebound.example.org", headers={"accept-language": "de"})
    assert "Einstellung GHOSTROOM_ALLOWED_HOSTS" in visitor.get("/").text
    assert "GHOSTROOM_ALLOWED_HOSTS" in visitor.get("/api/players").json()["reason"]
    assert not visitor.cookies


def test_a_page_from_the_public_address_may_post_through_a_proxy_that_changes_the_host(room):
    room.dashboard.settings = load_settings(public_url="https://play.example.org")
    origins = ("https://play.example.org", "https://example.org")
    answers = [Visitor(room).post("/pin/lock", headers={"origin": origin}) for origin in origins]
    assert [answer.status_code for answer in answers] == [303, 403]


@pytest.mark.parametrize(
    ("origin", "host", "forwarded", "is_own"),
    [
        ("https://pi.lan:8443", "pi.lan:8443", "", True),
        ("https://pi.lan", "pi.lan:443", "", True),
        ("http://pi.lan", "Pi.lan:80", "", True),
        ("https://pi.lan:8443", "127.0.0.1:8765", "pi.lan:8443", True),
        ("https://example.org", "127.0.0.1:8765", "example.org", False),
        ("https://pi.lan:8443", "pi.lan", "", False),
        ("http://pi.lan", "pi.lan:443", "", False),
        ("null", "pi.lan", "", False),
    ],
)
def test_a_socket_opens_through_a_proxy_or_the_log_tells_what_to_set(
    room, caplog, origin, host, forwarded, is_own
):
    headers = {"origin": origin, "host": host, "x-forwarded-host": forwarded}
    opening = TestClient(room.dashboard.web_app()).websocket_connect("/ws/tv/some", headers=headers)
    with nullcontext() if is_own else pytest.raises(WebSocketDisconnect), opening as page:
        assert "regions" in page.receive_json()
    assert ("GHOSTROOM_PUBLIC_URL" in caplog.text) != is_own


def test_a_browser_asks_again_for_a_script_that_an_upgrade_may_have_changed(room):
    visitor, script = Visitor(room), "/static/js/table.js"
    first = visitor.get(script)
    again = visitor.get(script, headers={"if-none-match": first.headers["etag"]})
    assert again.status_code == 304
    assert [each.headers["cache-control"] for each in (first, again)] == ["no-cache"] * 2
    assert visitor.get("/").headers["cache-control"] == "no-store"


def test_only_a_page_that_tells_no_more_than_its_address_is_compressed(room):
    host, stranger = Parent(room), Visitor(room, peer="192.168.1.31")
    address = host.post("/tables?game=grab").headers["location"]
    page = host.get(address)
    plain = stranger.get(f"{address}?next=guess", headers={"accept-encoding": "identity"})
    assert page.text == plain.text
    assert page.num_bytes_downloaded < plain.num_bytes_downloaded / 3
    assert not any("content-encoding" in host.get(path).headers for path in ("/", "/pin"))


def test_even_a_crash_is_answered_with_the_policy(room):
    app = room.dashboard.web_app()
    app.get("/crash")(lambda: 1 / 0)
    answer = TestClient(app, raise_server_exceptions=False).get("/crash")
    policy = dict(rule.split(" ", 1) for rule in answer.headers["content-security-policy"].split("; "))
    assert answer.status_code == 500
    assert {policy[rule] for rule in ("default-src", "script-src", "form-action")} == {"'self'"}
    assert {policy[rule] for rule in ("object-src", "base-uri", "frame-ancestors")} == {"'none'"}
    assert answer.headers["x-content-type-options"] == "nosniff"
    assert answer.headers["referrer-policy"] == "same-origin"


def test_a_body_that_does_not_tell_its_length_is_counted(room):
    async def read(request: Request):
        return len(await request.body())

    app = room.dashboard.web_app()
    app.post("/new")(read)
    sizes = (limits.LONGEST_FORM, limits.LONGEST_FORM + 1)
    assert [TestClient(app).post("/new", content=iter([b" " * size])).status_code for size in sizes] == [
        200,
        413,
    ]


def test_only_a_backup_may_be_larger_than_other_uploads(parent):
    claimed = {"content-length": str(limits.LARGEST_BODY + 1)}
    assert parent.post("/admin/backups/upload", headers=claimed).status_code != 413
    assert parent.post("/admin/backups", headers=claimed).status_code == 413
