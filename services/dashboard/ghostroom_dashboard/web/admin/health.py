from datetime import UTC, datetime, timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from ghostroom_dashboard.health.case import Browser
from ghostroom_dashboard.health.findings import AREAS
from ghostroom_dashboard.health.remedies import Remedies
from ghostroom_dashboard.pages import rendering
from ghostroom_dashboard.web.visit import ThisVisit

router = APIRouter()


@router.get("/health")
async def health(
    visit: ThisVisit,
    seconds: Annotated[int | None, Query(ge=-(2**32), le=2**36)] = None,
    offset: Annotated[int, Query(gt=-24 * 60, lt=24 * 60)] = 0,
    voices: str = "",
) -> Response:
    """The page's script keeps asking, with its browser's clock and voices, and gets the findings alone."""
    browser = None
    if seconds is not None:
        now = datetime.fromtimestamp(seconds, UTC)
        browser = Browser(now, timedelta(minutes=offset), frozenset(voices.split(",")))
    report = await visit.dashboard.clinic.report(visit.language, visit.room_url, browser)
    if not browser:
        doctor = Remedies(visit.dashboard.settings, str).command("doctor")
        return visit.page("admin/health", report=report, areas=AREAS, doctor=doctor)
    findings = rendering.macros("admin/findings", visit.language).findings(report, AREAS)
    return HTMLResponse(findings, headers={"Cache-Control": "no-store"})
