from collections.abc import Iterator

from ghostroom_dashboard.health.case import Case
from ghostroom_dashboard.health.findings import Verdict, hint, ok, problem
from ghostroom_shared.contracts.presence import HomeAssistantLink


def home_assistant(case: Case) -> Iterator[Verdict]:
    if case.heard and case.heard.is_up("dashboard") and (link := case.heard.last("dashboard").home_assistant):
        yield of_link(case, link)


def of_link(case: Case, link: HomeAssistantLink) -> Verdict:
    _ = case.gettext
    if link.trouble:
        cure = _("See that its broker is on, and that `GHOSTROOM_HOME_ASSISTANT` is right.")
        return problem(
            "home_assistant_unreachable",
            _("Home Assistant hears nothing of the room. The games go on without it."),
            f"{case.detailed(cure, link.trouble)} {case.remedy.settings()}",
        )
    if link.connected:
        return ok("home_assistant", _("Home Assistant’s broker lets the room in."))
    return hint(
        "home_assistant_connecting", _("The room is connecting to its broker."), _("Look again in a moment.")
    )
