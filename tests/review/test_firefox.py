"""The desk's main path in the system's Firefox, which Playwright cannot drive."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys

from documents.models import Transcript
from extraction.evidence import Evidence
from tests.review.desks import KEY_MS, SLOW_NETWORK
from tests.review.papers import corrections, invoice
from tests.support import eventually

PREFERENCES = {
    "intl.accept_languages": "en-GB",
    "network.dns.disabled": True,  # So whatever Firefox asks of other hosts by itself goes nowhere.
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "toolkit.telemetry.enabled": False,
}


@pytest.fixture(scope="module")
def firefox():
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver", path=os.environ.get("DOCPIPE_TEST_TOOLS")) or shutil.which("geckodriver")
    if not program or not driver:
        pytest.skip("Firefox is not on PATH, or geckodriver is neither there nor in DOCPIPE_TEST_TOOLS")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    options.preferences.update(PREFERENCES)
    # Given the driver's path, Selenium does not start its manager, which downloads drivers and reports its use.
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.set_window_size(1366, 900)
        yield browser


class FirefoxDesk:
    def __init__(self, browser):
        self.browser = browser

    def wait_for(self, expression, expected):
        eventually(lambda: self.browser.execute_script(f"return {expression}") == expected, patience=60)

    def look_at(self, control_id):
        self.wait_for("!document.querySelector('[data-holds-keys]') && document.activeElement.id", control_id)

    def has_said(self, text):
        self.wait_for("document.getElementById('last').textContent", text)

    def type_blind(self, *strokes):
        keys = ActionChains(self.browser)
        for key in "".join(strokes):
            keys.send_keys(key).pause(KEY_MS / 1000)
        keys.perform()

    def press_with_alt(self, key):
        ActionChains(self.browser).key_down(Keys.ALT).send_keys(key).key_up(Keys.ALT).perform()

    def click_on(self, filing, quote):
        left, top, right, bottom = (
            Evidence([t.reading() for t in Transcript.objects.current(filing)]).find(quote)[0].box
        )
        leaf = self.browser.execute_script("return document.querySelector('.leaf').getBoundingClientRect().toJSON()")
        x, y = leaf["x"] + leaf["width"] * (left + right) / 2, leaf["y"] + leaf["height"] * (top + bottom) / 2
        mouse = ActionChains(self.browser)
        mouse.w3c_actions.pointer_action.move_to_location(x, y).click()
        mouse.perform()


@pytest.fixture
def desk(firefox, inbox, clerk, client, live_server, settings):
    client.force_login(clerk)
    firefox.get(f"{live_server.url}/login/")
    name = settings.SESSION_COOKIE_NAME
    firefox.add_cookie({"name": name, "value": client.cookies[name].value})
    yield FirefoxDesk(firefox)
    firefox.execute_script("sessionStorage.clear()")
    firefox.get("about:blank")


@pytest.mark.parametrize("latency", [0, 500])
def test_a_clerk_types_ahead_points_rejects_and_undoes(inbox, desk, live_server, latency):
    typed = invoice(inbox, "issue_date", "buyer_name", file_name="a.pdf")
    pointed = invoice(inbox, due_date="2026-03-16", file_name="b.pdf")
    rejected = invoice(inbox, "iban", file_name="c.pdf")
    desk.browser.get(f"{live_server.url}/review/desk/")
    desk.look_at("field-issue_date")
    desk.browser.execute_script(f"({SLOW_NETWORK})({latency})")
    desk.type_blind("2.3.26", Keys.RETURN, "EDF Entreprises", Keys.RETURN)
    desk.has_said("Accepted: a.pdf")
    assert corrections(typed) == {"issue_date": "2026-03-02", "buyer_name": "EDF Entreprises"}

    desk.look_at("field-due_date")
    desk.click_on(pointed, "April")
    desk.wait_for("document.activeElement.value", "15 Apr 2026")
    desk.type_blind(Keys.RETURN)
    desk.has_said("Accepted: b.pdf")
    assert corrections(pointed) == {"due_date": "2026-04-15"}

    desk.look_at("field-iban")
    desk.press_with_alt("r")
    desk.type_blind(Keys.DOWN * 3, Keys.TAB, "ask Kim", Keys.RETURN)
    desk.has_said("Rejected: c.pdf")
    desk.press_with_alt("z")
    desk.look_at("field-iban")
    acts = rejected.acts.order_by("pk").values_list("kind", "facts__reason", "content__note")
    assert list(acts) == [("rejected", "forgery", "ask Kim"), ("undone", None, None)]
