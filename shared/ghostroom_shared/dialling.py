"""One way to a broker for everybody: the login, TLS, and how soon to try again."""

import secrets
import socket
import ssl
import sys

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from ghostroom_shared.broker_address import BrokerAddress
from ghostroom_shared.certificates import tls_context

KEEPALIVE_SECONDS = 10
RECONNECT_SECONDS = (0.1, 0.4)  # at first and at most; paho's own back-off grows to two minutes
REFUSED_SECONDS = 30  # at most, between tries at a broker that is there and turns us away


def client_for(broker: BrokerAddress, name: str) -> Client:
    """Not yet connected, and knows nothing of the prefix. Raises `Problem` for a bad certificate file.

    Publish only after `loop_start`: paho's thread then does all the writing, as a TLS socket requires.
    """
    client = Client(CallbackAPIVersion.VERSION2, f"ghostroom-{name}-{secrets.token_hex(8)}")
    client.username_pw_set(broker.username, broker.password)
    if broker.tls:
        client.tls_set_context(tls_context(broker))
    client.suppress_exceptions = True
    client.on_socket_open = _send_at_once
    manners = _Manners(client)
    client.on_socket_close = manners.on_close
    client.on_connect_fail = manners.on_failure
    return client


def _send_at_once(_: Client, __: object, connection: object) -> None:
    """Without this on every hop, Nagle's algorithm adds 40 ms or more to a move."""
    assert isinstance(connection, socket.socket)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)


class _Manners:
    """A broker that is away is wanted back at once. One that refuses us logs each try, and may ban us."""

    def __init__(self, client: Client) -> None:
        self._rest = RECONNECT_SECONDS[0]
        self._hurry(client)

    def on_close(self, client: Client, *_: object) -> None:
        if client.is_connected():
            self._hurry(client)
        else:
            self._hold_back(client)

    def on_failure(self, client: Client, _: object) -> None:
        if isinstance(sys.exception(), ssl.SSLError | ConnectionResetError):  # paho is still handling it
            self._hold_back(client)

    def _hurry(self, client: Client) -> None:
        self._rest = RECONNECT_SECONDS[0]
        client.reconnect_delay_set(*RECONNECT_SECONDS)  # type: ignore[arg-type]

    def _hold_back(self, client: Client) -> None:
        self._rest = min(2 * self._rest, REFUSED_SECONDS)
        client.reconnect_delay_set(self._rest, self._rest)  # type: ignore[arg-type]
