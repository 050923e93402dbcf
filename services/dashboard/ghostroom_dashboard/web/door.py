"""Guards /admin and /api by their paths, so that no route can forget to, and before any body is read."""

import re
from urllib.parse import quote, urlencode

from fastapi import Request, Response
from fastapi.requests import HTTPConnection
from fastapi.responses import RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ghostroom_dashboard.limits import LARGEST_BACKUP, LARGEST_BODY, LONGEST_FORM
from ghostroom_dashboard.web.trouble import is_api, trouble
from ghostroom_dashboard.web.visit import Visit

GUARDED = re.compile(r"/(admin|api)(/|\Z)")
SHOWING_THE_PIN = ("POST", "/api/session")
BACKUP_UPLOAD = "/admin/backups/upload"


def may_enter(connection: HTTPConnection) -> bool:
    visit = Visit(connection)
    return visit.dashboard.pin.admits(visit.browser)


def largest_body(path: str) -> int:
    if path == BACKUP_UPLOAD:
        return LARGEST_BACKUP
    return LARGEST_BODY if GUARDED.match(path) and path != SHOWING_THE_PIN[1] else LONGEST_FORM


class Door:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer, path = self._app, scope.get("path", "")
        is_guarded = GUARDED.match(path) and (scope.get("method"), path) != SHOWING_THE_PIN
        if is_guarded and not may_enter(HTTPConnection(scope)):
            answer = WebSocketClose() if scope["type"] == "websocket" else _locked(Request(scope))
        await answer(scope, receive, send)


def _locked(request: Request) -> Response:
    if is_api(request):
        response = trouble(request, 401, "Show the parent’s PIN to POST /api/session, and send its token.")
        response.headers["WWW-Authenticate"] = "Bearer"
        return response
    wanted = quote(request.scope["path"]) if request.method == "GET" else "/admin"
    if request.method == "GET" and request.query_params:
        wanted += f"?{request.query_params}"
    return Visit(request).remembered(RedirectResponse("/pin?" + urlencode({"next": wanted}), 303))
