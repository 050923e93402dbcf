import pytest
from playwright.sync_api import expect

from tests.support.pages import TV, button
from tests.support.processes import until


def test_a_script_that_got_into_a_page_does_not_run_and_fails_any_test(house):
    page = house.screen(TV)
    page.evaluate(
        """document.body.insertAdjacentHTML("beforeend", '<img src="/none" onerror="ran = true">')"""
    )
    until(lambda: page.wait_for_timeout(10) or house.errors)
    assert "script-src" in house.errors.pop()
    assert not page.evaluate("'ran' in window")


@pytest.mark.slow
def test_the_apis_manual_works_under_the_policy(house):
    page = house.screen(TV, f"{house.address}/docs", house.give_the_pin)
    page.locator("#operations-session-give_back_the_token .opblock-summary-control").click()
    button(page, "Try it out").click()
    button(page, "Execute").click()
    expect(page.locator(".live-responses-table tbody .response-col_status")).to_have_text("204")
