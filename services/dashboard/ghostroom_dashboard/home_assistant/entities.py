"""The discovery messages. Nothing that a person has typed goes into one."""

from importlib.metadata import version
from typing import Any, get_args

from pydantic import JsonValue

from ghostroom_dashboard.home_assistant import messages
from ghostroom_dashboard.home_assistant.messages import Channel, Device, Discovery, Origin, Stage
from ghostroom_dashboard.home_assistant.naming import Naming
from ghostroom_shared.contracts.inventory import UnitState
from ghostroom_shared.contracts.values import JsonObject

ORIGIN = Origin(name="Ghostroom", sw_version=version("ghostroom"))
MODELS = {"hand": "Ghost Hand", "pad": "Grab-pad"}
EVENT_ICONS = {
    "game_started": "play-circle",
    "player_picked": "hand-pointing-right",
    "black_ghost": "ghost",
    "game_won": "trophy",
}


def of_room(naming: Naming, url: str) -> Discovery:
    def entity(platform: str, key: str, icon: str, topic: str, **more: JsonValue) -> JsonObject:
        return {
            "platform": platform,
            "name": key.replace("_", " ").capitalize(),
            "unique_id": f"{naming.id}_{key}",
            "default_entity_id": naming.entity_id(platform, key),
            "icon": f"mdi:{icon}",
            "state_topic": topic,
            **more,
        }

    def sensor(
        key: str, icon: str, channel: Channel[Any], field: str = "", attribute: str = "", **more: JsonValue
    ) -> JsonObject:
        topic = naming.path(channel)
        if attribute:
            more["json_attributes_topic"] = topic
            more["json_attributes_template"] = "{{ {'X': value_json.X} | tojson }}".replace("X", attribute)
        template = "{{ value_json.X }}".replace("X", field or key)
        return entity("sensor", key, icon, topic, value_template=template, **more)

    table, people = messages.TABLE, messages.PEOPLE
    stages = list(get_args(Stage))
    sensors = {
        "state": sensor(
            "state", "table-chair", table, attribute="table", device_class="enum", options=stages
        ),
        "game": sensor("game", "cards-playing", table, field="title", attribute="game"),
        "round": sensor("round", "counter", table, state_class="measurement"),
        "players": sensor("players", "account-group", table, state_class="measurement"),
        "turn": sensor("turn", "account-star", people),
        "leader": sensor("leader", "crown", people),
        "scores": sensor("scores", "scoreboard", people, attribute="seats"),
    }
    events = {
        key: entity("event", key, icon, naming.path(messages.EVENT, key), event_types=[key])
        for key, icon in EVENT_ICONS.items()
    }
    device = Device(
        identifiers=(naming.id,),
        name=naming.name,
        manufacturer=ORIGIN.name,
        model="Game room",
        sw_version=ORIGIN.sw_version,
        configuration_url=url,
    )
    return _discovery(device, events | sensors, naming.path(messages.AVAILABILITY))


def of_unit(naming: Naming, unit: UnitState, url: str) -> Discovery:
    firmware: JsonObject = {
        "platform": "update",
        "name": "Firmware",
        "unique_id": f"{naming.id_of(unit.id)}_firmware",
        "default_entity_id": naming.entity_id("update", f"{unit.id} firmware"),
        "device_class": "firmware",
        "entity_category": "config",
        "state_topic": naming.path(messages.FIRMWARE, unit.id),
        "command_topic": naming.path(messages.INSTALL, unit.id),
        "payload_install": "install",
    }
    chip = unit.id.removeprefix(f"{unit.model}-")
    device = Device(
        identifiers=(naming.id_of(unit.id),),
        name=f"{MODELS[unit.model]} {chip}",
        manufacturer=ORIGIN.name,
        model=MODELS[unit.model],
        serial_number=chip,
        via_device=naming.id,
        configuration_url=f"{url}/admin/devices",
    )
    return _discovery(
        device.but(sw_version=unit.status.firmware) if unit.status else device,
        {"firmware": firmware},
        naming.path(messages.AVAILABILITY),
        naming.path(messages.UNIT_AVAILABILITY, unit.id),
    )


def _discovery(device: Device, components: dict[str, JsonObject], *availability: str) -> Discovery:
    return Discovery(
        device=device,
        origin=ORIGIN,
        availability=tuple({"topic": topic} for topic in availability),
        availability_mode="all",
        components=components,
    )
