"""How fast the pages answer, and how soon the desk shows the next document. See docs/measurements/speed.md.

    DOCPIPE_HOME=FOLDER python -m benchmarks.pages

It starts `docpipe serve` on a home that benchmarks.corpus has filled, and accepts some of its documents.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import os
import shutil
import statistics
import sys
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

import httpx
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Group, User
from django.test import Client
from django.urls import reverse
from playwright.sync_api import sync_playwright

from benchmarks.harness import serving
from documents.models import Filing
from operations import database
from tests.browser import QUIET

ROUNDS = 20
PAGE_GOAL_MS, DESK_GOAL_MS = 200, 150
LOOKING_MS = 1500  # What a very quick clerk spends on a document.
# From the key to the frame after the one in which the next document has its page and its focus.
STOPWATCH = """() => { window.lap = new Promise((resolve) => addEventListener("keydown", ({ timeStamp }) => {
    const former = document.querySelector(".open-document");
    setTimeout(() => resolve(10000), 10000);
    const look = () => {
      const shown = document.activeElement.closest(".open-document");
      const isUsable = shown && shown !== former && shown.querySelector(".leaf:has(.mark) img")?.complete;
      requestAnimationFrame(isUsable ? () => resolve(performance.now() - timeStamp) : look);
    };
    requestAnimationFrame(look);
  }, { once: true, capture: true })); }"""


def main() -> None:
    with database.opened("benchmark"), serving(os.environ) as (_, root):
        url = root.rstrip("/")
        print(f"{Filing.objects.count()} documents. Median and 95th percentile of {ROUNDS}, in ms:")
        clerk, administrator, filing = session_of("reviewer"), session_of("admin"), Filing.objects.latest("pk")
        rows = [(path, times(url + path, clerk), PAGE_GOAL_MS) for path in clerks_pages(filing)]
        rows += [(path, times(url + path, administrator), PAGE_GOAL_MS) for path in admin_pages(filing)]
        rows += [("the next document", desk_times(url, clerk), DESK_GOAL_MS)]
    misses = 0
    for name, measured, goal in rows:
        slow = statistics.quantiles(measured, n=20, method="inclusive")[-1]
        misses += slow > goal
        print(f"{statistics.median(measured):5.0f} {slow:5.0f}  {name}{'  MISSED' if slow > goal else ''}")
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    sys.exit(1 if misses else 0)


def clerks_pages(filing: Filing) -> list[str]:
    queue = ["/review/", "/review/?schema=invoice&cause=values", "/review/?page=100"]
    documents = ["/documents/", "/documents/?status=review", "/documents/?status=refused", f"/documents/{filing.pk}/"]
    return [*queue, *documents, f"/documents/{filing.pk}/history/", "/dashboard/", "/dashboard/?days=90"]


def admin_pages(filing: Filing) -> list[str]:
    names = [f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist" for model in admin.site._registry]
    searches = ["filing/?q=scan-4711-", f"filing/?q={filing.document_id[:8]}", "job/?status__exact=dead"]
    return [
        "/admin/",
        *map(reverse, names),
        *(f"/admin/documents/{path}" for path in [*searches, f"filing/{filing.pk}/change/"]),
    ]


def session_of(role: str) -> dict[str, str]:
    user, _ = User.objects.get_or_create(username=f"benchmark-{role}", is_staff=True, is_superuser=role == "admin")
    user.groups.add(Group.objects.get(name=role))
    client = Client()
    client.force_login(user)
    return {settings.SESSION_COOKIE_NAME: client.cookies[settings.SESSION_COOKIE_NAME].value}


def times(url: str, cookies: dict[str, str]) -> list[float]:
    with httpx.Client(cookies=cookies, timeout=60, trust_env=False) as client:
        answers = [client.get(url).raise_for_status() for _ in range(2 + ROUNDS)]
    return [answer.elapsed.total_seconds() * 1000 for answer in answers[2:]]  # The first two compile templates.


def desk_times(url: str, cookies: dict[str, str]) -> list[float]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies.items()])
        page.goto(f"{url}/review/desk/")
        page.wait_for_selector(".remark canvas")
        page.wait_for_load_state("networkidle")
        laps = []
        for _ in range(ROUNDS):
            time.sleep(LOOKING_MS / 1000)
            page.evaluate(STOPWATCH)
            page.keyboard.press("Enter")
            laps.append(page.evaluate("window.lap"))
        return laps


if __name__ == "__main__":
    main()
