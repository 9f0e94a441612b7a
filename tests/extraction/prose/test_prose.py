import json
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.appliances.results import PageReading
from extraction import doubts
from extraction.acceptance.confidence import judge
from extraction.builtin.prose import read_prose
from extraction.findings import Extraction
from extraction.parsing import conventions_of, squash
from extraction.training.examples import Example
from extraction.training.prose import train
from prompts.catalog import BUILT_IN, SchemaError, load_schema
from tests.extraction.typeset import typeset

CONTRACT = load_schema(BUILT_IN / "contract")
CONTRACTS = tomllib.loads(Path(__file__).with_name("contracts.toml").read_text("utf-8"))
RENTAL = """
from pydantic import BaseModel
from prompts.fields import Amount, Name

class Rental(BaseModel):
    parties: list[Name] = []
    rent: Amount | None = None
    purpose: str | None = None
"""


def judged(text, schema=CONTRACT):
    pages = typeset(text) if isinstance(text, str) else text
    findings = read_prose(schema, pages, conventions_of(pages))
    return judge(
        schema, Extraction(model="", schema_name=schema.name, findings=findings), pages, pixel_readings={}
    ).values


def one(text, field, schema=CONTRACT):
    (value,) = (value for value in judged(text, schema) if value.field == field)
    return value


def parties(text):
    return [value.value for value in judged(text) if value.field == "parties"]


def own_schema(tmp_path, rules):
    folder = tmp_path / "rental"
    folder.mkdir()
    for name, content in {"schema.py": RENTAL, "prompt.md": "A lease.", "prose.toml": rules}.items():
        (folder / name).write_text(content)
    return load_schema(folder)


@pytest.mark.parametrize("name", CONTRACTS)
def test_reads_contracts_of_many_kinds_and_languages(name):
    contract = CONTRACTS[name]
    values = judged(contract["text"])
    fields = ("effective_date", "jurisdiction", "term")
    assert {v.field: v.value for v in values if v.field in fields} == {field: contract.get(field) for field in fields}
    assert sorted(squash(v.value) for v in values if v.field == "parties") == sorted(map(squash, contract["parties"]))


def test_a_value_has_its_place_and_its_rivals():
    text = CONTRACTS["services"]["text"]
    date = one(text, "effective_date")
    left, top, right, bottom = date.box
    words = typeset(text)[date.page - 1].words
    inside = [w.text for w in words if left <= w.box[0] and w.box[2] <= right and top <= w.box[1] < bottom]
    assert inside == ["March", "1,", "2025"]
    assert date.quote == "March 1, 2025"
    assert date.alternatives[0].value == "2025-02-11"


def test_plain_clauses_are_accepted():
    assert all(value.accepted for value in judged(CONTRACTS["survival"]["text"]) if value.field != "parties")


def test_faint_print_goes_to_review():
    (page,) = typeset(CONTRACTS["survival"]["text"])
    page.words = [word._replace(confidence=0.6) if word.text == "2019" else word for word in page.words]
    assert one([page], "effective_date").doubt == doubts.HARD_TO_READ


def test_two_governing_laws_go_to_review():
    text = "This Agreement is governed by the laws of Utah.\nThis Agreement is governed by the laws of Idaho."
    law = one(text, "jurisdiction")
    assert not law.accepted
    assert {law.value, law.alternatives[0].value} == {"Utah", "Idaho"}


def test_a_date_that_can_be_read_both_ways_goes_to_review():
    date = one("This Agreement is effective as of 03/04/2026 (the “Effective Date”).", "effective_date")
    assert date.doubt == doubts.AMBIGUOUS_DATE
    assert {date.value, date.alternatives[0].value} == {"2026-03-04", "2026-04-03"}


@pytest.mark.parametrize("text", ["Umowa zostaje zawarta na okres dwóch lat i podlega prawu polskiemu.", []])
def test_nothing_is_accepted_as_absent_from_a_text_that_is_not_understood(text):
    values = judged(text or [PageReading(status="blank")])
    assert {value.field for value in values} == set(CONTRACT.fields)
    assert not any(value.accepted for value in values)


@pytest.mark.parametrize(
    "names",
    [
        ["Acme Tools, Inc.", "Acme Tools GmbH"],
        ["John Smithson", "Joan Smithson"],
        ["Jane Doe Consulting LLC", "Jane Doe"],
    ],
)
def test_parties_with_like_names_stay_apart(names):
    assert parties(f"This Agreement is made between {names[0]} (“Seller”) and {names[1]} (“Buyer”).") == names


def test_a_clause_is_read_across_a_page_break_and_its_number():
    first, second = (
        typeset("Both sides agree that this Agreement is governed by the laws of New\n7"),
        typeset("Jersey."),
    )
    law = one([*first, *second], "jurisdiction")
    assert (law.value, law.page) == ("New Jersey", 1)


def test_an_operators_schema_has_its_own_cues_and_the_contracts(tmp_path):
    schema = own_schema(tmp_path, "[fields.rent.cues]\nrent = { weight = 8, before = ['monthly rent of \\$'] }")
    text = CONTRACTS["lease"]["text"] + "The deposit is $900.00, and the Tenant pays a monthly rent of $1,450.00."
    values = judged(text, schema)
    assert [value.value for value in values] == ["Maple Court Properties Ltd.", "Jonah Feld", "1450.00", None]
    assert not any(value.accepted for value in values), "no labelled document has tested these cues"


@pytest.mark.parametrize("cue", ["before = ['(']", "before = ['<nothing>']", "facts = ['tall']", "beside = ['x']"])
def test_a_mistake_in_the_cues_names_the_file(tmp_path, cue):
    with pytest.raises(SchemaError, match=r"prose\.toml"):
        judged("A lease.", own_schema(tmp_path, f"[fields.rent.cues]\nrent = {{ weight = 1, {cue} }}"))


def test_calibration_lowers_a_field_that_is_often_wrong(tmp_path):
    pages = typeset(CONTRACTS["english"]["text"])
    weights = train([Example(CONTRACT, pages, {"term": "1 day", "jurisdiction": "England and Wales"})] * 8, tmp_path)
    chances = {f.field: f.signals["probability"] for f in read_prose(CONTRACT, pages, conventions_of(pages), weights)}
    assert chances["term"] < 0.5 < chances["jurisdiction"]
    assert json.loads((tmp_path / "calibration.json").read_text()) == weights


PIECES = [*CONTRACTS["letter"]["text"].split(" "), "\n", " | ", "İ", "ß", "ﬁ", "(", "“", "/s/", "§", "-", "名"]


@settings(max_examples=60)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=80))
def test_any_text_gives_located_values(pieces):
    for value in judged("A " + " ".join(pieces)):
        assert 0 <= value.confidence <= 1
        assert value.value is None or (value.quote and value.page and value.box)
