"""All that a start needs of the room's databases."""

from contextlib import suppress
from pathlib import Path

from ghostroom_dashboard.house.household import Household
from ghostroom_dashboard.pin.codes import offer_code
from ghostroom_ops.brokers.device_port import with_saved_port
from ghostroom_ops.data_folder.checkup import checked, must_hold_a_room
from ghostroom_ops.data_folder.databases import store_of
from ghostroom_ops.data_folder.marks import is_awaited
from ghostroom_ops.running.welcome import Offer
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.problems import Problem
from ghostroom_shared.settings import Settings


def get_ready(settings: Settings, for_family: bool) -> tuple[Settings, Offer]:
    # So that a restore or an upgrade is done, and any fault reported, once and not five times.
    with checked(settings.data_dir, *SERVICES, starting=True):
        _make_new_files(settings.data_dir)
    return (with_saved_port(settings), offer_if_possible(settings)) if for_family else (settings, Offer())


def offer_of(settings: Settings) -> Offer:
    must_hold_a_room(settings.data_dir)
    with checked(settings.data_dir, "dashboard"), store_of("dashboard", settings.data_dir) as store:
        return Offer(offer_code(store.database), not Household(store.database).notes.is_set_up)


def offer_if_possible(settings: Settings) -> Offer:
    """A room opens on a full disk too, where no code can be stored."""
    with suppress(Problem, OSError):
        return offer_of(settings)
    return Offer()


def _make_new_files(data_dir: Path) -> None:
    """Left to themselves, all five services would load Alembic for this, and keep it in memory."""
    for service in SERVICES:
        if is_awaited(service, data_dir):
            with store_of(service, data_dir):
                pass
