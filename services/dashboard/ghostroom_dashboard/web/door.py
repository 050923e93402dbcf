"""Guards /admin and /api by their paths, so that no route can forget to, and before any body is read."""

import re
from urllib.parse import quote, urlencode

from fastapi import HTTPException, Request, Response
from fastapi.requests import HTTPConnection
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ghostroom_dashboard.languages import translatable
from ghostroom_dashboard.web.forms import LONGEST_FORM, is_cross_origin
from ghostroom_dashboard.web.trouble import is_api, trouble
from ghostroom_dashboard.web.visit import Visit

GUARDED = re.compile(r"/(admin|api)(/|\Z)")
# A room that has never been given a PIN still has its history and its devices.
OPEN_UNTIL_THERE_IS_A_PIN = re.compile(r"/admin(/history(/[^/]+)?|/devices)?/?")
SHOWING_THE_PIN = ("POST", "/api/session")
LARGEST_BODY = 16 * 2**20


def may_enter(connection: HTTPConnection) -> bool:
    visit = Visit(connection)
    pin = visit.dashboard.pin
    is_open = not pin.is_set and OPEN_UNTIL_THERE_IS_A_PIN.fullmatch(connection.scope["path"])
    return pin.admits(visit.browser) or bool(is_open and connection.scope.get("method", "GET") == "GET")


class Door:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self._app
        if GUARDED.match(scope.get("path", "")):
            if scope["type"] == "websocket":
                socket = HTTPConnection(scope)
                answer = self._app if may_enter(socket) and not is_cross_origin(socket) else WebSocketClose()
            elif (scope["method"], scope["path"]) == SHOWING_THE_PIN:
                answer, receive = _from_elsewhere(Request(scope)) or answer, _limited(receive, LONGEST_FORM)
            else:
                request = Request(scope)
                answer = _locked(request) or _from_elsewhere(request) or answer
                receive = _limited(receive, LARGEST_BODY)
        await answer(scope, receive, send)


def _locked(request: Request) -> Response | None:
    if may_enter(request):
        return None
    if is_api(request):
        response = trouble(request, 401, "Show the parent’s PIN to POST /api/session, and send its token.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    wanted = quote(request.scope["path"]) if request.method == "GET" else "/admin"
    if request.method == "GET" and request.query_params:
        wanted += f"?{request.query_params}"
    return Visit(request).remembered(RedirectResponse("/pin?" + urlencode({"next": wanted}), 303))


def _from_elsewhere(request: Request) -> Response | None:
    if request.method != "GET" and is_cross_origin(request):
        return trouble(request, 403, translatable("That form was sent from another site."))
    return None


def _limited(receive: Receive, most_bytes: int) -> Receive:
    received = 0

    async def receive_some() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > most_bytes:
            raise HTTPException(413, "That is far too large to send to the room.")
        return message

    return receive_some
