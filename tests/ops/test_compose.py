"""Nothing here needs a Docker engine."""

import getpass
import json
import os
import subprocess
from pathlib import Path

from ghostroom_ops.mosquitto import access_list, config_for_devices, find_plugin, mosquitto_config
from ghostroom_ops.supervisor import GHOSTROOM
from ghostroom_shared import topics
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.network import LOOPBACK, free_port
from ghostroom_shared.passwords import password_of
from tests.support.logins import admitted, enrol, gets_in, login
from tests.support.processes import PROJECT, running
from tests.support.programs import needs

CONFIG = (PROJECT / "ops" / "mosquitto.conf").read_text()
ACL = (PROJECT / "ops" / "mosquitto.acl").read_text()
PLUGIN = Path("/usr/lib/mosquitto_dynamic_security.so")


def services(*options):
    compose = needs("docker-compose", "micromamba install -c conda-forge docker-compose")
    config = subprocess.check_output([compose, *options, "config", "--format", "json"], cwd=PROJECT)
    return json.loads(config)["services"]


def test_compose_accepts_mosquitto_and_the_five_services():
    assert {name: each["command"] for name, each in services().items() if name != "mosquitto"} == {
        name: ["service", name] for name in SERVICES
    }


def test_only_the_pages_and_the_devices_listener_are_published():
    everything = services("--profile", "usb")
    assert "device-setup" in everything
    ports = [(name, port["target"]) for name, each in everything.items() for port in each.get("ports", [])]
    assert sorted(ports) == [("dashboard", 8765), ("mosquitto", 8767)]


def test_its_mosquitto_is_set_up_like_the_one_that_play_starts():
    for_devices = config_for_devices("8767", PLUGIN, Path("/mosquitto/data/accounts.json"))
    lines = [line for line in CONFIG.splitlines(keepends=True) if not line.startswith("#")]
    guards = Path("/mosquitto/data/passwords"), Path("/mosquitto/data/acl")
    assert "".join(lines) == mosquitto_config("1883", guards) + for_devices
    assert access_list() == ACL, "run: python -m ghostroom_ops.mosquitto > ops/mosquitto.acl"


def test_its_broker_and_bridge_let_a_device_in_when_run_on_this_machine(tmp_path, mosquitto_program):
    """The files' own start-up script, configuration and settings, with this machine's paths and ports."""
    inside, outside, compose = free_port(), free_port(), services()
    here = {
        "listener 1883": f"listener {inside} {LOOPBACK}",
        "listener 8767": f"listener {outside} {LOOPBACK}",
        "mqtt://mosquitto:8767": f"mqtt://{LOOPBACK}:{outside}",
        "mqtt://mosquitto": f"mqtt://{LOOPBACK}:{inside}",
        str(PLUGIN): find_plugin(mosquitto_program),
        "exec mosquitto": f"exec {mosquitto_program}",
        "-o mosquitto": f"-o {getpass.getuser()}",
        **dict.fromkeys(["/room/", "/mosquitto/data/", "/mosquitto/config/"], f"{tmp_path}/"),
    }

    def moved(text):
        for theirs, ours in here.items():
            text = text.replace(theirs, str(ours))
        return text

    (tmp_path / "mosquitto.conf").write_text(f"user {getpass.getuser()}\n{moved(CONFIG)}")
    (tmp_path / "mosquitto.acl").write_text(ACL)
    settings = {name: moved(value) for name, value in compose["bridge"]["environment"].items()}
    bridge = [*GHOSTROOM, *compose["bridge"]["command"], "--data-dir", tmp_path]
    pad = enrol(tmp_path, "pad-1")
    with (
        running(list(map(moved, compose["mosquitto"]["command"]))),
        running(bridge, env=os.environ | settings),
        admitted(outside, *pad) as client,
    ):
        assert client.may_subscribe(topics.TO_DEVICE.path("pad-1"))
        assert not client.may_subscribe("#")
        assert not gets_in(outside, client_id="pad-2")
        assert not gets_in(inside)
        with login(inside, "dashboard", password_of(tmp_path, "dashboard")) as dashboard:
            dashboard.may_subscribe(topics.PRESENCE.path("bridge"))
            assert dashboard.next_message()
