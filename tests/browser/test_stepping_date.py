"""A phone sets its clock when it likes."""

import time

import pytest
from playwright.sync_api import expect

from tests.support.pages import (
    CALM,
    GRAB,
    PHONE,
    button,
    end_the_game,
    friend_button,
    heading,
    next_card,
    right_friends,
    wait_for_the_glance,
)
from tests.support.processes import exported, until

pytestmark = pytest.mark.slow

# Each look at it finds another time. A step leaves `performance` alone, as it does on a real phone.
STEPPING_DATE = """{
  const hours = [5, -7, -490000, 30];
  let looks = 0;
  const really = Date.now;
  const now = () => really() + hours[looks++ % hours.length] * 3600e3;
  window.Date = new Proxy(Date, {
    construct: (Real, given) => (given.length ? new Real(...given) : new Real(now())),
    get: (Real, name) => (name === "now" ? now : Real[name]),
  });
}"""


def test_a_touch_counts_with_its_true_time_while_the_date_leaps_about(house, open_room):
    leaping = {"prepare": lambda context: context.add_init_script(STEPPING_DATE)}
    tv = house.host(GRAB, CALM, **leaping)
    mia, opa = (house.phone(tv, name, PHONE | CALM, **leaping) for name in ("Mia", "Opa"))
    assert mia.evaluate("Math.abs(Date.now() - new Date())") > 3600e3
    button(tv, "20 s").click()
    button(tv, "Start the game").click()
    expect(heading(mia)).to_contain_text("You flip")

    before_the_flip = time.monotonic()
    button(mia, "Flip the card").tap()
    his, *others = right_friends(next_card(opa))
    after_the_flip = time.monotonic()
    time.sleep(0.3)
    before_the_touch = time.monotonic()
    friend_button(opa, his).tap()
    after_the_touch = time.monotonic()
    for friend in others:
        friend_button(mia, friend).tap()
    wait_for_the_glance(tv)
    end_the_game(tv)

    (record,) = until(lambda: exported(open_room.data_dir))
    race = record["rounds"][0]
    first = race["touches"][0]
    assert (first["seat"], first["friend"], race["scores"][1]) == (1, his, 1)
    seconds, error = first["ms"] / 1000, first["error_ms"] / 1000 + 0.01
    assert before_the_touch - after_the_flip - error < seconds < after_the_touch - before_the_flip + error
