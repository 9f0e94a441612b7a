import re
import uuid

import pytest
from django.contrib import admin
from django.contrib.auth.models import Group
from django.urls import reverse

from documents.models import Collection, Job
from documents.roles import Action
from extraction.assessment import UNSURE_OF_SCHEMA
from extraction.findings import Finding
from review import decisions, figures, urls
from review.admin import own_models
from review.models import Outcome
from tests.review.papers import SAMPLE, invoice
from tests.support import deliver


@pytest.fixture
def payroll(inbox):
    collection = Collection.objects.create(name="payroll")
    collection.groups.add(Group.objects.create(name="personnel"))
    return collection


def test_every_route_keeps_to_roles_and_collections(payroll, member, client):
    filing = invoice(payroll, "iban", file_name="confidential.pdf")
    known = {"pk": filing.pk, "number": 1, "record_id": filing.records.get().pk}
    body = {
        "lease": str(uuid.uuid4()),
        "token": str(uuid.uuid4()),
        "action": "undo",
        "version": "",
        "keep": [filing.pk],
    }
    users = [member("uploader", "personnel"), member("auditor", "personnel"), member("reviewer")]
    insider = member("reviewer", "personnel", name="insider")

    def ask(user, url):
        client.force_login(user) if user else client.logout()
        answer = client.get(url)
        return client.post(url, body, "application/json") if answer.status_code == 405 else answer

    for route in urls.urlpatterns[1:]:
        url = reverse(f"review:{route.name}", kwargs={name: known[name] for name in route.pattern.converters})
        assert ask(None, url).url.startswith("/login/")
        uploader, auditor, outsider = (ask(user, url) for user in users)
        assert (url, uploader.status_code) == (url, 403)
        assert (url, auditor.status_code) == (url, 200 if route.callback.needs is Action.READ else 403)
        if "pk" in route.pattern.converters:
            assert (url, outsider.status_code) == (url, 404)
        assert "confidential" not in outsider.text
        allowed = ask(insider, url)
        assert (url, allowed.status_code in (200, 302, 409)) == (url, True)
        assert "default-src 'none'" in allowed["Content-Security-Policy"]
        assert "no-store" in allowed["Cache-Control"]
    assert filing.jobs.for_people().get().worker == insider.pk


def test_an_original_cannot_run_script(inbox, member, client):
    filing = deliver(SAMPLE, inbox, "page.html").filing
    client.force_login(member("auditor"))
    answer = client.get(reverse("review:original", args=[filing.pk]))
    assert (answer.getvalue(), answer["Content-Type"]) == (SAMPLE, "application/octet-stream")
    assert answer["Content-Disposition"] == f'attachment; filename="{filing.document_id}.pdf"'
    assert answer["Content-Security-Policy"].startswith("sandbox;")


def test_the_queue_counts_and_filters_and_the_desk_keeps_to_the_filter(inbox, payroll, member, client, settings):
    invoice(inbox, "iban", file_name="doubtful.pdf")
    invoice(payroll, "iban", file_name="hidden.pdf")
    invoice(inbox, problems=[UNSURE_OF_SCHEMA], file_name="unclear.pdf")
    settings.AUDIT_SHARE = 1
    invoice(inbox, file_name="audit.pdf")
    client.force_login(member("reviewer"))
    page = client.get("/review/")
    assert re.findall(r"\w+\.pdf", page.text) == ["doubtful.pdf", "unclear.pdf", "audit.pdf"]
    assert all(text in page.text for text in ["Lindenhof", "2,023.00", "IBAN: this may not be the right value"])
    assert {c["label"]: c["count"] for c in page.context["choices"]} == {
        "Doubtful values": 1,
        "Unclear type": 1,
        "Spot checks": 1,
    }
    assert re.findall(r"\w+\.pdf", client.get("/review/?cause=type&schema=invoice").text) == ["unclear.pdf"]
    for query in ["schema=receipt", "collection=payroll", "cause=%00", "page=99"]:
        assert "Nothing matches" in client.get(f"/review/?{query}").text
    case = client.post("/review/take/", {"lease": str(uuid.uuid4()), "filters": {"cause": "audit"}}, "application/json")
    assert "audit.pdf" in case.text
    assert all(field.whole.is_open == field.blocks for field in case.context["fields"])


def test_a_bad_scanner_shows_itself_on_the_dashboard(inbox, payroll, member, client):
    for _ in range(3):
        invoice(inbox, "iban")
    Outcome.objects.update(source="folder · cellar")
    for collection in [inbox] * 5 + [payroll]:
        invoice(collection)
    Job.objects.filter(type="render").update(status="dead")
    client.force_login(member("auditor"))
    page = client.get("/dashboard/")
    sources = [(bar["name"], bar["tally"].rate, bar["stands_out"]) for bar in page.context["rates"][0][1]]
    assert sources == [("watch folder · cellar", 1, True), ("test", 0, False)]
    assert (page.context["untouched"], page.context["backlog"]["reviews"], page.context["backlog"]["dead"]) == (
        5 / 8,
        3,
        8,
    )
    assert page.context["chart"]["columns"][-1]["tally"] == figures.Tally(8, 3, 8, 3)


def test_the_document_page_says_where_a_value_came_from_and_who_changed_it(inbox, member, client):
    filing, clerk = invoice(inbox, buyer_name="Harbour"), member("reviewer", name="kim")
    sitting = decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid.uuid4())
    decisions.save(sitting, [Finding(field="buyer_name", value="Harbourlight")])
    client.force_login(clerk)
    page = f"/documents/{filing.pk}/"
    assert all(text in client.get(page).text for text in ["16 March 2026", filing.document_id, "by a person"])
    assert "<del>Harbour</del> → <b>Harbourlight</b>" in client.get(f"{page}history/").text
    assert "This may not be the right value" in client.get(f"{page}records/{filing.records.get().pk}/").text
    assert client.post(f"/review/{filing.pk}/reopen/", {"version": sitting.version}).url == page
    assert (
        client.post(f"/review/{filing.pk}/reopen/", {"version": decisions.version_of(filing)}).url
        == f"/review/{filing.pk}/"
    )


def test_empty_pages_say_what_to_do_next(inbox, member, client):
    client.force_login(member("reviewer"))
    for url in ["/review/", "/documents/", "/dashboard/"]:
        assert "Dokumente hochladen" in client.get(url, headers={"Accept-Language": "de"}).text


def test_the_admin_lists_and_searches_every_model(inbox, admin_client):
    filing = invoice(inbox, "iban", file_name="needle.pdf")
    on_other_pages = (
        "HistoricalCollection",
        "Act",
        "Decision",
        "Cover",
        "Tuning",
        "TypeVersion",
        "Observation",
        "HeadlineValue",
        "Access",
        "ErasureReceipt",
    )
    for model in (model for model in own_models() if not model.__name__.startswith(on_other_pages)):
        assert admin.site.is_registered(model), model
        url = reverse(f"admin:{model._meta.app_label}_{model._meta.model_name}_changelist")
        assert admin_client.get(url, {"q": filing.document_id[:8]}).status_code == 200
    for term, count in [("NEEDLE", 1), (filing.document_id[:6], 1), ("abcdef", 0), ("\x00", 1)]:
        answer = admin_client.get("/admin/documents/filing/", {"q": term}, follow=True)
        assert len(answer.context["cl"].result_list) == count
