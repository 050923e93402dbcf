"""What moves, and what must not."""

import pytest
from playwright.sync_api import expect

from ghostroom_shared.contracts.cards import OWN_COLOUR
from tests.support.pages import (
    CALM,
    FINGER,
    GRAB,
    PHONE,
    button,
    end_the_game,
    heading,
    next_card,
    sit_down,
    watch,
    who_is_picked,
)
from tests.support.processes import until

pytestmark = pytest.mark.slow

SIDEWAYS = PHONE | {"viewport": {"width": 760, "height": 390}}
TABLET = {"viewport": {"width": 1024, "height": 768}, "has_touch": True}
EYES = """() => {
  window.moved = [];
  for (const type of ["animationstart", "transitionrun"]) {
    addEventListener(type, (event) => moved.push(event.animationName ?? event.propertyName));
  }
  const { animate } = Element.prototype;
  Element.prototype.animate = function (frames, how) {
    // This one only keeps a button from taking taps.
    if (Object.keys(frames).join() === "pointerEvents") return animate.call(this, frames, how);
    const { x, y, width, height } = this.getBoundingClientRect();
    const [right, down] = (frames[0].translate ?? "0 0").split(" ").map(Number.parseFloat);
    const start = document.elementFromPoint(x + width / 2 + right, y + height / 2 + down);
    moved.push(`${this.dataset.key} from ${start?.closest("[data-home]")?.dataset.home}`);
    return animate.call(this, frames, how);
  };
}"""
# A pressed button shrinks about its middle, which is not a move.
PLACES = """[...document.querySelectorAll("[data-friend]")].map((button) => {
  const { x, y, width, height } = button.getBoundingClientRect();
  return [(x + width / 2).toFixed(1), (y + height / 2).toFixed(1), button.offsetWidth, button.offsetHeight];
})"""
# The page presses all its right buttons at one instant, which makes a photo finish however slow the test is.
# The host takes a person's time to react, since a timer may turn the card a little before the flip.
GRAB_ONCE = """([colours, when]) => new MutationObserver((_, observer) => {
  if (!document.querySelector(".flipped .racing .front .friend") || !document.querySelector(when)) return;
  observer.disconnect();
  const isRight = ({ dataset: { friend } }) =>
    document.querySelector(`.front [aria-label="${colours[friend]} ${friend}"]`);
  const buttons = [...document.querySelectorAll("[data-friend]")].filter(isRight);
  setTimeout(() => {
    const presses = buttons.map((button) => [button, new PointerEvent("pointerdown", { bubbles: true })]);
    for (const [button, press] of presses) button.dispatchEvent(press);
  }, when === "body" ? 250 : 0);
}).observe(document, { subtree: true, childList: true, attributes: true })"""


def switch_to_less_motion(page):
    button(page, "Menu").click()
    page.get_by_role("switch", name="Less motion").check()
    page.keyboard.press("Escape")


def motion(page):
    return page.evaluate("""[...moved, ...document.getAnimations()
      .filter((each) => !each.effect.getKeyframes()[0]?.pointerEvents).map((each) => each.animationName)]""")


def test_in_a_race_a_friend_flies_unless_the_screen_is_calm_and_no_button_ever_moves(house):
    host = house.host(GRAB, TABLET)
    mia = house.phone(host, "Mia", PHONE | CALM)
    opa = house.phone(host, "Opa", SIDEWAYS)
    switch_to_less_motion(opa)
    for name in ("Sam", "Kim"):
        sit_down(host, name)
    button(host, "20 s").click()
    stranger = house.screen(PHONE | CALM, mia.url)
    screens = (host, mia, opa)
    button(host, "Start the game").click()
    for page in screens:
        expect(heading(page)).to_contain_text("You flip")
        page.evaluate("document.fonts.ready")
        page.evaluate(EYES)
    places = [watch(page, PLACES) for page in screens]
    photos = [watch(page, "document.querySelector('.photo')?.innerText") for page in screens]
    flipped_between_races = watch(host, "!!document.querySelector('.flipped .settled')")
    for page in screens:
        page.evaluate(GRAB_ONCE, [dict(OWN_COLOUR), "body" if page is host else ".takers > *"])

    button(mia, "Flip the card").tap()
    until(lambda: all(seen() for seen in photos))
    assert flipped_between_races() == []
    assert {f"{friend} from {friend}" for friend in OWN_COLOUR} & set(motion(host))

    button(stranger, "Sam").tap()
    expect(host.locator(".seat-prompt")).to_contain_text("asks to play as Sam")
    button(host, "Leave it").click()
    next_card(opa)
    assert [len(seen()) for seen in places] == [1, 1, 1]
    assert [len(seen()[0]) for seen in places] == [8, 4, 4]

    end_the_game(host)
    for page in (mia, opa):
        expect(heading(page)).to_have_text("The game was stopped.")
        assert motion(page) == []


@pytest.mark.parametrize(("orders", "flips"), [(["arm"], True), (["arm", "close"], False)])
def test_a_late_timer_does_not_flip_the_card_of_a_race_that_is_over(house, orders, flips):
    page = house.screen(PHONE, f"{house.address}/healthz")
    obey_at_once = """async (orders) => {
      const { startPad } = await import("/static/js/pad.js");
      const { obey } = startPad(() => {}, () => {});
      for (const kind of orders) obey({ kind, race: "first", flip_at: 0 });
      await new Promise((resolve) => setTimeout(resolve)); // behind the pad's own timer
      return document.body.classList.contains("flipped");
    }"""

    assert page.evaluate(obey_at_once, orders) == flips


@pytest.mark.parametrize(("shown", "flips"), [("first", True), ("second", False)])
def test_a_card_that_comes_after_its_flip_is_face_up_and_the_next_races_is_not(house, shown, flips):
    page = house.screen(PHONE, f"{house.address}/healthz")
    flip_then_show = """async (shown) => {
      const { startPad } = await import("/static/js/pad.js");
      const { obey, afterUpdate } = startPad(() => {}, () => {});
      obey({ kind: "arm", race: "first", flip_at: 0 });
      await new Promise((resolve) => setTimeout(resolve));
      afterUpdate();
      document.body.appendChild(document.createElement("div")).dataset.race = shown;
      afterUpdate();
      return document.body.classList.contains("flipped");
    }"""

    assert page.evaluate(flip_then_show, shown) == flips


def test_a_round_with_the_hand_moves_nothing_on_a_calm_screen(house):
    tv = house.host(FINGER, {})
    phones = {name: house.phone(tv, name) for name in ("Mia", "Opa")}
    phones["Mia"].emulate_media(**CALM)  # while the page is open
    switch_to_less_motion(phones["Opa"])
    expect(phones["Mia"].locator("html")).to_contain_class("calm")
    for page in (tv, *phones.values()):
        page.evaluate(EYES)
    button(tv, "Start the game").click()
    button(phones["Mia"], "Spin the Hand").tap()
    button(phones[who_is_picked(tv)], "Dare").tap()
    button(tv, "Done!").click()
    until(lambda: any(" from " in each for each in motion(tv) if each))
    assert "spin" in motion(tv)
    for phone in phones.values():
        expect(heading(phone)).to_contain_text("gets the card!")
        assert motion(phone) == []
