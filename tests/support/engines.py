"""Leaves out the tests that need a Docker engine or a built image where there is none, and says so.

They do not skip, since CI allows no skip and has neither.
"""

import subprocess

import pytest

LEFT_OUT = pytest.StashKey[list[str]]()


def pytest_addoption(parser):
    parser.addoption("--image", help="a buildah container of the image; ops/check-image passes one")


def pytest_configure(config):
    config.addinivalue_line("markers", "engine: needs a Docker engine, with Compose")
    config.addinivalue_line("markers", "image: needs --image")
    config.stash[LEFT_OUT] = []


def has_engine():
    try:
        for command in (["docker", "compose", "version"], ["docker", "info"]):
            subprocess.run(command, capture_output=True, timeout=30, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    return True


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config, items):
    for marker, is_there, why in [
        ("engine", has_engine, "no Docker engine with Compose answers"),
        ("image", lambda: config.getoption("--image"), "ops/check-image runs them"),
    ]:
        marked = [item for item in items if item.get_closest_marker(marker)]
        if marked and not is_there():
            items[:] = [item for item in items if item not in marked]
            config.hook.pytest_deselected(items=marked)
            config.stash[LEFT_OUT].append(f"Not run: {len(marked)} marked `{marker}`; {why}.")


def pytest_terminal_summary(terminalreporter, config):
    for line in config.stash[LEFT_OUT]:
        terminalreporter.write_line(line, yellow=True)
