import re
from contextlib import closing

import pytest

from ghostroom_dashboard import store
from ghostroom_dashboard.auth.access import VOUCHER_COOKIE
from ghostroom_dashboard.auth.codes import CODE_FILE, reset_pin
from ghostroom_dashboard.auth.pin import _voucher
from ghostroom_dashboard.web.context import BROWSER_COOKIE, browser_id
from ghostroom_ops.data.backup_store import FolderBackupStore
from ghostroom_ops.data.swap import is_restore_pending
from tests.support.backups import dashboard_as_of, first_release, restored, sql, upgraded, with_a_safe
from tests.support.markup import Markup
from tests.support.network import FakeClock
from tests.support.parent import PIN, Parent, Phone
from tests.support.room import Room
from tests.support.visitor import Visitor

OWN_MACHINE = {"host": "localhost:8765", "peer": "127.0.0.1"}
INVITATION = 'href="/setup"'


def with_the_code(room):
    phone = Phone(room)
    assert phone.post("/setup", data={"code": room.dashboard.pin.offer_code()}).status_code == 303
    return phone


def leads_to(response):
    return response.headers.get("location")


@pytest.fixture
def phone(room):
    return with_the_code(room)


def test_the_code_opens_the_wizard_only_to_the_browser_that_showed_it_and_only_while_it_holds(room, phone):
    thief, guesser = Visitor(room), Visitor(room)
    thief.cookies.set("ghostroom_voucher", phone.cookies["ghostroom_voucher"])
    wrong = f"{(int(room.dashboard.pin.offer_code()) + 1) % 10**8:08}"
    assert [guesser.post("/setup", data={"code": wrong}).status_code for _ in range(5)] == [403] * 4 + [429]
    for stranger in (thief, guesser):
        assert leads_to(stranger.post("/setup/pin", data={"pin": PIN, "again": PIN})) == "/setup"
    assert not room.dashboard.pin.is_set
    room.restart("dashboard")
    assert phone.get("/setup/pin").status_code == 200
    reset_pin(store.Store(room.settings.data_dir).database)
    room.wait(1)
    assert leads_to(phone.get("/setup/pin")) == "/setup"


def test_the_code_stays_the_same_until_a_pin_is_set_and_then_only_the_pin_opens_the_wizard(room, phone):
    code, other = room.dashboard.pin.offer_code(), with_the_code(room)
    room.restart("dashboard")
    assert room.dashboard.pin.offer_code() == code
    assert not any(code in Visitor(room).get(path).text for path in ("/", "/setup", "/pin", "/kiosk"))
    assert "not the same" in phone.post("/setup/pin", data={"pin": PIN, "again": "1111"}).text
    assert leads_to(phone.post("/setup/pin", data={"pin": PIN, "again": PIN})) == "/setup/players"
    assert room.dashboard.pin.offer_code() is None
    assert not (room.settings.data_dir / CODE_FILE).exists()
    for late in (other, Visitor(room, **OWN_MACHINE)):
        assert leads_to(late.get("/setup")) == "/pin?next=/setup"
    assert phone.post("/setup/pin", data={"pin": "1111", "again": "1111"}).status_code == 409


def test_what_a_backup_holds_of_the_code_makes_no_voucher(room, phone):
    ((code_hash,),) = sql(room.settings.data_dir, "dashboard", "SELECT code_hash FROM pin")
    finder = Visitor(room)
    finder.get("/")
    forged = _voucher(browser_id(finder.cookies[BROWSER_COOKIE]), code_hash)
    assert [
        each.get(
            "/setup/pin",
            headers={
                "cookie": f"{BROWSER_COOKIE}={each.cookies[BROWSER_COOKIE]}; {VOUCHER_COOKIE}={voucher}"
            },
        ).status_code
        for each, voucher in ((phone, phone.cookies[VOUCHER_COOKIE]), (finder, forged))
    ] == [200, 303]


def test_a_code_that_could_not_be_kept_in_its_file_still_opens_the_wizard(room):
    phone, code = Visitor(room), room.dashboard.pin.offer_code()
    (room.settings.data_dir / CODE_FILE).unlink()
    phone.post("/setup", data={"code": code})
    assert phone.get("/setup/pin").status_code == 200


@pytest.mark.parametrize(
    ("headers", "is_own"),
    [
        ({"connection": "keep-alive", "origin": "http://localhost:8765"}, True),
        ({"connection": "close"}, False),
        ({"connection": "upgrade"}, False),
        ({"connection": ""}, False),
        ({"connection": "keep-alive", "origin": "https://play.example.org"}, False),
    ],
)
def test_a_proxy_that_names_no_visitor_does_not_make_them_the_rooms_own_machine(room, headers, is_own):
    room.dashboard.settings = room.settings.model_copy(update={"public_url": "https://play.example.org"})
    visitor = Visitor(room, headers=headers, **OWN_MACHINE)
    assert [visitor.get(path).status_code == 200 for path in ("/kiosk", "/setup/players")] == [is_own] * 2
    visitor.post("/pin/set", data={"pin": PIN, "again": PIN})
    assert room.dashboard.pin.is_set == is_own


def test_the_rooms_language_outranks_a_browsers_but_not_a_persons_choice(room, phone):
    def language(visitor, path="/"):
        return re.search(r'<html lang="(\w+)"', visitor.get(path).text)[1]

    english, chooser = Visitor(room, headers={"accept-language": "en-US,en"}), Visitor(room)
    assert [language(english), language(chooser, "/?lang=en"), language(phone, "/?lang=en")] == ["en"] * 3
    assert phone.post("/setup/language", data={"language": "fr"}).status_code == 422
    phone.post("/setup/language", data={"language": "de"})
    room.restart("dashboard")
    assert [language(each) for each in (english, chooser, phone)] == ["de", "en", "de"]


def test_it_resumes_where_it_was_left_and_begins_anew_once_it_is_done(room, phone):
    assert leads_to(phone.get("/setup")) == "/setup/language"
    phone.get("/setup/sound")
    room.restart("dashboard")
    assert leads_to(phone.get("/setup")) == "/setup/sound"
    phone.post("/setup/play?game=grab")
    assert leads_to(phone.get("/setup")) == "/setup/language"
    assert 'href="/setup/language"' in Parent(room).get("/admin/players").text


def test_players_are_added_changed_and_removed_and_the_wizard_ends_with_them_seated(room, phone):
    def profiles():
        return [(each.name, each.avatar, each.age, each.language) for each in room.dashboard.players]

    mia = {"name": "<b>Mia", "avatar": "owl", "age": "10", "language": "de"}
    for form in (mia, {"name": "Oops"}, {"name": "Opa"}):
        assert leads_to(phone.post("/setup/players", data=form)) == "/setup/players"
    for form in ({"name": ""}, {"name": "x" * 99}, mia | {"age": "700"}, {"name": "<B>MIA"}):
        assert phone.post("/setup/players", data=form).status_code in (409, 422)
    _, oops, opa = (each.id for each in room.dashboard.players)
    phone.post(f"/setup/players/remove?player={oops}")
    phone.post(f"/setup/players?player={opa}&onward=1", data={"name": "Opa", "avatar": "bear", "age": "18"})
    assert leads_to(phone.post("/setup/players?onward=1", data={"name": ""})) == "/setup/sound"
    assert profiles() == [("<b>Mia", "owl", 10, "de"), ("Opa", "bear", 18, None)]
    assert "<b>Mia" not in phone.get("/setup/players").text

    page, table = leads_to(phone.post("/setup/play?game=grab")).split("/")[1:]
    setup = room.tables[table].setup
    assert (page, setup.game) == ("tv", "grab")
    assert [room.dashboard.players.name(each.id) for each in setup.players] == ["<b>Mia", "Opa"]
    assert INVITATION not in Visitor(room).get("/").text


def test_somebody_who_has_played_is_not_removed_with_one_tap(tmp_path):
    with closing(Room(upgraded(first_release(tmp_path)))) as room:
        room.wait(2)
        roster = room.dashboard.roster
        veteran = next(each for each in roster.members(roster.search()) if each.games)
        assert with_the_code(room).post(f"/setup/players/remove?player={veteran.id}").status_code == 403


def test_a_stranger_dismisses_the_invitation_for_one_browser_and_a_parent_for_all(room, phone):
    stranger = Visitor(room)
    stranger.post("/setup/dismiss")
    assert [INVITATION in each.get("/").text for each in (stranger, Visitor(room))] == [False, True]
    phone.post("/setup/dismiss")
    assert INVITATION not in Visitor(room).get("/").text


@pytest.mark.parametrize(
    ("past", "is_invited"),
    [
        ("SELECT 1", True),
        ("UPDATE pin SET pin_hash = 'scrypt'", False),
        (
            "INSERT INTO games (id, game, options, simulated, started) VALUES ('g', 'grab', '{}', 0, '')",
            False,
        ),
    ],
)
def test_an_earlier_versions_room_is_invited_only_if_it_is_unused(tmp_path, past, is_invited):
    dashboard_as_of("0004", tmp_path)
    sql(tmp_path, "dashboard", past)
    with closing(Room(tmp_path)) as room:
        assert (INVITATION in Visitor(room).get("/").text) == is_invited


def test_a_room_that_is_set_up_stays_so_when_a_backup_from_before_is_restored(tmp_path):
    with closing(Room(tmp_path)) as room:
        early = FolderBackupStore(tmp_path).take().file
        with_the_code(room).post("/setup/dismiss")
    with closing(Room(restored(early, tmp_path))) as room:
        assert INVITATION not in Visitor(room).get("/").text


@pytest.mark.parametrize(
    ("old_pin", "new_pin", "told", "onward"),
    [
        (True, False, "enthält keine PIN", "/setup/language"),
        (True, True, "Deine PIN bleibt", "/setup/language"),
        (False, True, "Deine PIN bleibt", "/setup/language"),
        (False, False, "enthält keine PIN", "/setup/language"),
    ],
)
def test_a_restore_says_which_pin_holds_and_keeps_the_language(
    tmp_path, monkeypatch, old_pin, new_pin, told, onward
):
    old, new = tmp_path / "old", tmp_path / "new"
    for folder in (old, new):
        folder.mkdir()
    with closing(Room(old)) as room:
        room.dashboard.players.add("Opa", guest=False)
        old_code = room.dashboard.pin.offer_code()
        if old_pin:
            Parent(room)
    file = {"file": ("ours", FolderBackupStore(old).take().file.read_bytes())}
    with closing(Room(new)) as room:
        with_a_safe(room)
        phone, stranger = with_the_code(room), Visitor(room)
        assert phone.post("/setup/restore", files={"file": ("ours", b"no backup")}).status_code == 422
        phone.post("/setup/language", data={"language": "de"})
        phone.get("/setup/pin")
        if new_pin:
            phone.post("/setup/pin", data={"pin": "1111", "again": "1111"})
        (confirm,) = Markup(phone.post("/setup/restore", files=file).text).values("action")
        assert leads_to(stranger.post("/setup/restore", files=file)) == "/setup"
        assert (leads_to(stranger.post(confirm)), is_restore_pending(new)) == ("/setup", False)
        assert phone.get(leads_to(phone.post(confirm))).status_code == 202
    monkeypatch.setattr("tests.support.room.FakeClock", lambda: FakeClock(room.clock.now()))  # no reboot
    with closing(Room(upgraded(new))) as phone.room:
        assert told in phone.get("/setup/restored?run=earlier").text
        assert leads_to(phone.get("/setup")) == onward
        assert [each.name for each in phone.room.dashboard.players] == ["Opa"]
        assert not phone.room.dashboard.play.is_new_room
        assert "ghostroom_voucher" not in Visitor(phone.room).post("/setup", data={"code": old_code}).cookies
