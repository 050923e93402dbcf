"""Each returns a setting as it is kept, or raises a `ValueError` that says what would be right."""

import re
from ipaddress import ip_address

from ghostroom_shared.broker_address import OWN_BROKERS, BrokerAddress

LONGEST_PREFIX = 64  # bytes; a device has little memory


def checked_host(host: str) -> str:
    try:
        if not re.fullmatch(r"[\w.-]+", host):
            ip_address(host)
    except ValueError:
        raise ValueError("use 0.0.0.0, or an address of this machine with no scheme or port") from None
    return host


def checked_host_names(listed: str) -> str:
    names = listed.lower().replace(",", " ").split()
    if not all(re.fullmatch(r"(\*\.)?[a-z0-9_-]+(\.[a-z0-9_-]+)*", name) for name in names):
        raise ValueError("list names like games.example.org or *.example.org, with no scheme or port")
    return ",".join(names)


def checked_broker(broker: str) -> str:
    if broker not in OWN_BROKERS:
        BrokerAddress.parse(broker)
    return broker


def checked_listener(listener: str | None) -> str | None:
    if listener:
        BrokerAddress.parse(listener)
    return listener


def checked_home_assistant(given: str) -> str:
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


def checked_discovery_prefix(prefix: str) -> str:
    if not re.fullmatch(r"[\w.-]{1,64}(/[\w.-]{1,64}){0,7}", prefix):
        raise ValueError("give the discovery prefix from Home Assistant's MQTT options, like homeassistant")
    return prefix


def checked_prefix(prefix: str) -> str:
    if not re.fullmatch(r"[\w.-]+(/[\w.-]+)*", prefix) or len(prefix.encode()) > LONGEST_PREFIX:
        raise ValueError(
            f"use up to {LONGEST_PREFIX} letters, digits and _ . - like ghostroom-attic, "
            "with a / only between levels, like home/attic"
        )
    # One room's prefix may lie inside another's. Only under these could its topics pass for the other's.
    if prefix.endswith(("/device", "/units")):
        raise ValueError("end it in another word than device or units, which begin topics of a room")
    return prefix
