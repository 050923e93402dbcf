"""Coming late by phone, remote and gamepad, and the audience of a full table."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.browser.test_gamepads import SETTLE_MS, give_age, pick
from tests.browser.test_remote import enter, press
from tests.support.family import gather, next_race, play_to_a_win, spin
from tests.support.gamepads import Gamepad, with_gamepads
from tests.support.page_preview import PagePreview, table_page
from tests.support.pages import CALM, FINGER, PHONE, button, heading, seated, sit_down
from tests.support.room import Room
from tests.support.screen import OpenPage

pytestmark = pytest.mark.slow


def test_a_game_fills_up_and_the_ninth_cheers(house):
    tv = house.host(FINGER, CALM, prepare=with_gamepads)
    for name in ("Oma", "Mia", "Opa", "Sam", "Kim", "Eva"):
        sit_down(tv, name)
    button(tv, "Remove Oma").click()
    expect(seated(tv)).to_have_count(5)
    button(tv, "Start the game").click()
    button(tv, "Pause").click()
    address = tv.locator(".qr:visible").get_attribute("href")

    def arrive(label, name):
        phone = house.screen(PHONE | CALM, address)
        button(phone, label).tap()
        phone.get_by_label("Name", exact=True).fill(name)
        phone.keyboard.press("Enter")
        return phone

    arrive("Join this game", "oma").locator(".namesakes .who").tap()
    expect(seated(tv).last).to_have_text("Oma")
    tv.keyboard.press("ArrowDown")
    for label in ("Menu", "Add a player", "New player"):
        press(button(tv, label))
    expect(seated(tv)).to_have_count(7)
    enter(button(tv, "Menu"))
    press(button(tv, "Last round"))
    expect(tv.locator(".last-round")).to_be_visible()
    button(tv, "Play on").click()
    expect(heading(tv)).to_contain_text("wakes the Hand")
    pad = Gamepad(tv, 0)
    pad.press("frog")
    pick(tv, pad, "New player")
    give_age(tv, pad)
    expect(seated(tv)).to_have_count(8)

    ida = arrive("Join the audience", "Ida")
    expect(ida.get_by_text("The next free seat is yours.")).to_be_visible()
    expect(tv.locator(".cheers p:visible")).to_have_count(0)
    button(ida, "Cheer").tap()
    expect(tv.locator(".cheers p:visible")).to_have_text("Ida")
    (ninth := Gamepad(tv, 1)).press("frog")
    expect(tv.get_by_role("heading", name="Who are you?")).to_be_visible()
    tv.wait_for_timeout(SETTLE_MS)
    ninth.press("piglet", "shoulder")
    expect(tv.locator(".cheers [data-key=anybody]")).to_be_visible()


def untidy_evening(room):
    """Each stop has the TV and a phone."""
    options = {"goal": 3, "audience_votes": True, "house_rules": ["fair_turns"]}
    tv, phones = gather(room, "finger", *"ABCDEFG", language="de", **options)
    tv.act("start_game")
    phones.append(tv.phone("late"))
    yield "late", tv, phones[-1]
    phones[-1].join("Maximiliane")
    ida = tv.phone("ida", "Ida")
    tv.act("last_round")
    spin(tv, phones)[0].act("chosen", move="dare")
    yield "vote", tv, ida
    tv.act("verdict", done=True)
    tv.act("appoint")
    yield "undo", tv, phones[0]
    play_to_a_win(tv, phones)
    room.wait(1)
    yield "ending", tv, ida
    tv.act("gather")
    tv.act("choose_game", game="grab")
    yield "lobby", tv, ida
    tv.act("start_game")
    tv.act("last_round")
    tv.act("chosen", move="flip")
    next_race(tv)
    yield "race", tv, ida
    tv.leave()
    again = OpenPage(room, tv.screen.table, "a new cookie", "tv", "de")
    again.act("request_seat", player=None)
    yield "lost-cookie", again, phones[0]


def test_each_of_these_states_fits_its_screen(house, open_room, tmp_path_factory):
    with closing(Room(tmp_path_factory.mktemp("evening"))) as room:
        stops = {name: (tv.regions, phone.regions) for name, tv, phone in untidy_evening(room)}
    faults = []
    for screen in ("tv", "smallest-phone", "smallest-phone-sideways"):
        preview = PagePreview(house, screen)
        preview.open(table_page(open_room, screen) + "?lang=de")
        for name, (on_the_tv, on_a_phone) in stops.items():
            preview.show(on_the_tv if screen == "tv" else on_a_phone)
            may_scroll = screen != "tv" and name in ("lobby", "ending")
            faults += [f"{screen}, {name}: {fault}" for fault in preview.misfits(may_scroll)]
    assert not faults, "\n".join(faults)
