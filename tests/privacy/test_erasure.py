"""Deleting a document leaves nothing of it. Tables and files are discovered, so new ones are covered too."""

import pytest
from django.db import connection
from psycopg import sql

from documents.intake.folders import Watch
from documents.intake.sources import WatchFolder
from documents.models import Arrival, Collection, Document, Event, Filing
from documents.pipeline import page_images, parts, shredding, steps
from extraction.findings import Finding
from extraction.records.corrections import correct
from privacy import erasure
from tests.packing import barcode_sheet, joined, locked, mail_of, unpacked, word_file, word_paragraph, zip_of
from tests.support import deliver, eventually, processed, scan_of, sha256, text_pdf, work

MARKER = "Quixotzebra"
INVOICE = f"""{MARKER} Trading GmbH
Invoice
Invoice number: {MARKER}-77
Invoice date: 16 March 2026
Bill to: {MARKER} Logistics Ltd
Net total: 100.00 EUR
VAT 19%: 19.00 EUR
Total: 119.00 EUR"""
LETTER, PEARS = text_pdf("A letter about apples"), text_pdf("A letter about pears")


def places_with(marker, folders):
    """Every table and file that holds the marker, in any case, and every file named by it."""
    found = set()
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT relname FROM pg_class WHERE relkind IN ('r', 'm') AND relnamespace = 'public'::regnamespace"
        )
        for (table,) in cursor.fetchall():
            query = sql.SQL("SELECT FROM {} t WHERE t::text ILIKE %s OR t::text LIKE %s").format(sql.Identifier(table))
            cursor.execute(query, [f"%{marker}%", f"%{marker.encode().hex()}%"])
            found |= {table} if cursor.rowcount else set()
    for path in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        if marker.lower() in str(path).lower() or marker.lower().encode() in path.read_bytes().lower():
            found.add(str(path))
    return found


def test_a_deleted_document_is_in_no_table_file_or_log(docpipe, member, client, tmp_path, tmp_path_factory, settings):
    inputs = tmp_path_factory.mktemp("inputs")
    contents = {"pdf": text_pdf(INVOICE), "png": scan_of(text_pdf(INVOICE)), "txt": MARKER.encode()}
    contents["broken.pdf"] = b"%PDF-1.7\n" + MARKER.encode()
    for suffix, content in contents.items():
        (inputs / f"{MARKER}.{suffix}").write_bytes(content)
    (tmp_path / "tmp").mkdir()
    printed = docpipe.run("process", inputs, "--json", "--schema=invoice", status=1, TMPDIR=str(tmp_path / "tmp"))
    (tmp_path / "stderr.log").write_text(printed.stderr)

    administrator = member("admin")
    client.force_login(administrator)
    for filing in Filing.objects.filter(records__isnull=False):
        for value in (f"{MARKER} AG", f"{MARKER} SE"):
            correct(filing, [Finding(field="seller_name", value=value)], user=administrator)
        page_images.open_image(filing.document, 1, rotation=0, width=400).close()
        steps.reprocess(filing, read=True)
    work()
    before = places_with(MARKER, [tmp_path])
    assert {"arrivals", "transcripts", "record_values", "corrections", "correction_history"} <= before
    assert any(place.endswith("original") for place in before)

    selection = {"action": "delete_documents", "_selected_action": [sha256(contents["pdf"])], "confirmed": "yes"}
    client.post("/admin/documents/document/", selection)
    assert [not erasure.erase(sha256(content), "asked") for content in contents.values()] == [True, False, False, False]

    assert places_with(MARKER, [tmp_path]) == set()
    assert MARKER not in (settings.CLUSTER.folder / "server.log").read_text()
    assert not [path for name in ("files", "scratch") for path in (docpipe.home / name).rglob("*") if path.is_file()]
    assert Event.objects.filter(kind="deleted").count() == 3


def test_files_go_even_if_the_deleting_process_dies_after_the_commit(inbox, home, monkeypatch):
    arrival = deliver(text_pdf(INVOICE), inbox)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(shredding, "shred", lambda _: exit())
        erasure.erase(arrival.sha256, "asked")
    assert not Document.objects.exists()
    assert list(home.rglob("original"))
    work()
    assert not list(home.rglob("original"))


def test_a_late_shredding_spares_bytes_that_arrived_again(inbox, home):
    content = text_pdf(INVOICE)
    erasure.erase(deliver(content, inbox).sha256, "expired", bars_return=False)
    deliver(content, inbox)
    work()
    assert [path.read_bytes() for path in home.rglob("original")] == [content]


def everything_of_the_marker(home):
    """The hash names a document's folder, so this finds files whose content is packed or encoded too."""
    stored = {path.parent.name for path in (home / "files").rglob("*") if path.is_file()}
    return places_with(MARKER, [home]) | (stored - set(Document.objects.values_list("pk", flat=True)))


def test_every_container_of_a_deleted_document_goes_and_its_other_parts_stay(inbox, home):
    batch = joined(text_pdf(INVOICE), barcode_sheet(), LETTER)
    mail = mail_of(MARKER, {f"{MARKER}.zip": zip_of({f"{MARKER}.pdf": batch, "pears.pdf": PEARS})}, subject=MARKER)
    mail.replace_header("From", f"{MARKER}@example.com")
    invoice, *others = unpacked(mail, inbox, f"{MARKER}.eml").values()
    unpacked(zip_of({"a": mail.as_bytes()}), Collection.objects.create(name="other"))
    assert {"arrivals", "transcripts"} <= everything_of_the_marker(home)

    assert erasure.erase(invoice.sha256, "asked")
    assert everything_of_the_marker(home) == set()
    assert set(Document.objects.values_list("pk", flat=True)) == {other.sha256 for other in others}
    assert sorted(Arrival.objects.values_list("file_name", flat=True)) == ["page 3.pdf"] * 2 + ["pears.pdf"] * 2


def test_a_deleted_container_takes_the_parts_that_came_only_in_it(inbox, home):
    content = zip_of({MARKER: word_file(word_paragraph(MARKER)), f"{MARKER}.txt": MARKER, f"{MARKER}.pdf": PEARS})
    unpacked(content, inbox)
    deliver(PEARS, inbox)
    assert erasure.erase(sha256(content), "asked")
    assert everything_of_the_marker(home) == set()
    assert Document.objects.get().pk == Arrival.objects.get().sha256 == sha256(PEARS)


def test_a_password_is_stored_nowhere_and_the_unlocked_copy_goes_with_the_locked(inbox, home, caplog):
    filing = processed(locked(text_pdf(INVOICE), "Xylophonist"), inbox)
    parts.unlock(filing, "Xylophonist", user=None)
    work()
    assert not places_with("Xylophonist", [home])
    assert "Xylophonist" not in caplog.text
    erasure.erase(parts.filings_in(filing).get().document_id, "asked")
    assert (everything_of_the_marker(home), Document.objects.count()) == (set(), 0)


def test_the_copies_in_a_watch_folder_go_too(inbox, home):
    (home / "inbox").mkdir()
    contents = {f"{MARKER}.txt": MARKER.encode() * 2, f"{MARKER}.zip": zip_of({"a": PEARS}), "b.pdf": text_pdf(INVOICE)}
    for name, content in contents.items():
        (home / "inbox" / name).write_bytes(content)
    watch = Watch(WatchFolder(path=home / "inbox", quiet_seconds=0.001))
    eventually(lambda: watch.look() or (home / "inbox/_refused").exists())
    work()
    for content in (MARKER.encode() * 2, PEARS, contents["b.pdf"]):
        erasure.erase(sha256(content), "asked")
    assert everything_of_the_marker(home) == set()
    assert not [path for path in (home / "inbox").rglob("*") if path.is_file()]


def test_deleting_from_one_collection_leaves_the_other_whole(inbox, home):
    content = zip_of({"a": text_pdf(INVOICE), "b": PEARS})
    first, second = (unpacked(content, each)["a"].filing for each in (inbox, Collection.objects.create(name="other")))
    erasure.erase(first.document_id, "asked", first.collection)
    assert [Filing.objects.filter(collection=each.collection).count() for each in (first, second)] == [1, 3]
    erasure.erase(second.document_id, "asked", second.collection)
    assert (everything_of_the_marker(home), Document.objects.get().pk) == (set(), sha256(PEARS))
