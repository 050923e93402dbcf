import pytest
from playwright.sync_api import expect

from tests.support.page_preview import PagePreview
from tests.support.pages import PHONE, TV, button, unlock

pytestmark = pytest.mark.slow

ADD_PLAYER = """async (details) => {
  const headers = { "content-type": "application/json" };
  const added = await fetch("/api/players", { method: "POST", headers, body: JSON.stringify(details) });
  return (await added.json()).id;
}"""


def link(page, name):
    return page.get_by_role("link", name=name)


def test_a_parent_adds_dresses_merges_and_forgets_a_player(house, open_room):
    phone = house.screen(PHONE, house.address + "/admin/players")
    unlock(phone, open_room)
    for name in ("Mai", "Mia"):
        phone.get_by_label("A new player’s name").fill(name)
        button(phone, "Add the player").click()
        if name == "Mai":
            phone.get_by_label("Age, or year of birth").fill("10")
        phone.get_by_role("radio", name="octopus").check()
        button(phone, "Save").click()
    expect(link(phone, "Mai")).to_contain_text("10 years old")

    link(phone, "Mai").click()
    expect(phone.get_by_role("radio", name="octopus")).to_be_checked()
    phone.get_by_label("The profile to keep").select_option(label="Mia · octopus · 0 games")
    button(phone, "Merge…").click()
    button(phone, "Merge them").click()
    expect(phone.get_by_role("heading", level=1)).to_have_text("Mia")
    expect(phone.get_by_label("Age, or year of birth")).to_have_value("10")

    link(phone, "Forget…").click()
    button(phone, "Forget them").click()
    expect(phone.get_by_text("Whoever sits down at a table will be listed here.")).to_be_visible()


@pytest.mark.parametrize("screen", ["small-phone", "tv"])
def test_the_pages_fit_the_longest_names_in_german_and_are_accessible(request, house, open_room, axe, screen):
    preview, folder = PagePreview(house, screen), request.config.getoption("--screenshots")
    preview.open("/admin/players")
    unlock(preview.page, open_room)
    one, other = (
        preview.page.evaluate(ADD_PLAYER, {"name": name, "guest": True, "age": 10, "language": "de"})
        for name in ["W" * 24] * 2
    )
    pages = {
        "list": "?",
        "profile": f"/{one}?",
        "merge": f"/{one}/merge?into={other}",
        "forget": f"/{one}/forget?",
    }
    for name, path in pages.items():
        preview.open(f"/admin/players{path}&lang=de")
        expect(preview.page.locator("main bdi").first).to_have_text(
            "W" * 24 + (" (2)" if name == "list" else "")
        )
        if folder:
            preview.photograph(folder / f"players-{name}-{screen}.png")
        assert preview.misfits(True) + preview.serious_faults(axe) == []


def test_the_apis_manual_works_with_nothing_from_outside(house, open_room):
    asked = []
    page = house.screen(
        TV,
        house.address + "/pin?next=/docs",
        prepare=lambda context: context.on("request", lambda request: asked.append(request.url)),
    )
    unlock(page, open_room)
    page.get_by_text("List Players").click()
    button(page, "Try it out").click()
    button(page, "Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"total": 0')
    assert [url for url in asked if not url.startswith((house.address + "/", "data:"))] == []


def test_a_double_click_sends_a_form_once(house, open_room):
    page = house.screen(TV, house.address + "/admin/players")
    unlock(page, open_room)
    page.get_by_label("A new player’s name").fill("Oma")
    sent = button(page, "Add the player").evaluate("""button => {
      const sent = [];
      addEventListener("submit", (event) => {
        sent.push(!event.defaultPrevented);
        event.preventDefault();
      });
      button.click();
      button.click();
      return sent;
    }""")
    assert sent == [True, False]


def test_switching_the_language_keeps_a_profile_that_is_half_changed(house):
    page = house.screen(PHONE, f"{house.address}/admin/players", prepare=house.give_the_pin)
    page.get_by_label("A new player’s name").fill("Resi")
    button(page, "Add the player").tap()
    page.get_by_label("Name", exact=True).fill("Oma Resi")
    page.get_by_label("penguin").check()
    page.get_by_label("A guest").check()
    page.get_by_role("link", name="Deutsch").tap()
    button(page, "Speichern").tap()
    expect(page.locator(".member", has_text="Oma Resi")).to_contain_text("Gast")
    expect(page.locator(".member", has_text="Oma Resi").locator("use")).to_have_attribute(
        "href", "#avatar-penguin"
    )
