"""Lessons follow their filings, and help the documents that wait."""

import uuid

import pytest
from django.core.management import call_command
from django.db import connection

from booking.master_data.evidence import known_parties
from booking.master_data.policies import replace_suppliers
from booking.master_data.supplier_list import Listed
from documents.models import Job
from extraction.findings import Finding
from extraction.learning import rereading, store
from extraction.learning.issuer_keys import Stationery
from extraction.models import StoredLesson, WaitingFiling
from extraction.records import results
from extraction.records.corrections import correct
from privacy import erasure, restrictions
from review import claims, decisions
from tests.support import processed, text_pdf, work

KIOSK = "Harbour Kiosk Ltd\n12 Quay Street, Bristol BS1 4DB\nTel 0117 496 0123\nwww.harbour-kiosk.example"
BAKERY = "Moss Bakery Ltd\n3 Canal Road, Leeds LS1 2AB\nTel 0113 496 0777\nwww.moss-bakery.example"


@pytest.fixture
def clerk(member):
    return member("reviewer")


@pytest.fixture
def slip(inbox):
    """Files a slip whose date can be read in two ways, so that it waits."""

    def file(day, shop=KIOSK):
        lines = [shop.replace("Bristol BS1 4DB", "Bristol").replace("Leeds LS1 2AB", "Leeds"), "Receipt"]
        text = "\n".join([*lines, f"Date {day:02}/12/2025", f"Total {day}.50", "Thank you"]).replace(" Ltd", " Inc.")
        return processed(text_pdf(text), inbox, schema="receipt")

    return file


def settle(filing, day, clerk):
    fields = results.of_filing(filing)["fields"]
    doubted = {name: leaf["value"] for name, leaf in fields.items() if not leaf["accepted"]}
    values = doubted | {"date": f"2025-{day:02}-12"}
    correct(filing, [Finding(field=name, value=value) for name, value in values.items()], user=clerk)


def sitting(filing, clerk):
    filing.refresh_from_db()
    return decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid.uuid4())


def teachers_of(filing):
    return len(store.lessons_for(filing, Stationery(store.pages_of(filing)).keys()))


def test_two_corrections_clear_the_issuers_backlog_but_for_what_a_clerk_has_open_or_has_edited(slip, clerk, member):
    first, second, waiting, opened, edited = (slip(day) for day in range(1, 6))
    other = slip(6, BAKERY)
    claims.Desk(member("reviewer", name="kim"), uuid.uuid4()).take(opened)
    correct(edited, [Finding(field="total", value="5.50")], user=clerk)
    for day, filing in enumerate((first, second), 1):
        settle(filing, day, clerk)
        work()
    result = results.of_filing(waiting)
    assert (result["status"], result["fields"]["date"]["value"]) == ("accepted", "2025-03-12")
    assert [filing.records.count() for filing in (opened, edited, other)] == [1, 1, 1]


def test_a_backlog_that_lessons_cannot_help_is_read_again_only_a_few_times(slip, clerk):
    teacher, waiting = slip(1), slip(2)
    settle(teacher, 1, clerk)
    Job.objects.for_machines().delete()
    WaitingFiling.objects.update(rereadings=0)
    readings = 0
    for _ in range(100):
        rereading.after_lesson(teacher, StoredLesson.objects.get())
        readings += waiting.jobs.for_machines().delete()[0]
    assert readings == 8


def test_a_restricted_rejected_or_undone_document_teaches_nothing(slip, clerk):
    teacher, pupil = slip(1), slip(2)
    saving = sitting(teacher, clerk)
    decisions.save(saving, [Finding(field="date", value="2025-01-12")])
    taught = [teachers_of(pupil)]
    decisions.undo(teacher, saving.token, user=clerk)
    taught.append(teachers_of(pupil))
    settle(teacher, 1, clerk)
    for is_restricted in (True, False):
        restrictions.set_restricted(teacher, is_restricted, user=None)
        taught.append(teachers_of(pupil))
    decisions.reject(sitting(teacher, clerk), "forgery")
    assert (*taught, teachers_of(pupil), StoredLesson.objects.count()) == (1, 0, 0, 1, 0, 0)


def learned():
    with connection.cursor() as cursor:
        tables = ("lessons", "lesson_keys", "waiting_filings")
        cursor.execute(" UNION ALL ".join(f"SELECT lower(t::text) FROM {table} t" for table in tables))
        return " ".join(row for (row,) in cursor.fetchall())


def test_after_erasing_an_issuers_documents_nothing_learned_holds_their_content(slip, clerk):
    kiosk, bakery = [slip(1), slip(2), slip(13)], slip(3, BAKERY)
    settle(kiosk[0], 1, clerk)
    settle(bakery, 3, clerk)
    traces = ["harbour", "quay", *Stationery(store.pages_of(kiosk[0])).keys()[:3]]
    assert [trace for trace in traces if trace not in learned()] == []
    for filing in kiosk:
        erasure.erase(filing.document_id, "asked")
    assert [trace for trace in [*traces, "moss"] if trace in learned()] == ["moss"]


def test_relearn_builds_what_was_learned_again(slip, clerk):
    def everything():
        lessons = StoredLesson.objects.order_by("filing").values_list("filing", "keys", "knowledge")
        return list(lessons), list(WaitingFiling.objects.values_list("filing", "keys"))

    teacher, _ = slip(1), slip(2)
    settle(teacher, 1, clerk)
    before = everything()
    StoredLesson.objects.all().delete()
    WaitingFiling.objects.all().delete()
    call_command("relearn")
    assert everything() == before
    assert [len(rows) for rows in before] == [1, 1]


def test_the_list_knows_a_seller_by_its_vat_id_or_by_an_account_that_is_its_alone(inbox):
    own, factors = "DE89370400440532013000", "DE62370400440532013001"
    listed = {
        "70001": Listed(names={"vltava"}, vat_ids={"CZ25123891"}, ibans={factors}, printed_names={"Vltava"}),
        "70002": Listed(names={"moser"}, ibans={own, factors}, printed_names={"Moser AG"}),
    }
    replace_suppliers(inbox, listed)

    def sellers(vat_ids=(), ibans=()):
        parties = known_parties(inbox, set(vat_ids), set(ibans), ["Vltava s.r.o. · Praha"])
        return [party.names for party in parties if party.is_issuer]

    assert sellers(vat_ids=["CZ25123891"]) == [["Vltava s.r.o.", "Vltava"]]
    assert (sellers(ibans=[own]), sellers(ibans=[factors])) == ([["Moser AG"]], [])
