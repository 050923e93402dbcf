"""Each setting is also an environment variable: `port` is `GHOSTROOM_PORT`."""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote, unquote, urlsplit

from platformdirs import user_data_path
from pydantic import Field, HttpUrl, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from ghostroom_shared.passwords import password_of
from ghostroom_shared.problems import Problem, first_fault
from ghostroom_shared.rights import TOOLS
from ghostroom_shared.topics import PREFIX

ENV_PREFIX = "GHOSTROOM_"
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
            host.encode("idna")  # what the resolver would choke on later, on paho's thread
        except ValueError:  # its words quote the address, which may hold a password
            raise ValueError(NOT_AN_ADDRESS) from None
        # After a / ? or # in a password, what comes before it would pass for the host and the port.
        if parts.scheme not in PORTS or not host or port == 0 or url.count("@") != parts.netloc.count("@"):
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


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=ENV_PREFIX, env_ignore_empty=True, frozen=True, hide_input_in_errors=True
    )

    data_dir: Path = Field(default_factory=lambda: user_data_path("ghostroom"))
    host: str = "0.0.0.0"
    port: int = Field(default=8765, ge=1, le=65535)
    public_url: HttpUrl | None = None  # what the QR code shows, where the room cannot work that out
    allowed_hosts: str = ""  # further names that the room answers to, with commas between
    broker: str = Field(default="auto", repr=False)
    broker_password: str | None = Field(default=None, repr=False)  # where `broker` names only the user
    broker_ca: Path | None = None  # who vouches for an mqtts:// broker, if not those whom the system trusts
    broker_cert: Path | None = None  # for a broker that asks for a client certificate
    broker_key: Path | None = None  # unless it is in that file
    topic_prefix: str = PREFIX  # on the house's broker, in place of the first level of every topic
    broker_accounts: bool = False  # the broker has the accounts whose passwords are in the data folder
    device_port: int | None = Field(default=None, ge=1, le=65535)  # where real devices may reach the broker
    # That listener as mqtt://…, for the bridge to manage its accounts.
    device_listener: str | None = Field(default=None, repr=False)
    seed: int | None = None  # makes every shuffle and draw predictable: for simulations only
    bridge_speed: float = Field(default=1, ge=1, le=100)  # hurries the bridge's clock: likewise
    # Set by `ghostroom demo`, whose pages say what they are and show it.
    demo_pin: str | None = Field(default=None, repr=False)
    backup_minutes: float = Field(default=20, ge=0, le=10**6)  # between automatic backups; 0 for none
    piper: bool = False  # reads aloud with Piper's usual voices, which are downloaded unless in `voice_dir`
    voice_en: str | None = None  # naming a voice turns Piper on for that language
    voice_de: str | None = None
    voice_dir: Path | None = None
    home_assistant: str = Field(default="off", repr=False)  # or on, for the room's broker, or an address
    home_assistant_prefix: str = "homeassistant"  # its discovery prefix
    installed_by: Literal["compose", "installer"] | None = None  # so that a remedy names the right command
    own_broker: Literal["mosquitto", "embedded"] | None = None  # set by `ghostroom play` for its services
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "WARNING"

    @field_validator("allowed_hosts")
    @classmethod
    def _are_host_names(cls, listed: str) -> str:
        names = listed.lower().replace(",", " ").split()
        if not all(re.fullmatch(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*", name) for name in names):
            raise ValueError("list names like games.example.org or *.example.org, with no scheme or port")
        return ",".join(names)

    @field_validator("broker")
    @classmethod
    def _is_a_broker(cls, broker: str) -> str:
        if broker not in OWN_BROKERS:
            BrokerAddress.parse(broker)
        return broker

    @field_validator("device_listener")
    @classmethod
    def _is_an_address(cls, listener: str | None) -> str | None:
        if listener:
            BrokerAddress.parse(listener)
        return listener

    @field_validator("home_assistant")
    @classmethod
    def _is_on_off_or_an_address(cls, given: str) -> str:
        for words in (("on", "true", "yes", "1"), ("off", "false", "no", "0")):  # YAML may make true of on
            if given.lower() in words:
                return words[0]
        try:
            BrokerAddress.parse(given)
        except ValueError:
            raise ValueError(
                "use off, on or the address of Home Assistant's broker, like mqtt://USER:PASSWORD@HOST:1883, "
                "with any / ? # [ ] in the password percent-encoded"
            ) from None
        return given

    @field_validator("home_assistant_prefix")
    @classmethod
    def _is_a_discovery_prefix(cls, prefix: str) -> str:
        if not re.fullmatch(r"[\w.-]{1,64}(/[\w.-]{1,64}){0,7}", prefix):
            raise ValueError(
                "give the discovery prefix from Home Assistant's MQTT options, like homeassistant"
            )
        return prefix

    @model_validator(mode="after")
    def _can_reach_home_assistant(self) -> Self:
        if self.home_assistant == "on" and not self.shares_broker:
            raise ValueError(
                "GHOSTROOM_HOME_ASSISTANT is on, but Home Assistant cannot use the room's own broker; "
                "set it to the address of Home Assistant's, like mqtt://USER:PASSWORD@HOST:1883"
            )
        return self

    @model_validator(mode="after")
    def _names_voices(self) -> Self:
        """In a folder, a voice may have any name."""
        for voice in (self.voice_en, self.voice_de):
            if voice and not self.voice_dir and not re.fullmatch(r"[a-z]+_[A-Z]+-\w+-\w+", voice):
                raise ValueError("name a voice like en_US-john-medium, or set GHOSTROOM_VOICE_DIR")
        return self

    @property
    def shares_broker(self) -> bool:
        """It is the house's: not one that the room starts, nor one with the room's accounts, as Compose's."""
        if self.broker in OWN_BROKERS:
            return False
        return bool(BrokerAddress.parse(self.broker).username) or not self.broker_accounts

    @property
    def broker_address(self) -> BrokerAddress:
        return self.broker_login(TOOLS)

    @property
    def home_assistant_address(self) -> BrokerAddress | None:
        if self.home_assistant in ("on", "off"):
            return self.broker_address if self.home_assistant == "on" else None
        address = replace(BrokerAddress.parse(self.home_assistant), prefix=self.topic_prefix)
        return replace(address, ca=self.broker_ca, certificate=self.broker_cert, key=self.broker_key)

    def broker_login(self, account: str) -> BrokerAddress:
        """A service started by itself, with no broker named, looks where Mosquitto usually is."""
        address = BrokerAddress.parse("mqtt://localhost" if self.broker in OWN_BROKERS else self.broker)
        address = replace(address, ca=self.broker_ca, certificate=self.broker_cert, key=self.broker_key)
        if self.broker_accounts and not address.username:
            return replace(address, username=account, password=password_of(self.data_dir, account))
        password = address.password or (self.broker_password if address.username else None)
        return replace(address, password=password, prefix=self.topic_prefix)  # one account for everybody

    def as_environment(self) -> dict[str, str]:
        return {ENV_PREFIX + name.upper(): "" if value is None else str(value) for name, value in self}


def load_settings(**given: object) -> Settings:
    """What is given wins over the environment. `None` counts as not given."""
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        raise Problem(f"A setting is wrong ({first_fault(error)}).") from None
