import pytest
from django.contrib import admin
from django.contrib.auth.models import AnonymousUser, Group
from django.urls import reverse

from documents.admin_base import ScopedAdmin
from documents.models import Collection, Filing, Job
from tests.support import deliver, processed, text_pdf


@pytest.fixture
def payroll(inbox):
    collection = Collection.objects.create(name="payroll", default_schema="receipt")
    collection.groups.add(Group.objects.create(name="personnel"))
    return collection


def test_users_see_their_collections_and_uploaders_only_their_own_deliveries(inbox, payroll, member):
    uploader = member("uploader")
    sent = deliver(text_pdf("one"), inbox, user=uploader).filing
    common, secret = deliver(text_pdf("two"), inbox).filing, deliver(text_pdf("two"), payroll).filing
    former = member("admin", name="former")
    former.is_active = False
    expected = [
        (uploader, {sent}),
        (member("reviewer"), {sent, common}),
        (member("auditor", "personnel"), {sent, common, secret}),
        (member("admin"), {sent, common, secret}),
        (member("personnel"), set()),
        (former, set()),
        (AnonymousUser(), set()),
    ]
    assert [(user, set(Filing.objects.visible_to(user))) for user, _ in expected] == expected


def test_the_admin_shows_document_data_read_only_and_only_to_members(payroll, member, client):
    processed(text_pdf("Corner Shop\nTotal 4.20"), payroll, "<b>slip</b>.pdf")
    insider, outsider = member("auditor", "personnel"), member("reviewer")
    models = [model for model in admin.site._registry if isinstance(admin.site.get_model_admin(model), ScopedAdmin)]
    rows = [row for model in models if (row := model.objects.first())]
    assert len(rows) >= 6
    for row in rows:
        name = f"admin:{row._meta.app_label}_{row._meta.model_name}"
        listing, page = reverse(f"{name}_changelist"), reverse(f"{name}_change", args=[row.pk])
        client.force_login(insider)
        assert client.get(listing, {"q": "a"}).status_code == 200
        assert page in client.get(listing).text
        shown = client.get(page)
        assert (shown.status_code, "<b>slip" in shown.text) == (200, False)
        assert client.post(page).status_code == 403
        client.force_login(outsider)
        assert page not in client.get(listing).text
        assert client.get(page).status_code == 302


def test_only_an_administrator_retries_a_dead_letter(inbox, member, client):
    deliver(text_pdf("one"), inbox)
    Job.objects.update(status="dead", attempts=4)
    for role, expected in [("reviewer", ("dead", 4)), ("admin", ("queued", 0))]:
        client.force_login(member(role))
        client.post("/admin/documents/job/", {"action": "retry", "_selected_action": [Job.objects.get().pk]})
        assert Job.objects.values_list("status", "attempts").get() == expected
