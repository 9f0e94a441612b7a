import datetime

import pytest
from django.utils import timezone

from documents import access_log
from documents.models import Access, Arrival, Collection, Document, ErasureReceipt, Filing
from privacy import holds, ledger, restrictions, retention
from privacy.models import Retention
from tests.filed import filed
from tests.packing import mail_of, unpacked, zip_of
from tests.support import deliver, sha256, text_pdf


def arrived(day):
    for model in (Filing, Arrival):
        model.objects.update(created_at=datetime.datetime.fromisoformat(f"{day}T12:00Z"))


@pytest.mark.parametrize(
    ("rule", "doubted", "last_day"),
    [
        ({"months": 1}, (), "2020-02-29"),
        ({"months": 96, "from_year_end": True}, (), "2028-12-31"),
        ({"months": 12, "date_fields": ["issue_date"]}, (), "2016-03-16"),
        ({"months": 72, "date_fields": ["issue_date", "due_date"], "from_year_end": True}, (), "2022-12-31"),
        ({"months": 12, "date_fields": ["due_date"]}, {"due_date"}, "2021-01-31"),
    ],
)
def test_the_last_day_of_a_period(inbox, rule, doubted, last_day):
    filed(inbox, issue_date="2015-03-16", due_date="2016-01-10", doubted=doubted)
    Filing.objects.update(status="accepted")
    arrived("2020-01-31")
    day, decision = datetime.date.fromisoformat(last_day), Retention(collection=inbox, **rule)
    assert [len(retention.plan(decision, day + datetime.timedelta(days)).filings) for days in (0, 1)] == [0, 1]


def test_what_is_due_goes_unless_held_restricted_or_needed_elsewhere_and_may_come_again(inbox, home):
    plain, held, restricted, shared, packed = (text_pdf(f"Letter {number}") for number in range(5))
    filings = [deliver(content, inbox).filing for content in (plain, held, restricted, shared)]
    holds.set_hold(filings[1], "litigation", user=None)
    restrictions.set_restricted(filings[2], True, user=None)
    deliver(shared, Collection.objects.create(name="other"))
    deliver(b"refused at the door", inbox)
    unpacked(zip_of({"a": packed, "b.txt": "refused"}), inbox)
    arrived("2020-01-31")
    recent = deliver(text_pdf("A recent letter"), inbox)
    retention.enforce()
    assert Document.objects.count() == 7

    Retention.objects.create(collection=inbox, months=12)
    retention.enforce()
    assert set(inbox.arrivals.values_list("sha256", flat=True)) == {sha256(held), sha256(restricted), recent.sha256}
    assert {path.parent.name for path in home.rglob("original")} == {
        *map(sha256, (held, restricted, shared)),
        recent.sha256,
    }
    assert (ErasureReceipt.objects.get(sha256=sha256(plain)).actor, ledger.content()) == ("retention", b"")
    assert deliver(plain, inbox).filing


def test_shortening_a_period_shows_its_effect_and_asks_first(inbox, member, client):
    filed(inbox, file_name="old.pdf")
    arrived("2020-01-31")
    client.force_login(member("privacy"))
    url = "/privacy/retention/inbox/"
    assert client.get(f"{url}?preset=vouchers").context["form"]["months"].value() == 96
    page = client.post(url, {"months": 12})
    assert (len(page.context["now"].filings), "old.pdf" in page.text) == (1, True)
    client.post(url, {"months": 1, "confirmed": page.context["proposal"]})
    assert not Retention.objects.exists()
    assert "1 year" in client.post(url, {"months": 12, "confirmed": page.context["proposal"]}, follow=True).text


def test_the_access_log_has_a_retention_of_its_own(inbox):
    filing = filed(inbox)
    access_log.viewed(filing)
    Access.objects.update(created_at=timezone.now() - datetime.timedelta(days=366))
    access_log.exported([filing])
    access_log.prune()
    assert Access.objects.get().kind == "exported"


def test_retention_erases_just_what_its_page_listed_and_spares_a_held_invoices_mail(inbox, member, client):
    held, beside, loose, packed = (text_pdf(f"Letter {number}") for number in range(4))
    mail = mail_of(attachments={"held.pdf": held, "beside.pdf": beside})
    holds.set_hold(unpacked(mail, inbox, "covering.eml")["held.pdf"].filing, "litigation", user=None)
    unpacked(mail_of(attachments={"loose.pdf": loose}), inbox, "plain.eml")
    unpacked(zip_of({"packed.pdf": packed}), inbox, "old.zip")
    unpacked(zip_of({"notes.txt": "refused"}), inbox, "useless.zip")
    arrived("2020-01-31")
    client.force_login(member("privacy"))
    page = client.post("/privacy/retention/inbox/", {"months": 12}).context
    assert {name: sorted(each.file_name for each in page[name]) for name in ("first", "containers", "kept")} == {
        "first": ["loose.pdf", "packed.pdf", "useless.zip"],
        "containers": ["old.zip", "plain.eml"],
        "kept": ["beside.pdf", "held.pdf"],
    }
    client.post("/privacy/retention/inbox/", {"months": 12, "confirmed": page["proposal"]})
    retention.enforce()
    assert sorted(Arrival.objects.values_list("file_name", flat=True)) == ["beside.pdf", "covering.eml", "held.pdf"]
    assert client.get("/privacy/retention/inbox/").context["now"].filings == []

    holds.set_hold(Filing.objects.get(document=sha256(held)), "", user=None)
    retention.enforce()
    assert not Document.objects.exists()


def test_a_period_is_not_saved_if_more_has_fallen_under_it_than_was_shown(inbox, member, client):
    client.force_login(member("privacy"))
    proposal = client.post("/privacy/retention/inbox/", {"months": 12}).context["proposal"]
    filed(inbox)
    arrived("2020-01-31")
    client.post("/privacy/retention/inbox/", {"months": 12, "confirmed": proposal})
    assert not Retention.objects.exists()
