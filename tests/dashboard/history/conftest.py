from contextlib import closing

import pytest

from tests.support.past import Past


@pytest.fixture
def past(tmp_path):
    """Ask for it before `room`, and restart the dashboard if profiles were added."""
    with closing(Past(tmp_path)) as past:
        yield past
