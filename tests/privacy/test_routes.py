"""Walks every route and API operation. One that declares no rule fails here."""

import re

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.db import connection
from django.test import Client
from django.urls import URLResolver, get_resolver
from django.utils import timezone

from api.urls import router
from booking.handovers.making import hand_over
from documents.models import Collection, ErasureReceipt
from documents.roles import ALLOWED, Role
from extraction.findings import Finding
from extraction.records.corrections import correct
from privacy import erasure, restrictions
from privacy.models import Request
from tests.api.conftest import Caller
from tests.filed import filed
from tests.support import deliver, text_pdf

SECRET = "Quixotzebra"
# They show no document to anyone: logging in, the API's description, and the start page, which only redirects.
OPEN = re.compile(
    r"healthz|login/|logout/|password/|welcome/.*|language/|account/.*|admin/login/|api/v1/(docs|openapi.json|)|"
)
METRICS = "metrics"  # Only for its own token, which is no account's.
pytestmark = pytest.mark.usefixtures("refusals_unlogged")
BODY = {"q": "Quixot", "download": "yes"}


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern), pattern.callback


PAGES = {route: view for route, view in routes() if not route.startswith(("admin/", "api/v1/", METRICS))}
OPERATIONS = [(op.methods[0], path, op) for path, view in router.path_operations.items() for op in view.operations]


class Payroll:
    """A collection for the group `personnel`, with one of everything that a route can name."""

    def __init__(self, member):
        self.collection = Collection.objects.create(name="payroll")
        self.collection.groups.add(Group.objects.create(name="personnel"))
        boss = member("admin", name="boss")
        self.filing = filed(self.collection, SECRET, file_name=f"{SECRET}.pdf", seller_name=SECRET, gross_total="1.00")
        correct(self.filing, [Finding(field="buyer_name", value=SECRET)], user=boss)
        handover = hand_over(self.collection)
        self.doubted = filed(self.collection, f"{SECRET}!", seller_name=SECRET, doubted={"seller_name"})
        erasure.erase(deliver(text_pdf("Gone"), self.collection).sha256, "asked", self.collection)
        self.ids = {
            "upload": self.filing.arrivals.get().pk,
            "handovers": handover.pk,
            "requests": Request.objects.create(user=boss, received_on=timezone.localdate(), terms="Quixot").pk,
            "erasures": ErasureReceipt.objects.get().pk,
        }

    def url(self, route):
        kind = next((name for name in self.ids if f"{name}/" in route), None)
        known = {"pk": self.ids.get(kind, self.filing.pk), "id": self.ids["handovers"], "number": 1, "name": "payroll"}
        known |= {"record_id": self.filing.records.get().pk, "sha256": self.filing.document_id}
        return "/" + re.sub(r"[<{](?:\w+:)?(\w+)[>}]", lambda name: str(known[name[1]]), route.lstrip("/"))

    def admin_urls(self):
        for model in admin.site._registry:
            yield (base := f"/admin/{model._meta.app_label}/{model._meta.model_name}/")
            for row in model._default_manager.order_by("pk")[:1]:
                yield from (f"{base}{row.pk}/{page}/" for page in ("change", "history", "delete"))


@pytest.fixture
def refusals_unlogged(caplog):
    caplog.set_level("ERROR", "django.request")


@pytest.fixture
def payroll(inbox, member):
    return Payroll(member)


def logged_in(user):
    client = Client()
    client.force_login(user)
    return client


def ask(client, url):
    answer = client.get(url, BODY)
    return client.post(url, {"action": "erase", "reason": "asked"}) if answer.status_code == 405 else answer


def call(client, method, url):
    return client.generic(method, f"{url}?q=Quixot" if url.endswith("/search") else url, "{}", "application/json")


def told(answer):
    return answer.getvalue().decode(errors="replace")


def test_every_route_declares_its_rule():
    operations = {f"api/v1{re.sub('{(.*?)}', r'<>', path)}" for _, path, _ in OPERATIONS}
    undeclared = [
        route
        for route, view in routes()
        if not (OPEN.fullmatch(route) or hasattr(view, "needs") or re.sub("<.*?>", "<>", route) in operations)
        if route != METRICS
        if not (route.startswith("admin/") and {"admin_site", "model_admin"} & vars(view).keys())
        if not re.match("admin/.*(/password/|/history/.+)", route)  # Django's and simple-history's own, but unmarked.
    ]
    assert undeclared == []
    assert [path for _, path, operation in OPERATIONS if not operation.auth_callbacks[0].actions] == []


def test_each_role_gets_what_the_rule_says_and_no_stranger_gets_in(payroll, member):
    clients = {role: logged_in(member(role, "personnel")) for role in Role}
    for route, view in PAGES.items():
        if not OPEN.fullmatch(route):
            url = payroll.url(route)
            assert ask(Client(), url).url.startswith("/login/"), route
            for role, client in clients.items():
                is_forbidden = ask(client, url).status_code == 403
                assert is_forbidden == (view.needs not in ALLOWED[role]), (route, role)
    callers = {role: Caller(role, "personnel") for role in Role}
    for method, path, operation in OPERATIONS:
        url = payroll.url(path)
        assert call(Client(), method, f"/api/v1{url}").status_code == 401, path
        for role, api in callers.items():
            is_forbidden = call(api, method, url).status_code == 403
            assert is_forbidden == ALLOWED[role].isdisjoint(operation.auth_callbacks[0].actions), (path, role)
    for client in (
        Client(),
        clients[Role.ADMIN],
        Client(headers={"Authorization": f"Bearer {callers[Role.ADMIN].secret}"}),
    ):
        assert client.get(f"/{METRICS}").status_code == 401
    for url in payroll.admin_urls():
        assert (url, Client().get(url).status_code) == (url, 302)
        assert SECRET not in told(clients[Role.UPLOADER].get(url)), url


def everything_shown_to(user, api, payroll):
    client = logged_in(user)
    for route in PAGES:
        if not OPEN.fullmatch(route):
            yield route, ask(client, payroll.url(route))
    yield from ((url, client.get(url)) for url in payroll.admin_urls())
    yield from ((path, call(api, method, payroll.url(path))) for method, path, _ in OPERATIONS if method == "GET")


def test_a_member_of_another_collection_sees_and_changes_nothing(payroll, member):
    """With every role at once but that of an administrator, who is in all collections."""
    user = member(*(role.value for role in Role if role != Role.ADMIN))
    for route, answer in everything_shown_to(user, Caller("privacy", name="api"), payroll):
        assert answer.status_code in (400, 403, 404) or not re.search("[<{]", route), route
        shown = told(answer)
        assert SECRET not in shown, route
        assert answer.status_code != 200 or not re.search(f"payroll|{payroll.filing.document_id[:12]}", shown), route
    for role in ("reviewer", "privacy"):
        api = Caller(role)
        for method, path, _ in OPERATIONS:
            assert "{" not in path or call(api, method, payroll.url(path)).status_code in (403, 404, 422), path
    assert ErasureReceipt.objects.get().bars_return


def test_a_restricted_document_is_shown_only_on_the_privacy_pages(payroll, member, home):
    user, api = member("admin"), Caller("admin", name="api")

    def places():
        with connection.cursor() as cursor:
            cursor.execute("SELECT FROM invoice_rows")
            found = {"invoice_rows"} if cursor.rowcount else set()
        original = next(home.glob(f"files/*/{payroll.filing.document_id}/original")).read_bytes()
        found |= {"upload"} if SECRET in api.upload(original, collection="payroll").text else set()
        return found | {route for route, answer in everything_shown_to(user, api, payroll) if SECRET in told(answer)}

    assert {"invoice_rows", "upload", "search/", "/export", "/review", "/admin/extraction/value/"} <= places()
    for filing in (payroll.filing, payroll.doubted):
        restrictions.set_restricted(filing, True, user=user)
    assert {place for place in places() if not place.startswith("privacy/")} == set()
