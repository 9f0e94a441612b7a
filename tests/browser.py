"""Real Chromium on a live server. A test module imports the fixtures `chromium` and `browse`."""

import os
import shutil

import pytest
from django.test import Client
from playwright.sync_api import expect, sync_playwright

from tests.support import PATIENCE

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def chromium():
    names = [os.environ.get("DOCPIPE_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    if not (program := next(filter(None, map(shutil.which, names)), None)):
        pytest.skip("no Chromium on PATH or in DOCPIPE_TEST_CHROMIUM")
    expect.set_options(timeout=PATIENCE * 250)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")  # Playwright keeps an event loop open in this thread.
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def browse(chromium, live_server, home, settings):
    """Opens a page as a user. The test fails if its console has an error, unless it empties `page.errors`."""
    pages = []

    def open_page(user, path, locale="en-GB", **options):
        options = {"viewport": {"width": 1366, "height": 768}, "base_url": live_server.url, "locale": locale} | options
        context = chromium.new_context(**options)
        context.set_default_timeout(PATIENCE * 250)
        if user:
            client = Client()
            client.force_login(user)
            name = settings.SESSION_COOKIE_NAME
            context.add_cookies([{"name": name, "value": client.cookies[name].value, "url": live_server.url}])
        page = context.new_page()
        page.errors = errors = []
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(error.stack))
        pages.append(page)
        page.goto(path)
        return page

    yield open_page
    for page in pages:
        page.context.close()
    assert [error for page in pages for error in page.errors] == []


def serious_faults(page):
    """What axe-core finds that is serious or critical."""
    from axe_playwright_python.sync_playwright import Axe

    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], [node["html"][:150] for node in found["nodes"][:3]])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]
