"""Each player's picture and language, and the screen that makes the sound."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ghostroom_dashboard.players.profiles import AVATARS, distinct_avatars
from ghostroom_dashboard.web.languages import catalogue
from ghostroom_deck.builtin_packs import builtin_cards
from ghostroom_shared.contracts.values import MAX_SEATS
from tests.support.family import answer, gather, next_race, player_of, spin
from tests.support.markup import Markup
from tests.support.screen import OpenPage


def pictures(page):
    """By seat, as the page draws them."""
    taken_chairs = page.regions["seats"].partition('class="empty"')[0]
    links = Markup(taken_chairs).values("href")
    return [link.removeprefix("#avatar-") for link in links if link.startswith("#avatar-")]


class TestPictures:
    @given(st.lists(st.none() | st.sampled_from(AVATARS), max_size=MAX_SEATS))
    def test_no_two_are_alike_and_the_first_to_wish_for_one_gets_it(self, wishes):
        shared = distinct_avatars(wishes)
        assert len(set(shared)) == len(wishes)
        assert all(shared[wishes.index(wish)] == wish for wish in wishes if wish)

    def test_a_full_table_has_eight_however_many_regulars_there_are(self, room):
        for table in range(3):
            tv, _ = gather(room, "finger", *(f"{table}{letter}" for letter in "ABCDEFGH"))
            assert len(set(pictures(tv))) == MAX_SEATS

    def test_a_regulars_is_the_same_at_another_table_in_another_seat_after_a_restart(self, room):
        tv, (mia, _) = gather(room, "finger", "Mia", "Opa")
        mia.act("edit_profile", avatar="unicorn")
        _, his = pictures(tv)
        room.restart("dashboard")
        room.wait(1)
        tv, _ = gather(room, "grab", "Newcomer", "Opa", "Mia")
        assert pictures(tv)[1:] == [his, "unicorn"]

    def test_of_two_regulars_with_one_picture_the_later_borrows_another_for_that_table(self, room):
        for name in ("Mia", "Opa"):
            _, (phone,) = gather(room, "finger", name)
            phone.act("edit_profile", avatar="bear")
        both, _ = gather(room, "grab", "Opa", "Mia")
        assert pictures(both)[0] != pictures(both)[1] == "bear"
        assert pictures(gather(room, "grab", "Opa")[0]) == ["bear"]

    def test_the_host_dresses_a_child_without_a_phone_but_no_bot(self, room):
        tv, _ = gather(room, "finger")
        tv.send(kind="join", name="Mia")
        tv.act("add_bot")
        tv.act("edit_profile", avatar="whale")
        assert (
            tv.send(kind="edit_profile", player="bot-1", avatar="cat") == "That player is not at this table."
        )
        assert pictures(tv) == ["whale", "robot"]

    @pytest.mark.parametrize("change", [{"avatar": "robot"}, {"language": "xx"}, {"age": 0}])
    def test_what_is_not_on_offer_is_refused(self, room, change):
        _, (mia,) = gather(room, "finger", "Mia")
        assert "cannot be read" in mia.send(kind="edit_profile", player=player_of(mia), **change)


class TestLanguages:
    @pytest.fixture
    def pages(self, room):
        """An English TV."""
        tv, _ = gather(room, "finger", house_rules=["fair_turns"])
        return tv, tv.phone("mia's", "Mia"), tv.phone("oma's", "Oma", language="de")

    def test_a_phone_speaks_its_players_language_whatever_its_browsers(self, room, pages):
        tv, mia, _ = pages
        assert [page.regions["language"] for page in pages] == ["en", "en", "de"]
        mia.act("edit_profile", language="de")
        assert [page.regions["language"] for page in pages] == ["en", "de", "de"]
        other, _ = gather(room, "grab")
        assert other.phone("a borrowed phone", "Oma", language="en").regions["language"] == "de"
        assert OpenPage(room, tv.screen.table, "oma's", "tv").regions["language"] == "en"

    def test_the_tv_turns_to_the_performer_with_subtitles_and_reads_aloud_to_them(self, pages):
        tv, *phones = pages
        tv.act("start_game")
        for _ in phones:
            active, other = spin(tv, phones)
            spoken, second = active.screen.language, other.screen.language
            (card,) = [card for card in builtin_cards() if card.id == tv.table.game.board["round"]["card"]]
            words = {"en": card, "de": card.translations["de"]}
            for page, main, subtitles in (
                (tv, spoken, second),
                (active, spoken, None),
                (other, second, spoken),
            ):
                stage = Markup(page.regions["stage"])
                assert stage.of_class("turn")[0].attributes["lang"] == main
                assert words[main].truth in stage.of_class("truth")[0].text
                assert [(each.attributes["lang"], each.text) for each in stage.of_class("subtitle")] == [
                    (subtitles, getattr(words[subtitles], part)) for part in ("truth", "dare") if subtitles
                ]
            lines = Markup(tv.regions["cues"]).lines
            assert {line["language"] for line in lines} == {spoken}
            assert lines[2]["text"].endswith(words[spoken].dare)
            active.act("chosen", move="refuse")
            assert Markup(tv.regions["cues"]).lines[-1]["text"] == words[spoken].penalty
            tv.act("verdict", done=True)

    def test_refusals_of_the_dashboard_the_rules_and_the_bridge_are_in_the_players(self, room):
        tv, (mia, opa) = gather(room, "grab", "Mia", "Opa")
        opa.act("edit_profile", language="de")
        assert opa.regions["language"] == "de"
        tv.act("start_game")
        for refused in (lambda page: page.send(kind="sound_here"), lambda page: answer(page, "resumed")):
            english, german = refused(mia), refused(opa)
            assert english != german == catalogue("de").gettext(english)
        tv.act("chosen", move="flip")
        next_race(opa)
        opa.pad.press(1, "frog", shift_ms=500)
        assert opa.screen.outbox[-1]["pad"]["reason"] == "Diese Berührung kommt angeblich aus der Zukunft."


class TestSpeaker:
    def speakers(self, *pages):
        heard = [page for page in pages if Markup(page.regions["narrator"]).lines]
        assert heard == [page for page in pages if page.regions["speaker"]]
        return heard

    def test_it_is_the_hosts_tv_then_any_tv_then_the_hosts_phone_and_never_a_players(self, room):
        tv, (mia,) = gather(room, "finger", "Mia")
        pages = [mia, tv.phone(tv.screen.browser), OpenPage(room, tv.screen.table, "a second TV", "tv"), tv]
        while len(pages) > 1:
            assert self.speakers(*pages) == pages[-1:]
            pages.pop().leave()
        assert self.speakers(mia) == []

    def test_the_host_moves_it_and_it_stays_through_a_reload(self, room):
        gathered, _ = gather(room, "finger", "Mia")
        phone, tv = gathered.phone(gathered.screen.browser), OpenPage(room, gathered.screen.table, "TV", "tv")
        gathered.leave()
        phone.act("sound_here")
        assert self.speakers(phone, tv) == [phone]
        phone.leave()
        assert self.speakers(tv) == [tv]
        phone = tv.phone(phone.screen.browser)
        assert self.speakers(phone, tv) == [phone]
