import json

import pytest

from extraction.labels import LabelError, read_truth, same_value
from prompts.fields import Kind
from tests.extraction.forms import INVOICE


@pytest.mark.parametrize(
    ("kind", "value", "label", "same"),
    [
        (Kind.AMOUNT, "119.00", 119, True),
        (Kind.AMOUNT, "-119.00", "119.00", False),
        (Kind.IDENTIFIER, "re 2026/7", "RE-2026-7", True),
        (Kind.IDENTIFIER, "RE-2026-0000007", "RE-2026-0000008", False),
        (Kind.NAME, "Falkner Elektr0 GmbH", "FALKNER ELEKTRO GMBH", True),
        (Kind.NAME, "Falkner", "Falkner Elektro GmbH", False),
        (Kind.DATE, None, None, True),
        (Kind.NAME, "", None, False),
    ],
)
def test_whether_a_value_is_its_label(kind, value, label, same):
    assert same_value(kind, value, label) is same


def line(**fields):
    return json.dumps({"file": "a.pdf", "schema": "invoice", "fields": fields})


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("{secret", "Invalid JSON"),
        ('{"fields": {}}', "file: Field required"),
        ('{"file": "b.pdf"}', "there is no file b.pdf"),
        ('{"file": "a.pdf", "schema": "memo"}', "there is no schema memo"),
        (line(colour="secret"), "no field colour"),
        (line(issue_date="secret"), "issue_date must be a date"),
        (line(gross_total="1,50"), "gross_total must be a number"),
        (line(document_type="secret"), "document_type must be invoice or credit_note"),
        (line(line_items="secret"), "line_items must be a list"),
        (line(line_items=[{"amount": "secret"}]), "amount must be a number"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, bad, cause):
    (tmp_path / "a.pdf").touch()
    (tmp_path / "truth.jsonl").write_text(f"{line(gross_total='1.50', iban=None)}\n\n{bad}\n")
    with pytest.raises(LabelError, match=f"truth.jsonl, line 3: .*{cause}") as raised:
        read_truth(tmp_path, {"invoice": INVOICE})
    assert "secret" not in str(raised.value).removeprefix(str(tmp_path))


def test_a_folder_without_labels_is_a_clear_error(tmp_path):
    with pytest.raises(LabelError, match="No such file"):
        read_truth(tmp_path)
