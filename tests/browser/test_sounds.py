"""Each sound is rendered by Chromium, through `play`, and measured."""

import math
from contextlib import closing
from itertools import pairwise

import pytest

from tests.support.pages import TV, Browsers
from tests.support.processes import ghostroom_play
from tools.sounds.renderer import RATE, Renderer

pytestmark = pytest.mark.slow

SILENT = 0.002
LONGEST = {
    **dict.fromkeys(["flip", "vote", "camera"], 0.2),
    **dict.fromkeys(["frog", "piglet", "join", "too_soon"], 0.65),
    **dict.fromkeys(["ghost", "chicken", "sneeze", "reveal", "card", "joker", "penalty"], 1.2),
    "match_point": 2,
    "fanfare": 3.2,
    **dict.fromkeys(["best", "moon", "time_up"], 1.2),
    "goodnight": 2.6,
    "podium": 3.4,
    "spin": 4.1,
    "whirl": 5,
}


@pytest.fixture(scope="module")
def house(chromium, tmp_path_factory):
    with ghostroom_play(tmp_path_factory.mktemp("room")) as room, closing(Browsers(chromium, room)) as house:
        yield house
        assert house.errors == []


@pytest.fixture(scope="module")
def render(chromium):
    def render(*names, silence_at=None, **how):
        hush = [(silence_at, "silence")] if silence_at else []
        return renderer.render(6, *((0, "play", name, how) for name in names), *hush).tolist()

    with closing(Renderer(chromium)) as renderer:
        yield render


def audible(samples):
    return [i / RATE for i, sample in enumerate(samples) if abs(sample) > SILENT]


def ticks(samples):
    loud = [i / RATE for i, sample in enumerate(samples) if abs(sample) > 0.05]
    return [now for before, now in pairwise([-1, *loud]) if now - before > 0.015]


def loudness(samples):
    """Of the loudest tenth of a second, in decibels."""
    width = RATE // 10
    windows = (samples[i : i + width] for i in range(0, len(samples), width // 2))
    return 20 * math.log10(max(math.hypot(*window) for window in windows) / math.sqrt(width))


@pytest.mark.parametrize("name", LONGEST)
def test_a_sound_is_about_as_loud_as_the_others_and_ends_in_time(render, name):
    samples = render(name)
    assert -28 < loudness(samples) < -16
    assert max(map(abs, samples)) < 0.6
    start, *_, end = audible(samples)
    assert start < 0.05
    assert LONGEST[name] / 3 < end < LONGEST[name]


def test_a_sound_of_noise_is_the_same_on_every_page(render):
    assert render("camera") == pytest.approx(render("camera"), abs=1e-5)


def test_sounds_that_fall_together_do_not_clip(render):
    assert max(map(abs, render("fanfare", "card", "frog", "piglet", "ghost", "sneeze"))) < 1
    assert max(map(abs, render(*["vote"] * 8))) < 1


@pytest.mark.parametrize("ms", [1500, 3000, 5000])
def test_the_ticks_of_a_spin_get_further_apart_and_end_with_it(render, ms):
    times = ticks(render("spin", ms=ms))
    gaps = [later - earlier for earlier, later in pairwise(times)]
    assert all(later > earlier - 0.001 for earlier, later in pairwise(gaps))
    assert gaps[-1] > 4 * gaps[0]
    assert 0.8 < times[-1] / (ms / 1000) < 1


def test_a_whirl_ticks_evenly_for_five_seconds_at_most(render):
    times = ticks(render("whirl", ms=60_000))
    assert [later - earlier for earlier, later in pairwise(times)] == pytest.approx([0.1] * 49, abs=0.003)


def test_silence_stops_what_is_sounding_and_what_is_to_come(render):
    assert 0.9 < audible(render("spin", "fanfare", ms=4000, silence_at=1))[-1] < 1.1


def test_an_unknown_sound_or_a_spin_with_no_time_left_is_silent(render):
    assert audible(render("kazoo", "spin", ms=-20)) == []


def test_until_a_tap_sounds_are_dropped_and_not_kept_for_later(house):
    page = house.screen(TV, f"{house.address}/healthz")
    # Playwright's own calls count as taps, so the page makes the first move by itself.
    page.add_init_script("""
      window.notes = 0;
      const start = OscillatorNode.prototype.start;
      OscillatorNode.prototype.start = function (at) { notes++; start.call(this, at); };
      addEventListener("load", async () => {
        const mixer = await import("/static/js/mixer.js");
        window.sounds = { ...mixer, ...(await import("/static/js/sounds.js")) };
        await new Promise((resolve) => setTimeout(resolve, 300));
        sounds.play("fanfare");
        onclick = () => sounds.unlock().then(() => console.log(`blocked: ${sounds.isBlocked()}`));
        console.log(`blocked: ${sounds.isBlocked()}`);
      });
    """)
    for act, expected in [(page.reload, "true"), (lambda: page.mouse.click(500, 500), "false")]:
        with page.expect_console_message(lambda message: message.text.startswith("blocked")) as said:
            act()
        assert said.value.text == f"blocked: {expected}"
    assert page.evaluate("notes") == 0
    assert page.evaluate("sounds.play('vote'), notes") == 1
