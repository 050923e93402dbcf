import json
import os
import subprocess

import pytest
from jsonschema_rs import Draft7Validator
from paho.mqtt.client import topic_matches_sub

from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.commands import Refused
from ghostroom_shared.messaging.bus import read
from ghostroom_shared.runtime.prefix_claim import CLAIM
from tests.support.acl import ALL_TOPICS
from tests.support.fake_devices import FakeHardware
from tests.support.processes import PROJECT
from tests.support.programs import needs
from tools.asyncapi.channels import CHANNELS
from tools.asyncapi.document import as_text

TEXT = (PROJECT / "docs" / "asyncapi.json").read_text()
DOCUMENT = json.loads(TEXT)
MODULES = PROJECT / ".tools" / "node_modules"


def parsed(document):
    if not (MODULES / "@asyncapi" / "parser").exists():
        pytest.skip("needs AsyncAPI's parser: npm install --prefix .tools --no-package-lock @asyncapi/parser")
    command = [needs("node", "sudo apt install npm"), PROJECT / "tests" / "support" / "parse_asyncapi.cjs"]
    environment = os.environ | {"NODE_PATH": str(MODULES)}
    return json.loads(subprocess.check_output(command, input=json.dumps(document).encode(), env=environment))


def pattern_of(address):
    levels = address.replace("{prefix}", topics.PREFIX).split("/")
    return "/".join("+" if level.startswith("{") else level for level in levels)


def validator_for(name):
    payload = DOCUMENT["channels"][name]["messages"][name]["payload"]
    return Draft7Validator({"allOf": [payload], "components": DOCUMENT["components"]})


def test_the_document_is_up_to_date():
    is_current = as_text() == TEXT  # a difference between 6,000 lines takes minutes to print
    assert is_current, "run: python -m tools.asyncapi > docs/asyncapi.json"


@pytest.mark.slow
def test_the_official_parser_has_nothing_to_say_and_finds_every_topic():
    result = parsed(DOCUMENT)
    assert result["faults"] == []
    assert sorted(map(pattern_of, result["addresses"])) == sorted(
        topic.path("+") for topic in [*ALL_TOPICS, CLAIM]
    )


@pytest.mark.slow
def test_the_official_parser_notices_a_schema_in_pydantics_own_dialect():
    spoilt = json.loads(TEXT)
    spoilt["components"]["schemas"]["Command"]["properties"]["action"]["discriminator"] = {
        "propertyName": "kind"
    }
    assert any("discriminator" in fault for fault in parsed(spoilt)["faults"])


@pytest.mark.parametrize("keyword", ["prefixItems", "dependentRequired", "unevaluatedProperties", "$defs"])
def test_it_uses_no_keyword_that_draft_7_would_pass_over(keyword):
    assert keyword not in TEXT


def test_everything_said_in_an_evening_is_as_described(room, parent):
    FakeHardware(room, "hand")
    for game in ("finger", "grab"):
        room.start_bots(game, table=game)
        played = room.finished_game(game)
    room.sheet(played.id)
    room.restart("deck")
    parent.api("GET", "/statistics?simulated=true")
    for path in ("/cards", "/statistics/year", "/statistics/cup", "/statistics/players/bot-1"):
        parent.api("GET", path)
    parent.api("DELETE", f"/games/{played.id}", 204)

    silent = set()
    for name, channel in DOCUMENT["channels"].items():
        pattern, validator = pattern_of(channel["address"]), validator_for(name)
        paths = {path for path in dict(room.network.traffic) if topic_matches_sub(pattern, path)}
        for payload in {payload for path, payload in room.network.traffic if path in paths}:
            validator.validate(json.loads(payload))
        silent |= set() if paths else {name}
    assert silent <= {"headStartRequest", "headStarts", "unitCommand", "presence", "claim"}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("command", {"id": "c1", "table": "kitchen", "action": {"player": "ann"}}),
        ("command", {"id": "c1", "table": "kitchen", "action": {"kind": "dance"}}),
        ("command", {"id": "c/1", "table": "kitchen", "action": {"kind": "gather"}}),
        ("fromDevice", {"number": 1, "at": 5}),
        ("pull", {"after": -1}),
    ],
)
def test_what_the_room_refuses_the_document_forbids(name, message):
    with pytest.raises(Refused):
        read(next(each.topic for each in CHANNELS if each.name == name), json.dumps(message).encode())
    assert not validator_for(name).is_valid(message)
