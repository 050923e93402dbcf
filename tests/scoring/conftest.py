import pytest

from tests.support.scorebook import Scorebook


@pytest.fixture
def book(tmp_path):
    book = Scorebook(tmp_path)
    yield book
    book.store.database.dispose()
