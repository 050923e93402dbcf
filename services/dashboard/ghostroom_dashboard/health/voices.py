"""What reads the cards aloud. A screen uses its own voice if it has one, and the room's otherwise."""

from collections.abc import Iterator

from ghostroom_dashboard.health.case import Case
from ghostroom_dashboard.health.findings import Verdict, hint, ok, problem
from ghostroom_dashboard.pages.languages import translatable
from ghostroom_shared.contracts.values import LANGUAGES, Language

NAMES = {"en": translatable("English"), "de": translatable("German")}
INSTALL_PIPER = {
    "compose": "GHOSTROOM_PIPER=true docker compose up -d --build",
    "installer": "sudo ops/install --voice",
    None: "ops/play --voice",
}


def voices(case: Case) -> Iterator[Verdict]:
    for language in LANGUAGES:
        yield from _voice(case, language)


def _voice(case: Case, language: Language) -> Iterator[Verdict]:
    _, remedy, piper = case.gettext, case.remedy, case.outlook.pipers.get(language)
    named = {"language": _(NAMES[language]), "engine": "Piper" if piper == "ready" else "espeak-ng"}
    has_its_own = case.browser and language in case.browser.voices
    install = _("Run `sudo apt install espeak-ng` on the room’s computer.")
    if piper == "ready" or case.outlook.has_espeak:
        if not case.browser:
            text = _("%(language)s: %(engine)s reads for screens that have no voice of their own.")
        elif has_its_own:
            text = _(
                "%(language)s: this screen has its own voice, and %(engine)s reads for those that have none."
            )
        else:
            text = _("%(language)s: this screen has no voice of its own, so %(engine)s reads for it.")
        yield ok("voice", text % named)
    elif case.browser and not has_its_own:
        yield problem("no_voice", _("%(language)s: nothing can read aloud on this screen.") % named, install)
    else:
        yield hint(
            "no_voice", _("%(language)s: a screen with no voice of its own stays silent.") % named, install
        )

    if piper == "not_installed":
        yield problem(
            "piper_not_installed",
            _("%(language)s: Piper is switched on, but not installed.") % named,
            _("Install it with `%(command)s`, or leave out `GHOSTROOM_PIPER` and the voices’ names.")
            % {"command": INSTALL_PIPER[case.settings.installed_by]},
        )
    elif piper == "failed":
        yield problem(
            "piper_failed",
            _("%(language)s: Piper cannot load its voice.") % named,
            _("Check the name in `%(setting)s`. A voice needs the internet once, to be downloaded.")
            % {"setting": f"GHOSTROOM_VOICE_{language.upper()}"}
            + f" {remedy.log('dashboard')}",
        )
    elif piper == "starting" and case.heard:
        yield hint(
            "piper_starting",
            _("%(language)s: Piper’s voice is still being downloaded or loaded.") % named,
            _("Leave the room open. The first time can take some minutes."),
        )
