"""Runs the pages' own scripts against an OfflineAudioContext. No room is needed."""

import base64
import subprocess
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray
from playwright.sync_api import Browser, Route

RATE = 44100
WARM_UP_SECONDS = 0.5  # a new limiter fades in
STATIC = Path(str(files("ghostroom_dashboard"))) / "static"
CHANNELS = ("music", "sounds", "voice")
LINE = "Dare: hop like a frog all round the table, and then croak your own name."

Samples = NDArray[np.float32]
Step = tuple[Any, ...]  # its time, a function of the page's scripts or of offline.js, and the arguments


class Renderer:
    def __init__(self, browser: Browser) -> None:
        self._page = browser.new_page()
        self._page.route("**/*", _serve)
        self._page.add_init_script(path=Path(__file__).with_name("offline.js"))
        self._page.goto("http://localhost/")
        self.sounds: list[str] = self._page.evaluate("import('/js/tunes.js').then(m => Object.keys(m.TUNES))")
        music = self._page.evaluate("import('/js/pieces.js').then(m => ({ ...m }))")
        self.pieces: dict[str, Any] = music["PIECES"]
        self.chords: dict[str, str] = music["CHORDS"]

    def close(self) -> None:
        self._page.close()

    def render(self, seconds: float, *steps: Step) -> Samples:
        self._page.evaluate("localStorage.clear()")
        self._page.reload()
        order = {
            "steps": [[at + WARM_UP_SECONDS, *rest] for at, *rest in steps],
            "seconds": seconds + WARM_UP_SECONDS,
            "rate": RATE,
        }
        rendered = base64.b64decode(self._page.evaluate("order => renderOffline(order)", order))
        return np.frombuffer(rendered, np.float32)[round(WARM_UP_SECONDS * RATE) :]

    def sound(self, name: str, **how: int) -> Samples:
        return self.render(5.5, (0, "play", name, how))

    def bars(self, piece: str) -> list[list[str]]:
        """Once round, each as its chord and its eighths."""
        form, phrases = self.pieces[piece]["form"], self.pieces[piece]["phrases"]
        return [bar.split() for phrase, _ in form for bar in phrases[phrase].strip().splitlines()]

    def seconds_of(self, piece: str) -> float:
        return sum(len(bar) - 1 for bar in self.bars(piece)) * 30 / float(self.pieces[piece]["bpm"])

    def piece(self, name: str) -> Samples:
        """Once round, and then its beginning again."""
        return self.render(self.seconds_of(name) + 4, (0, "startMusic", name))

    def speech(self) -> Samples:
        return self.render(5, (0, "clip", _spoken(LINE)))

    def ducked(self, piece: str) -> Samples:
        """The music alone, while somebody speaks from the second second to the seventh."""
        return self.render(12, (0, "startMusic", piece), (2, "speaking", True), (7, "speaking", False))

    def everything_at_once(self) -> Samples:
        """At full volume, and with no ducking."""
        return self.render(
            6,
            *((0, "remember", f"{channel}_volume", 5) for channel in CHANNELS),
            (0, "startMusic", "ending"),
            (0.5, "clip", _spoken(LINE)),
            *((1, "play", name) for name in self.sounds),
        )


def _serve(route: Route) -> None:
    file = STATIC / urlsplit(route.request.url).path.lstrip("/")
    if file.is_file():
        route.fulfill(path=file)
    else:
        route.fulfill(body="<!doctype html>", content_type="text/html")


def _spoken(text: str) -> str:
    return base64.b64encode(subprocess.check_output(["espeak-ng", "--stdout", text])).decode()
