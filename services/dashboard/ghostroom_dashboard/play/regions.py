"""Renders a table's page as named regions, each again only when its inputs have changed.

A region is a macro, and its inputs are that macro's arguments: the views of views.py, or a
hashable field of the screen, such as `is_speaker`. A macro can see nothing else, so nothing can go stale. One
that does not name `screen` is rendered once for all the screens at a table.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from operator import attrgetter
from typing import NamedTuple

from jinja2.runtime import Macro
from markupsafe import Markup

from ghostroom_dashboard.play.feature import Play
from ghostroom_dashboard.play.screens import Screen
from ghostroom_dashboard.play.view_builder import views_for
from ghostroom_dashboard.play.views import Phase, TableView, Views
from ghostroom_dashboard.web import rendering
from ghostroom_dashboard.web.languages import catalogue, translatable
from ghostroom_dashboard.web.presence import BROKER, ServicePresence
from ghostroom_shared.contracts.prompts import Deal, Grab, Shuffle, Spin
from ghostroom_shared.contracts.tables import TableState
from ghostroom_shared.contracts.values import Language

# Each is an element of play/table.html. One that no template defines is empty.
REGIONS = (
    *("status", "undo", "tools", "requests", "join", "seats", "form", "board", "stage", "moves", "pads"),
    *("audience", "announcements", "dialogs", "guide", "menu", "controllers", "cues"),
    *("narrator", "applause", "cup"),
)
EMPTY = dict.fromkeys(REGIONS, "")


def shared(macro: Callable[..., str]) -> Callable[..., str]:
    """Renders a macro once for a table's screens. They come in a row, so a small cache is enough."""
    return lru_cache(maxsize=8)(macro)


rendering.add_globals(shared=shared)


class Region(NamedTuple):
    inputs: Callable[[Views], list[object]]
    render: Callable[..., str]


def render_regions(play: Play, screen: Screen) -> dict[str, str]:
    """All of the page, by region. The first few entries are no regions, but attributes of the page."""
    state = play.tables.states.get(screen.table)
    if state and play.access.may_see(screen.browser, state.id):
        page = _render_table(views_for(play, screen, state), screen)
    else:
        absent = rendering.macros("play/parts", screen.language).absent
        page = EMPTY | {"layout": "absent", "stage": str(absent(play.tables.complete, bool(state)))}
    page["waiting"] = _waiting(waiting_for(play.presence, state), screen.language)
    return page


def _render_table(views: Views, screen: Screen) -> dict[str, str]:
    table, own = views.table, views.screen
    screen.language = own.language  # for its notices
    page = EMPTY | {
        "layout": _layout(table),
        "language": own.language,
        "speaker": "here" if own.is_speaker else "",
        "mine": " ".join([str(player.seat) for player in own.mine if own.page == "play"]),
        "offline": catalogue(own.language).gettext("Looking for the room…"),
    }
    for name, (inputs_of, render) in regions_of(table, own.language).items():
        inputs, last = inputs_of(views), screen.rendered.get(name)
        page[name] = last[2] if last and last[0] is render and last[1] == inputs else render(*inputs)
        screen.rendered[name] = render, inputs, page[name]
    return page


def _layout(table: TableView) -> str:
    if table.has_podium:
        return "ending"
    return f"playing {table.setup.game}" if table.phase == "playing" else table.phase


def regions_of(table: TableView, language: Language) -> dict[str, Region]:
    game = table.setup.game if table.phase == "playing" and table.is_dealt else None
    overlay = "podium" if table.has_podium else "paused" if table.is_paused else None
    return _regions(table.phase, game, overlay, language)


@cache
def _regions(phase: Phase, game: str | None, overlay: str | None, language: Language) -> dict[str, Region]:
    """Where two templates define a region, the later one's is used."""
    templates = [rendering.macros("play/common", language), rendering.macros(f"play/{phase}", language)]
    if game:
        templates.append(rendering.ui(f"{game}/table", language))
    if overlay:
        templates.append(rendering.macros(f"play/{overlay}", language))
    defined = {name: macro for template in templates for name, macro in vars(template).items()}
    return {name: _region(defined[name]) for name in REGIONS if name in defined}


@cache
def _region(macro: Macro) -> Region:
    getters = [attrgetter(each if each in Views._fields else f"screen.{each}") for each in macro.arguments]

    def inputs(views: Views) -> list[object]:
        return [get(views) for get in getters]

    def render(*values: object) -> str:
        return str.strip(macro(*values))

    return Region(inputs, render if "screen" in macro.arguments else shared(render))


def _waiting(reason: str | None, language: Language) -> str:
    if reason is None:
        return ""
    link = rendering.macros("health_link", language).health_link()
    return Markup("<p>{} {}</p>").format(catalogue(language).gettext(reason), link)


def waiting_for(presence: ServicePresence, table: TableState | None) -> str | None:
    """What screens say while the room keeps them waiting. A service that is not needed now is not named."""
    missing, faults = presence.missing, presence.troubles.values()
    if not (missing or faults):
        return None
    if BROKER in missing:
        return translatable("Waiting for the broker, which carries the room’s messages…")
    if "damaged" in faults:
        return translatable("One of the room’s files is damaged. A parent can restore a backup.")
    if "disk_full" in faults:
        return translatable("The room’s disk is full. The game goes on once there is space.")
    if "rules" in missing:
        return translatable("Waiting for the rules to come back. The game is safe…")
    match table and table.prompt and table.prompt.question:
        case Deal() | Shuffle() if "deck" in missing:
            return translatable("Waiting for the deck to shuffle the cards…")
        case Spin() if "bridge" in missing:
            return translatable("Waiting for the bridge to spin the Hand…")
        case Grab() if "bridge" in missing:
            return translatable("Waiting for the bridge to referee the race…")
    if "scoring" in missing and table and table.game and table.game.ending:
        return translatable("Waiting for scoring to hand out the awards…")
    return None
