"""Two clerks who have the same document in front of them."""

import dataclasses

import pytest

from documents.models import Act
from extraction.findings import Finding
from review import decisions, merging
from tests.review.papers import concluded, corrections, invoice


def entered(**values):
    return [Finding(field=field, value=value) for field, value in values.items()]


@pytest.fixture
def filing(inbox):
    return invoice(inbox, "seller_name")


@pytest.fixture
def late(filing, sit, clerk):
    """The form of the clerk who saves second."""
    seen = merging.Seen.of(filing.records.get())
    return dataclasses.replace(sit(filing), user=clerk, seen=seen)


def test_entries_in_different_fields_both_stand_and_a_confirmation_gives_way(filing, sit, late):
    decisions.save(sit(filing), entered(seller_name="Theirs"))
    decisions.save(late, entered(seller_name="Lindenhof Office Supplies GmbH", service_date="2026-03-01"))
    assert corrections(filing) == {"seller_name": "Theirs", "service_date": "2026-03-01"}
    decisions.undo(filing, late.token, user=late.user)
    assert (filing.status, corrections(filing)) == ("accepted", {"seller_name": "Theirs"})


def test_the_same_entry_is_no_conflict_and_no_second_review(filing, sit, late):
    decisions.save(sit(filing), entered(seller_name="Ours"))
    decisions.save(late, entered(seller_name="Ours"))
    assert (corrections(filing), Act.objects.count()) == ({"seller_name": "Ours"}, 1)


@pytest.mark.parametrize(
    ("theirs", "mine"),
    [
        ({"seller_name": "Theirs"}, {"seller_name": "Mine", "service_date": "2026-03-01"}),
        ({"issue_date": "2026-04-10"}, {"due_date": "2026-04-01"}),
    ],
    ids=["one field", "one check"],
)
def test_a_real_conflict_saves_nothing(filing, sit, late, theirs, mine):
    decisions.save(sit(filing), entered(**theirs))
    with pytest.raises(decisions.Stale):
        decisions.save(late, entered(**mine))
    assert corrections(filing) == theirs


def test_nothing_is_saved_over_a_rejection_or_a_new_reading(filing, sit, late):
    decisions.reject(sit(filing), "forgery")
    with pytest.raises(decisions.Stale):
        decisions.save(late, entered(seller_name="Mine"))
    decisions.reopen(sit(filing))
    concluded(filing, "invoice")
    with pytest.raises(decisions.Stale):
        decisions.save(late, entered(seller_name="Mine"))


def test_nothing_that_a_colleague_has_accepted_is_rejected_unseen(filing, sit, late):
    decisions.save(sit(filing), entered(seller_name="Theirs"))
    with pytest.raises(decisions.Stale):
        decisions.reject(late, "rescan")
