"""A collection calibrates itself from reviews, and loosens only on the word of spot checks."""

import itertools
import uuid

import pytest

from documents.models import Act, Document, Filing
from extraction.acceptance.confidence import judge
from extraction.findings import Extraction, Finding
from extraction.memory_evidence import shipped_weights
from extraction.models import Correction
from extraction.schemas import named
from extraction.tuning import fitting, spot_checks
from extraction.tuning.models import Observation, Tuning
from privacy import erasure, restrictions
from review import decisions
from tests.booking.vouchers import printed
from tests.support import processed

_numbers = itertools.count()
TAUGHT = "memory.taught_once"


def observe(collection, count, *, needed=0.5, seen_as=None, wrong=0, **facts):
    """Add documents that pass at the leeway `needed`. `seen_as` is "spot check" or "review"."""
    hashes = [f"{next(_numbers):064x}" for _ in range(count)]
    Document.objects.bulk_create(Document(sha256=each, size=1) for each in hashes)
    filings = Filing.objects.bulk_create(Filing(document_id=each, collection=collection) for each in hashes)
    Observation.objects.bulk_create(
        Observation(filing=filing, collection=collection, schema="invoice", leeway_needed=needed, **facts)
        for filing in filings
    )
    Act.objects.bulk_create(
        Act(
            kind=Act.Kind.SAVED,
            filing=filing,
            collection=collection,
            facts={"is_audit": seen_as == "spot check", "fields_changed": int(index < wrong)},
        )
        for index, filing in enumerate(filings if seen_as else [])
    )
    return filings


def leeway_at(collection, error):
    fitting.set_tolerated_error(collection, error)
    return Tuning.of(collection).leeway


def test_the_interval_is_wilsons():
    rate = spot_checks.ErrorRate(wrong=2, checked=100)
    assert (round(rate.lowest, 4), round(rate.highest, 4)) == (0.0055, 0.07)
    assert [spot_checks.checks_needed(error) for error in (0.01, 0.02, 0.05)] == [381, 189, 73]


def test_no_number_of_reviews_loosens_and_enough_spot_checks_do_so_one_step_at_a_time(inbox):
    observe(inbox, 500, seen_as="review")
    observe(inbox, 50, needed=1.2, seen_as="review")
    observe(inbox, 188, seen_as="spot check")
    assert leeway_at(inbox, 0.02) == 1
    observe(inbox, 1, seen_as="spot check")
    assert [leeway_at(inbox, error) for error in (None, 0.01, 0.02)] == [1, 1, 1.5]
    observe(inbox, 30, needed=1.2, seen_as="spot check")
    assert leeway_at(inbox, 0.02) == 2


def test_a_step_is_not_taken_or_is_taken_back_when_its_documents_are_often_wrong(inbox):
    observe(inbox, 300, seen_as="spot check")
    corrected = observe(inbox, 100, needed=1.2, seen_as="review", wrong=20)
    assert leeway_at(inbox, 0.02) == 1
    Act.objects.filter(filing__in=corrected).update(is_undone=True)
    assert leeway_at(inbox, 0.02) == 1.5
    observe(inbox, 10, needed=1.2, seen_as="spot check", wrong=3)
    assert leeway_at(inbox, 0.02) == 1


def test_too_many_mistakes_in_spot_checks_tighten(inbox):
    observe(inbox, 100, needed=0.2, seen_as="spot check")
    observe(inbox, 50, needed=0.4, seen_as="spot check", wrong=6)
    assert [leeway_at(inbox, error) for error in (None, 0.05, 0.01)] == [1, 1, 0.25]


@pytest.mark.parametrize(("leeway", "accepted"), [(0.25, []), (1, ["currency"]), (3, ["currency", "seller_name"])])
def test_leeway_moves_the_default_tolerances_and_no_other(leeway, accepted):
    sure = {"currency": 0.95, "seller_name": 0.85, "document_type": 0.98, "buyer_name": 0.85}
    findings = [Finding(field=name, signals={"probability": chance}) for name, chance in sure.items()]
    extraction = Extraction(model="test", schema_name="invoice", findings=findings)
    verdict = judge(named("invoice"), extraction, [], pixel_readings={}, tolerances={"buyer_name": 0.1}, leeway=leeway)
    assert [value.field for value in verdict.values if value.accepted] == accepted


def teach(collection, *, wrong):
    memory = {"invoice_number": {"value": "A-1", "first_sight": 0.0, "terms": {TAUGHT: 1.0}}}
    filings = observe(collection, 300, remembered=memory)
    Correction.objects.bulk_create(
        Correction(filing=filing, schema="invoice", field="invoice_number", value="B-2" if index < wrong else "A-1")
        for index, filing in enumerate(filings)
    )
    fitting.refit_all()
    return Tuning.of(collection).memory_weights[TAUGHT]


def test_memory_that_misleads_comes_to_count_for_less_until_its_documents_are_restricted(inbox):
    assert teach(inbox, wrong=150) == pytest.approx(0.1, abs=0.1)
    Filing.objects.update(is_restricted=True)
    fitting.refit_all()
    assert Tuning.of(inbox).memory_weights == {}


def test_memory_counts_for_more_only_with_enough_spot_checks(inbox):
    assert teach(inbox, wrong=0) == shipped_weights()[TAUGHT]
    observe(inbox, 189, seen_as="spot check")
    fitting.refit_all()
    assert Tuning.of(inbox).memory_weights[TAUGHT] > shipped_weights()[TAUGHT] + 1


def test_a_real_spot_check_is_measured_and_forgotten_with_its_document(inbox, member, settings):
    settings.AUDIT_SHARE, clerk = 1, member("reviewer")
    filing = processed(printed("de"), inbox)
    assert filing.observation.issuer == "Lindenhof Anlagenbau GmbH"
    sitting = decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid.uuid4())
    decisions.save(sitting, [Finding(field="invoice_number", value="2026-0143")])
    assert spot_checks.evidence_of(inbox).spot_checks[1] == (1, 1)
    restrictions.set_restricted(filing, True, user=clerk)
    assert spot_checks.evidence_of(inbox).spot_checks[1] == (0, 0)
    erasure.erase(filing.document_id, "On request")
    assert not Observation.objects.exists()


def test_the_page_shows_each_choice_and_only_an_administrator_makes_one(inbox, member, client):
    observe(inbox, 200, seen_as="spot check")
    observe(inbox, 200, needed=1.2, issuer="<b>Acme</b>", doubted_fields=["due_date"])
    client.force_login(member("reviewer"))
    page = client.get(url := "/dashboard/automation/")
    assert [choice["passing"] for choice in page.context["choices"]] == [0.5, 0.5, 0.5, 1, 1]
    assert "&lt;b&gt;Acme" in page.text and "Due date" in page.text and "1.9" in page.text
    assert client.post(url, {"error": "2"}).status_code == 403
    client.force_login(member("admin"))
    assert client.post(url, {"error": "50"}).status_code == 400
    client.post(url, {"error": "2"})
    assert (Tuning.of(inbox).tolerated_error, Tuning.of(inbox).leeway) == (0.02, 1.5)
