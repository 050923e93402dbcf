"""The connection to Home Assistant's broker. Nothing here makes the dashboard wait for it, or fail."""

import asyncio
import logging
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import Any

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.reasoncodes import ReasonCode

from ghostroom_shared.broker_address import BrokerAddress
from ghostroom_shared.broker_check import why_unusable
from ghostroom_shared.clock import Clock, every
from ghostroom_shared.contracts.presence import HomeAssistantLink
from ghostroom_shared.dialling import KEEPALIVE_SECONDS, client_for
from ghostroom_shared.problems import Problem
from ghostroom_shared.rations import Rate, Ration

log = logging.getLogger(__name__)

LOOK_SECONDS = 3  # an absence that is over by then is not worth a line
ASK_AGAIN_SECONDS = 60
GOODBYE_SECONDS = 1
HEARD = Rate(at_once=500, per_second=50)  # the rest of a flood never reaches the dashboard's thread

Hear = Callable[[str, bytes, bool], None]  # a path, its payload, and whether that had been retained


class Link:
    """QoS 0, so nothing is queued while the broker is away, and no light flashes late."""

    def __init__(self, broker: BrokerAddress, setting: str, clock: Clock) -> None:
        self.on_connect: Callable[[], None] = lambda: None
        self._broker = broker
        self._setting = setting
        self._clock = clock
        self._loop = asyncio.get_running_loop()
        self._client: Client | None = None
        self._routes: dict[str, Hear] = {}
        self._ration = Ration(HEARD)
        self._gone = asyncio.Event()
        self._ask_at = clock.now()
        self.state = HomeAssistantLink()

    def subscribe(self, pattern: str, hear: Hear) -> None:
        self._routes[pattern] = hear

    def open(self, will_path: str, will: bytes) -> None:
        try:
            client = self._client = client_for(self._broker, "home-assistant")
        except Problem as problem:
            self.complain(f"{problem} Then start the room again.")
            return
        client.will_set(will_path, will, retain=True)
        client.on_connect = self._on_connect
        client.on_disconnect = lambda *_: self._hand_over(self._lost)
        for pattern, hear in self._routes.items():
            client.message_callback_add(pattern, self._passing_to(hear))
        client.connect_async(self._broker.host, self._broker.port, KEEPALIVE_SECONDS)
        client.loop_start()
        every(self._clock, LOOK_SECONDS, self._look)

    async def close(self) -> None:
        """paho's thread is not waited for, since it may be stuck in connecting."""
        client, self._client = self._client, None
        if client is None:
            return
        if self.state.connected:
            # A socket that is closed with an echo unread is reset, and the broker loses our last words.
            self._gone.clear()
            client.on_unsubscribe = _hang_up
            client.unsubscribe(list(self._routes))
            with suppress(TimeoutError):
                await asyncio.wait_for(self._gone.wait(), GOODBYE_SECONDS)
        client.disconnect()

    def publish(self, path: str, payload: bytes, retain: bool) -> None:
        if self._client and self.state.connected:
            self._client.publish(path, payload, retain=retain)

    def complain(self, trouble: str | None) -> None:
        """Logs a change only. `None` says that all is well."""
        if trouble and trouble != self.state.trouble:
            log.warning("Home Assistant hears nothing of the room. %s", trouble)
        elif self.state.trouble and not trouble:
            log.warning("Home Assistant's broker works again.")
        self.state = self.state.but(trouble=trouble)

    def _on_connect(self, client: Client, _: object, __: object, answer: ReasonCode, ___: object) -> None:
        if not answer.is_failure:
            client.subscribe([(pattern, 0) for pattern in self._routes])
            self._hand_over(self._found)

    def _passing_to(self, hear: Hear) -> Callable[[Client, Any, MQTTMessage], None]:
        def on_message(_: Client, __: object, message: MQTTMessage) -> None:
            if self._ration.take():
                self._hand_over(lambda: hear(message.topic, bytes(message.payload), bool(message.retain)))

        return on_message

    def _hand_over(self, work: Callable[[], None]) -> None:
        with suppress(RuntimeError):  # the loop has ended
            self._loop.call_soon_threadsafe(work)

    def _found(self) -> None:
        self.state = self.state.but(connected=True)
        self.on_connect()

    def _lost(self) -> None:
        if self.state.connected and not self.state.trouble:
            self._ask_at = self._clock.now() + LOOK_SECONDS
        self.state = self.state.but(connected=False)
        self._gone.set()

    def _look(self) -> None:
        if self._client and not self.state.connected and self._clock.now() >= self._ask_at:
            self._ask_at = self._clock.now() + ASK_AGAIN_SECONDS
            self._client.reconnect_delay_set(LOOK_SECONDS, LOOK_SECONDS)  # no game is waiting for it
            Thread(target=self._ask_why, daemon=True).start()  # an executor's would hold up the exit

    def _ask_why(self) -> None:
        why = why_unusable(self._broker, self._setting, echo=False)
        self._hand_over(lambda: self.complain(why) if why and not self.state.connected else None)


def _hang_up(client: Client, *_: object) -> None:
    client.disconnect()
