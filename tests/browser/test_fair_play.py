"""What the network does to a touch or a vote decides nothing."""

import asyncio
import json
import time

import pytest
from playwright.sync_api import expect

from ghostroom_shared.contracts.cards import FRIENDS
from tests.support.pages import (
    CALM,
    FINGER,
    GRAB,
    PHONE,
    button,
    end_the_game,
    friend_button,
    heading,
    next_card,
    notices,
    play_joker,
    right_friends,
    sit_down,
    wait_for_the_glance,
    watch,
    who_is_picked,
)
from tests.support.processes import exported, until
from tests.support.wifi import wifi_to

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]

NAMES = ["Mia", "Opa", "Sam", "Kim", "Ada", "Ben", "Eva", "Leo"]


@pytest.fixture
def wifi(open_room):
    with wifi_to(open_room) as wifi:
        yield wifi


def toucher(message):
    return message.get("message", {}).get("press", {}).get("seat")


def finger_on(page):
    """Real touches, which the browser stamps with the wall time that it is given."""
    devtools = page.context.new_cdp_session(page)
    boxes = {friend: friend_button(page, friend).bounding_box() for friend in FRIENDS}

    def finger(friend=None, at=None):
        """With no friend, it is lifted."""
        points = [{"x": boxes[friend]["x"] + 30, "y": boxes[friend]["y"] + 30}] if friend else []
        event = {"type": "touchStart" if friend else "touchEnd", "touchPoints": points}
        devtools.send("Input.dispatchTouchEvent", event | {"timestamp": at or time.time()})

    return finger


def stage_a_race(wifi, mia, opa, card):
    """The contested friend, or none if this machine was so busy that a stamp may have grown too old."""
    contested, *others = right_friends(card)
    opa_is_through = asyncio.Event()

    async def hold(message):
        if toucher(message) == 1:
            opa_is_through.set()
        elif toucher(message) == 0:
            await opa_is_through.wait()
            await asyncio.sleep(0.2)

    wifi.hold, wifi.delivered = hold, []
    now = time.time()
    mia(contested, at=now)
    time.sleep(0.03)  # or the stamp would lie in the future
    opa(contested, at=now + 0.03)
    until(lambda: 0 in map(toucher, wifi.delivered))
    is_fresh = time.time() - now < 1.2
    assert [seat for seat in map(toucher, wifi.delivered) if seat is not None] == [1, 0]
    mia()
    opa()
    for friend in others:
        opa(friend)
        opa()
    return contested if is_fresh else None


def play_a_race(house, room, wifi):
    """At a new table. Its rounds, the contested friend's touches in the last, and what the TV showed."""
    earlier = {each["id"] for each in exported(room.data_dir)}
    tv = house.host(GRAB, CALM)
    phones = [house.phone(tv, name, PHONE | CALM, wifi) for name in ("Mia", "Opa")]
    button(tv, "20 s").click()
    button(tv, "Start the game").click()
    for phone in phones:
        expect(heading(phone)).to_contain_text("You flip")
    mia, opa = map(finger_on, phones)
    photos = watch(tv, "document.querySelector('.photo')?.innerText")
    button(phones[0], "Flip the card").tap()
    while not (contested := stage_a_race(wifi, mia, opa, next_card(phones[0]))):
        wait_for_the_glance(tv, *phones)
    wait_for_the_glance(tv)
    end_the_game(tv)
    shown = photos()
    house.close()
    (record,) = until(lambda: [each for each in exported(room.data_dir) if each["id"] not in earlier])
    rounds = record["rounds"]
    return rounds, [each for each in rounds[-1]["touches"] if each["friend"] == contested], shown


def test_a_touch_made_30_ms_earlier_but_delivered_200_ms_later_wins(house, open_room, wifi):
    for _ in range(4):  # a machine that starves its browsers leaves their clocks too vague to tell 30 ms
        rounds, (first, second), photos = play_a_race(house, open_room, wifi)
        if first["error_ms"] + second["error_ms"] < 30:
            break

    assert [(each["seat"], each["input"]) for each in (first, second)] == [(0, "touch"), (1, "touch")]
    assert rounds[-1]["scores"][0] == 1 + (rounds[-2]["scores"][0] if len(rounds) > 1 else 0)
    margin = second["ms"] - first["ms"]
    assert margin == pytest.approx(30, abs=first["error_ms"] + second["error_ms"] + 1)
    assert "Photo finish!" in photos[-1]
    is_sure = margin > first["error_ms"] + second["error_ms"]
    assert (
        f"Mia beat Opa by {round(margin) / 1000:.2f} seconds." if is_sure else "It goes to Mia"
    ) in photos[-1]


def is_vote(message):
    return message.get("action", {}).get("answer", {}).get("kind") == "voted"


def table_of_eight(house, wifi, names):
    """Those names have phones, and the rest play on the TV."""
    tv = house.host(FINGER, CALM)
    phones = {name: house.phone(tv, name, PHONE | CALM, wifi) for name in names}
    for name in sorted(set(NAMES) - set(names)):
        sit_down(tv, name)
    button(tv, "Start the game").click()
    button(phones[names[0]], "Spin the Hand").tap()
    return tv, phones


def test_eight_votes_in_one_instant_all_count(house, wifi):
    """A table has seven voters at most, so it takes two. Each verdict needs all four of its votes."""
    tables = [table_of_eight(house, wifi, names) for names in (NAMES[:4], NAMES[4:])]
    for tv, phones in tables:
        if (picked := who_is_picked(tv)) in phones:
            play_joker(phones[picked], on=min(set(NAMES) - set(phones)))
        button(tv, "Dare").click()
    told = [notices(phone) for _, phones in tables for phone in phones.values()]

    wifi.gather(is_vote, 8)
    for (_, phones), vote in zip(tables, ("Yes", "Not quite"), strict=True):
        for phone in phones.values():
            button(phone, vote).tap()

    for (tv, phones), verdict in zip(tables, (" gets ", "A penalty for"), strict=True):
        for page in (tv, *phones.values()):
            expect(heading(page)).to_contain_text(verdict)
    assert len(list(filter(is_vote, wifi.delivered))) == 8
    assert [each() for each in told] == [[]] * 8


def test_a_four_to_three_split_counts_each_voter_once_and_the_performer_never(house, wifi):
    tv, phones = table_of_eight(house, wifi, NAMES)
    performer = phones.pop(who_is_picked(tv))
    button(performer, "Dare").tap()
    *six, last = phones.values()
    told = [notices(phone) for phone in (performer, *six, last)]

    # The performer has no ballot, so makes one. The first voter taps twice. The last votes afterwards,
    # or the verdict might come before all the others are counted, and prove nothing about them.
    own = json.loads(button(performer, "Penalty instead").get_attribute("data-tap"))
    own["action"]["answer"] = {"kind": "voted", "done": True}
    button(performer, "Penalty instead").evaluate(
        "(button, tap) => button.dataset.tap = tap", json.dumps(own)
    )
    wifi.gather(is_vote, 8)
    button(performer, "Penalty instead").tap()
    for phone, vote in zip(six, ["Yes", "Not quite"] * 3, strict=True):
        if phone is six[-1]:
            button(six[0], "Yes").tap()
        button(phone, vote).tap()

    expect(tv.locator(".jury")).to_contain_text("6 of 7 have voted.")
    for phone in six:
        expect(phone.locator(".ballot")).to_contain_text("Your vote is in")
    until(lambda: told[0]() and told[1]())
    button(last, "Not quite").tap()
    expect(heading(tv)).to_contain_text("A penalty for")
    refusals = [["The other players judge this one."], ["You have already voted."]]
    assert [each() for each in told] == refusals + [[]] * 6
