import json

import pytest

from documents.models import Arrival, Job, Transcript
from extraction.models import Record
from extraction.training.generator.sample import sample_invoice
from tests import scripts
from tests.support import picture, scan_of, sha256, text_pdf

LEAF = {"value", "confidence", "accepted", "quote", "page", "box"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "in" / "scans").mkdir(parents=True)
    return tmp_path / "in"


def test_a_folder_becomes_rows_and_a_second_run_reads_nothing(docpipe, folder):
    invoice = sample_invoice()
    inputs = {"a.pdf": invoice, "notes.txt": b"call Monday", "scans/b.png": scan_of(invoice, dpi=200), ".hidden": b""}
    for name, content in inputs.items():
        (folder / name).write_bytes(content)
    docpipe.process(folder / "a.pdf")  # First, so that its scan is the one that waits as a duplicate.
    digital, note, scan = first_run = docpipe.process(folder, "--markdown", status=1)

    assert (note["status"], note["file"]) == ("refused", str(folder / "notes.txt"))
    assert (digital["status"], digital["sha256"], digital["pages"]) == ("accepted", sha256(invoice), 1)
    assert digital["ocr_model"] != scan["ocr_model"]
    for result in (digital, scan):
        total, rows = result["fields"]["gross_total"], result["fields"]["line_items"]
        assert (result["schema"], total["value"], total["page"], len(total["box"])) == ("invoice", "2023.00", 1, 4)
        assert len(rows) == 3
        assert all(set(leaf) == LEAF for leaf in [total, *rows[0].values()])
        assert "INV-2026-0142" in result["markdown"]

    query = f"""SELECT gross_total + 1, issue_date + 1, d.media_type, v.page, i.extraction_model FROM invoice_rows i
                JOIN documents d USING (sha256) JOIN current_values v USING (record_id)
                WHERE v.field = 'gross_total' AND sha256 = '{digital["sha256"]}'"""
    row = docpipe.run("dbshell", "--", "-Atc", query).stdout
    assert row == f"2024.00|2026-03-17|application/pdf|1|{digital['extraction_model']}\n"

    counts = [model.objects.count() for model in (Job, Transcript, Record)]
    assert docpipe.process(folder, "--markdown", status=1) == first_run
    assert [model.objects.count() for model in (Job, Transcript, Record)] == counts
    assert Arrival.objects.count() == 7
    assert {name: (folder / name).read_bytes() for name in inputs} == inputs

    assert json.loads(docpipe.run("show", digital["sha256"], "--json", "--markdown").stdout) == digital
    assert "No document" in docpipe.run("show", "0" * 64, status=1).stderr


def test_tables_show_names_as_text(docpipe, folder):
    (folder / "[red]a\x1b[2J.pdf").write_bytes(sample_invoice())
    one = docpipe.run("process", folder, COLUMNS="300").stdout
    for number in range(3):
        (folder / f"{number}.pdf").write_bytes(text_pdf(f"A note about garden party number {number}."))
    many = docpipe.run("process", folder, COLUMNS="300").stdout
    for printed in (one, many):
        assert "[red]a\ufffd[2J.pdf" in printed
        assert "2023.00" in printed
    assert "4 accepted" in many


def test_a_schema_that_is_named_replaces_the_detected_one_without_a_second_reading(docpipe, folder):
    (folder / "a.pdf").write_bytes(text_pdf("A note about the garden party."))
    assert docpipe.process(folder)[0]["schema"] is None
    [forced] = docpipe.process(folder, "--schema", "receipt")
    assert (forced["schema"], forced["status"]) == ("receipt", "review")
    assert Transcript.objects.count() == Job.objects.for_people().open().count() == 1


def test_a_broken_ocr_command_fails_with_its_cause_and_the_next_run_recovers(docpipe, folder):
    (folder / "a.png").write_bytes(picture(1))
    [failed] = docpipe.process(folder, status=1, DOCPIPE_OCR="sh -c 'echo no licence file >&2; exit 7'")
    assert failed["status"] == "failed"
    assert "status 7 as it started. no licence file" in failed["reason"]
    scripts.use(docpipe)
    assert docpipe.process(folder)[0]["ocr_model"] == "scripted"


def test_help_and_version_are_docpipes_own(docpipe):
    listed = docpipe.run("--help").stdout
    assert "Read files or folders into rows" in listed and "createsuperuser" in listed and "startproject" not in listed
    assert docpipe.run("--version").stdout.startswith("docpipe 0.")
