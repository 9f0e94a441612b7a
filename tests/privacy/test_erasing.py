import json
import shutil
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from booking.handovers.making import hand_over
from documents.intake.folders import Watch
from documents.intake.sources import WatchFolder
from documents.models import Access, Act, Arrival, Collection, Document, ErasureReceipt, Filing
from documents.pipeline import parts, unpack
from documents.pipeline.ingest import ERASED
from privacy import erasure, holds, ledger, restrictions
from privacy.models import Retention
from tests.api.conftest import Caller
from tests.filed import filed
from tests.packing import barcode_sheet, joined, mail_of, unpacked, zip_of
from tests.privacy.test_erasure import INVOICE, LETTER, MARKER, PEARS, everything_of_the_marker
from tests.support import deliver, eventually, sha256, text_pdf, work

SECRET = text_pdf(INVOICE)


def test_the_command_previews_then_leaves_a_receipt_and_refuses_the_bytes_until_allowed(inbox, home, capsys):
    unpacked(content := zip_of({"a": SECRET, "b": PEARS}), inbox)
    with pytest.raises(CommandError, match="--yes"):
        call_command("erase", sha256(SECRET)[:8], "--reason", "asked")
    assert f"{sha256(content)[:12]} in inbox: a container of it" in capsys.readouterr().out
    assert (Document.objects.count(), ErasureReceipt.objects.count(), ledger.content()) == (3, 0, b"")

    call_command("erase", sha256(SECRET), "--reason", "asked", "--yes")
    [entry] = ledger.parse(ledger.content())
    assert (entry.sha256, entry.reason, entry.token) == (sha256(SECRET), "asked", ErasureReceipt.objects.get().token)
    with pytest.raises(CommandError, match="No document"):
        call_command("erase", sha256(SECRET), "--reason", "asked", "--yes")
    again = deliver(SECRET, Collection.objects.create(name="other"), f"{MARKER}.pdf", sender=MARKER)
    assert (again.refusal, again.file_name, everything_of_the_marker(home)) == (ERASED, f"{MARKER}.pdf", set())

    call_command("erase", sha256(SECRET)[:8], "--allow")
    assert deliver(SECRET, inbox).filing
    assert erasure.replay_ledger() == 0


def test_erased_bytes_in_any_container_are_refused_and_the_container_is_not_kept(inbox, home):
    batch = joined(SECRET, barcode_sheet(), LETTER)
    invoice, letter = unpacked(batch, inbox).values()
    erasure.erase(invoice.sha256, "asked")
    mail = mail_of(MARKER, {f"{MARKER}.zip": zip_of({f"{MARKER}.pdf": batch, "pears.pdf": PEARS})}, subject=MARKER)
    arrival = deliver(mail.as_bytes(), inbox, f"{MARKER}.eml")
    work()
    assert everything_of_the_marker(home) == set()
    assert set(Document.objects.values_list("pk", flat=True)) == {letter.sha256, sha256(PEARS)}
    assert [part.refusal for part in parts.outcomes(arrival)] == [ERASED, "", ""]


def test_process_and_the_watch_folder_keep_no_erased_bytes(docpipe, inbox, home, tmp_path_factory):
    erasure.erase(deliver(SECRET, inbox).sha256, "asked")
    inputs = tmp_path_factory.mktemp("inputs")
    (home / "inbox").mkdir(exist_ok=True)
    for folder in (inputs, home / "inbox"):
        (folder / f"{MARKER}.pdf").write_bytes(SECRET)
        (folder / f"{MARKER}.zip").write_bytes(zip_of({"a": SECRET, "b": PEARS}))
    printed = [(line["file"][-3:], line["status"]) for line in docpipe.process(inputs, status=1)]
    assert printed == [("pdf", "refused"), ("zip", "refused"), ("zip", "accepted")]
    watch = Watch(WatchFolder(path=home / "inbox", quiet_seconds=0.001))
    eventually(lambda: watch.look() or work() or not list((home / "inbox").iterdir()))
    assert everything_of_the_marker(home) == set()


def test_a_hold_on_a_document_its_part_or_its_container_blocks_every_way(inbox, home, member, client):
    content = zip_of({"a": SECRET, "b": PEARS})
    filing, api, officer = unpacked(content, inbox)["a"].filing, Caller("privacy"), member("admin")
    client.force_login(officer)
    for held in (filing, Filing.objects.get(document=sha256(content))):
        holds.set_hold(held, "litigation", user=officer)
        for hash_ in (filing.document_id, sha256(content)):
            with pytest.raises(CommandError, match="legal hold"):
                call_command("erase", hash_, "--reason", "asked", "--yes")
            answer = api.delete(f"/documents/{hash_}")
            assert (answer.status_code, "legal hold" in answer.json()["detail"]) == (409, True)
        selection = {"action": "delete_documents", "_selected_action": [filing.document_id]}
        for path, form in [
            ("/admin/documents/document/", selection),
            ("/admin/documents/document/", selection | {"confirmed": "yes"}),
            (f"/privacy/documents/{filing.pk}/", {"action": "erase", "reason": "asked"}),
        ]:
            assert "under a legal hold" in client.post(path, form, follow=True).text
        holds.set_hold(held, "", user=officer)
    assert (len(list(home.rglob("original"))), Arrival.objects.count(), ledger.content()) == (3, 3, b"")
    assert api.delete(f"/documents/{filing.document_id}?reason=Article+17").status_code == 204
    assert ErasureReceipt.objects.values_list("actor", "reason", "collection").get() == (
        "privacy",
        "Article 17",
        "inbox",
    )


def test_erasing_a_part_waits_until_the_other_parts_are_out_of_its_container(inbox, monkeypatch):
    deliver(zip_of({"a": SECRET, "b": PEARS}), inbox)
    deliver_piece, refusals = unpack._deliver, []

    def and_someone_erases(*arguments):
        deliver_piece(*arguments)
        with pytest.raises(erasure.Blocked, match="other parts") as refusal:
            erasure.erase(sha256(SECRET), "asked")
        refusals.append(refusal)

    monkeypatch.setattr(unpack, "_deliver", and_someone_erases)
    work()
    assert erasure.erase(sha256(SECRET), "asked")
    assert (len(refusals), Document.objects.get().pk) == (2, sha256(PEARS))


def test_a_container_is_restricted_while_any_of_its_parts_is(inbox):
    first, second = (part.filing for part in unpacked(zip_of({"a": SECRET, "b": PEARS}), inbox).values())
    for filing, is_restricted, in_use in [(first, True, 1), (second, True, 0), (first, False, 1), (second, False, 3)]:
        restrictions.set_restricted(filing, is_restricted, user=None)
        assert Filing.objects.in_use().count() == in_use


def test_an_erasure_in_one_collection_bars_only_that_one(inbox, member, client):
    other = Collection.objects.create(name="other")
    erasure.erase(deliver(SECRET, inbox).sha256, "asked", inbox)
    assert [bool(deliver(SECRET, each).filing) for each in (inbox, other)] == [False, True]
    client.force_login(member("privacy"))
    client.post(f"/privacy/erasures/{ErasureReceipt.objects.get().pk}/allow/")
    assert deliver(SECRET, inbox).filing


def test_a_voucher_that_was_handed_over_needs_a_retention_decision(inbox):
    filing = filed(inbox, seller_name="Lindenhof", gross_total="10.00")
    assert hand_over(inbox)
    with pytest.raises(erasure.Blocked, match="no retention decision"):
        erasure.erase(filing.document_id, "asked")
    Retention.objects.create(collection=inbox, months=96, from_year_end=True, is_minimum=True)
    with pytest.raises(erasure.Blocked, match=f"kept until {timezone.localdate().year + 8}-12-31"):
        erasure.erase(filing.document_id, "asked")
    Filing.objects.update(created_at=timezone.now() - timedelta(days=9 * 366))
    assert erasure.erase(filing.document_id, "asked")


def test_an_erasure_that_dies_between_ledger_and_commit_is_finished(inbox, home, monkeypatch):
    deliver(SECRET, inbox, MARKER)
    ledger.path().write_text('{"token": "torn by an earlier crash')
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(erasure, "remove_files", lambda _: exit())
        erasure.erase(sha256(SECRET), "asked")
    assert Document.objects.exists()
    assert (erasure.replay_ledger(), erasure.replay_ledger(), everything_of_the_marker(home)) == (1, 0, set())
    assert json.loads(ledger.content().splitlines()[1])["token"] == str(ErasureReceipt.objects.get().token)


def test_the_covering_mail_of_a_held_document_does_not_go_with_another_attachment(inbox):
    attached = unpacked(mail_of(attachments={"a": SECRET, "b": PEARS}), inbox)
    holds.set_hold(attached["b"].filing, "litigation", user=None)
    with pytest.raises(erasure.Blocked, match="covering mail"):
        erasure.erase(sha256(SECRET), "asked")


def test_holds_restrictions_and_erasures_are_each_recorded_once(inbox, home, member):
    filing, officer = deliver(SECRET, inbox).filing, member("privacy")
    holds.set_hold(filing, MARKER, user=officer)
    for _ in range(2):
        holds.set_hold(filing, "", user=officer)
        restrictions.set_restricted(filing, True, user=officer)
    erasure.erase(filing.document_id, "asked", user=officer)
    kinds = ["held", "released", "restricted", "erased"]
    assert list(Act.objects.order_by("pk").values_list("actor", "kind")) == [("privacy", kind) for kind in kinds]
    assert (Access.objects.count(), everything_of_the_marker(home)) == (0, set())


@pytest.mark.parametrize("keeps_the_original", [False, True])
def test_a_moved_or_copied_home_erases_its_own_refused_copy(inbox, home, settings, keeps_the_original):
    (home / "inbox").mkdir()
    (home / "inbox/letter.txt").write_text(MARKER * 2)
    watch = Watch(WatchFolder(path=home / "inbox", quiet_seconds=0.001))
    eventually(lambda: watch.look() or (home / "inbox/_refused").exists())
    settings.HOME = home.with_name("elsewhere")
    (shutil.copytree if keeps_the_original else shutil.move)(home / "inbox", settings.HOME / "inbox")
    erasure.erase(sha256(MARKER.encode() * 2), "asked")
    assert list((settings.HOME / "inbox/_refused").iterdir()) == []
    assert (home / "inbox/_refused/letter.txt").exists() == keeps_the_original


def test_the_refused_copy_is_found_in_a_watch_folder_that_has_moved(inbox, settings, tmp_path):
    (share := tmp_path / "share").mkdir()
    (share / "letter.txt").write_text(MARKER * 2)
    watch = Watch(WatchFolder(path=share, quiet_seconds=0.001))
    eventually(lambda: watch.look() or (share / "_refused").exists())
    settings.WATCH_FOLDERS = [WatchFolder(path=share.rename(tmp_path / "mounted"))]
    erasure.erase(sha256(MARKER.encode() * 2), "asked")
    assert list((tmp_path / "mounted/_refused").iterdir()) == []
