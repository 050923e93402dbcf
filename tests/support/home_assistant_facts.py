"""What Home Assistant asks of MQTT discovery, restated from its documentation and tried on its 2026.12.

The pages are those of the integrations mqtt, event.mqtt, sensor.mqtt and update.mqtt. Home Assistant ignores
an entity's option that it does not know, so a misspelt one would go unnoticed there; here it fails.
"""

import json
import re

from jinja2 import StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

LONGEST_STATE = 255
CONFIG_TOPIC = r".+/device/[a-zA-Z0-9_-]+/config"
ENTITY_ID = r"[a-z0-9]+(_[a-z0-9]+)*"
SHARED = {"availability", "availability_mode", "command_topic", "state_topic", "qos", "encoding"}
DEVICE = {
    *("identifiers", "connections", "name", "manufacturer", "model", "model_id", "serial_number"),
    *("hw_version", "sw_version", "suggested_area", "via_device", "configuration_url"),
}
ORIGIN = {"name", "sw_version", "support_url"}
ANY_ENTITY = {
    *("platform", "unique_id", "name", "default_entity_id", "icon", "entity_category", "device_class"),
    *("enabled_by_default", "json_attributes_topic", "json_attributes_template", "value_template"),
    *(SHARED - {"command_topic"}),
}
# For each platform: what it needs, what else it takes, and those of its device classes that have no unit.
PLATFORMS = {
    "event": ({"state_topic", "event_types"}, set(), {"button", "doorbell", "motion"}),
    "sensor": (
        {"state_topic"},
        {"options", "state_class", "unit_of_measurement", "expire_after", "force_update"},
        {"enum", "date", "timestamp"},
    ),
    "update": (
        set(),
        {"command_topic", "payload_install", "latest_version_topic", "title", "release_url", "retain"},
        {"firmware"},
    ),
}
UPDATE_TEXTS = {"installed_version", "latest_version", "title", "release_summary", "release_url"}

_templates = ImmutableSandboxedEnvironment(undefined=StrictUndefined)


def device(topic, payload):
    """The message, with `entities`: its components, each with what they share."""
    assert re.fullmatch(CONFIG_TOPIC, topic)
    config = json.loads(payload)
    _has(config, {"device", "origin", "components"}, SHARED)
    _has(config["device"], {"identifiers"}, DEVICE)
    _has(config["origin"], {"name"}, ORIGIN)
    about = config["device"] | {"identifiers": "".join(config["device"]["identifiers"])}
    assert all(value and isinstance(value, str) for value in (*about.values(), *config["origin"].values()))
    assert re.match(r"https?://", about.get("configuration_url", "http://"))
    assert all(re.fullmatch(r"[a-zA-Z0-9_-]+", key) for key in config["components"])
    shared = {key: config[key] for key in SHARED & config.keys()}
    entities = [_entity(shared | component) for component in config["components"].values()]
    assert len({each["unique_id"] for each in entities}) == len(entities)
    return config | {"entities": entities}


def _entity(entity):
    required, optional, classes = PLATFORMS[entity["platform"]]
    _has(entity, {"unique_id", *required}, ANY_ENTITY | optional)
    assert re.fullmatch(rf"{entity['platform']}\.{ENTITY_ID}", entity["default_entity_id"])
    assert re.fullmatch(r"mdi:[a-z-]+", entity.get("icon", "mdi:none"))
    assert entity.get("device_class") in {None, *classes}
    assert entity.get("entity_category") in {None, "diagnostic"} or entity["platform"] != "sensor"
    assert entity.get("state_class") in {None, "measurement", "total", "total_increasing"}
    assert entity.get("availability_mode") in {None, "all", "any", "latest"}
    assert ("command_topic" in entity) == ("payload_install" in entity)
    if "options" in entity:
        assert entity["device_class"] == "enum"
        assert not {"state_class", "unit_of_measurement"} & entity.keys()
    for each in entity["availability"]:
        _has(each, {"topic"}, {"payload_available", "payload_not_available", "value_template"})
    for topic in (*(entity[key] for key in entity if key.endswith("_topic")), *_availability_topics(entity)):
        assert re.fullmatch(r"[^+#\0]+", topic)
    return entity


def state(entity, latest):
    """What Home Assistant makes of the `latest` payload on each topic."""
    said = [latest.get(topic) for topic in _availability_topics(entity)]
    assert set(said) <= {None, "", "online", "offline"}
    if set(said) != {"online"}:
        return "unavailable"
    if not (payload := latest.get(entity["state_topic"])):
        return "unknown"
    if entity["platform"] == "update":
        return _update(payload)
    value = _rendered(entity["value_template"], payload)
    if value == "None":
        return "unknown"
    assert len(value) <= LONGEST_STATE
    assert value in entity.get("options", [value])
    assert "state_class" not in entity or re.fullmatch(r"-?[0-9.]+", value)
    return value


def attributes(entity, latest):
    found = json.loads(_rendered(entity["json_attributes_template"], latest[entity["json_attributes_topic"]]))
    assert isinstance(found, dict)
    return found


def event(entity, payload):
    found = json.loads(payload)
    assert found["event_type"] in entity["event_types"]
    return found


def _update(payload):
    found = json.loads(payload)
    _has(found, set(), UPDATE_TEXTS | {"in_progress", "update_percentage"})  # any other voids the message
    assert all(isinstance(found[key], str) for key in UPDATE_TEXTS & found.keys())
    assert len(found.get("release_summary", "")) <= LONGEST_STATE
    assert isinstance(found.get("in_progress", False), bool)
    assert 0 <= (found.get("update_percentage") or 0) <= 100
    return found


def _rendered(template, payload):
    return _templates.from_string(template).render(value=payload, value_json=json.loads(payload)).strip()


def _availability_topics(entity):
    return [each["topic"] for each in entity["availability"]]


def _has(mapping, required, optional):
    assert required <= mapping.keys() <= required | optional, sorted(mapping)
