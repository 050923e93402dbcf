"""Which screen makes which sound, at a real table."""

import re
from functools import partial
from itertools import pairwise
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.pages import (
    CALM,
    FINGER,
    PHONE,
    button,
    heading,
    play_joker,
    seated,
    sit_down,
    watch,
    who_is_picked,
)
from tests.support.processes import until
from tests.support.speech import seconds

pytestmark = pytest.mark.slow

EARS = """
  window.heard = { notes: 0, clips: [], outs: [], asked: [] };
  for (const { prototype } of [OscillatorNode, AudioBufferSourceNode]) {
    const { start } = prototype;
    prototype.start = function (...when) {
      if (this.buffer) heard.clips.push(this.buffer.duration);
      else heard.notes++;
      start.apply(this, when);
    };
  }
  const { connect } = GainNode.prototype;
  GainNode.prototype.connect = function (to) {
    if (this.gain.value === Math.fround(0.9)) heard.outs.push(this); // that of sounds.js
    return connect.call(this, to);
  };
  const { fetch } = window;
  window.fetch = (url, how) => {
    if (url.startsWith("/speech")) heard.asked.push(new URLSearchParams(url).get("text"));
    return fetch(url, how);
  };
"""


NO_MUSIC = """localStorage["ghostroom-preferences"] ??= JSON.stringify({ music: false })"""


def listen(context, music=False):
    context.add_init_script(EARS + ("" if music else NO_MUSIC))


def nodes(page):
    return page.evaluate("heard.notes + heard.clips.length")


def await_the_sound(page):
    expect(page.locator("body")).to_have_attribute("data-speaker", "here")
    page.keyboard.press("a")
    expect(page.locator(".blocked")).to_have_count(0)


def who_chirps(host, name, screens):
    """When somebody sits down. A chirp starts once the name has been painted."""
    before = [page.evaluate("heard.notes") for page in screens]
    sit_down(host, name, guest=True)
    for page in screens:
        expect(seated(page).last).to_have_text(name)
        page.evaluate("new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))")
    return [page for page, notes in zip(screens, before, strict=True) if page.evaluate("heard.notes") > notes]


def greeted(page, name):
    """All whom the page has set out to greet, once it has come to that name."""

    def names():
        return re.findall("Mia|Ada|Ben|Eva|Leo", " ".join(page.evaluate("heard.asked")))

    until(lambda: name in names())
    return names()


def test_one_screen_sounds_and_the_next_takes_over_without_repeating_anything(house):
    host = house.host(FINGER, PHONE | CALM, prepare=listen)
    phone = house.phone(host, "Mia", PHONE | CALM, prepare=listen)
    greeted(host, "Mia")
    tv = house.screen(CALM, host.url.replace("/play/", "/tv/"), listen)
    await_the_sound(tv)
    assert who_chirps(host, "Ada", [host, phone, tv]) == [tv]
    assert greeted(tv, "Ada") == ["Ada"]

    tv.reload()
    await_the_sound(tv)
    assert nodes(tv) == 0
    assert who_chirps(host, "Ben", [host, phone, tv]) == [tv]
    assert greeted(tv, "Ben") == ["Ben"]

    tv.close()
    await_the_sound(host)
    assert who_chirps(host, "Eva", [host, phone]) == [host]
    assert greeted(host, "Eva") == ["Mia", "Eva"]

    tv = house.screen(CALM, host.url.replace("/play/", "/tv/"), listen)
    await_the_sound(tv)
    button(host, "Menu").tap()
    button(host, "Sound from here").tap()
    button(host, "Close").first.tap()
    await_the_sound(host)
    assert who_chirps(host, "Leo", [host, phone, tv]) == [host]
    assert (nodes(phone), nodes(tv), phone.evaluate("heard.asked")) == (0, 0, [])


def test_tap_for_sound_shows_only_until_the_tap(house):
    """Playwright's own looks count as taps, so the page says what it shows."""
    host = house.host(FINGER, PHONE | CALM)
    expect(button(host, "Tap for sound")).to_be_hidden()
    shown = []

    def report(context):
        context.on("console", lambda message: shown.append(message.text))
        context.add_init_script("""setInterval(() => {
          const button = document.querySelector(".unmute");
          if (button) console.log(button.checkVisibility() ? "asking" : "content");
        }, 50)""")

    tv = house.screen(CALM, host.url.replace("/play/", "/tv/"), report)
    until(lambda: host.title() and shown.count("asking") > 5)
    assert "content" not in shown
    tv.mouse.click(5, 300)
    until(lambda: host.title() and "content" in shown)
    expect(button(tv, "Tap for sound")).to_be_hidden()


def two_on_the_tv(house, **how):
    tv = house.host(FINGER, CALM, **how)
    await_the_sound(tv)
    for name in ("Ada", "Ben"):
        sit_down(tv, name, guest=True)
    button(tv, "Start the game").click()
    expect(heading(tv)).to_contain_text("wakes the Hand")
    return tv


def test_a_pause_silences_the_spin(house):
    tv = two_on_the_tv(house, prepare=listen)
    # The page pauses by itself, since a slow test could miss the spin.
    pause_at_the_first_tick = """(button) => {
      const notes = heard.notes;
      const timer = setInterval(() => heard.notes > notes && (clearInterval(timer), button.click()), 10);
    }"""
    tv.locator("[data-shortcut=escape]").evaluate(pause_at_the_first_tick)
    button(tv, "Spin the Hand").click()
    expect(heading(tv)).to_have_text("Paused")
    tv.wait_for_function("() => heard.outs.length && heard.outs.every((out) => out.gain.value < 0.001)")
    button(tv, "Play on").click()
    who_is_picked(tv)
    assert tv.evaluate("heard.outs.at(-1).gain.value") > 0.5


@pytest.mark.usefixtures("espeak_ng")
def test_the_room_reads_a_card_aloud_in_the_performers_language(house):
    tv = house.host(FINGER, CALM, prepare=listen)
    mia, oma = (house.phone(tv, name, PHONE | CALM) for name in ("Mia", "Oma"))
    button(oma, "Deutsch").tap()
    expect(oma.locator("html")).to_have_attribute("lang", "de")
    button(tv, "Start the game").click()
    button(mia, "Spin the Hand").tap()
    if who_is_picked(tv) == "Mia":
        play_joker(mia, on="Oma")
    expect(heading(tv)).to_have_text("Oma, Wahrheit oder Pflicht?")
    dare = tv.locator(".turn .dare > p").first.inner_text()
    assert dare != tv.locator(".turn .dare .subtitle[lang=en]").inner_text()

    button(oma, "Pflicht").tap()
    expect(tv.locator(".turn .task")).to_have_count(1)
    line, _how_to_vote = tv.locator("[data-region=cues] [data-say]").evaluate(
        "cue => JSON.parse(cue.dataset.say)"
    )
    asked = parse_qs(urlsplit(line["url"]).query)
    assert (asked["language"], asked["text"]) == (["de"], [f"Pflicht: {dare}"])
    wav = bytes(tv.evaluate("async url => [...await (await fetch(url)).bytes()]", line["url"]))
    assert seconds(wav) > 1
    until(lambda: pytest.approx(seconds(wav), abs=0.001) in tv.evaluate("heard.clips"))


def test_play_goes_on_with_captions_while_speech_never_answers(house):
    unanswered = []
    tv = two_on_the_tv(
        house, prepare=lambda context: context.route("**/speech?*", lambda route: unanswered.append(route))
    )
    captions = watch(tv, "document.querySelector('#caption:not([hidden])')?.textContent")
    button(tv, "Spin the Hand").click()
    name = who_is_picked(tv)
    assert captions() == []
    button(tv, "Menu").click()
    tv.get_by_role("switch", name="Captions").check()
    tv.keyboard.press("Escape")
    dare = tv.locator(".turn .dare > p").inner_text()
    button(tv, "Dare").click()
    until(lambda: any(each.startswith(f"Dare: {dare} Then") for each in captions()) and unanswered)
    button(tv, "Done!").click()
    until(lambda: ("♪ Whoosh, ding!", f"{name} gets the card!") in pairwise(captions()))
    expect(button(tv, "Spin the Hand")).to_be_visible()


def test_the_switches_outlast_a_reload_and_are_obeyed(house):
    tv = house.host(FINGER, {}, prepare=partial(listen, music=True))
    switches = {
        "Music": False,
        "Sounds": False,
        "Read aloud": False,
        "Talking ghost": False,
        "Captions": True,
        "Less motion": True,
    }
    button(tv, "Menu").click()
    for name, is_on in switches.items():
        expect(tv.get_by_role("switch", name=name)).to_be_checked(checked=not is_on)
        tv.get_by_role("switch", name=name).click()
    tv.reload()
    await_the_sound(tv)
    captions = watch(tv, "document.querySelector('#caption:not([hidden])')?.textContent")
    sit_down(tv, "Ada", guest=True)
    until(lambda: captions() == ["♪ A hello chirp"])
    tv.wait_for_timeout(1000)  # by when the ghost would have greeted her
    expect(tv.locator(".bubble")).to_be_hidden()
    assert (nodes(tv), tv.evaluate("heard.asked")) == (0, [])
    button(tv, "Menu").click()
    for name, is_on in switches.items():
        expect(tv.get_by_role("switch", name=name)).to_be_checked(checked=is_on)


@pytest.mark.usefixtures("espeak_ng")
def test_the_ghost_waits_its_turn_and_the_dare_timer_decides_nothing(house):
    tv = two_on_the_tv(house, prepare=partial(listen, music=True))
    until(lambda: any(text.startswith("If the Hand points") for text in tv.evaluate("heard.asked")))
    assert re.search("wakes the Hand.*If the Hand points", " ".join(tv.evaluate("heard.asked")))
    button(tv, "Menu").click()
    tv.get_by_role("switch", name="Dare timer").check()
    tv.get_by_role("switch", name="Full screen").check()
    tv.wait_for_function("() => document.fullscreenElement")
    button(tv, "Close").first.click()
    button(tv, "Spin the Hand").click()
    who_is_picked(tv)
    button(tv, "Dare").click()
    expect(tv.get_by_role("timer")).to_have_text("30")
    expect(tv.get_by_role("timer")).to_have_text("Time!", timeout=50_000)
    expect(button(tv, "Done!")).to_be_visible()
