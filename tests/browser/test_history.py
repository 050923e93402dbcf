import csv

import pytest
from playwright.sync_api import expect

from ghostroom_ops.data.access import open_history
from ghostroom_ops.demo.history import fill_history
from tests.support.history import in_berlin
from tests.support.page_preview import PagePreview
from tests.support.pages import GRAB, button, unlock
from tests.support.processes import ghostroom_play

pytestmark = pytest.mark.slow


@pytest.fixture
def open_room(tmp_path):
    """The room is in another time zone than the browser."""
    fill_history(tmp_path, games=12)
    with in_berlin(), ghostroom_play(tmp_path) as room:
        yield room


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_a_parent_filters_reads_replays_corrects_downloads_and_deletes(house, open_room, axe):
    with open_history(open_room.data_dir) as history:
        *_, game = races = [game for game in history.all() if game.game == "grab"]
    preview = PagePreview(house, "small-phone")
    page, games = preview.page, preview.page.locator(".plays > li")

    def must_look_well():
        assert preview.misfits(may_scroll=True) + preview.serious_faults(axe) == []

    preview.open("/admin/history")
    unlock(page, open_room)
    expect(games).to_have_count(12)
    page.get_by_role("combobox", name="Game").select_option(label=GRAB)
    button(page, "Show games").click()
    expect(games).to_have_count(len(races))

    link(page, "Score sheet").first.click()
    expect(page.locator("tfoot td")).to_have_text(list(map(str, game.scores)))
    link(page, "Watch the replay").click()
    place, steps = page.locator("#place"), page.locator(".steps > li")
    link(page, "Forward").click()
    expect(steps).to_have_count(2)
    page.keyboard.press("ArrowLeft")
    expect(steps).to_have_count(1)
    page.get_by_role("slider").fill(str(len(game.rounds)))
    expect(place).to_have_text(f"Round {len(game.rounds)} of {len(game.rounds)}")
    for _ in game.rounds[-1]["touches"]:
        link(page, "Forward").press("ArrowRight")
    button(page, "Play").click()
    expect(page.locator(".running > span > bdi + b")).to_have_text(list(map(str, game.scores)))
    expect(button(page, "Play")).to_be_visible()
    page.reload()
    expect(link(page, "Forward")).to_be_disabled()
    page.evaluate("scrollTo(0, 0); document.getAnimations().forEach(each => each.finish())")
    must_look_well()

    link(page, "Score sheet").click()
    page.get_by_text("Correct the date").click()
    page.get_by_label("Day and time").fill("2020-07-01T00:30")
    must_look_well()
    button(page, "Save the date").click()
    expect(page.locator("time")).to_contain_text("Jul 1, 2020, 12:30")
    link(page, "History").click()
    page.get_by_label("To", exact=True).fill("2020-07-01")
    button(page, "Show games").click()
    expect(games).to_have_count(1)

    with page.expect_download() as download:
        link(page, "CSV, for a spreadsheet").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["id"], row["started"], row["name"]) for row in csv.DictReader(file)]
    assert rows == [(game.id, "2020-06-30T22:30:00Z", seated.name) for seated in game.players]

    link(page, "Score sheet").click()
    link(page, "Delete this game").click()
    must_look_well()
    button(page, "Delete it for good").click()
    expect(page.get_by_role("status")).to_have_text("The game has been deleted.")
    expect(games).to_have_count(11)


def test_a_game_is_logged_from_a_phone_with_a_tap_for_each_score(house, open_room, axe):
    preview = PagePreview(house, "small-phone")
    page = preview.page
    preview.open("/admin/history")
    unlock(page, open_room)
    link(page, "Log a game").tap()
    page.get_by_role("radio", name=GRAB).tap()
    for name, score in (("Pip", "23"), ("Oma Rosa", "12")):
        page.locator(".scores > label", has_text=name).locator(".face").tap()
        page.keyboard.type(score)
    page.get_by_label("Name 1").tap()
    page.keyboard.type("Nachbar Tim")
    page.get_by_label("Score 1").tap()
    page.keyboard.type("20")
    assert preview.misfits(may_scroll=True) + preview.serious_faults(axe) == []
    button(page, "Log the game").dblclick()

    expect(page.get_by_role("status")).to_have_text("The game has been logged.")
    expect(page.locator(".result > span")).to_have_text(["Pip 23", "Oma Rosa 12", "Nachbar Tim 20"])
    assert preview.misfits(may_scroll=True) + preview.serious_faults(axe) == []
    link(page, "History").tap()
    expect(page.locator(".plays > li")).to_have_count(1)  # the others are simulated
    expect(page.locator(".plays > li").first).to_contain_text("logged")
