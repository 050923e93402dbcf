"""A real page whose Wi-Fi fails in a race."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import (
    CALM,
    GRAB,
    PHONE,
    TV,
    button,
    friend_button,
    next_card,
    right_friends,
    wait_for_the_glance,
    watch,
)
from tests.support.processes import until

pytestmark = pytest.mark.slow

STAGE = "document.querySelector('[data-region=stage]').innerText.replace(/\\s+/g, ' ')"


@pytest.fixture
def screens(house, wifi):
    tv = house.host(GRAB, TV | CALM)
    mia = house.phone(tv, "Mia", PHONE | CALM, wifi)
    opa = house.phone(tv, "Opa", PHONE | CALM)
    button(tv, "20 s").click()
    button(tv, "Start the game").click()
    expect(button(mia, "Flip the card")).to_be_visible()
    return tv, mia, opa


def outrun(opa, card, tv, wifi):
    """Opa takes every right friend, and then Mia's Wi-Fi comes back."""
    for friend in right_friends(card):
        friend_button(opa, friend).tap()
    expect(tv.get_by_text("Waiting for somebody to come back")).to_be_visible()
    wifi.restore()


def verdict(said):
    return until(lambda: next((words for words in said() if re.search("count|score", words)), None))


def test_a_tap_made_with_no_socket_wins(screens, wifi):
    tv, mia, opa = screens
    button(opa, "Flip the card").tap()
    for _ in range(3):  # a machine that starves its browsers keeps Mia away for too long
        card = next_card(mia)
        said = watch(tv, STAGE)
        wifi.refuse()
        friend_button(mia, right_friends(card)[0]).tap()
        opa.wait_for_timeout(200)  # or the TV would show a photo finish in place of the verdict
        outrun(opa, card, tv, wifi)
        if "does not count" not in verdict(said):
            break
        wait_for_the_glance(mia)
    expect(tv.locator(".scores .score").first).to_have_text("1")


def test_a_card_that_a_phone_never_showed_is_void(screens, wifi):
    tv, _, opa = screens
    said = watch(tv, STAGE)
    wifi.refuse()
    button(opa, "Flip the card").tap()
    outrun(opa, next_card(opa), tv, wifi)
    assert verdict(said) == "That card does not count. Mia dropped out for a moment."
    expect(tv.locator(".scores .score")).to_have_text(["0", "0"])
