import socket
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from ghostroom_shared import network
from ghostroom_shared.network import is_beyond_phones, room_url
from ghostroom_shared.settings import Settings


@pytest.fixture
def interfaces(monkeypatch):
    def have(down=(), **addresses):
        entries = {
            name: [SimpleNamespace(family=socket.AF_INET, address=each)] for name, each in addresses.items()
        }
        states = {name: SimpleNamespace(isup=name not in down) for name in addresses}
        monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
        monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
        monkeypatch.setattr(socket, "socket", lambda *_: pytest.fail("finding the address opened a socket"))

    return have


def test_phones_are_sent_to_the_home_network_not_to_a_container_or_a_dead_cable(interfaces):
    interfaces(lo="127.0.0.1", docker0="172.17.0.1", eth0="10.0.0.2", wlan0="192.168.1.20", down=["eth0"])
    assert room_url(Settings()) == "http://192.168.1.20:8765"


def test_a_containers_own_address_is_never_given_to_phones(interfaces):
    interfaces(lo="127.0.0.1", eth0="172.18.0.5")
    contained = Settings(installed_by="compose", port=80)
    assert room_url(contained) == "http://127.0.0.1:80"
    hosts = ["172.18.0.5", "localhost", "room.localhost", "0.0.0.0", "::1", "172.16.0.9", "pi.local"]
    assert [host for host in hosts if not is_beyond_phones(host, contained)] == ["172.16.0.9", "pi.local"]
    assert room_url(Settings()) == "http://172.18.0.5:8765"  # some houses do use that range


def test_with_no_network_the_room_is_on_loopback(interfaces):
    interfaces(lo="127.0.0.1", eth0="169.254.3.4")
    assert room_url(Settings()) == "http://127.0.0.1:8765"


def test_a_named_host_or_public_url_wins(interfaces):
    interfaces(wlan0="192.168.1.20")
    assert room_url(Settings(host="::1", port=80)) == "http://[::1]:80"
    assert room_url(Settings(public_url="http://games.home.arpa/")) == "http://games.home.arpa"


def test_a_free_port_is_one_that_no_outgoing_connection_is_given():
    lowest_given = (
        int(Path("/proc/sys/net/ipv4/ip_local_port_range").read_text().split()[0])
        if sys.platform == "linux"
        else 49152
    )

    assert all(1023 < network.free_port() < lowest_given for _ in range(50))
