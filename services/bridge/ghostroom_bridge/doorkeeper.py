"""Keeps the broker's accounts equal to the store's, over a connection of its own to the devices' listener.

The plugin can be reached only on the listener that it guards. The store is read every second rather than
told of changes, because set-up writes to it from another process.
"""

import json
import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace

from ghostroom_bridge.dynamic_security import (
    ADMIN,
    CONTROL,
    RESPONSE,
    admin_password,
    corrections,
    write_seed,
)
from ghostroom_shared.bus import Wire
from ghostroom_shared.clock import Clock, every
from ghostroom_shared.contracts.values import JsonObject
from ghostroom_shared.mqtt import MqttWire
from ghostroom_shared.passwords import write_password_file
from ghostroom_shared.process import Surroundings
from ghostroom_shared.settings import BrokerAddress

log = logging.getLogger(__name__)

LOOK_SECONDS = 1
PATIENCE = 15  # looks in a row that find the broker out of step, before somebody is told
SEED = "seed.json"  # for a broker in another container

Passwords = Callable[[], Mapping[str, str]]


class Doorkeeper:
    def __init__(self, wire: Wire, clock: Clock, passwords: Passwords) -> None:
        self._wire = wire
        self._passwords = passwords
        self._confirmed: Mapping[str, str] | None = None  # what the broker was last seen to hold
        self._looks = 0
        wire.subscribe(RESPONSE, self._on_response)
        wire.on_connect(self._on_connect)
        every(clock, LOOK_SECONDS, self._look)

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


@contextmanager
def door_kept(around: Surroundings, passwords: Passwords) -> Iterator[None]:
    """Does nothing in a room without a listener for devices, or on a broker that somebody else manages."""
    settings = around.settings
    if settings.broker_accounts:
        write_password_file(settings.data_dir)  # a broker in another container is waiting for it
    if not settings.device_listener:
        yield
        return
    write_seed(settings.data_dir, SEED)
    listener = BrokerAddress.parse(settings.device_listener)
    login = replace(listener, username=ADMIN, password=admin_password(settings.data_dir))
    with closing(MqttWire(login, "doorkeeper")) as wire:
        Doorkeeper(wire, around.clock, passwords)
        wire.open()
        yield
