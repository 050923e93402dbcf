"""One way to a broker for everybody: the login, TLS, and no delay."""

import secrets
import socket

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from ghostroom_shared.broker_address import BrokerAddress
from ghostroom_shared.certificates import tls_context

KEEPALIVE_SECONDS = 10
REFUSED_SECONDS = 30  # at most, between tries at a broker that is there and turns us away


def client_for(broker: BrokerAddress, name: str) -> Client:
    """Not yet connected, and knows nothing of the prefix. Raises `Problem` for a bad certificate file."""
    client = Client(CallbackAPIVersion.VERSION2, f"ghostroom-{name}-{secrets.token_hex(8)}")
    client.username_pw_set(broker.username, broker.password)
    if broker.tls:
        client.tls_set_context(tls_context(broker))
    client.suppress_exceptions = True
    client.on_socket_open = _send_at_once
    return client


def _send_at_once(_: Client, __: object, connection: object) -> None:
    """Without this on every hop, Nagle's algorithm adds 40 ms or more to a move."""
    assert isinstance(connection, socket.socket)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
