import io
import json
import os
import zipfile

import pytest
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.utils import timezone

from booking.handovers.making import hand_over
from documents.jobs import queue
from documents.models import Document, Filing
from documents.pipeline import page_images
from documents.pipeline.ingest import ERASED
from documents.storage import files
from extraction.findings import Finding
from extraction.records.corrections import correct
from operations.backup import saving
from privacy import erasure, holds, ledger
from privacy.models import Request, Retention
from tests.api.conftest import Caller
from tests.filed import filed
from tests.packing import mail_of, unpacked
from tests.privacy.test_erasure import INVOICE, LETTER, MARKER, PEARS, everything_of_the_marker
from tests.support import Docpipe, deliver, sha256, text_pdf


def hashes():
    return set(Document.objects.values_list("pk", flat=True))


def stored(home):
    return {path.parent.name for path in home.rglob("original")}


def test_what_went_through_every_feature_leaves_nothing_even_after_a_restore(inbox, home, member, client, tmp_path):
    secret, administrator, api = text_pdf(INVOICE), member("admin"), Caller("auditor")
    mail = mail_of(MARKER, {f"{MARKER}.pdf": secret, "pears.pdf": PEARS}, subject=MARKER)
    filing = unpacked(mail, inbox, f"{MARKER}.eml", schema="invoice")[f"{MARKER}.pdf"].filing
    doubted = filing.records.get().current_values.filter(accepted=False, row=None).exclude(field="seller_name")
    confirmed = [Finding(field=value.field, value=value.value) for value in doubted]
    correct(filing, [Finding(field="seller_name", value=f"{MARKER} AG"), *confirmed], user=administrator)
    page_images.open_image(filing.document, 1, rotation=0, width=400).close()
    assert hand_over(inbox)
    for path in (f"/search?q={MARKER}", "/export", "/events"):
        assert filing.document_id in api.get(path).getvalue().decode()
    client.force_login(administrator)
    url = client.post("/privacy/", {"received_on": timezone.localdate(), "terms": MARKER}).url
    for action in ("export", "restrict"):
        client.post(f"{url}act/", {"action": action, "filing": [filing.pk]}).getvalue()
    client.post(f"{url}close/")
    holds.set_hold(filing, MARKER, user=administrator)
    expected = {"arrivals", "transcripts", "correction_history", "search_entries", "voucher_versions", "legal_holds"}
    assert expected <= everything_of_the_marker(home)
    call_command("backup", tmp_path / "older")

    holds.set_hold(filing, "", user=administrator)
    Retention.objects.create(collection=inbox)
    call_command("erase", filing.document_id, "--reason", "Article 17", "--yes")
    assert everything_of_the_marker(home) == set()
    deliver(LETTER, inbox)

    call_command("restore", tmp_path / "older", "--yes")
    assert everything_of_the_marker(home) == set()
    assert hashes() == stored(home) == {sha256(PEARS)}
    assert (deliver(secret, inbox).refusal, Request.objects.count(), Retention.objects.count()) == (ERASED, 1, 0)


def test_a_backup_is_whole_though_documents_come_and_go_while_it_is_written(inbox, home, tmp_path, monkeypatch):
    stays, erased, expired = (filed(inbox, f"Letter {number}").document_id for number in range(3))
    add_database = saving._add_database

    def and_work_goes_on(backup):
        dumped = add_database(backup)
        erasure.erase(erased, "asked")
        erasure.erase(expired, "expired", bars_return=False)
        deliver(LETTER, inbox)
        return dumped

    monkeypatch.setattr(saving, "_add_database", and_work_goes_on)
    call_command("backup", tmp_path / "backup")
    assert (tmp_path / "backup").stat().st_mode & 0o077 == 0
    ledger.path().unlink()
    call_command("restore", tmp_path / "backup", "--yes")
    assert hashes() == stored(home) == {stays}
    assert [entry.sha256 for entry in ledger.parse(ledger.content())] == [erased]


def test_a_restore_that_cannot_succeed_changes_nothing(inbox, home, tmp_path):
    old = filed(inbox, "An old letter").document_id
    call_command("backup", tmp_path / "good")
    erasure.erase(old, "expired", bars_return=False)
    present = deliver(LETTER, inbox).sha256
    files.store(rowless := sha256(PEARS), files.ORIGINAL, io.BytesIO(PEARS))

    def spoilt(ending, change):
        with zipfile.ZipFile(tmp_path / "good") as good, zipfile.ZipFile(tmp_path / "bad", "w") as bad:
            for name in good.namelist():
                bad.writestr(name, change(good.read(name)) if name.endswith(ending) else good.read(name))
        return (tmp_path / "bad").read_bytes()

    for content, message in [
        ((tmp_path / "good").read_bytes()[:-30], "damaged"),
        (spoilt("sql", bytes).replace(b"An old letter", b"An odd letter"), "damaged"),
        (spoilt("sql", lambda dump: dump + b"SELECT 1/0;"), "division by zero"),
        (spoilt("original", lambda pdf: pdf + b" "), "other bytes"),
        (spoilt("manifest.json", lambda text: text.replace(b"0001_initial", b"0099_later")), "newer docpipe"),
    ]:
        (tmp_path / "bad").write_bytes(content)
        with pytest.raises(CommandError, match=message):
            call_command("restore", tmp_path / "bad", "--yes")
        assert (hashes(), stored(home)) == ({present}, {present, rowless})
    with pytest.raises(CommandError, match="--yes"):
        call_command("restore", tmp_path / "good")
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s, 1)", [queue.WORKER_LOCKS])
        with pytest.raises(CommandError, match="Stop"):
            call_command("restore", tmp_path / "good", "--yes")
        cursor.execute("SELECT pg_advisory_unlock_all()")
    assert Filing.objects.get().document_id == present


def test_a_backup_comes_back_in_a_new_home_with_the_first_ones_ledger(inbox, home, tmp_path, settings):
    kept, erased = (filed(inbox, f"Letter {number}", seller_name="Lindenhof").document_id for number in range(2))
    (home / "docpipe.toml").write_text('time_zone = "Europe/Berlin"')
    (home / "model").mkdir()
    (home / "model" / "ranker.npz").write_bytes(b"trained")
    call_command("backup", tmp_path / "backup")
    erasure.erase(erased, "asked")
    elsewhere = Docpipe(settings.CONFIG.home.with_name("restored"), os.environ)
    printed = elsewhere.run("restore", tmp_path / "backup", "--yes", "--ledger", ledger.path()).stdout
    assert "Documents: 1. Erased again: 1." in printed
    assert json.loads(elsewhere.run("show", kept, "--json").stdout)["fields"]["seller_name"]["value"] == "Lindenhof"
    assert stored(elsewhere.home / "files") == {kept}
    assert [path.name for path in elsewhere.home.glob("docpipe.toml*")] == ["docpipe.toml.restored"]
    assert (elsewhere.home / "model" / "ranker.npz").read_bytes() == b"trained"


def test_whoever_read_the_views_before_a_restore_still_can(inbox, tmp_path):
    call_command("backup", tmp_path / "backup")
    connection.cursor().execute("CREATE ROLE ledger_import; GRANT SELECT ON invoice_rows TO ledger_import")
    call_command("restore", tmp_path / "backup", "--yes")
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL ROLE ledger_import")
        cursor.execute("SELECT count(*), has_table_privilege('transcripts', 'SELECT') FROM invoice_rows")
        assert cursor.fetchone() == (0, False)
    connection.cursor().execute("DROP OWNED BY ledger_import; DROP ROLE ledger_import")
