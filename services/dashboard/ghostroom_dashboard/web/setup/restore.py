from fastapi import APIRouter, Request, Response

from ghostroom_dashboard.web.admin.backups import THIS_RUN, Kept, received
from ghostroom_dashboard.web.trouble import form_page
from ghostroom_dashboard.web.visit import ThisVisit
from ghostroom_shared.contracts.commands import Refused

router = APIRouter(prefix="/restore")


@router.get("")
async def ask_for_a_backup(visit: ThisVisit) -> Response:
    return visit.page("setup/upload")


@router.post("")
async def upload(request: Request, visit: ThisVisit, backups: Kept) -> Response:
    try:
        backup = await received(request, backups)
    except Refused as refusal:
        return form_page(visit, "setup/upload", refusal)
    return visit.page("setup/restore", backup=backup)


@router.post("/{name}")
async def restore(visit: ThisVisit, backups: Kept, name: str) -> Response:
    try:
        await backups.restore(name)
    except Refused as refusal:
        return form_page(visit, "setup/upload", refusal)
    # No redirect: by the time that a browser had followed it, the dashboard might be away.
    onward = f"/setup/restored?run={THIS_RUN}"
    response = visit.page("setup/restoring", 202, onward=onward)
    response.headers["Location"] = onward
    return response
