"""What is said of a setting that is wrong: its name as it was typed, and what would be right."""

from collections.abc import Collection, Mapping
from typing import Any

from pydantic import ValidationError

from ghostroom_shared.problems import Problem, first_fault
from ghostroom_shared.settings.environment import variable_of
from ghostroom_shared.settings.fields import Settings
from ghostroom_shared.topics import PREFIX

TLS_FILES = ("broker_ca", "broker_cert", "broker_key")
# On its own broker. An option that takes a room off the house's takes the environment's values with it.
AT_HOME = {"topic_prefix": PREFIX, **dict.fromkeys(TLS_FILES)}


def load_settings(**given: object) -> Settings:
    """What is given, as an option, wins over the environment. `None` counts as not given."""
    given = {name: value for name, value in given.items() if value is not None}
    try:
        settings = Settings(**given)  # type: ignore[arg-type]
    except ValidationError as error:
        fault = error.errors()[0]
        if not fault["loc"]:  # it is about several, and names them
            raise Problem(f"A setting is wrong ({first_fault(error)}).") from None
        name = str(fault["loc"][0])
        if fault["type"] == "value_error":
            raise _wrong(name, given, str(fault["ctx"]["error"])) from None
        raise _wrong(name, given, _what_fits(Settings.model_json_schema()["properties"][name])) from None
    has_left_the_house = not settings.shares_broker and given.keys() & {"broker", "home_assistant"}
    for name, remedy in _without_effect(settings).items():
        if name in given or not has_left_the_house:
            raise _wrong(name, given, remedy)
        settings = settings.model_copy(update={name: AT_HOME[name]})
    return settings


def _without_effect(settings: Settings) -> dict[str, str]:
    """Whoever has set these believes the room to be encrypted, or under a prefix, and it would not be."""
    lights = settings.home_assistant_address
    idle = {}
    if settings.topic_prefix != PREFIX and not (settings.shares_broker or lights):
        idle["topic_prefix"] = (
            "nobody shares the room's own broker, so leave it out, or name the house's in GHOSTROOM_BROKER, "
            "like mqtt://USER@HOST"
        )
    if not (settings.broker.lower().startswith("mqtts:") or (lights and lights.tls)):
        for name in TLS_FILES:
            if getattr(settings, name):
                idle[name] = "it is for TLS, so begin GHOSTROOM_BROKER with mqtts://, or leave it out"
    elif settings.broker_key and not settings.broker_cert:
        idle["broker_key"] = "name its certificate in GHOSTROOM_BROKER_CERT"
    return idle


def _wrong(setting: str, options: Collection[str], remedy: str) -> Problem:
    """Never quotes the value, which may be a password that has got into the wrong line."""
    typed = f"--{setting.replace('_', '-')}" if setting in options else variable_of(setting)
    return Problem(f"A setting is wrong ({setting}, given as {typed}): {remedy}.")


def _what_fits(schema: Mapping[str, Any]) -> str:
    """From a setting's JSON schema, so that a new setting needs no words of its own."""
    match schema.get("anyOf", [schema])[0]:
        case {"enum": [*others, last]}:
            return f"use {', '.join(others)} or {last}"
        case {"type": "boolean"}:
            return "use true or false"
        case {"type": "integer", "minimum": least, "maximum": most}:
            return f"use a whole number from {least} to {most}"
        case {"type": "integer"}:
            return "use a whole number"
        case {"type": "number", "minimum": least, "maximum": most}:
            return f"use a number from {least} to {most}, with a point before any decimals"
        case {"format": "uri"}:
            return "use an address like http://192.168.1.20:8765"
    return "use plain text"
