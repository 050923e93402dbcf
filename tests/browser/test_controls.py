"""The lobby, the dialogs and the practice cards, by touch and by keyboard."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import (
    CALM,
    FINGER,
    GRAB,
    PHONE,
    button,
    end_the_game,
    heading,
    notices,
    seated,
    sit_down,
    type_key,
    who_is_picked,
)
from tests.support.processes import until

pytestmark = pytest.mark.slow


def tab_to(target):
    target.wait_for()
    for _ in range(60):
        if target.evaluate("target => target === document.activeElement"):
            return
        target.page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {target}")


def enter(target):
    tab_to(target)
    type_key(target.page, "Enter")


def by_touch(target):
    target.tap()


def by_keyboard(target):
    """Tab reaches a group of choices, and the arrows move within it."""
    page, group = target.page, target.get_attribute("name")
    if not group:
        enter(target)
        return
    choices = page.locator(f"[name={group}]")
    while not page.locator(f"[name={group}]:focus").count():
        page.keyboard.press("Tab")
    page.keyboard.press("Space")
    for _ in range(choices.count()):
        if not target.is_checked():
            page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")  # must not submit the form and leave the page


@pytest.mark.parametrize("choose", [by_touch, by_keyboard])
def test_both_practice_cards_can_be_played(house, choose):
    page = house.host(GRAB, PHONE | CALM)
    outcome = page.locator(".practice .outcome:visible")
    choose(button(page, "How to play"))
    for friend, says in [
        ("chicken", "That chicken is pink"),
        ("piglet", "not on the card"),
        ("frog", "Yes!"),
    ]:
        choose(page.get_by_role("radio", name=friend))
        expect(outcome).to_contain_text(says)
    choose(button(page, "Try again"))
    expect(outcome).to_contain_text("Who is wearing their own colour?")

    choose(button(page, "Close"))
    choose(button(page, FINGER))
    expect(button(page, FINGER)).to_have_attribute("aria-pressed", "true")
    choose(button(page, "How to play"))
    expect(page.get_by_role("radio", name="That was it")).to_be_hidden()
    choose(page.get_by_role("radio", name="polite ghost"))
    for verdict, says in [("That was not it", "Your penalty"), ("That was it", "The card is yours")]:
        choose(page.get_by_role("radio", name=verdict))
        expect(outcome).to_contain_text(says)
    choose(button(page, "Try again"))
    expect(outcome).to_have_count(0)


def test_from_the_front_page_to_a_rematch_by_keyboard_alone(house):
    tv = house.screen(CALM)
    enter(button(tv, FINGER))
    field = tv.get_by_label("Name", exact=True)
    tab_to(field)
    for count, name in enumerate(("Ada", "Ben", "Eva"), 1):
        tv.keyboard.type(name + "\n")
        expect(seated(tv)).to_have_count(count)
        expect(field).to_be_focused()

    enter(button(tv, "How old is Ada?"))
    enter(button(tv, "10 years old"))
    expect(button(tv, "How old is Ada?")).to_have_text("10")
    enter(button(tv, "Change Ada"))
    enter(button(tv, "One seat earlier"))
    expect(seated(tv)).to_have_text(["Ben", "Eva", "Ada"])
    expect(button(tv, "One seat earlier")).to_be_focused()
    tv.keyboard.press("Escape")
    expect(button(tv, "Change Ada")).to_be_focused()
    enter(button(tv, "Remove Eva"))
    expect(seated(tv)).to_have_text(["Ben", "Ada"])
    expect(tv.locator("[data-region=seats]:focus-within")).to_have_count(1)

    enter(button(tv, "Start the game"))
    expect(heading(tv)).to_contain_text("wakes the Hand")
    enter(button(tv, "Pause"))
    expect(heading(tv)).to_have_text("Paused")
    type_key(tv, "Space")  # plays on, and presses nothing that has taken the place of Pause
    expect(heading(tv)).to_contain_text("wakes the Hand")

    enter(button(tv, "Menu"))
    enter(button(tv, "How to play"))
    tv.keyboard.press("Escape")
    expect(tv.get_by_role("dialog")).to_have_count(0)
    expect(button(tv, "Menu")).to_be_focused()
    enter(button(tv, "Menu"))
    enter(button(tv, "End the game"))
    expect(heading(tv)).to_have_text("The game was stopped.")
    enter(button(tv, "Play again"))
    expect(heading(tv)).to_contain_text("wakes the Hand")


def test_keys_in_a_dialog_are_not_the_games_and_space_spins_after_the_mouse(house):
    tv = house.host(FINGER, CALM)
    for name in ("Ada", "Ben"):
        sit_down(tv, name)
    button(tv, "Start the game").click()
    expect(heading(tv)).to_contain_text("wakes the Hand")
    button(tv, "Menu").click()
    tv.keyboard.press("Escape")
    button(tv, "Menu").click()
    button(tv, "How to play").click()
    button(tv, "Try again").click()
    type_key(tv, "Escape")
    expect(tv.get_by_role("dialog")).to_have_count(0)
    type_key(tv, "Space")
    who_is_picked(tv)  # after a pause, Space would only have played on


def test_an_open_dialog_and_a_half_typed_name_outlast_comings_and_goings(house):
    tv = house.host(FINGER, CALM)
    mia, opa = (house.phone(tv, name, PHONE | CALM) for name in ("Mia", "Opa"))
    field = opa.get_by_label("Name", exact=True)
    field.press_sequentially("Gro")
    button(tv, "Change Opa").click()
    tab_to(button(tv, "One seat earlier"))

    sit_down(mia, "Sam")
    button(mia, "Remove Mia").tap()
    for page in (tv, opa):
        expect(seated(page)).to_have_text(["Opa", "Sam"])
    expect(tv.get_by_role("dialog", name="Opa")).to_be_visible()
    expect(button(tv, "One seat earlier")).to_be_focused()
    opa.keyboard.type("ßtante\n")
    expect(seated(tv)).to_have_text(["Opa", "Sam", "Großtante"])


def test_deutsch_turns_one_phone_to_german_at_once(house):
    tv = house.host(FINGER, CALM)
    mia, oma = (house.phone(tv, name, PHONE | CALM) for name in ("Mia", "Oma"))
    told = notices(oma)  # and it would be lost if the page were loaded anew
    button(oma, "Deutsch").tap()
    expect(oma.get_by_role("heading", name="Wer spielt mit?")).to_be_visible()
    expect(oma.locator("#offline")).to_have_text("Suche das Spielzimmer …")
    oma.locator("[name=name]").fill(" ")
    button(oma, "Hinsetzen").tap()
    assert until(told) == ["Gib zuerst einen Namen ein."]

    sit_down(tv, "Sam")
    for page, language in [(oma, "de"), (mia, "en"), (tv, "en")]:
        expect(seated(page)).to_have_count(3)
        expect(page.locator("html")).to_have_attribute("lang", language)
    expect(mia.get_by_role("heading", name="Who is playing?")).to_be_visible()


def test_one_tap_starts_a_rematch_with_everybody_in_their_seat(house):
    host = house.host(GRAB, PHONE | CALM)
    sit_down(host, "Mia")
    opa = house.phone(host, "Opa", PHONE | CALM)
    button(host, "Start the game").tap()
    expect(heading(host)).to_contain_text("You flip")
    end_the_game(host)
    button(opa, "Menu").tap()
    button(host, "Play again").tap()
    for seat, page in enumerate((host, opa)):
        expect(heading(page)).to_contain_text("You flip")
        expect(page.get_by_role("dialog")).to_have_count(0)
        expect(page.locator(f"[data-friend][data-seat='{seat}']")).to_have_count(4)
