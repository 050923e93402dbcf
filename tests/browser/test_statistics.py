from datetime import UTC, datetime

import pytest
from PIL import Image
from playwright.sync_api import expect

from ghostroom_ops.demo.history import fill_history
from tests.support.page_preview import PagePreview
from tests.support.pages import button, unlock
from tests.support.processes import ghostroom_play

pytestmark = pytest.mark.slow

# `misfits` does not look into pictures.
CUT_OFF = """() => [...document.querySelectorAll(".chart text")].filter((text) => {
  const [inner, outer] = [text, text.closest(".chart")].map((each) => each.getBoundingClientRect());
  return text.textContent && (inner.left < outer.left - 2 || inner.right > outer.right + 2);
}).map((text) => text.textContent)"""


@pytest.fixture
def history():
    return {"games": 60}


@pytest.fixture
def open_room(tmp_path, history):
    fill_history(tmp_path / "room", **history)
    with ghostroom_play(tmp_path / "room") as room:
        yield room


def test_a_parent_reads_the_statistics_on_a_small_phone(request, house, open_room, axe):
    preview, folder = PagePreview(house, "small-phone"), request.config.getoption("--screenshots")
    phone = preview.page

    def inspect(name):
        phone.wait_for_load_state()
        if folder:
            preview.photograph(folder / f"statistics-{name}.png")
        assert preview.misfits(True) + preview.serious_faults(axe) + phone.evaluate(CUT_OFF) == []

    def follow(name):
        phone.get_by_role("link", name=name, exact=True).click()

    preview.open("/admin/statistics")
    unlock(phone, open_room)
    expect(phone.get_by_role("img", name="Games over time")).to_be_visible()
    inspect("wins")
    phone.get_by_text("The numbers").first.click()
    expect(phone.get_by_role("region", name="Games over time").get_by_role("table")).to_be_visible()

    follow("Don’t Point the Finger")
    expect(phone.get_by_role("img", name="The Hand’s picks by seat")).to_be_visible()
    inspect("finger")
    follow("Geistesblitz Junior")
    expect(phone.get_by_role("img", name="Accuracy for each friend")).to_be_visible()
    inspect("grab")

    phone.locator("[name=player]").select_option(label="Lotte")
    button(phone, "Show").click()
    expect(phone.get_by_role("heading", level=1)).to_have_text("Statistics for Lotte")
    follow("Deutsch")
    follow("Rekorde")
    expect(phone.get_by_role("heading", level=1)).to_have_text("Statistik für Lotte")
    expect(phone.locator(".records")).not_to_have_count(0)
    inspect("records")
    phone.locator(".records a").first.click()
    expect(phone.locator(".sheet").first).to_contain_text("Lotte")
    assert preview.strangers() == []


@pytest.mark.parametrize("history", [{"games": 120, "now": datetime(2026, 1, 3, 20, tzinfo=UTC)}])
def test_the_years_under_the_first_and_the_last_of_twelve_months_are_whole(house):
    preview = PagePreview(house, "small-phone")
    house.give_the_pin(preview.page.context)
    preview.open("/admin/statistics")
    expect(preview.page.get_by_role("img", name="Games over time").locator("rect")).to_have_count(12)
    assert preview.page.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("screen", ["small-phone", "tv"])
def test_the_pages_about_the_children_fit_and_a_podium_is_saved_as_a_picture(
    request, house, open_room, axe, screen
):
    preview, folder = PagePreview(house, screen), request.config.getoption("--screenshots")
    page = preview.page
    house.give_the_pin(page.context)

    def inspect(name):
        if folder:
            preview.photograph(folder / f"children-{name}-{screen}.png")
        assert preview.misfits(True) + preview.serious_faults(axe) + page.evaluate(CUT_OFF) == []

    preview.open("/admin/statistics")
    expect(page.locator("#advice")).to_have_count(0)
    inspect("overview")
    page.locator(".own-pages").get_by_role("link", name="Pip").click()
    expect(page.get_by_role("img", name="Quick hands")).to_be_visible()
    inspect("own")
    preview.open("/admin/statistics/years")
    inspect("year-book")
    preview.open("/admin/statistics/head-to-head")
    for field, name in (("player", "Pip"), ("other", "Lotte")):
        page.locator(f"[name={field}]").select_option(label=name)
    button(page, "Show").click()
    expect(page.locator(".tiles")).to_have_count(2)
    inspect("head-to-head")
    page.get_by_role("link", name="Calendar").click()
    expect(page.locator(".calendar")).to_be_visible()
    inspect("calendar")
    page.locator(".calendar a").first.click()
    with page.expect_download() as saving:
        page.get_by_role("link", name="Save the picture").click()
    with Image.open(saving.value.path()) as picture:
        assert (picture.format, picture.size) == ("PNG", (1600, 1200))
        assert (255, 185, 56, 255) in (colour for _, colour in picture.getcolors(2**24))  # the winner's step
    inspect("podium")
    assert preview.strangers() == []
