"""The music and the mix, rendered offline by the pages' own scripts. `python -m tools.sounds` draws them."""

import pytest

from tools.sounds import meters
from tools.sounds.renderer import Renderer

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def renderer(chromium):
    renderer = Renderer(chromium)
    yield renderer
    renderer.close()


@pytest.mark.parametrize("piece", ["lobby", "spin", "dare", "ending"])
def test_a_piece_lies_under_the_voice_and_is_neither_harsh_nor_clicks(renderer, piece):
    samples = renderer.render(20, (0, "startMusic", piece))
    assert 3 < meters.loudness(renderer.speech()) - meters.loudness(samples) < 14
    assert meters.true_peak(samples) < -6
    assert meters.treble(samples) < -25
    assert meters.worst_click(samples) < -50


def test_music_ducks_under_speech_and_comes_back(renderer):
    ducked, plain = renderer.ducked("dare"), renderer.render(12, (0, "startMusic", "dare"))
    during, after = (
        meters.loudness(meters.between(plain, *when)) - meters.loudness(meters.between(ducked, *when))
        for when in ((3, 7), (9, 12))
    )
    assert (during, after) == (pytest.approx(12, abs=0.5), pytest.approx(0, abs=0.5))


def test_everything_at_once_and_at_full_volume_does_not_clip(renderer):
    assert abs(renderer.everything_at_once()).max() < 1


def test_a_volume_changes_its_own_channel_alone(renderer):
    def loudness(*setting):
        return meters.loudness(renderer.render(4, *setting, (0.2, "startMusic", "lobby")))

    usual = loudness()
    assert loudness((0, "remember", "music_volume", 1)) - usual == pytest.approx(-12, abs=0.5)
    assert loudness((0, "remember", "sounds_volume", 1)) == pytest.approx(usual, abs=0.1)
