import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from ghostroom_shared.topics import PREFIX

OWN_BROKERS = ("auto", "embedded", "mosquitto")
PORTS = {"mqtt": 1883, "mqtts": 8883}
NOT_AN_ADDRESS = (
    f"use {', '.join(OWN_BROKERS)} or an address like mqtt://USER:PASSWORD@localhost:1883 "
    "(mqtts:// for TLS), "
    "with any / ? # [ ] in the password percent-encoded"
)


@dataclass(frozen=True)
class BrokerAddress:
    host: str
    port: int
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: bool = False
    ca: Path | None = None  # whom to trust, if not those whom the system does
    certificate: Path | None = None  # our own, for a broker that asks for one
    key: Path | None = None
    prefix: str = PREFIX

    @classmethod
    def parse(cls, url: str) -> Self:
        try:
            parts = urlsplit(url)
            port, host = parts.port, parts.hostname or ""
            host.encode("idna")  # what the resolver would choke on later
        except ValueError:  # its words quote the address, which may hold a password
            raise ValueError(NOT_AN_ADDRESS) from None
        # After a / ? or # in a password, what comes before it would pass for the host and the port.
        if parts.scheme not in PORTS or not host or port == 0 or url.count("@") != parts.netloc.count("@"):
            raise ValueError(NOT_AN_ADDRESS)
        if re.search(r"[\s\"']", host):  # as a remark or a quote leaves it, which not all env files take off
            raise ValueError(NOT_AN_ADDRESS)
        username, password = (part and unquote(part) for part in (parts.username, parts.password))
        return cls(host, port or PORTS[parts.scheme], username, password, tls=parts.scheme == "mqtts")

    @property
    def scheme(self) -> str:
        return "mqtts" if self.tls else "mqtt"

    def on_wire(self, path: str) -> str:
        """What one of the room's topics is called on this broker. Any other is left as it is."""
        return _moved(path, PREFIX, self.prefix)

    def in_room(self, path: str) -> str:
        return _moved(path, self.prefix, PREFIX)

    def url(self) -> str:
        """With the password."""
        login = ":".join(quote(part, safe="") for part in (self.username, self.password) if part is not None)
        return f"{self.scheme}://{login}{'@' if login else ''}{self}"

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _moved(path: str, old: str, new: str) -> str:
    return new + path.removeprefix(old) if path.startswith(f"{old}/") else path
