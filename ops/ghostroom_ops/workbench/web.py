import asyncio
import hashlib
from contextlib import AsyncExitStack, nullcontext, suppress
from pathlib import Path

from fastapi import FastAPI, WebSocket
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import FileSystemLoader

from ghostroom_bridge.updates.shelf import Shelf
from ghostroom_dashboard.pages import rendering
from ghostroom_dashboard.table.viewer import Viewer
from ghostroom_dashboard.web.app import serve_files
from ghostroom_dashboard.web.porch import AppWithPorch
from ghostroom_dashboard.web.server import serving
from ghostroom_dashboard.web.sockets import converse
from ghostroom_ops.brokers.choice import beside_the_room, running_rooms_broker
from ghostroom_ops.data_folder.stored import database_of
from ghostroom_ops.electronics.assembly import simulated_device
from ghostroom_ops.electronics.interpreter import find_micropython
from ghostroom_ops.workbench.bench import MISHAPS, Bench
from ghostroom_shared.network import LOOPBACK, http_url, listen
from ghostroom_shared.problems import Problem
from ghostroom_shared.process import connected, run
from ghostroom_shared.settings import Settings
from ghostroom_shared.topics import PREFIX

HERE = Path(__file__).parent
CHIP = "000000000001"  # always the same, so that the room remembers their pairing


def open_workbench(settings: Settings, port: int) -> None:
    find_micropython()
    given = settings
    settings = beside_the_room(settings)
    broker, room_key = settings.broker_address, _room_key(settings.data_dir)

    async def work() -> None:
        async with AsyncExitStack() as stack:
            door = stack.enter_context(listen(LOOPBACK, port, "--port"))
            await stack.enter_async_context(connected("workbench", settings, nullcontext))  # or say why not
            bench = Bench({})
            for model in MISHAPS:
                device = simulated_device(
                    model, broker, chip=chip_under(broker.prefix), settings={"room_key": room_key}
                )
                bench.devices[model] = await stack.enter_async_context(device)
            await stack.enter_async_context(serving(_create_app(bench, settings), door))
            print(f"The simulated devices are at {http_url(LOOPBACK, port)}")
            print("Pair them on the room's Devices page. Ctrl-C switches them off.", flush=True)
            await asyncio.gather(bench.keep_working(), bench.keep_showing(), _until_the_room_closes(given))

    run(work)


def chip_under(prefix: str) -> str:
    """With the same client id, two rooms' devices would throw each other off the broker that they share."""
    return CHIP if prefix == PREFIX else hashlib.sha256(prefix.encode()).hexdigest()[: len(CHIP)]


async def _until_the_room_closes(settings: Settings) -> None:
    """Its own broker will have another port next time."""
    first = running_rooms_broker(settings)
    with suppress(Problem):
        while running_rooms_broker(settings) == first:
            await asyncio.sleep(1)
    raise Problem("The room has closed, so the simulated devices are switched off.")


def _room_key(data_dir: Path) -> str:
    """Without the room's files they can still play, but refuse updates."""
    try:
        with database_of("bridge", data_dir) as database:
            return Shelf(database).key().public
    except Problem:
        return ""


def _create_app(bench: Bench, settings: Settings) -> FastAPI:
    templates = rendering.environment.overlay(
        loader=FileSystemLoader([HERE / "templates", rendering.TEMPLATES])
    )
    app = AppWithPorch(settings, openapi_url=None)
    serve_files(app)
    app.mount("/workbench", StaticFiles(directory=HERE / "static"))

    def regions() -> dict[str, str]:
        live = templates.get_template("workbench_regions.html").module
        return {
            f"{model}-{part}": str(getattr(live, part)(model, device.reading, MISHAPS[model], bench.mishaps))
            for model, device in bench.devices.items()
            for part in ("signs", "switches")
        }

    @app.get("/")
    async def page() -> HTMLResponse:
        return HTMLResponse(templates.get_template("workbench.html").render())

    @app.websocket("/")
    async def page_socket(socket: WebSocket) -> None:
        viewer = Viewer()
        bench.viewers.add(viewer)
        try:
            await converse(socket, viewer, bench.handle, regions)
        finally:
            bench.viewers.remove(viewer)

    return app
