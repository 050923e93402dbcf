"""Keeps the broker's accounts equal to the store's, over a connection of its own to the devices' listener.

The plugin can be reached only on the listener that it guards. The store is read every second rather than
told of changes, because set-up writes to it from another process.
"""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace

from ghostroom_bridge.devices.dynamic_security import (
    ADMIN,
    CONTROL,
    RESPONSE,
    admin_password,
    corrections,
)
from ghostroom_shared.broker_address import BrokerAddress
from ghostroom_shared.bus import Wire
from ghostroom_shared.clock import Clock, every
from ghostroom_shared.contracts.values import JsonObject
from ghostroom_shared.mqtt import MqttWire
from ghostroom_shared.process import Surroundings
from ghostroom_shared.settings import Settings
from ghostroom_shared.topics import PREFIX

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
PATIENCE = 15  # looks in a row that find the broker out of step, before somebody is told
SHUT_OUT_SECONDS = 30
SEED = "seed.json"  # for a broker in another container

Passwords = Callable[[], Mapping[str, str]]


class Doorkeeper:
    def __init__(self, wire: Wire, clock: Clock, passwords: Passwords) -> None:
        self._wire = wire
        self._clock = clock
        self._stored = passwords
        self._shut_out: set[str] = set()
        self._confirmed: Mapping[str, str] | None = None  # what the broker was last seen to hold
        self._looks = 0
        wire.subscribe(RESPONSE, self._on_response)
        wire.on_connect(self._on_connect)
        every(clock, LOOK_SECONDS, self._look)

    def shut_out(self, unit: str) -> None:
        """Mosquitto has no limit on rate, and a flood fills the one queue that it keeps for the bridge."""
        if unit in self._shut_out or unit not in self._stored():
            return
        self._shut_out.add(unit)
        self._clock.after(SHUT_OUT_SECONDS, lambda: self._shut_out.remove(unit))
        self._send(corrections({unit: ""}, {}))
        self._confirmed = None
        log.warning("%s is shut out for %d seconds.", unit, SHUT_OUT_SECONDS)

    def _passwords(self) -> Mapping[str, str]:
        return {unit: password for unit, password in self._stored().items() if unit not in self._shut_out}

    def _on_connect(self) -> None:
        self._confirmed = None
        self._look()

    def _look(self) -> None:
        if self._passwords() == self._confirmed:
            self._looks = 0
            return
        self._looks += 1
        if self._looks == PATIENCE:
            log.warning("Mosquitto is not taking the devices' accounts; restart it, or the whole room.")
        self._send([{"command": "listClients", "verbose": True}])

    def _on_response(self, _: str, payload: bytes) -> None:
        """Only a listing counts: whether a change took effect shows in the next one."""
        for response in json.loads(payload)["responses"]:
            if response["command"] == "listClients" and "data" in response:
                labels = {each["username"]: each.get("textname", "") for each in response["data"]["clients"]}
                wanted = self._passwords()
                commands = corrections(labels, wanted)
                self._confirmed = None if commands else wanted
                if commands:
                    self._send(commands)

    def _send(self, commands: list[JsonObject]) -> None:
        self._wire.publish(CONTROL, json.dumps({"commands": commands}).encode())


def has_door(settings: Settings) -> bool:
    """Compose names its own broker's listener even while the room is on the house's."""
    if not (settings.device_listener and settings.shares_broker):
        return bool(settings.device_listener)
    broker, listener = settings.broker_address, BrokerAddress.parse(settings.device_listener)
    return (broker.host, broker.prefix) == (listener.host, PREFIX)  # its accounts know no other prefix


@contextmanager
def door_kept(around: Surroundings, passwords: Passwords) -> Iterator[None]:
    """Without a listener for devices that is the room's own to manage, a flood can only be ignored."""
    settings = around.settings
    if not (settings.device_listener and has_door(settings)):
        around.ration_devices(lambda _: None)
        yield
        return
    listener = BrokerAddress.parse(settings.device_listener)
    login = replace(listener, username=ADMIN, password=admin_password(settings.data_dir))
    with closing(MqttWire(login, "doorkeeper")) as wire:
        around.ration_devices(Doorkeeper(wire, around.clock, passwords).shut_out)
        wire.open()
        yield
