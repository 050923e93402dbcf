"""Where a device will find the broker, and what is left to do before it gets in."""

import re
from dataclasses import dataclass
from ipaddress import IPv4Address
from pathlib import Path

from ghostroom_bridge.devices.doorkeeper import has_door
from ghostroom_ops.brokers.choice import ADDRESS_FILE, check_device_port, must_have_a_broker_for_devices
from ghostroom_ops.brokers.device_port import first_free_port
from ghostroom_ops.data_folder.locks import is_running
from ghostroom_ops.data_folder.ports import OPEN_FILE, port_in
from ghostroom_ops.usb.house_broker import HouseBroker, way_into_the_house
from ghostroom_shared.broker_address import OWN_BROKERS, BrokerAddress
from ghostroom_shared.network import DEVICE_PORT_FILE, home_address, is_loopback
from ghostroom_shared.private_files import write_privately
from ghostroom_shared.problems import Problem
from ghostroom_shared.settings import Settings

APPEARS = "It will appear on the Devices page in a moment."


@dataclass(frozen=True)
class OwnMosquitto:
    host: str
    port: int
    data_dir: Path

    def admit(self, unit: str, password: str) -> str:
        return _save(self.port, self.data_dir) + self._next_step()

    def _next_step(self) -> str:
        if not is_running(self.data_dir, "room"):
            return "Open the room, and it will appear on the Devices page."
        if port_in(self.data_dir / OPEN_FILE) == self.port:
            return APPEARS
        return f"Restart the room, so that it lets devices in on port {self.port}."


@dataclass(frozen=True)
class ManagedBroker:
    """Started by Compose, say, with accounts that the bridge manages."""

    host: str
    port: int
    data_dir: Path

    def admit(self, unit: str, password: str) -> str:
        return _save(self.port, self.data_dir) + APPEARS


def way_in(
    settings: Settings, address: str | None, plain: bool = False
) -> OwnMosquitto | ManagedBroker | HouseBroker:
    if address:
        _check_address(address)
    if settings.broker in OWN_BROKERS:
        port = _own_port(settings)
        return OwnMosquitto(address or _seen_from_the_house(settings.host), port, settings.data_dir)
    if settings.device_listener and has_door(settings):
        if not address:  # a container sees only its own network
            raise Problem("Name the address of the room's machine on the home network with --address.")
        port = settings.device_port or BrokerAddress.parse(settings.device_listener).port
        return ManagedBroker(address, port, settings.data_dir)
    broker = settings.broker_address
    return way_into_the_house(
        broker, address or _seen_from_the_house(broker.host), settings.device_port, plain
    )


def _save(port: int, data_dir: Path) -> str:
    """Backups carry it, so that a room elsewhere opens the same. Returns what there is to warn of."""
    earlier = port_in(data_dir / DEVICE_PORT_FILE)
    if earlier != port:
        write_privately(data_dir / DEVICE_PORT_FILE, f"{port}\n")
    moved = f"Devices that were set up for port {earlier} must be set up again.\n"
    return moved if earlier not in (None, port) else ""


def _own_port(settings: Settings) -> int:
    folder, running = settings.data_dir, is_running(settings.data_dir, "room")
    if running and not (folder / ADDRESS_FILE).exists():
        raise Problem("The room is running on a broker that you named; give this command the same --broker.")
    must_have_a_broker_for_devices(settings)
    saved, listening = port_in(folder / DEVICE_PORT_FILE), port_in(folder / OPEN_FILE) if running else None
    port = settings.device_port or saved or listening or first_free_port(settings)
    if port != listening:
        check_device_port(settings, port)
    return port


def _seen_from_the_house(host: str) -> str:
    address = home_address() if is_loopback(host) else host
    if not address:
        raise Problem("This machine is on no network; connect it, or name its --address.")
    _check_address(address)
    return address


def _check_address(address: str) -> None:
    try:
        IPv4Address(address)
    except ValueError:
        if not re.fullmatch(r"(?![\d.]+$)[A-Za-z0-9][A-Za-z0-9.-]{0,252}", address):
            raise Problem(
                f"A device cannot find {address!r}; give --address like 192.168.1.20, without a port."
            ) from None
