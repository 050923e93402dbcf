from contextlib import closing

import pytest

from tests.support.home_assistant import Home


@pytest.fixture
def home(room, mosquitto_program, tmp_path_factory):
    with closing(Home(room, mosquitto_program, tmp_path_factory.mktemp("home"))) as home:
        yield home
