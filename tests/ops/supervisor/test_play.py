"""`ghostroom play`, as real processes."""

import os
import signal
import socket
import sys

import pytest
from paho.mqtt import publish

from ghostroom_shared.contracts import topics
from ghostroom_shared.contracts.values import SERVICES
from ghostroom_shared.messaging.broker import BrokerAddress
from ghostroom_shared.runtime.network import LOOPBACK
from tests.support.markup import Markup
from tests.support.ports import free_port
from tests.support.processes import assert_one_sentence, ghostroom, ghostroom_play, is_alive, until, words_of
from tests.support.socket_player import SocketPlayer

REFUSED_ITS_CONFIG = "#!/bin/sh\necho 'Error: Unable to open config file.' >&2; exit 3"


@pytest.fixture(params=["mosquitto", "embedded"])
def broker(request):
    if request.param == "mosquitto":
        request.getfixturevalue("mosquitto_program")
    return request.param


@pytest.mark.slow
def test_whatever_dies_is_started_again_the_game_goes_on_and_nothing_outlives_a_kill(tmp_path, broker):
    with ghostroom_play(tmp_path, "--broker", broker) as room:
        assert f"open at {room.url}" in room.output
        assert "█" in room.output
        with SocketPlayer.hosting(room.url, "finger") as host:
            host.start_with("Mia", "Opa")
            host.press("Spin the Hand")
            host.wait_for("Truth")
            card = host.regions["stage"]
        victims = room.children
        assert len(victims) == len(SERVICES) + 1
        assert all(["ghostroom", "service", name] in map(words_of, victims) for name in SERVICES)
        if sys.platform == "linux":
            memory = room.child("deck").memory_full_info()
            assert memory.uss < memory.rss / 2, "a fork shares most of its memory"
        for victim in victims:
            victim.kill()
        until(lambda: not any(map(is_alive, victims)) and room.is_healthy())
        with host.back_again():
            host.wait_for("Truth")
            assert Markup(host.regions["stage"]).text == Markup(card).text
            host.press("Truth")
            host.wait_for("Done!")

        children = room.children
        room.process.kill()
        until(lambda: not any(map(is_alive, children)))


@pytest.mark.parametrize("stop", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)])
def test_it_stops_everything_cleanly(tmp_path, stop):
    with ghostroom_play(tmp_path) as room, SocketPlayer.hosting(room.url, "grab"):
        children, said = room.children, room.output
        room.process.send_signal(stop)
        assert room.process.wait(30) == 0
        assert not any(map(is_alive, children))
        assert room.output == said


@pytest.mark.slow
def test_garbage_on_every_topic_of_the_houses_broker_stops_no_service(tmp_path, mosquitto_address):
    broker = BrokerAddress.parse(mosquitto_address)
    paths = [
        topic.path(key)
        for topic in vars(topics).values()
        if isinstance(topic, topics.Topic)
        for key in ("dashboard", "scoring", "ü ber")
    ]
    garbage = [(path, payload) for path in paths for payload in (b"", b"\xff{", b"{}", b"[]", b"0" * 300_000)]
    with ghostroom_play(tmp_path, "--broker", mosquitto_address) as room:
        children = room.children
        assert len(children) == len(SERVICES) + 1  # and the one that claims the prefix
        publish.multiple(garbage, broker.host, broker.port)
        with SocketPlayer.hosting(room.url, "grab") as host:
            host.start_with("Mia", "Opa")
            host.wait_for("Flip the card")
        assert all(map(is_alive, children))


@pytest.mark.slow
def test_health_is_200_only_while_all_five_services_are_up(tmp_path):
    with ghostroom_play(tmp_path) as room:
        scoring = room.child("scoring")
        scoring.suspend()
        until(lambda: not room.is_healthy())
        health = room.page("/healthz")
        assert (health.status_code, health.json()["services"]["scoring"]) == (503, False)
        scoring.resume()
        until(room.is_healthy)

        second = ghostroom("play", "--data-dir", tmp_path, "--host", LOOPBACK, "--port", free_port())
        assert_one_sentence(second, "Another room is already running")
        with room.parent() as parent:
            for path, status in {
                "/tv/none": 404,
                "/admin/history/none": 404,
                "/admin/history?page=0": 422,
            }.items():
                page = parent.get(path)
                assert (page.status_code, "Back to the games" in page.text) == (status, True)


@pytest.fixture
def broken_mosquitto(tmp_path_factory, request):
    """An environment in which it is installed, and does this."""
    program = tmp_path_factory.mktemp("bin") / "mosquitto"
    program.write_text(getattr(request, "param", REFUSED_ITS_CONFIG))
    program.chmod(0o755)
    return os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "broken_mosquitto",
    [REFUSED_ITS_CONFIG, "#!/bin/sh\nulimit -c 0; kill -SEGV $$", "for another processor"],
    ids=["refuses", "crashes", "cannot be run"],
    indirect=True,
)
def test_if_mosquitto_will_not_start_the_room_opens_without_it_and_says_so(tmp_path, broken_mosquitto):
    with ghostroom_play(tmp_path, env=broken_mosquitto) as room, room.parent() as parent:
        assert "Broker: the embedded one" in room.output
        assert "a real Ghost Hand or grab-pad needs Mosquitto" in room.output
        assert f'"{tmp_path}/{{mosquitto.conf,broker/**}}" rwk,' in room.output
        remedies = {each["code"]: each["remedy"] for each in parent.get("/api/health").json()["findings"]}
        assert "Mosquitto must start, and it did not" in remedies["embedded_broker"]
        with SocketPlayer.hosting(room.url, "grab") as host:
            host.start_with("Mia", "Opa")
            host.wait_for("Flip the card")


@pytest.mark.slow
def test_a_mosquitto_that_was_asked_for_is_not_replaced(tmp_path, broken_mosquitto):
    done = play(tmp_path, "--broker", "mosquitto", env=broken_mosquitto)
    assert done.returncode == 1
    assert "Mosquitto will not start; use --broker embedded" in done.stderr


def play(tmp_path, *arguments, **how):
    return ghostroom(
        "play", "--data-dir", tmp_path, "--host", LOOPBACK, "--port", free_port(), *arguments, **how
    )


def test_a_taken_port(tmp_path):
    with socket.create_server((LOOPBACK, 0)) as squatter:
        port = squatter.getsockname()[1]
        assert_one_sentence(play(tmp_path, "--port", port), f"Port {port} is taken")


def test_a_data_folder_that_cannot_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert_one_sentence(play(tmp_path / "file" / "room"), "Cannot write to the data folder")


def test_a_file_in_it_that_cannot_be_written(tmp_path, mosquitto_program):
    (tmp_path / "mosquitto.conf").mkdir()
    assert_one_sentence(play(tmp_path), "Cannot use")


def test_a_broker_that_does_not_answer(tmp_path):
    broker = f"mqtt://mia:secret@{LOOPBACK}:{free_port()}"
    done = play(tmp_path, "--broker", broker)
    assert_one_sentence(done, "Cannot use the MQTT broker")
    assert "secret" not in done.stderr


@pytest.mark.parametrize("wrong", [("--broker", "http://x"), ("--broker", "mqtt://x:y"), ("--port", 70000)])
def test_a_wrong_setting(tmp_path, wrong):
    assert_one_sentence(play(tmp_path, *wrong), f"A setting is wrong ({wrong[0][2:]}")


def test_exporting_from_a_folder_that_is_no_room(tmp_path):
    assert_one_sentence(ghostroom("export", "games", "--data-dir", tmp_path), "No room has been opened")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_where_it_cannot_fork_the_room_plays_restarts_a_service_and_leaves_nothing_behind(tmp_path):
    as_on_macos = (
        "from ghostroom_ops.supervisor import children; children.IS_LINUX = False; "
        "from ghostroom_ops.cli.main import main; main()"
    )
    with ghostroom_play(tmp_path, command=[sys.executable, "-c", as_on_macos]) as room:
        rules = room.child("rules")
        rules.kill()
        until(lambda: not is_alive(rules))
        with SocketPlayer.hosting(room.url, "grab") as host:
            host.start_with("Mia", "Opa")
            host.wait_for("Flip the card")
        children = room.children
        assert "sh" in {child.name() for child in children}
        room.process.kill()
        until(lambda: not any(map(is_alive, children)))
