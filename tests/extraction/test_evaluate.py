import json

import pytest

from documents.models import Document, Job
from extraction import schemas
from extraction.evaluation.scoring import RouteResult, Scorecard
from extraction.findings import Finding, JudgedValue
from extraction.models import Record
from extraction.records.corrections import correct
from extraction.training.generator.sample import sample_invoice
from tests import scripts
from tests.support import processed

BLIND = 'routes = [{name = "today", trial = "blind", trial_share = 1}, {name = "blind", ocr = "b", text_layer = false}]'


def value(field, text, confidence, **place):
    return JudgedValue(field=field, value=text, confidence=confidence, accepted=confidence > 0.9, **place)


def test_each_figure_counts_what_it_says():
    invoice, card = schemas.named("invoice"), Scorecard()
    rows = [value("line_items", amount, 1, row=row, column="amount") for row, amount in enumerate(["5", "5", "7"])]
    first = [value("gross_total", "10.0", 1), value("iban", None, 1), value("invoice_number", "8", 0.5), *rows]
    labels = {"gross_total": "10.00", "iban": "DE02", "invoice_number": "9", "line_items": [{"amount": "5.00"}]}
    card.add(RouteResult(invoice, first, hands_off=True, pages=4, seconds=1), invoice, labels)
    card.add(RouteResult(None, [], hands_off=False), invoice, {"gross_total": "3"})
    assert card.overall() == {
        "documents": 2,
        "right_schema": 0.5,
        "labels": 4,
        "precision": 0.5,
        "recall": 0.25,
        "accepted": 0.5,
        "wrong_accepted": 0.5,
        "calibration_error": 0.375,
        "hands_off": 0.5,
        "wrong_hands_off": 1,
        "seconds_per_page": 0.25,
    }
    rows = card.by_field()["invoice.line_items"]
    assert (rows["precision"], rows["recall"]) == (pytest.approx(1 / 3, abs=1e-3), 1)


def test_two_routes_are_scored_on_a_folder_and_nothing_is_stored(docpipe, tmp_path):
    docpipe.configure(BLIND + scripts.appliance(docpipe, "b"))
    (tmp_path / "a.pdf").write_bytes(sample_invoice())
    labels = {"gross_total": "2023.00", "invoice_number": "something else"}
    (tmp_path / "truth.jsonl").write_text(json.dumps({"file": "a.pdf", "schema": "invoice", "fields": labels}))
    arguments = "--route", "default", "--route", "blind", "--plot", tmp_path / "plot.png", "--json"
    scores = json.loads(docpipe.run("evaluate", tmp_path, *arguments).stdout)
    assert (scores["default"]["recall"], scores["blind"]["recall"]) == (0.5, 0)
    assert scores["default"]["fields"]["invoice.gross_total"]["precision"] == 1
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert not Document.objects.exists()


def test_corrections_are_the_truth_without_a_folder(docpipe, inbox, member):
    assert "nothing to score against" in docpipe.run("evaluate", status=1).stderr
    settled = [Finding(field="gross_total", value="2023.00"), Finding(field="seller_name", value="Someone Else")]
    correct(processed(sample_invoice(), inbox), settled, user=member("reviewer"))
    counts = Record.objects.count(), Job.objects.count()
    lines = [line.split() for line in docpipe.run("evaluate", COLUMNS="200").stdout.splitlines()]
    assert ["invoice.seller_name", "1", "0.000", "0.000"] in [line[:4] for line in lines]
    assert ["invoice.gross_total", "1", "1.000", "1.000"] in [line[:4] for line in lines]
    assert (Record.objects.count(), Job.objects.count()) == counts


def test_a_trial_is_compared_with_the_current_records(docpipe, tmp_path, member):
    docpipe.configure(BLIND + scripts.appliance(docpipe, "b"))
    (tmp_path / "a.pdf").write_bytes(sample_invoice())
    docpipe.process(tmp_path / "a.pdf", "--schema", "invoice")
    filing = Document.objects.get().filings.get()
    correct(filing, [Finding(field="gross_total", value="2023.00")], user=member("reviewer"))
    compared = json.loads(docpipe.run("compare", "blind", "--json").stdout)
    assert (compared["documents"], compared["differences"]["invoice.gross_total"]) == (1, 1)
    assert [compared["settled"][side]["fields"]["invoice.gross_total"]["recall"] for side in ("current", "blind")] == [
        1,
        0,
    ]
    assert "invoice.gross_total" in docpipe.run("compare", "blind").stdout
