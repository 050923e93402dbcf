"""Where a screen must say what is going on, or the table would wait or wonder."""

import pytest

from tests.support.family import gather, next_race, settle
from tests.support.markup import Markup


def said(page, region):
    return " ".join(Markup(page.regions[region]).text.split())


def test_votes_that_cannot_decide_are_handed_to_the_host(room):
    tv, phones = gather(room, "finger", "Mum", "Dad")
    for name in ("Mia", "Ben", "Zoe"):
        tv.send(kind="join", name=name)
    tv.act("start_game")
    tv.act("chosen", move="spin")
    room.wait(5.1)
    performer = [*phones, tv, tv, tv][tv.table.game.board["performer"]]
    performer.act("chosen", move="dare")
    for phone in (phone for phone in phones if phone is not performer):
        assert "Now the host" not in said(tv, "moves")
        phone.act("voted", done=False)
    assert "Now the host gives the room’s verdict." in said(tv, "moves")


def test_a_bots_choice_is_not_read_out_since_it_picks_at_once(room):
    tv, _ = gather(room, "finger")
    for kind in ("add_bot", "add_bot", "start_game"):
        tv.act(kind)
    tv.act("chosen", move="spin")
    room.wait(5.1)
    (line,) = Markup(tv.regions["cues"]).lines
    assert line["text"].endswith(", truth or dare?")
    assert "reads the card out" not in said(tv, "stage")


def test_a_phone_that_sits_out_says_so_and_offers_the_way_back(room):
    tv, (mia, *_) = gather(room, "grab", "Mia", "Ben", "Zoe")
    tv.act("start_game")
    mia.act("sit_out")
    assert said(mia, "moves") == "You are sitting out. Come back"
    ((_, come_back),) = Markup(mia.regions["moves"]).buttons
    mia.send(**come_back)
    assert tv.table.game.playing == (0, 1, 2)


def test_where_everyone_scores_the_tv_shows_who_has_grabbed(room):
    tv, (mia, _) = gather(room, "grab", "Mia", "Ben")
    tv.press("Family")
    tv.act("start_game")
    tv.act("chosen", move="flip")
    next_race(tv)
    assert "has grabbed" not in Markup(tv.regions["seats"]).values("aria-label")
    mia.pad.press(0, "frog")
    assert Markup(tv.regions["seats"]).values("aria-label").count("has grabbed") == 1


def test_the_hosts_pause_is_not_put_in_a_players_name(room):
    tv, _ = gather(room, "finger", "Ben")
    tv.send(kind="join", name="Mia")
    tv.act("start_game")
    tv.act("pause_game")
    assert tv.table.prompt.question.by is None


def test_the_other_pages_lead_back_to_the_table_while_it_is_open(room, parent):
    tv, _ = gather(room, "finger")
    address = f"/tv/{tv.screen.table}"

    def links():
        return Markup(parent.get("/admin/history").text).values("href")

    assert address not in links()
    parent.get(address)
    assert address in links()
    tv.act("close_table")
    assert address not in links()


@pytest.mark.parametrize(
    ("gap_ms", "words"),
    [
        (40, "Ben beat Mia by 0.04 seconds."),
        (5, "Ben beat Mia by a whisker."),
        (0.2, "Too close to be sure! It goes to Ben, just ahead of Mia."),
    ],
)
def test_a_photo_finish_gives_the_margin_and_says_when_the_clocks_cannot_tell(room, gap_ms, words):
    tv, (mia, ben) = gather(room, "grab", "Mia", "Ben")
    tv.act("start_game")
    tv.act("chosen", move="flip")
    friend = next_race(tv).right[0]
    ben.pad.press(1, friend)
    room.wait(gap_ms / 1000)
    mia.pad.press(0, friend)
    settle(tv)
    assert said(tv, "stage") == f"Photo finish! {words}"
