from typing import Annotated
from urllib.parse import urlsplit

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse

from ghostroom_dashboard.languages import explain
from ghostroom_dashboard.web.door import GUARDED
from ghostroom_dashboard.web.forms import Form, is_from_own_machine, local_path
from ghostroom_dashboard.web.trouble import STATUS
from ghostroom_dashboard.web.visit import ThisVisit, Visit
from ghostroom_shared.contracts.commands import Refused

router = APIRouter(prefix="/pin")


async def _onward(wanted: Annotated[str, Query(alias="next")] = "/") -> str:
    return local_path(wanted)


Onward = Annotated[str, Depends(_onward)]


@router.get("")
async def show(request: Request, visit: ThisVisit, onward: Onward) -> Response:
    return _page(request, visit, onward)


@router.post("")
async def enter(request: Request, visit: ThisVisit, onward: Onward, form: Form) -> Response:
    try:
        await visit.dashboard.pin.enter(visit.browser, form.get("pin", ""))
    except Refused as refusal:
        return _page(request, visit, onward, refusal)
    return visit.remembered(RedirectResponse(onward, 303))


@router.post("/set")
async def set_first(request: Request, visit: ThisVisit, onward: Onward, form: Form) -> Response:
    pin, new = visit.dashboard.pin, form.get("pin", "")
    try:
        if new != form.get("again", ""):
            raise Refused("invalid", "The two PINs are not the same.")
        if is_from_own_machine(request):
            await pin.set_first(visit.browser, new)
        else:
            await pin.set_with_code(visit.browser, new, form.get("code", ""))
    except Refused as refusal:
        return _page(request, visit, onward, refusal)
    return visit.remembered(RedirectResponse(onward, 303))


@router.post("/lock")
async def lock(visit: ThisVisit, onward: Onward, _: Form) -> Response:
    visit.dashboard.pin.lock(visit.browser)
    return visit.remembered(RedirectResponse(onward, 303))


def _page(request: Request, visit: Visit, onward: str, refusal: Refused | None = None) -> Response:
    pin = visit.dashboard.pin
    pin.reread()
    wait = pin.wait_seconds
    status = STATUS[refusal.code] if refusal else 200
    is_admitted = pin.admits(visit.browser)
    leads_here_again = not is_admitted and GUARDED.match(urlsplit(onward).path)
    response = visit.page(
        "pin",
        429 if wait and status == 403 else status,
        onward=onward,
        is_set=pin.is_set,
        is_admitted=is_admitted,
        back=(visit.way_back or "/") if leads_here_again else onward,
        needs_code=not is_from_own_machine(request),
        wait=wait,
        refusal=refusal and explain(refusal.reply(), visit.language),
    )
    if response.status_code == 429:
        response.headers["Retry-After"] = str(wait)
    return response
