"""Children with gamepads, buzzers and arcade buttons, and nothing else. Only the controllers are faked."""

import pytest
from playwright.sync_api import expect

from ghostroom_shared.contracts.cards import FRIENDS
from tests.support.gamepads import SONY, Gamepad, with_gamepads
from tests.support.pages import (
    CALM,
    GRAB,
    button,
    card_of,
    end_the_game,
    heading,
    is_over,
    next_card,
    right_friends,
    seated,
    sit_down,
    wait_for_the_glance,
)
from tests.support.processes import exported, until

pytestmark = pytest.mark.slow

SETTLE_MS, CEREMONY_MS = 750, 3050  # for which new choices take no press


def when(tv, words, ms=SETTLE_MS):
    expect(heading(tv)).to_contain_text(words)
    tv.wait_for_timeout(ms)


def open_table(house, *arrows):
    tv = house.screen(CALM, prepare=with_gamepads)
    pad = Gamepad(tv, 0)
    pad.press("frog")
    expect(tv.locator(".game").first).to_be_focused()
    pad.press(*arrows)
    pad.press_to_leave("frog")
    expect(tv.get_by_role("heading", name="Who is playing?")).to_be_visible()
    return tv, pad


def seat_new(tv, pad, name="frog", age=4):
    before = tv.get_by_label("has a controller").count()
    pad.press(name)
    expect(tv.get_by_label("has a controller")).to_have_count(before + 1)
    give_age(tv, pad, age)


def give_age(tv, pad, age=4):
    expect(tv.get_by_role("heading", name="How old are you?")).to_be_visible()
    tv.wait_for_timeout(SETTLE_MS)
    pad.press(*["chicken"] * (age - 4), "frog")
    expect(tv.locator(".choosing")).to_have_count(0)


def pick(tv, pad, name):
    """Its picture, once the controller has been asked who it is."""
    expect(tv.get_by_role("heading", name="Who are you?")).to_be_visible()
    tv.wait_for_timeout(SETTLE_MS)
    for _ in range(tv.locator(".choosing li").count()):
        if not tv.locator(".choosing li", has_text=name).get_attribute("data-cursors"):
            pad.press("chicken")
    pad.press("frog")
    expect(tv.get_by_role("heading", name="Who are you?")).to_be_hidden()


def steer_to(pad, target):
    """With the two buttons that step through a menu."""
    pad.press("down")
    for _ in range(60):
        if target.evaluate("each => each === document.activeElement"):
            return pad.press("frog")
        pad.press("chicken")
    raise AssertionError(f"the focus never reached {target}")


def test_finger_from_the_front_page_to_the_rematch(house, open_room):
    tv, first = open_table(house)
    pads = {"Fox": first, "Owl": Gamepad.buzzer(tv, 1, 2)}
    for pad, age in zip(pads.values(), (4, 7), strict=True):
        seat_new(tv, pad, age=age)
    expect(seated(tv)).to_have_text(list(pads))
    expect(tv.locator(".chairs .age")).to_have_text(["4", "7"])
    steer_to(first, button(tv, "Cards: 3,"))
    pads["Owl"].press("red", ms=1100)

    def spin(after):
        when(tv, after)
        tv.evaluate("rumbles.length = 0")
        pads["Owl"].press("red")
        when(tv, "truth or dare?")
        name = heading(tv).locator("bdi").inner_text()
        assert tv.evaluate("rumbles") == [pads[name].index]
        return sorted(pads.values(), key=lambda pad: pad is not pads[name])

    active, other = spin("wakes the Hand")
    card = tv.locator(".turn .action-card").get_attribute("data-key")
    other.press("piglet")  # it is not their turn
    active.press("ghost")
    expect(tv.locator(".turn .action-card")).not_to_have_attribute("data-key", card)
    when(tv, "truth or dare?")
    active.press("frog")
    when(tv, "Go on")
    other.press("red" if other is pads["Owl"] else "shoulder")
    expect(tv.locator(".cheers p:visible")).to_have_count(1)
    active.press("frog")  # nobody votes on their own task
    other.press("piglet")
    when(tv, "A penalty")
    active.press("ghost")

    active, other = spin("No card this time")
    active.press("chicken")
    expect(tv.locator(".jokers button")).to_be_focused()
    active.press("frog")
    expect(tv.locator(".turn")).to_contain_text("played the joker")
    tv.wait_for_timeout(SETTLE_MS)
    other.press("piglet")
    when(tv, "Go on")
    active.press("frog")
    while not is_over(tv, "Spin the Hand"):
        active, other = spin("gets")
        active.press("frog")
        when(tv, "Go on")
        other.press("frog")

    when(tv, "wins!", CEREMONY_MS)
    active.press("frog")
    expect(heading(tv)).to_contain_text("wakes the Hand")
    rounds = until(lambda: exported(open_room.data_dir))[0]["rounds"]
    assert [(len(each["swapped"]), each["task"], each["result"], each["penalty"]) for each in rounds[:2]] == [
        (1, "truth", "failed", "refused"),
        (0, "dare", "done", None),
    ]


@pytest.mark.timeout(300)
def test_grab_from_the_front_page_to_the_rematch(house, open_room):
    tv, pad = open_table(house, "right")
    box, buzzer = Gamepad.encoder(tv, 1), Gamepad.buzzer(tv, 2, 1)
    seat_new(tv, pad)
    box.press("coin")
    for friend in FRIENDS:
        expect(tv.locator(".teacher p:visible")).to_have_text(f"Press a button for the {friend}.")
        box.press(friend)
    expect(seated(tv)).to_have_count(2)
    seat_new(tv, buzzer, "red")
    steer_to(pad, button(tv, "Family"))
    expect(button(tv, "Cards: 20,")).to_have_attribute("aria-pressed", "true")
    steer_to(pad, button(tv, "Start the game"))
    when(tv, "You flip")
    tv.reload()  # each is still known, and so are the box's buttons
    expect(tv.get_by_label("controller asleep")).to_have_count(3)
    for each in (buzzer, box, pad):
        each.press("ghost")
    expect(tv.get_by_label("controller asleep")).to_have_count(0)
    when(tv, "You flip")
    box.press("coin")
    for _ in range(20):
        for friend in right_friends(next_card(tv)):
            for each in (pad, box, buzzer):
                each.press(friend)
        wait_for_the_glance(tv)
    when(tv, "Everybody wins!", CEREMONY_MS)
    buzzer.press("red")
    expect(heading(tv)).to_contain_text("You flip")
    touches = [touch for each in exported(open_room.data_dir)[0]["rounds"] for touch in each["touches"]]
    assert {(each["seat"], each["input"], each["verdict"]) for each in touches} == {
        (seat, "gamepad", "right") for seat in range(3)
    }
    assert all(each["error_ms"] >= 16 for each in touches)


def test_real_figures_are_answered_for_but_not_by_a_child_who_presses_everything(house):
    tv, pad = open_table(house, "right")
    child = Gamepad(tv, 1)
    for each in (pad, child):
        seat_new(tv, each)
    names = seated(tv).all_inner_texts()
    steer_to(pad, button(tv, "Real figures"))
    pad.press("start")
    when(tv, "You flip")
    child.press("frog")
    when(tv, "Who holds the ghost?")
    child.press(*FRIENDS)
    right = right_friends(card_of(tv.locator(".front .friend")))
    for friend in FRIENDS:
        when(tv, f"Who holds the {friend}?")
        steer_to(pad, button(tv, names[1] if friend in right else "Nobody"))
    expect(heading(tv)).to_have_text(f"{names[1]} scores!")


def test_a_controller_that_sleeps_is_absent_and_gets_back_only_its_own_seat(house, open_room):
    tv = house.host(GRAB, CALM, prepare=with_gamepads)
    mia, ben, opa = Gamepad(tv, 0), Gamepad(tv, 1), Gamepad(tv, 2, SONY)
    for name, pad in {"Mia": mia, "Ben": ben, "Opa": opa}.items():
        sit_down(tv, name)
        pad.press("frog")
        pick(tv, pad, name)
    button(tv, "Start the game").click()
    when(tv, "You flip")
    asleep = tv.locator(".pad:has(.asleep) bdi")
    for pad in (mia, ben, opa):
        pad.unplug()
    expect(asleep).to_have_text(["Mia", "Ben", "Opa"])

    opa.index, ben.index = 0, 2
    opa.press("frog")
    pick(tv, opa, "Opa")
    expect(asleep).to_have_text(["Mia", "Ben"])
    ben.press("frog")  # which looks just like Mia's
    pick(tv, ben, "Ben")
    expect(asleep).to_have_text(["Mia"])
    ben.press("frog")
    ben.press(*right_friends(next_card(tv)))
    wait_for_the_glance(tv)
    mia.index = 1
    mia.press("frog")
    pick(tv, mia, "Mia")
    expect(asleep).to_have_count(0)
    end_the_game(tv)
    first = until(lambda: exported(open_room.data_dir))[0]["rounds"][0]
    assert (first["present"], {touch["seat"] for touch in first["touches"]}) == ([1, 2], {1})


def test_a_gamepad_ends_a_game_from_the_menu_at_the_second_press(house):
    tv, pad = open_table(house)
    seat_new(tv, pad, "left")
    button(tv, "Add a bot").click()
    expect(seated(tv)).to_have_count(2)
    pad.press("start")
    when(tv, "wakes the Hand")
    pad.press("start")
    when(tv, "Paused")
    pad.press("up", "right", "frog")
    expect(tv.get_by_role("dialog")).to_be_visible()
    for _ in range(30):
        if not tv.locator(".stop:focus").count():
            pad.press("ghost")
    pad.press("frog")
    expect(tv.locator(".asking")).to_be_visible()
    pad.press("frog")
    expect(heading(tv)).to_have_text("The game was stopped.")
