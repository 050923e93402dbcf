from contextlib import closing

import pytest

from tests.support.parent import Parent
from tests.support.room import Room


@pytest.fixture
def room(tmp_path):
    with closing(Room(tmp_path)) as room:
        yield room


@pytest.fixture
def parent(room):
    return Parent(room)
