"""Measures of one channel, in decibels. Loudness and true peak are those of ITU-R BS.1770."""

import numpy as np
import pyloudnorm
from scipy import signal

from tools.sounds.renderer import RATE, Samples

TREBLE_HZ = 5000
CLICK_HZ = 12000  # no instrument of the music has much to say above this, and a click has


def loudness(samples: Samples) -> float:
    """Integrated, in LUFS."""
    return float(pyloudnorm.Meter(RATE).integrated_loudness(samples))


def loudest_moment(samples: Samples) -> float:
    """The highest momentary loudness (0.4 s), which suits a short sound."""
    meter = pyloudnorm.Meter(RATE)
    meter.integrated_loudness(samples)
    return float(max(meter.blockwise_loudness))


def true_peak(samples: Samples) -> float:
    return _decibels(np.abs(signal.resample_poly(samples, 4, 1)).max())


def treble(samples: Samples) -> float:
    """Its share of the energy. Much of it sounds harsh."""
    return _decibels(np.linalg.norm(_above(TREBLE_HZ, samples)) / np.linalg.norm(samples))


def worst_click(samples: Samples) -> float:
    return _decibels(np.abs(_above(CLICK_HZ, samples)).max())


def between(samples: Samples, start: float, end: float) -> Samples:
    return samples[round(start * RATE) : round(end * RATE)]


def _above(hertz: int, samples: Samples) -> Samples:
    return np.asarray(signal.sosfilt(signal.butter(8, hertz, "highpass", fs=RATE, output="sos"), samples))


def _decibels(amplitude: float | np.floating) -> float:
    return float(20 * np.log10(amplitude))
