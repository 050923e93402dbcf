"""One WebSocket a page: taps come in; changed regions and the bridge's orders go out."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from fastapi import APIRouter, WebSocket, WebSocketDisconnect

from ghostroom_dashboard.screens import Page, Screen
from ghostroom_dashboard.viewer import Viewer
from ghostroom_dashboard.web.door import may_enter
from ghostroom_dashboard.web.visit import Visit
from ghostroom_shared.contracts.commands import Refused

V = TypeVar("V", bound=Viewer)

router = APIRouter()


@router.websocket("/ws/{page}/{table}")
async def table_socket(socket: WebSocket, page: Page, table: str) -> None:
    visit = Visit(socket)
    dashboard = visit.dashboard
    screen = Screen(table, visit.browser, page, visit.room_url, language=visit.language)
    dashboard.screens.add(screen)
    try:
        await converse(socket, screen, dashboard.taps.handle, lambda: dashboard.regions(screen))
    finally:
        dashboard.screens.remove(screen)


@router.websocket("/admin/devices")
async def devices_socket(socket: WebSocket) -> None:
    visit = Visit(socket)
    dashboard, viewer = visit.dashboard, Viewer(language=visit.language)

    def handle(viewer: Viewer, payload: bytes) -> None:
        if may_enter(socket):  # still: the door may have been locked since
            dashboard.units.handle(viewer, payload)
        else:
            viewer.refuse(Refused("not_allowed", "This page now needs the parent’s PIN. Reload it."))

    dashboard.units.viewers.add(viewer)
    try:
        await converse(socket, viewer, handle, lambda: dashboard.devices_regions(viewer.language))
    finally:
        dashboard.units.viewers.remove(viewer)


async def converse(
    socket: WebSocket, viewer: V, handle: Callable[[V, bytes], None], render: Callable[[], dict[str, str]]
) -> None:
    await socket.accept()
    async with asyncio.TaskGroup() as tasks:
        writing = tasks.create_task(_write(socket, viewer, render))
        while (message := await socket.receive())["type"] == "websocket.receive":
            handle(viewer, message.get("bytes") or (message.get("text") or "").encode())
        writing.cancel()


async def _write(socket: WebSocket, viewer: Viewer, render: Callable[[], dict[str, str]]) -> None:
    """Renders only when the socket is free, so a slow page skips to the present instead of queueing."""
    news = asyncio.Event()
    viewer.wake = news.set
    news.set()
    shown: dict[str, str] = {}
    with suppress(WebSocketDisconnect):
        while await news.wait():
            news.clear()
            while viewer.outbox:
                await socket.send_json(viewer.outbox.popleft())
            if viewer.outdated:
                viewer.outdated = False
                regions = render()
                if changed := {name: html for name, html in regions.items() if html != shown.get(name)}:
                    shown = regions
                    await socket.send_json({"regions": changed})
