"""How fast the pages answer, and how soon the desk shows the next document. See docs/measurements/speed.md.

    DOCPIPE_HOME=FOLDER python -m benchmarks.pages [--rounds N]

It starts `docpipe serve` on a home that benchmarks.corpus has filled, and accepts some of its documents.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import argparse
import os
import shutil
import statistics
import sys
import time
from typing import NamedTuple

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

from benchmarks import seeds
from benchmarks.harness import serving
from benchmarks.specimens import Specimens
from documents.models import Filing
from operations import database
from privacy.models import Request
from tests.browser import QUIET

PAGE_GOAL_MS, DESK_GOAL_MS = 200, 150
LONG_PAGE_GOAL_MS = 2000  # For one that works through hundreds of documents, or searches all.
CSRF_TOKEN = "b" * 32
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


class Visit(NamedTuple):
    path: str
    user: User
    goal: int = PAGE_GOAL_MS
    form: dict[str, str] | None = None  # To be posted.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=20, choices=range(2, 101), metavar="N")
    rounds = parser.parse_args().rounds
    with database.opened("benchmark"), serving(os.environ) as (_, root):
        url = root.rstrip("/")
        print(f"{Filing.objects.count()} documents. Median and 95th percentile of {rounds}, in ms:")
        rows = [(visit.path, times(url, visit, rounds), visit.goal) for visit in visits()]
        rows += [("the next document", desk_times(url, session_of(user_with("reviewer")), rounds), DESK_GOAL_MS)]
        Request.objects.filter(user=user_with("privacy")).delete()
    misses = 0
    for name, measured, goal in rows:
        slow = statistics.quantiles(measured, n=20, method="inclusive")[-1]
        misses += slow > goal
        print(f"{statistics.median(measured):5.0f} {slow:5.0f}  {name}{'  MISSED' if slow > goal else ''}")
    print(f"Load average: {os.getloadavg()[0]:.1f}")
    sys.exit(1 if misses else 0)


def visits() -> list[Visit]:
    specimens, clerk, administrator = Specimens(), user_with("reviewer"), user_with("admin")
    return [
        *(Visit(path, clerk) for path in clerks_pages(specimens)),
        *(Visit(path, administrator) for path in [*settings_pages(), *admin_pages(specimens.handed_over)]),
        *booking_pages(specimens, clerk),
        *privacy_pages(specimens),
    ]


def clerks_pages(specimens: Specimens) -> list[str]:
    queue = ["/review/", "/review/?schema=invoice&cause=values", "/review/?page=100"]
    lists = ["/documents/", "/documents/?status=review", "/documents/?status=refused", "/deadlines/"]
    filings = specimens.in_review, specimens.handed_over, specimens.ordered, specimens.unapproved, specimens.reminder
    documents = [*(f"/documents/{filing.pk}/" for filing in filings), f"/documents/{specimens.handed_over.pk}/history/"]
    return [*queue, *lists, *documents, "/dashboard/", "/dashboard/?days=90", "/dashboard/automation/"]


def settings_pages() -> list[str]:
    types = ["/types/", "/types/invoice/", *(f"/types/{seeds.OWN_TYPE}/{page}" for page in ("", "history/"))]
    return [*types, *(f"/{feature}/settings/inbox/" for feature in ("handovers", "orders", "approvals"))]


def booking_pages(specimens: Specimens, clerk: User) -> list[Visit]:
    approver = User.objects.get(username=seeds.APPROVER)
    return [
        Visit(f"/documents/{specimens.unapproved.pk}/coding/", clerk),
        Visit(f"/documents/{specimens.ordered.pk}/order/", clerk),
        Visit(f"/approvals/{specimens.unapproved.pk}/", approver),
        Visit("/approvals/", approver, LONG_PAGE_GOAL_MS),
        Visit("/approvals/waiting/", clerk, LONG_PAGE_GOAL_MS),
        Visit("/handovers/", clerk, LONG_PAGE_GOAL_MS),
        Visit(f"/handovers/{specimens.handover.pk}/", clerk, LONG_PAGE_GOAL_MS),
    ]


def privacy_pages(specimens: Specimens) -> list[Visit]:
    officer = user_with("privacy")
    request = specimens.privacy_request(officer)
    lists = ["", "documents/", f"documents/{specimens.handed_over.pk}/", "erasures/", "log/", "retention/", "record/"]
    preview = {"action": "preview", "match": ",".join(str(match.pk) for match in request.matches.all())}
    return [
        *(Visit(f"/privacy/{path}", officer) for path in lists),
        Visit(f"/privacy/requests/{request.pk}/", officer, LONG_PAGE_GOAL_MS),
        Visit(f"/privacy/requests/{request.pk}/act/", officer, LONG_PAGE_GOAL_MS, preview),
    ]


def admin_pages(filing: Filing) -> list[str]:
    names = [f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist" for model in admin.site._registry]
    searches = ["filing/?q=scan-4711-", f"filing/?q={filing.document_id[:8]}", "job/?status__exact=dead"]
    return [
        "/admin/",
        *map(reverse, names),
        *(f"/admin/documents/{path}" for path in [*searches, f"filing/{filing.pk}/change/"]),
    ]


def user_with(role: str) -> User:
    user, _ = User.objects.get_or_create(username=f"benchmark-{role}", is_staff=True, is_superuser=role == "admin")
    user.groups.add(Group.objects.get(name=role))
    return user


def session_of(user: User) -> dict[str, str]:
    client = Client()
    client.force_login(user)
    return {settings.SESSION_COOKIE_NAME: client.cookies[settings.SESSION_COOKIE_NAME].value}


def times(url: str, visit: Visit, rounds: int) -> list[float]:
    cookies, headers = session_of(visit.user) | {settings.CSRF_COOKIE_NAME: CSRF_TOKEN}, {"X-CSRFToken": CSRF_TOKEN}
    method = "POST" if visit.form else "GET"
    warm_ups = 2 if visit.goal == PAGE_GOAL_MS else 0  # They compile templates, which a long page does not notice.
    with httpx.Client(base_url=url, cookies=cookies, headers=headers, timeout=120, trust_env=False) as client:
        answers = [client.request(method, visit.path, data=visit.form) for _ in range(warm_ups + rounds)]
    return [answer.raise_for_status().elapsed.total_seconds() * 1000 for answer in answers[warm_ups:]]


def desk_times(url: str, cookies: dict[str, str], rounds: int) -> list[float]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in cookies.items()])
        page.goto(f"{url}/review/desk/")
        page.wait_for_selector(".remark canvas")
        page.wait_for_load_state("networkidle")
        laps = []
        for _ in range(rounds):
            time.sleep(LOOKING_MS / 1000)
            page.evaluate(STOPWATCH)
            page.keyboard.press("Enter")
            laps.append(page.evaluate("window.lap"))
        return laps


if __name__ == "__main__":
    main()
