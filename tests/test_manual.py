import re
from typing import get_args

from ghostroom_shared import topics
from ghostroom_shared.bus import read
from ghostroom_shared.contracts.commands import StartGame
from ghostroom_shared.contracts.hardware import FromHardware, ToHardware
from ghostroom_shared.contracts.prompts import Spin
from tests.support.processes import PROJECT

MANUAL = (PROJECT / "docs" / "api.md").read_text()


def test_the_example_commands_open_a_table_and_spin_the_hand(room):
    open_table, spin = re.findall(r"```json\n(.*?)```", MANUAL, re.DOTALL)
    room.network.carry("ghostroom/command/mine", open_table.encode())
    room.do(StartGame(), table="kitchen")
    spin = spin.replace("5f3a09c1-3", room.tables["kitchen"].prompt.id)
    room.network.carry("ghostroom/command/mine", spin.encode())
    room.wait(0)
    assert isinstance(room.tables["kitchen"].prompt.question, Spin)


def test_every_topic_is_listed():
    listed = re.sub(r"\{\w+\}", "{}", MANUAL)
    names = [topic.name for topic in vars(topics).values() if isinstance(topic, topics.Topic)]
    assert [name for name in names if f"`{name}`" not in listed] == []


def test_the_device_protocol_has_a_valid_example_of_every_message():
    protocol = (PROJECT / "docs" / "devices" / "protocol.md").read_text()
    for way, topic, kinds in [
        ("up", topics.FROM_DEVICE, FromHardware),
        ("down", topics.TO_DEVICE, ToHardware),
    ]:
        lines = "".join(re.findall(rf"```json {way}\n(.*?)```", protocol, re.DOTALL)).splitlines()
        assert {type(read(topic, line.encode())) for line in lines} >= set(get_args(kinds))
