"""A schema made from docs/integrators/schemas.md alone."""

import re
from pathlib import Path

import pytest

from documents.appliances.protocol import Failure
from extraction.appliances.builtin import BuiltIn
from extraction.findings import Dossier, Finding
from extraction.learning.lessons import learn
from prompts.catalog import find_schemas, load_schema
from tests.extraction.forms import pages_of, read

MANUAL = Path(__file__).parents[2] / "docs/integrators/schemas.md"
ORDER = """
# Juniper Bakery Ltd
7 Mill Lane
Leeds LS1 2AB

# Purchase Order

Supplier: | Order No.: PO-5521
Harbour Tools Ltd | Order date: 2 March 2026
12 Quay Street | Delivery date: 16 March 2026
Bristol BS1 4DJ | Account: 99120

Description | Quantity | Unit price | Amount
Dough scraper | 4 | 10.00 | 40.00
Oven glove | 3 | 20.00 | 60.00

. | . | Total | £100.00
"""
EXPECTED = {
    "order_number": "PO-5521",
    "order_date": "2026-03-02",
    "delivery_date": "2026-03-16",
    "supplier": "Harbour Tools Ltd",
    "currency": "GBP",
    "total": "100.00",
}


@pytest.fixture
def folder(tmp_path):
    for name, text in re.findall(
        r"`(purchase_order/[\w.]+)`:\n\n```\w+\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL
    ):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / "purchase_order"


def extract(folder, text, lessons=()):
    dossier = Dossier(pages=pages_of(text), schemas=find_schemas([folder.parent]), lessons=list(lessons))
    extraction = BuiltIn({}).extract(dossier)
    assert extraction.schema_name == "purchase_order"
    return {finding.field if finding.row is None else finding.place: finding.value for finding in extraction.findings}


def test_field_names_and_types_are_enough(folder):
    (folder / "labels.toml").unlink()
    values = extract(folder, ORDER)
    assert EXPECTED.items() <= values.items()
    assert [values["items", row, "amount"] for row in (0, 1)] == ["40.00", "60.00"]


def test_labels_add_other_words(folder):
    text = ORDER.replace("Order No.", "PO #").replace("Delivery date", "Required by").replace("Supplier", "Vendor")
    assert EXPECTED.items() <= extract(folder, text).items()


def test_clearly_labelled_values_are_accepted(folder):
    fields, problems = read(ORDER, load_schema(folder))
    assert not problems and all(fields[name].accepted for name in ("order_number", "order_date", "total"))


def test_a_correction_adds_a_word_for_that_issuer(folder):
    text = ORDER.replace("Delivery date", "Dock slot")
    lesson = learn(load_schema(folder), pages_of(text), [Finding(field="delivery_date", value="2026-03-16")])
    assert extract(folder, text.replace("16 March", "23 March"), [lesson])["delivery_date"] == "2026-03-23"


def test_its_check_sends_a_document_to_review(folder):
    problems = read(ORDER.replace("16 March", "1 March"), load_schema(folder))[1]
    assert problems == ["delivery is wanted before the order was placed"]


@pytest.mark.parametrize(
    ("labels", "cause"),
    [("[fields.colour]", "no field colour"), ("[fields.total]\nlables = 'sum'", "lables"), ("[", "labels.toml")],
)
def test_bad_labels_are_a_clear_error(folder, labels, cause):
    (folder / "labels.toml").write_text(labels)
    with pytest.raises(Failure, match=cause):
        extract(folder, ORDER)
