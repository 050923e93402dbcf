"""Each step stores what it is told at once, so any can be skipped, reloaded or gone back to."""

from contextlib import suppress

from fastapi import APIRouter, Response
from fastapi.responses import RedirectResponse

from ghostroom_dashboard.pages.languages import known
from ghostroom_dashboard.web.forms import Form
from ghostroom_dashboard.web.pin import chosen_pin
from ghostroom_dashboard.web.trouble import form_page
from ghostroom_dashboard.web.visit import LANGUAGE_COOKIE, ThisVisit, Visit
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.disk import DiskTrouble

STEPS = ("language", "pin", "players", "sound", "play")

router = APIRouter()


def step_page(visit: Visit, step: str, refusal: Refused | None = None, **context: object) -> Response:
    with suppress(DiskTrouble):
        visit.dashboard.household.note(step=step)
    return form_page(visit, f"setup/{step}", refusal, step=step, steps=STEPS, **context)


@router.get("/language")
async def language(visit: ThisVisit) -> Response:
    return step_page(visit, "language", chosen=visit.dashboard.household.notes.language)


@router.post("/language")
async def choose_language(visit: ThisVisit, form: Form) -> Response:
    if not (chosen := known(form.get("language"))):
        raise Refused("malformed", "That form cannot be read.")
    visit.dashboard.household.note(language=chosen)
    response = RedirectResponse("/setup/pin", 303)
    response.delete_cookie(LANGUAGE_COOKIE)  # this browser follows the room from now on
    return response


@router.get("/pin")
async def pin(visit: ThisVisit) -> Response:
    return step_page(visit, "pin", is_set=visit.dashboard.pin.is_set)


@router.post("/pin")
async def set_pin(visit: ThisVisit, form: Form) -> Response:
    try:
        await visit.dashboard.pin.set_first(visit.browser, chosen_pin(form))
    except Refused as refusal:
        return step_page(visit, "pin", refusal, is_set=visit.dashboard.pin.is_set)
    return visit.remembered(RedirectResponse("/setup/players", 303))


@router.get("/sound")
async def sound(visit: ThisVisit) -> Response:
    return _sound(visit)


@router.post("/sound")
async def sound_on_the_tv(visit: ThisVisit) -> Response:
    if not visit.dashboard.kiosk.is_on:
        return _sound(visit, Refused("too_late", "The TV is not showing the room just now."))
    visit.dashboard.kiosk.sound_checks += 1
    return RedirectResponse("/setup/sound", 303)


def _sound(visit: Visit, refusal: Refused | None = None) -> Response:
    return step_page(visit, "sound", refusal, has_tv=visit.dashboard.kiosk.is_on and not visit.is_kiosk)
