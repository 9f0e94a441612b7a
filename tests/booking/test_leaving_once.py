"""A voucher leaves once for each destination, whatever is restored, undone or renamed."""

import shutil

import pytest
from django.core.management import CommandError, call_command

from booking.handovers import ledger, making
from booking.handovers.statement import HandoverStatement
from booking.reasons import CHANGED, DUPLICATE, LEFT_BEFORE
from booking.rules import actions
from documents.models import Collection, Document
from documents.pipeline import parts
from privacy import erasure
from privacy.models import Retention
from review import decisions
from tests import filed as filing_by_hand
from tests.booking.vouchers import another, correct, invoice, printed, reject, sent, state
from tests.packing import joined
from tests.support import processed, text_pdf, work


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "backup.zip"


def restore(backup, *options):
    call_command("restore", backup, "--yes", *options)


@pytest.fixture
def same_bytes(inbox, monkeypatch):
    """Files one and the same PDF each time that it is called."""
    content = text_pdf("An invoice")

    def file_it(collection=inbox, **fields):
        with monkeypatch.context() as patch:
            patch.setattr(filing_by_hand, "text_pdf", lambda *_pages: content)
            return invoice(collection, **fields)

    return file_it


def test_after_a_restore_the_hand_over_stands_and_numbers_go_on(inbox, backup, tmp_path):
    another(inbox, seller_name="Markerzq AG"), another(inbox)
    call_command("backup", backup)
    first = sent(inbox)
    restore(backup)
    assert HandoverStatement(inbox.handovers.get()).as_json() == first
    assert sent(inbox) is None
    another(inbox)
    second = sent(inbox)
    assert (second["id"], second["number"], second["size"]) == (first["id"] + 1, 2, 1)
    assert [word for word in (b"arkerzq", b"119.00", b".pdf") if word in ledger.file().content()] == []


def test_a_voucher_that_the_backup_lacks_does_not_leave_again_when_it_is_sent_anew(inbox, backup, same_bytes):
    call_command("backup", backup)
    same_bytes()
    first = sent(inbox)
    restore(backup)
    assert HandoverStatement(inbox.handovers.get()).erased == 1
    assert (state(same_bytes()), sent(inbox)) == ("accepted", None)
    assert HandoverStatement(inbox.handovers.get()).as_json() == first
    assert state(invoice(inbox)) == DUPLICATE


def test_values_that_differ_from_what_left_wait_until_they_match_or_have_a_reason(inbox, backup, clerk):
    mended, amended = another(inbox), another(inbox)
    call_command("backup", backup)
    correct(mended, clerk, gross_total="191.00"), correct(amended, clerk, gross_total="1.00")
    sent(inbox)
    restore(backup)
    assert (state(mended), state(amended), sent(inbox)) == (LEFT_BEFORE, LEFT_BEFORE, None)

    correct(mended, clerk, gross_total="191.00")
    actions.amend(amended, "119 is right.", user=clerk)
    second = sent(inbox)
    [item] = second["items"]
    assert (state(mended), item["sha256"], item["row"]["gross_total"]) == ("accepted", amended.document_id, "119.00")
    assert (item["amendment"]["changes"][0], second["totals"]) == (
        {"field": "schema", "old": "unknown", "new": "invoice"},
        [],
    )


def test_a_withdrawal_that_left_is_not_forgotten(inbox, backup, clerk):
    filing = invoice(inbox)
    sent(inbox)
    call_command("backup", backup)
    reject(filing, clerk), sent(inbox)
    restore(backup)
    assert (state(filing), sent(inbox)) == (CHANGED, None)
    reject(filing, clerk)
    assert sent(inbox) is None


def test_another_homes_ledger_counts_and_so_does_a_collection_that_is_made_again(inbox, backup, tmp_path, same_bytes):
    call_command("backup", backup)
    same_bytes(branch := Collection.objects.create(name="branch"))
    made = making.hand_over(branch)
    (tmp_path / "erasures.jsonl").touch()
    shutil.move(ledger.file().path, ledger.file(tmp_path / "erasures.jsonl").path)
    made.delete()
    restore(backup, "--ledger", tmp_path / "erasures.jsonl")
    same_bytes(stranger := Collection.objects.create(name="stranger"))
    assert sent(stranger)["number"] == 1
    again = Collection.objects.create(name="branch")
    Document.objects.all().delete()
    same_bytes(again)
    assert (sent(again), again.handovers.get().created_at) == (None, made.created_at)


def test_bytes_that_retention_erased_do_not_leave_again(inbox, same_bytes):
    filing = same_bytes()
    sent(inbox)
    Retention.objects.create(collection=inbox)
    erasure.erase(filing.document_id, "expired", bars_return=False)
    assert (state(same_bytes()), sent(inbox)) == ("accepted", None)


def test_nothing_leaves_while_the_ledger_cannot_be_written(inbox, settings, tmp_path):
    invoice(inbox)
    settings.ERASURE_LEDGER = tmp_path / "unmounted" / "erasures.jsonl"
    with pytest.raises(CommandError, match="cannot be written"):
        call_command("handover", tmp_path)
    assert not inbox.handovers.exists()


def test_no_package_is_overwritten(inbox, tmp_path):
    invoice(inbox)
    (folder := tmp_path / "out").mkdir()
    (older := folder / "inbox-accounting-0001.zip").write_text("not imported yet")
    call_command("handover", folder)
    call_command("handover", folder, "--again", "1", "--destination", "Accounting")
    assert older.read_text() == "not imported yet"
    assert sorted(path.stem[-6:] for path in folder.iterdir()) == ["copy-1", "copy-2", "g-0001"]


def test_destinations_that_differ_in_case_or_spacing_are_one(inbox):
    invoice(inbox)
    sent(inbox, "tax-adviser")
    assert [sent(inbox, name) for name in ("Tax-Adviser", "tax_adviser", "TaxAdviser")] == [None] * 3
    another(inbox)
    second = sent(inbox, "TAX_ADVISER")
    assert (second["destination"], second["number"], second["size"]) == ("tax-adviser", 2, 1)


@pytest.mark.parametrize("reason", ["rescan", "forgery"])
def test_undoing_a_rejection_takes_the_withdrawal_back(inbox, clerk, reason):
    filing = invoice(inbox)
    sent(inbox)
    copy = invoice(inbox)
    decisions.undo(filing, reject(filing, clerk, reason), user=clerk)
    assert (state(filing), state(copy), sent(inbox)) == ("accepted", DUPLICATE, None)
    reject(filing, clerk, "not_ours")
    assert sent(inbox)["totals"][0]["amendments"] == "-119.00"


def test_a_withdrawal_that_has_left_is_undone_only_with_a_reason(inbox, clerk):
    filing = invoice(inbox)
    sent(inbox)
    token = reject(filing, clerk)
    sent(inbox)
    decisions.undo(filing, token, user=clerk)
    assert state(filing) == CHANGED


def test_undoing_a_split_leaves_accounting_with_each_page_once(inbox, clerk):
    whole = processed(joined(printed("de"), text_pdf("Thank you for your order.")), inbox)
    assert sent(inbox)["size"] == 1
    parts.split(whole, [2], user=clerk), work()
    parts.unsplit(whole, user=clerk), work()
    assert (state(whole), sent(inbox)) == ("accepted", None)

    parts.split(whole, [2], user=clerk), work()
    assert sent(inbox)["totals"][0]["total_with_amendments"] == "0.00"
    with pytest.raises(parts.NotPossible, match="handed over"):
        parts.unsplit(whole, user=clerk)
    reject(parts.filings_in(whole)[0], clerk)
    parts.unsplit(whole, user=clerk), work()
    actions.amend(whole, "It was one invoice.", user=clerk)
    third = sent(inbox)
    assert (third["size"], third["totals"][0]["total_with_amendments"]) == (2, "0.00")
