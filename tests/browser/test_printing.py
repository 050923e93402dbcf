"""The sheets as Chromium prints them."""

import re

import pytest
from playwright.sync_api import expect

from ghostroom_dashboard.cards.files.writer import write_csv
from ghostroom_shared.contracts.library import Draft
from tests.support.cards import drafts
from tests.support.page_preview import PagePreview
from tests.support.pages import button, one_room  # noqa: F401 - the fixture `open_room`

pytestmark = pytest.mark.slow

LONG = "Erzähle uns von dem Tag, an dem dein Lieblingskuscheltier Bürgermeister wurde. " * 7
CLIPPED = """() => [...document.querySelectorAll(".paper :is(p, b, h2, .friend)")].filter((each) => {
  const range = document.createRange();
  range.selectNodeContents(each);
  const ink = (each.matches("svg") ? each : range).getBoundingClientRect();
  const box = each.closest(".cut-outs > li, .paper").getBoundingClientRect();
  const gaps = [ink.left - box.left, box.right - ink.right, ink.top - box.top, box.bottom - ink.bottom];
  return Math.min(...gaps) < 2 * 96 / 25.4; // the 2 mm by which scissors may miss
}).map((each) => each.outerHTML.slice(0, 80))"""
SIZES = "all => all.map((card) => card.style.getPropertyValue('--size'))"
# Of each coat's ground and pattern, from 0 for black to 1 for white.
GREYS = """() => Object.fromEntries(["green", "yellow", "pink"].map((colour) => [
  colour,
  [...document.getElementById(`coat-${colour}`).children].map((shape) => {
    const { fill, stroke } = getComputedStyle(shape);
    const [red, green, blue] = (stroke === "none" ? fill : stroke).match(/\\d+/g);
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
  }),
]))"""


@pytest.fixture
def preview(house):
    preview = PagePreview(house, "small-phone")
    house.give_the_pin(preview.page.context)
    return preview


@pytest.fixture
def printed_pages(preview, request):
    """How many there are, which must be the same on both papers, with nothing clipped."""
    page, folder = preview.page, request.config.getoption("--screenshots")

    def printed_pages(name):
        page.wait_for_load_state()
        page.emulate_media(media="print")
        a4, letter = (
            len(
                re.findall(
                    rb"/Type /Page\b", page.pdf(format=paper, path=folder and folder / f"{name}-{paper}.pdf")
                )
            )
            for paper in ("A4", "Letter")
        )
        assert page.evaluate(CLIPPED) == []
        page.emulate_media(media="screen")
        assert a4 == letter == page.locator(".paper").count()
        return a4

    return printed_pages


def choose(page, change):
    with page.expect_navigation():
        change()


def test_a_parent_prints_the_grabbing_game_from_a_phone(preview, printed_pages, axe):
    page = preview.page
    preview.open("/admin/cards")
    page.get_by_role("link", name="Print and play").click()
    page.get_by_role("link", name="Geistesblitz Junior").click()
    expect(page.locator(".paper-friends")).to_have_count(55)
    assert preview.illegible() + preview.serious_faults(axe) == []
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    assert printed_pages("grab") == 1 + 1 + 7

    greys = page.evaluate(GREYS)
    assert all(abs(ground - pattern) > 0.3 for ground, pattern in greys.values()), greys
    assert greys["pink"][0] - greys["green"][0] > 0.3  # dots and hearts are alike at a glance

    choose(page, lambda: page.get_by_label("Language").select_option("de"))
    choose(page, page.get_by_label("Mit Rückseiten").click)
    assert printed_pages("grab-backs") == 2 * 9

    page.evaluate("addEventListener('beforeprint', () => document.body.dataset.printed = 'yes')")
    button(page, "Drucken").click()
    expect(page.locator("body")).to_have_attribute("data-printed", "yes")


@pytest.mark.parametrize("pack", ["little", "everyone"])
def test_a_built_in_pack_prints_nine_to_a_sheet_in_letters_that_can_be_read(preview, printed_pages, pack):
    preview.open(f"/admin/print/finger?lang=de&pack={pack}")
    assert preview.illegible() == []
    sizes = preview.page.locator(".paper-tasks").evaluate_all(SIZES)
    assert printed_pages(pack) == 2 + -(-len(sizes) // 9) > 12
    assert min(float(size.removesuffix("pt")) for size in sizes) >= 8


@pytest.mark.parametrize(("letters", "sheets"), [(166, 1), (500, 2)])
def test_no_long_text_is_clipped(preview, printed_pages, letters, sheets):
    texts = [each[:letters] for each in (LONG, "W" * 500, "👻" * 500, "שלום עולם " * 50)]
    cards = [*(Draft(truth=text, dare=text, penalty=text, from_age=18) for text in texts), *drafts(1)]
    upload = {"name": "long.csv", "mimeType": "text/csv", "buffer": write_csv(cards)}
    page = preview.page
    preview.open("/admin/cards/import")
    page.get_by_label("A CSV or Excel file").set_input_files(upload)
    page.locator("[name=new_pack]").fill(f"{letters} {'W' * 56}")
    button(page, "Show a preview").click()
    button(page, "Add 5 cards").click()
    page.get_by_role("link", name="Print and play").click()
    expect(page.locator(".paper-tasks")).to_have_count(5)
    assert printed_pages(f"long-{letters}") == 2 + sheets
