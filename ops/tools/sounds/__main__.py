"""`python -m tools.sounds FOLDER` prints the levels, and writes spectrograms and WAV files there."""

import argparse
import shutil
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from playwright.sync_api import sync_playwright
from scipy import signal
from scipy.io import wavfile

from tools.sounds import meters
from tools.sounds.renderer import RATE, Renderer, Samples

ROW_SECONDS = 24
OCTAVES = {f"C{octave}": 16.352 * 2**octave for octave in range(2, 11)}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.sounds", description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    if not (shutil.which("chromium") and shutil.which("espeak-ng")):
        sys.exit("This needs Chromium and eSpeak NG; on Debian, run: sudo apt install chromium espeak-ng")
    folder.mkdir(parents=True, exist_ok=True)
    with sync_playwright() as playwright:
        renderer = Renderer(playwright.chromium.launch(executable_path=shutil.which("chromium")))
        sounds = {name: _trimmed(renderer.sound(name)) for name in renderer.sounds}
        pieces = {f"music-{name}": renderer.piece(name) for name in renderer.pieces}
        mixes = {
            "speech": renderer.speech(),
            "ducked": renderer.ducked("dare"),
            "everything": renderer.everything_at_once(),
        }
    print(f"{'':14} seconds    LUFS  loudest  true peak  treble")
    for name, samples in (sounds | pieces | mixes).items():
        wavfile.write(folder / f"{name}.wav", RATE, samples)
        print(
            f"{name:14} {len(samples) / RATE:7.1f} {meters.loudness(samples):7.1f}"
            f" {meters.loudest_moment(samples):8.1f} {meters.true_peak(samples):10.1f}"
            f" {meters.treble(samples):7.0f}"
        )
    _draw(folder / "sounds.png", sounds, columns=5, window=512)
    _draw(folder / "mixes.png", mixes, columns=1, window=2048)
    for name, samples in pieces.items():
        starts = range(0, len(samples) // RATE, ROW_SECONDS)
        rows = {f"{name}, from {at} s": meters.between(samples, at, at + ROW_SECONDS) for at in starts}
        _draw(folder / f"{name}.png", rows, columns=1, window=2048)


def _trimmed(samples: Samples) -> Samples:
    return samples[: np.flatnonzero(np.abs(samples) > 1e-4)[-1] + RATE // 2]


def _draw(file: Path, recordings: dict[str, Samples], columns: int, window: int) -> None:
    rows = -(-len(recordings) // columns)
    figure = Figure(figsize=(19, 3 * rows), layout="constrained")
    for place, (title, samples) in enumerate(recordings.items(), 1):
        hertz, seconds, power = signal.spectrogram(
            samples, RATE, "blackmanharris", window, window * 3 // 4, scaling="spectrum", detrend=False
        )
        axes = figure.add_subplot(rows, columns, place, title=title, yscale="log", ylim=(60, RATE / 2))
        axes.pcolormesh(seconds, hertz, 10 * np.log10(power + 1e-20), vmin=-100, vmax=-20, cmap="magma")
        axes.set_yticks(list(OCTAVES.values()), list(OCTAVES))
        axes.minorticks_off()
    figure.savefig(file)


if __name__ == "__main__":
    main()
