"""How quickly the admin pages answer with a long history, beside a tenth of it, and a game's disk space."""

import asyncio
import json
import math
import re
import shutil
import sys
import time
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, closing
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple
from urllib.parse import urlsplit

from fastapi import FastAPI
from starlette.routing import compile_path

from benchmarks.findings import Findings, percentile
from benchmarks.large_history import YEAR, Year, games_in, id_in_year, play_a_year, store_years
from benchmarks.real_room import RealRoom
from benchmarks.sitemap import explore
from ghostroom_dashboard.app import parents_pages
from ghostroom_dashboard.history.repository import GAMES_A_PAGE
from ghostroom_ops.data.backup_store import FolderBackupStore
from ghostroom_ops.demo.command import PIN, set_demo_pin
from ghostroom_ops.demo.history import fill_history
from ghostroom_shared.errors import Problem
from ghostroom_shared.runtime.network import LOOPBACK

GAMES_A_YEAR = 500
YEARS = (2, 20)
REQUESTS = 60  # of each page that may decide a figure, in each room
TRIALS = 5  # of every page, to find those
CONTENDERS = 8  # for each figure
SEED = 2
SHOWN = 12
MAX_KB_PER_GAME = 40
NO_CONTENT = (
    "still being added up",
    "Nothing to count yet",
    "will be kept here",
    "no older games",
    "still blank",
)
# None of these may be slower than the slowest of the other pages, which are as they were in 0.1.0.
NEWER = re.compile(r"/admin/advice|/admin/statistics(?!.*preset=(?!all))|.*/bgstats")
# A redirect, the question that idle.js asks, and the preview of an upload.
UNLINKED = ("/admin", "/admin/access/unlocked", "/admin/cards/import/an-upload")


class AdminClient:
    """With the PIN, on one connection."""

    def __init__(self, port: int) -> None:
        self._connection = HTTPConnection(LOOPBACK, port, timeout=60)
        self._headers = {"Content-Type": "application/json"}
        self.downloads: set[str] = set()

    def close(self) -> None:
        self._connection.close()

    def show_pin(self) -> None:
        self._connection.request("POST", "/api/session", json.dumps({"pin": PIN}), self._headers)
        self._headers = {"Authorization": f"Bearer {json.load(self._connection.getresponse())['token']}"}

    def read(self, address: str) -> str:
        """Nothing, for a download or a picture. Anything else but a finished page ends the benchmark."""
        self._connection.request("GET", address, headers=self._headers)
        response = self._connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise Problem(f"{address} answered {response.status}.")
        if response.getheader("Content-Disposition", "").startswith("attachment"):
            self.downloads.add(address)
            return ""
        if response.getheader("Content-Type") == "image/png":
            return ""
        if "<h1" not in (page := body.decode()) or any(excuse in page for excuse in NO_CONTENT):
            raise Problem(f"{address} answered without its content.")
        return page

    def milliseconds(self, address: str) -> float:
        began = time.perf_counter()
        self.read(address)
        return (time.perf_counter() - began) * 1000


class Timing(NamedTuple):
    page: str
    is_newer: bool
    short_ms: float
    long_ms: float

    @property
    def growth(self) -> float:
        return self.long_ms / self.short_ms

    def __str__(self) -> str:
        return f"{self.short_ms:5.1f} → {self.long_ms:5.1f} ms, {self.growth:.2f} times"


async def measure(
    games_a_year: int = GAMES_A_YEAR, years: tuple[int, int] = YEARS, requests: int = REQUESTS
) -> Findings:
    with TemporaryDirectory(prefix="ghostroom-") as folder:
        folders = Path(folder, "short"), Path(folder, "long")
        print("Storing the games…", file=sys.stderr)
        year = play_a_year(games_a_year, SEED)
        store_years(year, dict(zip(folders, years, strict=True)))
        few, many = map(games_in, folders)
        kept = (
            FolderBackupStore(folders[0]).take().file.parent
        )  # its pages read only what a backup says of itself
        shutil.copytree(kept, folders[1] / kept.name)
        print("Timing the pages…", file=sys.stderr)
        async with _open(folders[0]) as short, _open(folders[1]) as long:
            pages, timings = await asyncio.to_thread(_time_every_page, (short, long), year, years, requests)

    disk = kb_per_game(games_a_year)
    timings.sort(key=lambda timing: -timing.long_ms)
    slowest, steepest = timings[0], max(timings, key=lambda timing: timing.growth)
    older, newer = (next(each for each in timings if each.is_newer == kind) for kind in (False, True))
    table = [
        (f"p95 of the slowest of {pages} pages", f"{few:,} → {many:,} games"),
        *((timing.page, str(timing)) for timing in timings[:SHOWN]),
        (f"Grew most: {steepest.page}", str(steepest)),
        (f"Slowest of the older pages: {older.page}", str(older)),
        (f"Slowest of the newer pages: {newer.page}", str(newer)),
        ("The newer against the older (target: at most 1)", f"{newer.long_ms / older.long_ms:.2f} times"),
        (f"Disk for a game, over {games_a_year} whole ones", f"{sum(disk.values()):.1f} KB"),
        *((f"  {file}", f"{kb:.1f} KB") for file, kb in disk.items()),
    ]
    figures = {
        "games": many,
        "slowest_page_p95_ms": round(slowest.long_ms, 1),
        "growth": round(slowest.growth, 2),
        "worst_growth": round(steepest.growth, 2),
        "games_compared_with": few,
        "pages": pages,
        "newer_against_older": round(newer.long_ms / older.long_ms, 2),
        "kb_per_game": round(sum(disk.values()), 1),
    }
    passed = figures["kb_per_game"] <= MAX_KB_PER_GAME and figures["newer_against_older"] <= 1
    return Findings(table, figures, passed)


def kb_per_game(games: int) -> dict[str, float]:
    """By file. The long histories will not do, since they leave out the moves that no follower reads."""
    with TemporaryDirectory(prefix="ghostroom-") as folder:
        fill_history(Path(folder), games, SEED, simulated=False)
        return {file.name: file.stat().st_size / 1000 / games for file in sorted(Path(folder).glob("*.db*"))}


def unvisited(addresses: Iterable[str]) -> list[str]:
    """The routes of the admin pages to which none of these leads."""
    app = FastAPI()
    app.include_router(parents_pages())
    paths = {*UNLINKED, *(urlsplit(address).path for address in addresses)}
    routes = [route for route, methods in app.openapi()["paths"].items() if "get" in methods]
    routes = [route for route in routes if route.startswith("/admin")]
    return [route for route in routes if not any(map(compile_path(route)[0].match, paths))]


@asynccontextmanager
async def _open(data_dir: Path) -> AsyncIterator[AdminClient]:
    await set_demo_pin(data_dir)
    # No backup is to start in the middle of the timing, and any broker will do.
    async with RealRoom(data_dir, "auto", backup_minutes=0).opened() as room:
        with closing(AdminClient(room.port)) as parent:
            yield parent


def _time_every_page(
    parents: Sequence[AdminClient], year: Year, years: tuple[int, int], requests: int
) -> tuple[int, list[Timing]]:
    """How many there are, and the 95th percentiles of those that were slowest or grew most in a trial."""
    short, long = parents
    short.show_pin()
    found = explore(short.read, ["/admin/history"], year.roles(years[0]))
    if missed := unvisited(found.values()):
        raise Problem(f"No link leads to {', '.join(missed)}.")
    # Whatever the shorter history has, the longer one has under the same address.
    pages = {kind: (address, address) for kind, address in found.items() if address not in short.downloads}
    near, far = (_hardest_pages(year, each) for each in years)
    pages |= {name: (near[name], far[name]) for name in near}

    long.show_pin()
    for _, address in pages.values():  # exploring has compiled only the other room's templates
        long.read(address)
    short.close()  # the room hangs up on an idle connection; the next request opens another
    trial = _time(parents, pages, min(TRIALS, requests), rank=50)
    slowest_first = sorted(trial, key=lambda timing: -timing.long_ms)
    contenders = [
        *[timing for timing in slowest_first if timing.is_newer][:CONTENDERS],
        *[timing for timing in slowest_first if not timing.is_newer][:CONTENDERS],
        *sorted(trial, key=lambda timing: -timing.growth)[:CONTENDERS],
    ]
    return len(pages), _time(parents, {each.page: pages[each.page] for each in contenders}, requests, rank=95)


def _time(
    parents: Sequence[AdminClient], pages: Mapping[str, tuple[str, str]], requests: int, rank: int
) -> list[Timing]:
    times: dict[str, list[list[float]]] = {page: [[], []] for page in pages}
    for turn in range(requests):
        for page, addresses in pages.items():
            for room in (turn % 2, 1 - turn % 2):
                times[page][room].append(parents[room].milliseconds(addresses[room]))
    return [
        Timing(page, bool(NEWER.match(pages[page][0])), *(percentile(each, rank) for each in both))
        for page, both in times.items()
    ]


def _hardest_pages(year: Year, years: int) -> dict[str, str]:
    """What a long history is likeliest to slow down, and the first link of each kind does not reach."""
    keenest, second, *_, rarest = year.regulars
    guest = id_in_year(year.guests[0], years - 1)
    longest = id_in_year(max(year.games, key=lambda game: game.rounds).id, years - 1)
    fullest = id_in_year(max(year.games, key=lambda game: game.seats).id, years - 1)
    first_day = (year.games[0].moves[0].entry.at - (years - 1) * YEAR).date()
    return {
        "the history's last page": f"/admin/history?page={math.ceil(years * len(year.games) / GAMES_A_PAGE)}",
        "the history's first day": f"/admin/history?to={first_day}",
        "the first guest's games": f"/admin/history?player={guest}",
        "two players' games": f"/admin/history?player={keenest}&player={rarest}",
        "a rare filter": f"/admin/history?player={rarest}&game=finger&preset=stopped",
        "a filter that nothing fits": f"/admin/history?player={keenest}&game=finger&preset=head_start",
        "the longest game's sheet": f"/admin/history/{longest}",
        "the end of its replay": f"/admin/history/{longest}/replay?round=999&step=-1",
        "the keenest player's statistics": f"/admin/statistics?player={keenest}",
        "the first guest's statistics": f"/admin/statistics?player={guest}",
        "the keenest player's own page": f"/admin/statistics/players/{keenest}",
        "a whole year's book": f"/admin/statistics/years/{first_day.year + 1}",
        "the first year's book": f"/admin/statistics/years/{first_day.year}",
        "the first evening's podium": f"/admin/statistics/evenings/{first_day}/podium",
        "the fullest table's QR code": f"/admin/history/{fullest}/bgstats.png",
        "merging two guests": f"/admin/players/{guest}/merge?into={id_in_year(year.guests[-1], 0)}",
        "not merging the two keenest": f"/admin/players/{keenest}/merge?into={second}",
    }
