import httpx
import pytest
from playwright.sync_api import expect

from ghostroom_dashboard.cards.files.reader import read_cards
from ghostroom_dashboard.cards.files.writer import write_xlsx
from ghostroom_shared.contracts.library import Draft
from tests.support.cards import GERMAN, drafts
from tests.support.page_preview import PagePreview
from tests.support.pages import button
from tests.support.parent import PIN

pytestmark = pytest.mark.slow

CLICK_TWICE = """button => {
  const sent = [];
  addEventListener("submit", (event) => sent.push(!event.defaultPrevented));
  button.click();
  button.click();
  return sent;
}"""


def test_a_parent_writes_finds_bans_imports_and_exports_cards_on_a_small_phone(
    house, open_room, axe, request
):
    httpx.post(f"{open_room.url}/pin/set", data={"pin": PIN, "again": PIN}, trust_env=False)
    preview = PagePreview(house, "small-phone")
    phone, folder = preview.page, request.config.getoption("--screenshots")

    def follow(link):
        phone.get_by_role("link", name=link).first.click()

    def switch_language_and_back():
        for language in ("Deutsch", "English"):
            follow(language)
            expect(phone.get_by_role("link", name=language)).to_have_count(0)

    def inspect(name):
        phone.wait_for_load_state()
        if folder:
            preview.photograph(folder / f"cards-{name}.png")
        assert preview.misfits(True) + preview.serious_faults(axe) == []

    preview.open("/admin/cards")
    phone.get_by_label("PIN", exact=True).fill(PIN)
    phone.keyboard.press("Enter")
    follow("Write a card")
    for part, text in GERMAN.items():
        phone.get_by_label(part.title()).first.fill(text)
    switch_language_and_back()
    button(phone, "Save the card").click()
    expect(phone.get_by_role("status")).to_contain_text("Saved.")
    inspect("card")

    follow("All cards")
    phone.get_by_label("Words on the card").fill("kuehe wovon")
    button(phone, "Search").click()
    expect(phone.get_by_role("heading", name="1 card", exact=True)).to_be_visible()
    button(phone, "Ban").click()
    expect(button(phone, "Allow again")).to_be_visible()
    expect(phone.locator(".library > li")).to_contain_text([GERMAN["truth"]])
    inspect("list")

    follow("Import cards")
    cards = [Draft(**GERMAN), *drafts(2, dare='Say "hello" & <wave>.')]
    upload = {"name": "cards.xlsx", "mimeType": "application/octet-stream", "buffer": write_xlsx(cards)}
    phone.get_by_label("A CSV or Excel file").set_input_files(upload)
    switch_language_and_back()
    inspect("import")
    button(phone, "Show a preview").click()
    expect(phone.get_by_role("heading", name="Preview")).to_be_visible()
    switch_language_and_back()
    expect(phone.locator(".library .tag")).to_have_text(["there already", "new", "new"])
    inspect("preview")
    sent = button(phone, "Add 2 cards").evaluate(CLICK_TWICE)
    assert sent == [True, False]
    expect(phone.get_by_role("status")).to_have_text("2 cards have been added. 1 was there already.")

    follow("Packs and export")
    phone.get_by_role("form", name="For little ones").get_by_role("button", name="Off").click()
    expect(phone.get_by_text("A full table needs 42 cards for each age.")).to_be_visible()
    inspect("packs")
    follow("Export and more")
    with phone.expect_download() as download:
        follow("Export as CSV")
    assert download.value.suggested_filename == "Our-cards.csv"
    assert [row.card for row in read_cards(download.value.path().read_bytes()).rows] == cards

    preview.open("/admin/cards/import")
    rows = ["Party", "truth;dare;penalty;Level;By", ";".join([*GERMAN.values(), "18", "Gran"])]
    phone.get_by_label("Or rows pasted").fill("\n".join(rows))
    button(phone, "Show a preview").click()
    phone.get_by_label("Column “Level”").select_option("ages")
    switch_language_and_back()
    inspect("columns")
    button(phone, "Show a preview").click()
    expect(phone.locator(".library .tag")).to_have_text(["changed", "for grown-ups", "was from age 4"])
    inspect("changes")
    button(phone, "Change 1 card").click()
    expect(phone.get_by_role("status")).to_contain_text("1 has been changed.")
