"""In processes of their own, since only one without threads forks."""

import subprocess
import sys

import psutil
import pytest

from tests.support.processes import running, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere the work is done in place")


def program(work):
    return [
        sys.executable,
        "-c",
        f"""
import asyncio, os, sys, time
from ghostroom_ops.running.apart import apart
from ghostroom_shared.problems import Problem

def work():
    {work}

try:
    print(asyncio.run(apart(work)), "sqlite3" in sys.modules)
except (Problem, OSError) as error:
    print(type(error).__name__, error)
""",
    ]


@pytest.mark.parametrize(
    ("work", "outcome"),
    [
        ("import sqlite3; return 6 * 7", "42 False"),
        ("raise Problem('Put this right.')", "Problem Put this right."),
        ("open('/dev/null/x')", "NotADirectoryError [Errno 20] Not a directory: '/dev/null/x'"),
        ("os.kill(os.getpid(), 9)", "Problem The start was cut short; try again."),
    ],
)
def test_only_the_outcome_comes_back(work, outcome):
    assert subprocess.check_output(program(work), text=True, timeout=60).strip() == outcome


@pytest.mark.parametrize("signal", [2, 9])
def test_the_child_ends_with_its_parent(signal):
    waiting = program("print(os.getpid(), flush=True); time.sleep(170)")
    with running(waiting, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.send_signal(signal)
        until(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def test_the_launcher_needs_no_database_library():
    look = "import sys, ghostroom_ops.cli, ghostroom_ops.running.play; print('sqlalchemy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", look], text=True, timeout=60) == "False\n"
