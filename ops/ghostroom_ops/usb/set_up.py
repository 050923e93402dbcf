"""Whatever can be checked is checked before the board is erased, and nothing is stored until it is ready."""

import sys
from dataclasses import dataclass
from pathlib import Path

import typer

from ghostroom_bridge.devices.accounts import Accounts, new_password
from ghostroom_bridge.units.registry import MAX_UNITS
from ghostroom_bridge.updates.shelf import Shelf
from ghostroom_ops.brokers.device_port import bridge_store
from ghostroom_ops.data_folder.locks import sole_use
from ghostroom_ops.releases.esp_images import Image, read_image
from ghostroom_ops.releases.first_flash import first_flash
from ghostroom_ops.terminal import say
from ghostroom_ops.usb.board import Board, Chip, require_tools
from ghostroom_ops.usb.house_broker import HouseBroker
from ghostroom_ops.usb.way_in import way_in
from ghostroom_ops.usb.wifi import wifi_settings
from ghostroom_shared.contracts.values import Model
from ghostroom_shared.network import is_loopback
from ghostroom_shared.problems import Problem
from ghostroom_shared.settings import Settings


@dataclass(frozen=True)
class Wishes:
    model: Model
    image: Path
    wifi: str
    serial: str | None
    address: str | None
    ask_first: bool
    plain: bool = False  # no TLS for the device, though the room uses it


def set_up(wishes: Wishes, settings: Settings) -> None:
    require_tools()
    image = read_image(wishes.image)
    with sole_use(settings.data_dir, "set-up"), bridge_store(settings.data_dir) as store:
        broker = way_in(settings, wishes.address, wishes.plain)
        house = broker if isinstance(broker, HouseBroker) else None
        board = Board(wishes.serial)
        given: dict[str, object] = {
            **wifi_settings(wishes.wifi),
            **(house.settings() if house else {"broker_host": broker.host, "broker_port": broker.port}),
            "room_key": Shelf(store.database).key().public,
        }
        first_flash(wishes.model, given)  # a broken installation shows now
        chip = board.examine()
        _check_fit(image, chip)
        if len({unit.id for unit in store.paired_units()} | {f"{wishes.model}-{chip.mac}"}) > MAX_UNITS:
            raise Problem(f"The room knows {MAX_UNITS} devices already; forget one on the Devices page.")

        say(f"The {wishes.model} will join {wishes.wifi} and look for {broker.host}:{broker.port}.")
        if house:
            say(house.remarks())
        if is_loopback(broker.host):
            say(f"Warning: to a real board, {broker.host} means the board itself.")
        if not image.has_ota:
            say("Warning: this image is not the OTA variant, so MicroPython can be updated only over USB.")
        if wishes.ask_first:
            _ask_to_erase(board)

        say("Erasing the board and writing MicroPython. This takes a minute or two.")
        board.flash(image.file)
        unit = f"{wishes.model}-{board.unique_id()}"
        accounts = Accounts(store.database)
        password = accounts.passwords().get(unit) or new_password()  # a house's broker then needs no change
        say("Copying the firmware.")
        board.install(first_flash(wishes.model, given | {"broker_user": unit, "broker_password": password}))
        accounts.enrol(unit, wishes.model, password)
        say(f"{unit} is set up and paired.\n{broker.admit(unit, password)}")


def _check_fit(image: Image, chip: Chip) -> None:
    if chip.flash_bytes and chip.flash_bytes < image.flash_bytes:
        has, needs = chip.flash_bytes / 2**20, image.flash_bytes / 2**20
        raise Problem(f"The board has {has:g} MB of flash, and this image needs {needs:g} MB.")


def _ask_to_erase(board: Board) -> None:
    if not sys.stdin.isatty():
        raise Problem("There is no terminal to ask on; add --yes if the board may be erased.")
    if not typer.confirm(f"Erase everything on the board at {board.port}?"):
        raise Problem("The board was left as it is.")
