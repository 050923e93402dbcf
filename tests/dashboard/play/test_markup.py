"""Markup in a name or a card stays text, in every state and in what is read aloud."""

import json

import pytest

from ghostroom_deck import builtin_packs
from ghostroom_shared.contracts.values import LANGUAGES
from tests.support.family import gather, next_race, play_to_a_win, settle, spin
from tests.support.markup import Markup
from tests.support.screen import OpenPage

NAME = "<x y='\"{{7*7}}&lt;%s>"
CARD = "</p><x y='\"><script>{{6*6}} &lt; %(name)s \\"


@pytest.fixture
def wicked_cards(monkeypatch, tmp_path_factory):
    packs = tmp_path_factory.mktemp("packs")
    words = "".join(f"{part} = {json.dumps(CARD)}\n" for part in ("truth", "dare", "penalty"))
    for language in LANGUAGES:
        cards = "".join(f'[[cards]]\nid = "wicked-{number}"\n{words}' for number in range(20))
        (packs / f"wicked.{language}.toml").write_text(cards)
    monkeypatch.setattr(builtin_packs, "PACKS", packs)
    builtin_packs.all_packs.cache_clear()
    yield
    builtin_packs.all_packs.cache_clear()


def must_stay_text(*pages, showing=NAME):
    for page in pages:
        markup = Markup(page.html)
        assert not [each for each in markup.elements if each.tag in ("x", "script") or "y" in each.attributes]
        assert all(json.loads(tap) for tap in markup.values("data-tap"))
        assert showing in markup.text
        said = [line["text"] for line in markup.lines]
        for text in (markup.text, *said, *markup.values("aria-label"), *markup.values("title")):
            assert "7*7" not in text.replace(NAME, "")  # never escaped twice, or cut


@pytest.mark.parametrize("language", LANGUAGES)
class TestMarkup:
    @pytest.mark.usefixtures("wicked_cards")
    def test_in_a_card_is_read_aloud_as_it_is_written(self, room, language):
        tv, phones = gather(room, "finger", "Teen", "Opa", language=language)
        tv.act("start_game")
        active, _ = spin(tv, phones)
        for move, texts in (("dare", 2), ("refuse", 1), ("refuse", 1)):
            assert sum(CARD in line["text"] for line in Markup(tv.regions["cues"]).lines) == texts
            active.act("chosen", move=move)

    @pytest.mark.usefixtures("wicked_cards")
    def test_in_a_name_or_a_card_stays_text_through_truth_or_dare(self, room, language):
        tv = OpenPage.hosting(room, "finger", language=language)
        phones = [tv.phone(code, NAME, code) for code in LANGUAGES]
        pages = (tv, *phones, stranger := tv.phone("stranger"))
        must_stay_text(*pages)
        assert any(NAME in line["text"] for line in Markup(tv.html).lines)
        tv.act("start_game")
        must_stay_text(*pages)
        active, named = spin(tv, phones)
        for page, kind, fields in [
            (active, "chosen", {"move": "joker"}),
            (named, "chosen", {"move": "dare"}),
            (active, "voted", {"done": False}),
            (stranger, "request_seat", {}),
        ]:
            page.act(kind, **fields)
            must_stay_text(*pages, showing=CARD)
        tv.act("verdict", done=False)
        must_stay_text(*pages)
        active.act("pause_game")
        must_stay_text(*pages)
        tv.act("resumed")
        play_to_a_win(tv, phones)
        room.wait(1)
        must_stay_text(*pages)
        assert sum(NAME in line["text"] for line in Markup(tv.regions["cues"]).lines) == 3

    def test_in_a_name_stays_text_through_the_races(self, room, language):
        tv, _ = gather(room, "grab", language=language, house_rules=["head_start"])
        phones = [tv.phone(browser, NAME) for browser in ("one", "two")]
        tv.send(kind="join", name=NAME)
        must_stay_text(tv, *phones)
        tv.act("start_game")
        tv.act("chosen", move="flip")
        for friend in next_race(tv).right:
            for seat, phone in enumerate(phones):
                phone.pad.press(seat, friend)
        must_stay_text(tv, *phones)
        assert settle(tv)["photo_finishes"]
        must_stay_text(tv, *phones)
        tv.act("stop_game")
        room.wait(1)
        must_stay_text(tv, *phones)
        regulars = OpenPage.hosting(room, "finger", language=language)
        must_stay_text(regulars)
