"""Chromium has no voices here, as on a Raspberry Pi. Where a test needs some, they are stand-ins."""

from contextlib import closing
from types import SimpleNamespace

import pytest
from anyio.from_thread import start_blocking_portal

from ghostroom_dashboard.speech.urls import speech_url
from tests.support.pages import TV, Browsers
from tests.support.speech import seconds, speaking_room

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("espeak_ng")]

MIA, QUAK = ("Mia!", "en"), ("Quake wie ein Frosch.", "de")
LISTEN = """async () => {
  Object.assign(window, await import("/static/js/voice.js"), { heard: [], asked: [], sounding: 0 });
  await (await import("/static/js/mixer.js")).unlock();
  speechSynthesis.getVoices = () => window.voices ?? [];
  const { start } = AudioBufferSourceNode.prototype;
  AudioBufferSourceNode.prototype.start = function () {
    heard.push(this.buffer.duration);
    sounding++;
    this.addEventListener("ended", () => { sounding--; });
    start.call(this);
  };
  const { fetch } = window;
  window.fetch = (url, how) => { asked.push(url); return fetch(url, how); };
}"""
VOICES = """([voices, outcome]) => {
  window.voices = voices;
  window.SpeechSynthesisUtterance = class { constructor(text) { this.text = text; } };
  speechSynthesis.cancel = () => heard.push("cancelled");
  speechSynthesis.speak = (utterance) => {
    if (outcome === "ignored") return;
    if (outcome === "error") return setTimeout(() => utterance.onerror({ type: "error" }));
    heard.push(`${utterance.voice.name}: ${utterance.text}`);
    utterance.onstart();
    if (outcome === "end") setTimeout(() => utterance.onend({ type: "end" }));
  };
}"""


def voice(name, lang, local=True):
    return {"name": name, "lang": lang, "localService": local, "default": False}


@pytest.fixture
def web(tmp_path):
    """On a thread of its own, since Playwright has this one's event loop."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(speaking_room(tmp_path)) as room,
    ):
        yield SimpleNamespace(
            port=room.web.base_url.port,
            length=lambda line: pytest.approx(seconds(portal.call(room.hear, *line)), abs=0.001),
        )


@pytest.fixture
def tv(chromium, web):
    with closing(Browsers(chromium, web)) as house:
        page = house.screen(TV, f"{house.address}/static/js/voice.js")
        page.mouse.click(5, 5)
        page.evaluate(LISTEN)
        yield page
        assert house.errors == []


def say(page, *lines):
    lines = [
        {"text": text, "language": language, "url": speech_url(text, language)} for text, language in lines
    ]
    page.evaluate("lines => say(lines)", lines)


def heard(page, count):
    page.wait_for_function(f"() => heard.length >= {count}", polling=10)
    return page.evaluate("heard")


def test_with_no_voices_the_room_reads_the_lines_in_turn_all_fetched_at_once(tv, web):
    say(tv, QUAK, MIA)
    assert tv.evaluate("asked.length") == 2
    assert heard(tv, 2) == [web.length(QUAK), web.length(MIA)]
    assert tv.evaluate("sounding") <= 1


def test_a_local_voice_is_preferred_and_one_on_the_internet_never_used(tv, web):
    voices = [voice("Bubbles", "en-US"), voice("Daniel", "en-GB"), voice("Cloud", "de-DE", local=False)]
    tv.evaluate(VOICES, [voices, "end"])
    say(tv, MIA, QUAK)
    assert heard(tv, 2) == ["Daniel: Mia!", web.length(QUAK)]
    assert tv.evaluate("asked") == [speech_url(*QUAK)]


def test_voices_that_load_late_are_used_from_then_on(tv, web):
    say(tv, MIA)
    heard(tv, 1)
    tv.evaluate(VOICES, [[voice("Daniel", "en-GB")], "end"])
    say(tv, MIA)
    assert heard(tv, 2) == [web.length(MIA), "Daniel: Mia!"]


@pytest.mark.parametrize("outcome", ["error", "ignored"])
def test_the_room_reads_where_the_browsers_voice_fails(tv, web, outcome):
    tv.evaluate(VOICES, [[voice("Daniel", "en-GB")], outcome])
    say(tv, MIA)
    tv.wait_for_function("() => heard.some(Number.isFinite)")
    assert tv.evaluate("heard.at(-1)") == web.length(MIA)


def test_new_lines_replace_those_of_the_browsers_voice(tv):
    tv.evaluate(VOICES, [[voice("Anna", "de-DE")], "goes on"])
    say(tv, QUAK, ("Nie gesagt", "de"))
    say(tv, ("Opa", "de"))
    assert heard(tv, 3) == ["Anna: Quake wie ein Frosch.", "cancelled", "Anna: Opa"]


def test_hush_ends_the_line_and_drops_the_rest(tv, web):
    long = ("Once upon a time there was a frog. " * 16, "en")
    say(tv, long, QUAK)
    heard(tv, 1)
    tv.evaluate("hush()")
    tv.wait_for_function("() => sounding === 0", timeout=15_000)  # long before the line would have ended
    say(tv, MIA)
    assert heard(tv, 2) == [web.length(long), web.length(MIA)]


def test_a_line_that_cannot_be_had_is_passed_over_without_an_error(tv, web):
    tv.route("**/*text=Lost*", lambda route: route.abort())
    tv.route("**/*text=Garbled*", lambda route: route.fulfill(body="RIFF"))
    say(tv, ("Lost", "en"), ("Garbled", "en"), MIA)
    assert heard(tv, 1) == [web.length(MIA)]


def test_with_no_engine_at_all_nothing_is_heard_or_logged(tv, monkeypatch, tmp_path):
    logged = []
    tv.on("console", lambda message: "favicon" in message.location["url"] or logged.append(message.text))
    monkeypatch.setenv("PATH", str(tmp_path))
    with tv.expect_response("**/speech?*") as answer:
        say(tv, MIA)
    assert answer.value.status == 204
    assert (tv.evaluate("heard"), logged) == ([], [])
