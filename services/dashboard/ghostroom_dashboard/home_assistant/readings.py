"""What the entities show. Of a game that is only its view, which any screen may know."""

from collections.abc import Iterable

from ghostroom_dashboard.devices.update_words import outcome_of, progress_of
from ghostroom_dashboard.home_assistant.messages import LONGEST_STATE, Firmware, People, Person, Stage, Table
from ghostroom_dashboard.pages import rendering
from ghostroom_dashboard.players.profiles import Players
from ghostroom_shared.contracts.inventory import Inventory, UnitState
from ghostroom_shared.contracts.prompts import Pause
from ghostroom_shared.contracts.tables import TableState

# Those of room.css.
SEAT_COLOURS = ("#6fc9ff", "#ff9d6b", "#5fe0d5", "#e0bf94", "#c5a3ff", "#ff8585", "#c3d6dd", "#9dadff")


def table_of(table: TableState) -> Table:
    return Table(
        state=_stage_of(table),
        table=table.id,
        game=table.setup.game,
        title=str(rendering.ui(table.setup.game).title),
        round=round_of(table),
        players=len(table.setup.players),
    )


def round_of(table: TableState) -> int:
    """The one that is being played, or else the last."""
    return table.game.rounds + (table.game.ending is None) if table.game else 0


def people_of(table: TableState, players: Players) -> People:
    seats = seats_of(table, players)
    if not table.game:
        return People(seats=seats)
    performer = (table.game.board or {}).get("performer")
    ranked = sorted(seats, key=lambda person: -person.score)
    return People(
        turn=seats[performer].player if isinstance(performer, int) and not table.game.ending else None,
        leader=_listed(person.player for person in seats if 0 < person.score == ranked[0].score),
        scores=_listed(f"{person.player} {person.score}" for person in ranked),
        seats=seats,
    )


def seats_of(table: TableState, players: Players) -> tuple[Person, ...]:
    names = players.labels([player.id for player in table.setup.players])
    return tuple(
        Person(
            player=names[player.id],
            seat=seat,
            colour=SEAT_COLOURS[seat],
            rgb_color=tuple(bytes.fromhex(SEAT_COLOURS[seat][1:])),
            bot=player.bot,
            score=table.game.scores[seat] if table.game else 0,
        )
        for seat, player in enumerate(table.setup.players)
    )


def firmware_of(unit: UnitState, inventory: Inventory) -> Firmware:
    summary, percentage = "", None
    if unit.open_attempt:
        summary, share = progress_of(unit)
        percentage = int(100 * share)
    elif unit.attempts:
        summary = outcome_of(unit.attempts[0])
    firmware = Firmware(
        release_summary=_cut(summary), in_progress=percentage is not None, update_percentage=percentage
    )
    if not unit.status:
        return firmware
    offer, installed = inventory.offer_for(unit), unit.status.firmware
    return firmware.but(installed_version=installed, latest_version=offer.version if offer else installed)


def _stage_of(table: TableState) -> Stage:
    if not table.game:
        return "gathering"
    if not table.prompt:
        return "over"
    return "paused" if isinstance(table.prompt.question, Pause) else "playing"


def _listed(parts: Iterable[str]) -> str | None:
    return _cut(", ".join(parts)) or None


def _cut(text: str) -> str:
    return text if len(text) <= LONGEST_STATE else text[: LONGEST_STATE - 1] + "…"
