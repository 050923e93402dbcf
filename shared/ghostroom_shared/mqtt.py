"""The wire to a real broker.

Everything travels at QoS 0 in a clean session and nothing is retained: the broker is trusted to remember
nothing. That also means that paho queues nothing while it is offline, so no old move arrives after an outage.
"""

import asyncio
import logging
import secrets
import socket
from collections.abc import Callable

from paho.mqtt.client import Client, ConnectFlags, MQTTMessage, topic_matches_sub
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from ghostroom_shared.settings import BrokerAddress

log = logging.getLogger(__name__)

KEEPALIVE_SECONDS = 10
RECONNECT_SECONDS = (0.1, 0.4)  # at first and at most; paho's own back-off grows to two minutes


class MqttWire:
    """paho's thread only hands over to the event loop, so no handler can stall or kill it."""

    def __init__(self, broker: BrokerAddress, name: str) -> None:
        self._broker = broker
        self._loop = asyncio.get_running_loop()
        self._routes: list[tuple[str, Callable[[str, bytes], None]]] = []
        self._greeters: list[Callable[[], None]] = []
        self.connected = asyncio.Event()
        self.failure = "nothing answers there"

        self._client = Client(CallbackAPIVersion.VERSION2, f"ghostroom-{name}-{secrets.token_hex(4)}")
        self._client.username_pw_set(broker.username, broker.password)
        self._client.reconnect_delay_set(*RECONNECT_SECONDS)  # type: ignore[arg-type]
        self._client.on_connect = self._on_connect
        self._client.on_message = self._on_message
        self._client.on_disconnect = self._on_disconnect
        self._client.suppress_exceptions = True

    def last_will(self, path: str, payload: bytes) -> None:
        self._client.will_set(path, payload)

    def open(self) -> None:
        """Subscribe first: the routes are sent on every connect."""
        self._client.connect_async(self._broker.host, self._broker.port, KEEPALIVE_SECONDS)
        self._client.loop_start()

    def close(self) -> None:
        self.connected.clear()
        self._client.disconnect()
        self._client.loop_stop()

    def publish(self, path: str, payload: bytes) -> None:
        if self.connected.is_set():
            self._client.publish(path, payload)

    def subscribe(self, pattern: str, receive: Callable[[str, bytes], None]) -> None:
        self._routes.append((pattern, receive))

    def on_connect(self, callback: Callable[[], None]) -> None:
        self._greeters.append(callback)

    def _on_connect(
        self, client: Client, _: object, __: ConnectFlags, reason: ReasonCode, ___: object
    ) -> None:
        if reason.is_failure:
            self.failure = f"it says “{reason}”"
            return
        # Without this on every hop, Nagle's algorithm adds 40 ms or more to a move.
        connection = client.socket()
        assert isinstance(connection, socket.socket)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._routes:
            client.subscribe([(pattern, 0) for pattern in dict(self._routes)])
        self._loop.call_soon_threadsafe(self._greet)

    def _on_disconnect(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._lost)

    def _on_message(self, _: Client, __: object, message: MQTTMessage) -> None:
        if message.retain:
            return
        for pattern, receive in self._routes:
            if topic_matches_sub(pattern, message.topic):
                self._loop.call_soon_threadsafe(receive, message.topic, bytes(message.payload))

    def _greet(self) -> None:
        self.connected.set()
        for greet in self._greeters:
            self._loop.call_soon(greet)

    def _lost(self) -> None:
        if self.connected.is_set():
            log.warning("Lost the broker at %s; trying again.", self._broker)
        self.connected.clear()
