"""The printed answer says what is true, and stays as it was at closing."""

import pytest
from django.contrib.auth.models import Group

from booking.models import Supplier
from documents.models import Collection, Filing
from privacy import erasure, holds, restrictions
from privacy.models import Retention
from tests.filed import filed
from tests.packing import unpacked, zip_of
from tests.privacy.officer import Officer
from tests.support import sha256, text_pdf

NAME = "Hans Meier"


@pytest.fixture
def letter(inbox):
    return filed(inbox, f"Dear {NAME}")


@pytest.fixture
def officer(letter, member, client):
    return Officer(client, member("privacy"), NAME)


def state(officer, filing):
    outcome = officer.outcomes()[filing.document_id]
    return outcome.state, outcome.obstacle


def test_an_erasure_on_the_documents_own_page_is_in_the_answer(officer, letter, client):
    client.post(f"/privacy/documents/{letter.pk}/", {"action": "erase", "reason": "asked"})
    assert "Erased on" in officer.close().text


def test_a_document_that_was_kept_and_erased_later_is_listed_as_erased(officer, letter):
    holds.set_hold(letter, "litigation", user=None)
    officer.erase()
    assert state(officer, letter) == ("kept", "hold")
    holds.set_hold(letter, "", user=None)
    assert state(officer, letter) == ("kept", None)
    erasure.erase(letter.document_id, "asked")
    assert state(officer, letter) == ("erased", None)


def test_a_restriction_that_was_lifted_is_not_claimed(officer, letter):
    officer.do("restrict")
    assert "Restricted" in officer.answer().text
    restrictions.set_restricted(letter, False, user=None)
    assert "Restricted" not in officer.close().text


def test_a_held_document_is_listed_though_nobody_ticked_it(officer, letter):
    holds.set_hold(letter, "litigation", user=None)
    assert "Kept under a legal hold" in officer.close().text


def test_a_kept_documents_zip_and_the_supplier_list_are_named_too(officer, inbox):
    unpacked(content := zip_of({"a": text_pdf(f"A bill for {NAME}")}), inbox)
    holds.set_hold(Filing.objects.get(document=sha256(content)), "litigation", user=None)
    Supplier.objects.create(collection=inbox, creditor_number="70001", names=[NAME])
    officer.erase("a")
    assert "supplier list of: inbox" in officer.close().text
    held = [(each.holds_kept, each.sha256 == sha256(content)) for each in officer.outcomes().values() if each.obstacle]
    assert sorted(held) == [(False, False), (True, True)]


def test_a_namesakes_document_is_left_out(officer, letter):
    officer.do("dismiss")
    assert (officer.hits(), "found no document about you" in officer.close().text) == ({}, True)


def test_nothing_is_erased_that_the_confirmation_did_not_show(officer, letter, inbox, client, home):
    ticks = officer.ticks([])
    plan = officer.do("preview").context["plan"]
    unpacked(zip_of({"a": next(home.rglob("original")).read_bytes()}), inbox)
    page = client.post(f"{officer.url}act/", {"action": "erase", "match": ticks, "plan": plan})
    assert ("Something has changed" in page.text, Filing.objects.count()) == (True, 2)


def test_nothing_changes_a_closed_answer(officer, letter, inbox, settings):
    def printed():
        return officer.answer().text.partition("<article")[2]

    officer.do("restrict")
    officer.close()
    before = printed()
    restrictions.set_restricted(letter, False, user=None)
    erasure.erase(letter.document_id, "asked")
    Retention.objects.create(collection=inbox, months=12)
    Collection.objects.update(name="renamed", purpose="Another purpose")
    settings.CONFIG = settings.CONFIG.model_copy(update={"controller": "Another firm"})
    officer.close()
    assert "Restricted" in before and printed() == before


def test_an_answer_is_never_given_in_part(officer, member, client, django_user_model):
    payroll = Collection.objects.create(name="payroll")
    payroll.groups.add(Group.objects.create(name="personnel"))
    filed(payroll, f"Salary of {NAME}", file_name="salary.pdf")
    assert "Only these collections were searched: inbox." in officer.answer().text
    client.force_login(boss := member("admin"))
    officer.erase()
    client.force_login(owner := django_user_model.objects.get(username="privacy"))
    assert "Ask an administrator" in officer.close().text
    client.force_login(boss)
    assert officer.close().text.count("Erased on") == 2
    client.force_login(owner)
    assert officer.answer().status_code == 403
