import pytest

from ghostroom_dashboard.web.languages import explain, preferred
from ghostroom_dashboard.web.rendering import macros
from ghostroom_shared.contracts.commands import Refused, Reply
from ghostroom_shared.contracts.units import Calibrate, Pair, StartUpdate
from ghostroom_shared.contracts.updates import UpdateOutcome, UpdateStatus
from tests.support.fake_devices import FakeHardware, devices_regions
from tests.support.markup import Markup
from tests.support.parent import Parent
from tests.support.screen import OpenPage


@pytest.mark.parametrize(
    ("header", "language"),
    [
        ("de-AT,de;q=0.9,en;q=0.8", "de"),
        ("en-GB,de;q=0.5", "en"),
        ("fr-CH, DE;q=0.7, en;q=0.3", "de"),
        ("fr", "en"),
        ("", "en"),
        (";;,-,*", "en"),
    ],
)
def test_a_browser_gets_the_first_of_its_languages_that_the_room_has(header, language):
    assert preferred(header) == language


@pytest.mark.parametrize(
    ("reason", "language", "shown"),
    [
        ("It is not your turn.", "en", "It is not your turn."),
        ("It is not your turn.", "de", "Du bist nicht dran."),
        ("100% of 7 bytes", "en", "100% of 7 bytes"),
        ("100% of 7 bytes", "de", "Das hat nicht geklappt. (100% of 7 bytes)"),
    ],
)
def test_a_refusal_is_explained_in_the_players_language(reason, language, shown):
    assert explain(Refused("invalid", reason).reply(), language) == shown


def test_a_refusal_without_a_reason_is_still_a_sentence():
    assert explain(Reply(outcome="refused"), "de") == "Das hat nicht geklappt."


def test_a_chosen_language_is_remembered_and_beats_the_browsers(room):
    visitor = Parent(room, headers={"Accept-Language": "en"})
    assert "<h1>History" in visitor.get("/admin/history").text
    assert "<h1>Chronik" in visitor.get("/admin/history?lang=de").text
    assert '<html lang="de"' in visitor.get("/admin/devices").text
    assert "<h1>Chronik" in visitor.get("/admin/history?lang=xx").text
    assert "<h1>History" in Parent(room).get("/admin/history").text
    visitor.get("/admin/history?lang=en")
    assert "<h1>History" in visitor.get("/admin/history").text


@pytest.mark.parametrize(
    ("path", "status", "words"),
    [
        ("/nowhere", 404, "Hier ist nichts."),
        ("/admin/history/unknown", 404, "Dieses Spiel steht nicht in der Chronik."),
        ("/admin/history?page=0", 422, "Mit dieser Adresse stimmt etwas nicht."),
        ("/tables", 405, "So lässt sich diese Adresse nicht öffnen."),
    ],
)
def test_errors_are_in_the_visitors_language(room, path, status, words):
    response = Parent(room, headers={"Accept-Language": "de"}).get(path)
    assert (response.status_code, f"<h1>{words}</h1>" in response.text) == (status, True)


def test_the_history_labels_house_rules(room):
    room.start_bots("grab", seats=2)
    game = room.dashboard.history.summary(room.finished_game().id)
    game = game.but(
        rounds_played=1, preset="family", options={"house_rules": ["everyone_scores", "head_start"]}
    )
    english, german = (
        " ".join(Markup(macros("history/parts", language).about(game)).text.split())
        for language in ("en", "de")
    )
    assert english.endswith("· 1 round · under a minute Family everyone scores head start simulated")
    assert german.endswith("· 1 Runde · unter einer Minute Familie alle punkten Vorsprung simuliert")


def test_the_devices_page_is_in_german_and_names_stay_text(room):
    tv = OpenPage.hosting(room, "finger")
    room.wait(2)
    tv.send(kind="join", name="<b>Opa & %s")
    hand = FakeHardware(room, "hand")
    hand.tell(faults=("battery_low",), battery_mv=4460)
    room.wait(0.1)

    def text():
        room.wait(0.1)
        return Markup(devices_regions(room, "de")["units"]).text

    assert f"Koppeln mit {tv.screen.table}: <b>Opa & %s" in text()
    assert "Die Batterie ist fast leer." in text()
    assert "Batterie 4,5 V" in text()
    hand.ask(Pair(table=tv.screen.table))
    assert "noch keinen Platz für <b>Opa & %s." in text()
    hand.ask(Calibrate(players=(tv.table.setup.players[0].id,)))
    assert "bis sie auf <b>Opa & %s zeigt" in text()

    hand.tell(faults=(), update=UpdateStatus(highest=0, micropython="1.29.0"))
    release = next(each for each in room.dashboard.units.inventory.releases if each.fits("hand"))
    assert f"Version {release.version} installieren" in text()
    hand.ask(StartUpdate(release=release.id))
    assert f"Version {release.version} wird gesendet" in text()
    crash = UpdateOutcome(counter=1, result="rolled_back", reason="crashed")
    hand.tell(update=UpdateStatus(highest=1, micropython="1.29.0", last=crash))
    assert "zur alten Software zurückgekehrt. Das Gerät ist abgestürzt." in text()


def test_changing_the_language_keeps_a_pages_other_parameters(room):
    page = Parent(room).get("/admin/history?player=ann&lang=en&player=ben&game=").text
    assert 'href="?player=ann&amp;player=ben&amp;lang=de"' in page
