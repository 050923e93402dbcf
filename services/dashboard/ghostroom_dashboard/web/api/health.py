from fastapi import APIRouter

from ghostroom_dashboard.health.findings import HealthReport
from ghostroom_dashboard.web.visit import ThisVisit

router = APIRouter(tags=["health"])


@router.get("/health")
async def check_the_room(visit: ThisVisit) -> HealthReport:
    """What the health page shows. The status is 200 whether the room is healthy or not."""
    return await visit.dashboard.clinic.report(visit.language, visit.room_url)
