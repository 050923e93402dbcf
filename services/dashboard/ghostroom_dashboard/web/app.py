"""Every route is `async`: the dashboard belongs to the event loop's thread."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles

from ghostroom_dashboard.dashboard import Dashboard
from ghostroom_dashboard.speech.speaker import Speaker
from ghostroom_dashboard.web import admin, api, health, pin, sockets, speech, tables
from ghostroom_dashboard.web.door import Door
from ghostroom_dashboard.web.trouble import explain_troubles

STATIC = Path(__file__).parent.parent / "static"


def serve_files(app: FastAPI) -> None:
    app.mount("/static", StaticFiles(directory=STATIC))
    app.mount("/fonts", StaticFiles(packages=[("font_fredoka_one", "files")]))


def create_app(dashboard: Dashboard) -> FastAPI:
    # FastAPI's own docs pages load from a CDN, and the room must work with no internet.
    app = FastAPI(title="Ghostroom", docs_url=None, redoc_url=None)
    app.state.dashboard = dashboard
    app.state.speaker = Speaker(dashboard.settings)
    app.include_router(api.router)
    for routes in (tables, sockets, admin, pin, health, speech):
        app.include_router(routes.router, include_in_schema=False)
    serve_files(app)
    explain_troubles(app)
    app.add_middleware(Door)
    return app
