import datetime
import io
import json
import zipfile

from django.contrib.auth.models import Group
from django.utils import timezone
from playwright.sync_api import expect

from api.models import Webhook
from documents.models import Arrival, Collection, Filing
from documents.storage.settings import Store
from operations.monitoring.settings import Alerts
from privacy.models import Request, Retention
from privacy.requests import people
from tests.api.conftest import Caller
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.filed import filed
from tests.privacy.officer import Officer
from tests.privacy.test_erasure import MARKER, places_with
from tests.support import sha256

TEXTS = {
    "clean": "Erika Müller\nLindenallee 12\nerika.mueller@example.org\nDE89 3704 0044 0532 0130 00",
    "misread": "Er1ka Mue11er\nLindcnallee 12\nerika.rnueller@examp1e.org\nIBAN DE8937O4004405320I3008",
    "another": "Enrico Mahler\nLindenallee 34\nenrico@example.org\nDE02 5001 0517 0137 0750 30",
}


def test_a_person_is_found_by_name_address_mail_or_iban_though_misread(inbox):
    names = {filed(inbox, text).pk: name for name, text in TEXTS.items()}

    def found(terms):
        return sorted(names[pk] for pk in people.search(Collection.objects.all(), terms).filings)

    for terms in ["Müller, Erika", "Lindenallee 12", "Erika.Mueller@example.org", "DE89 3704 0044 0532 0130 00"]:
        assert (terms, found(terms)) == (terms, ["clean", "misread"])
    Arrival.objects.filter(filing=max(names)).update(sender="Post <post@kanzlei.example>")
    assert found("nobody\npost@kanzlei.example") == ["another"]
    assert found("((((\n.*\n|| --\n山田太郎\n" + "x" * 500) == []


def test_the_deadline_is_a_month_later():
    assert Request(received_on=datetime.date(2027, 1, 31)).deadline == datetime.date(2027, 2, 28)


def test_copies_hold_original_and_data_and_a_minimum_ends_as_kept_until(inbox, member, client):
    filing = filed(inbox, MARKER, seller_name=MARKER)
    Retention.objects.create(collection=inbox, months=96, from_year_end=True, is_minimum=True)
    officer = Officer(client, member("privacy"), MARKER)
    officer.erase(filing)
    officer.do("restrict", filing)
    answer = officer.do("export", filing)
    with zipfile.ZipFile(io.BytesIO(answer.getvalue())) as package:
        data, original = map(package.read, package.namelist())
    assert (json.loads(data)["fields"]["seller_name"]["value"], sha256(original)) == (MARKER, filing.document_id)
    assert f"Kept until Dec. 31, {timezone.localdate().year + 8}" in officer.close().text


def test_the_access_log_says_who_did_what_to_which_hash(inbox, member, client):
    filing, api = filed(inbox, seller_name=MARKER), Caller("admin", name="erp")
    client.force_login(member("auditor"))
    for path in ("", "text/", "original/"):
        client.get(f"/documents/{filing.pk}/{path}")
    api.get("/documents")
    api.correct(filing, seller_name="Lindenhof")
    api.get("/export?status=all").getvalue()
    api.delete(f"/documents/{filing.document_id}")
    client.force_login(member("privacy"))
    rows = client.get("/privacy/log/", {"q": filing.document_id}).context["rows"]
    assert [(row["actor"], row["kind"]) for row in reversed(rows)] == [
        *(("auditor", kind) for kind in ("viewed", "exported")),
        *(("erp", kind) for kind in ("viewed", "corrected", "exported", "erased")),
    ]


def test_the_record_of_processing_follows_the_configuration(inbox, member, client, settings):
    filed(inbox, seller_name=MARKER)
    Collection.objects.update(purpose="Paying suppliers", legal_basis="Article 6(1)(c)")
    Retention.objects.create(collection=inbox, months=72, from_year_end=True)
    inbox.webhooks.add(Webhook.objects.create(name="erp", url="https://user:hunter2@erp.example/hook"))
    settings.APPLIANCES = settings.APPLIANCES | {
        "builtin": type(settings.APPLIANCES["builtin"])([], 1, {"urls": ["http://gpu.example:8000/v1"]})
    }
    member("auditor", name="kim")
    member("staff", name="roleless").groups.add(Group.objects.get(name="staff"))
    client.force_login(member("privacy"))
    alerts = Alerts(webhook_url="https://pager.example/hunter2")
    store = Store(url="https://files.example", bucket="papers", access_key="a", secret_key="hunter2")
    settings.CONFIG = settings.CONFIG.model_copy(update={"alerts": alerts, "store": store})
    page = client.get("/privacy/record/").text
    told = ["Paying suppliers", "6(1)(c)", "6 years", "kim (auditor)", "erp (erp.example)", "gpu.example", "IBAN"]
    told += ["pager.example", "files.example"]
    assert [fact for fact in told if fact not in page] == []
    assert [fact for fact in (MARKER, "hunter2", "roleless") if fact in page] == []


def test_a_request_goes_from_opening_to_the_printed_answer_with_one_document_on_hold(
    browse,  # noqa: F811
    inbox,
    member,
    home,
):
    held = filed(inbox, "Contract with Erika Wiesengrund", file_name="contract.pdf")
    letter = filed(inbox, f"Dear Erika Wiesengruncl, {MARKER}", file_name="letter.pdf")
    filed(inbox, "Dear somebody else", file_name="other.pdf")
    page = browse(member("privacy"), f"/documents/{held.pk}/")
    page.get_by_role("link", name="Hold, restrict or erase").click()
    page.get_by_label("Reason for the hold").fill("Lawsuit 12/26")
    page.get_by_role("button", name="Put on hold").click()
    expect(page.get_by_role("button", name="Lift the hold")).to_be_visible()

    page.get_by_role("link", name="Privacy").click()
    page.get_by_label("Search for").fill(f"Erika Wiesengrund\n{MARKER}@example.org")
    page.get_by_role("button", name="Open the request").click()
    expect(page.get_by_text("Answer by")).to_be_visible()
    expect(page.locator("[name=match]")).to_have_count(2)
    assert serious_faults(page) == []
    page.get_by_label("All", exact=True).check()
    page.get_by_role("button", name="Erase…").click()
    expect(page.get_by_text("This will not be erased")).to_have_count(1)
    page.get_by_role("button", name="Erase for good").click()
    page.get_by_role("button", name="Close the request").click()

    page.emulate_media(media="print")
    expect(page.get_by_role("row", name=held.document_id[:12])).to_contain_text("Kept under a legal hold")
    expect(page.get_by_role("row", name=letter.document_id[:12])).to_contain_text("Erased")
    expect(page.get_by_role("navigation")).to_have_count(0)
    assert (Filing.objects.count(), Request.objects.get().terms, places_with(MARKER, [home])) == (2, "", set())
