"""The catalogue's tests cannot see a text that was never marked for it. An evening in each language can."""

import re
from contextlib import closing

from tests.support.evening import LONG_NAMES, evening
from tests.support.markup import Markup
from tests.support.room import Room

NOT_TRANSLATED = {
    *("Mia", "Opa", "Sam", "Granny", "Cousin", *LONG_NAMES),
    *("English", "Deutsch", "Geistesblitz Junior", "esc"),
}
THE_SAME_IN_GERMAN = {"Name", "Joker", "Pause", "Boing", "Oink", "Tick, tick", "tick", "Psst", "Winter"}


def phrases_on(screen):
    page = Markup("".join(html for html in screen.regions.values() if "<" in html))
    labels = [
        text for name in ("aria-label", "title", "placeholder", "data-confirm") for text in page.values(name)
    ]
    for text in page.texts + labels:
        if "room.test" not in text:
            yield from re.findall(r"[^\W\d][^\d.!?…\n]*[^\W\d]", text)


def phrases(folder, language):
    folder.mkdir()
    found = set()
    with closing(Room(folder)) as room:
        for _, screens in evening(room, language, grannys=language):
            found.update(*map(phrases_on, screens.values()))
    return found


def test_nothing_at_a_german_table_is_left_in_english(tmp_path):
    english, german = (phrases(tmp_path / language, language) for language in ("en", "de"))
    assert min(len(english), len(german)) > 200
    assert english & german == NOT_TRANSLATED | THE_SAME_IN_GERMAN
