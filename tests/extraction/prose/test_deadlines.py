"""A contract's end and its last day for notice are read or counted, and corrections teach their wording."""

import datetime
import tomllib
from pathlib import Path

import pytest

from extraction import doubts
from extraction.acceptance.confidence import judge
from extraction.builtin.prose import read_prose
from extraction.builtin.prose.learning import learn_wordings
from extraction.counted_dates import recounted, with_counted_dates
from extraction.findings import Extraction, Finding, Lesson
from extraction.parsing import conventions_of
from prompts import periods
from prompts.catalog import BUILT_IN, load_schema
from tests.extraction.typeset import typeset

CONTRACT = load_schema(BUILT_IN / "contract")
CONTRACTS = tomllib.loads(Path(__file__).with_name("deadlines.toml").read_text("utf-8"))
FIELDS = ("effective_date", "end_date", "renewal_term", "notice_period", "cancel_by")
HOSTING = CONTRACTS["hosting"]["text"]


def read(text, lessons=()):
    pages = typeset(text)
    findings = read_prose(CONTRACT, pages, conventions_of(pages), lessons=lessons)
    verdict = judge(CONTRACT, Extraction(model="", schema_name="contract", findings=findings), pages, pixel_readings={})
    return {value.field: value for value in with_counted_dates(CONTRACT, verdict.values)}


@pytest.mark.parametrize("name", CONTRACTS)
def test_the_end_and_the_last_day_for_notice(name):
    values = read(CONTRACTS[name]["text"])
    assert {field: values[field].value for field in FIELDS} == {field: CONTRACTS[name].get(field) for field in FIELDS}


def test_a_counted_day_is_accepted_and_shows_the_clause_that_it_follows_from():
    deadline = read(HOSTING)["cancel_by"]
    assert (deadline.accepted, deadline.derived, deadline.quote, deadline.page) == (True, True, "three months", 1)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("starts on 1 January 2027", "starts on the date of installation"),
        ("three months'", "sixty business days'"),
        ("24 months.", "24 months, ending on 30 June 2029."),
        (
            "current period.",
            "current period. The Supplier must give six months' notice before the end to stop a renewal.",
        ),
    ],
)
def test_a_last_day_that_is_not_certain_goes_to_a_person(old, new):
    assert not read(HOSTING.replace(old, new))["cancel_by"].accepted


def test_a_printed_last_day_that_differs_from_the_counted_one_is_doubted():
    text = HOSTING.replace("current period.", "current period. Notice of non-renewal is due by 31 August 2028.")
    assert read(text)["cancel_by"].doubt == doubts.SEVERAL_VALUES


def test_the_term_is_counted_from_two_dates():
    assert read(CONTRACTS["shop_lease"]["text"])["term"].value == "5 years"


@pytest.mark.parametrize(
    ("end", "notice", "last"),
    [
        ("2029-06-30", "3 months", "2029-03-31"),
        ("2029-05-30", "3 months", "2029-02-28"),
        ("2029-03-01", "2 weeks", "2029-02-15"),
    ],
)
def test_notice_is_counted_back_by_the_calendar(end, notice, last):
    assert str(periods.last_day_for_notice(datetime.date.fromisoformat(end), periods.length_of(notice))) == last


def test_a_corrected_term_moves_what_was_counted_from_it_but_not_what_the_person_typed():
    shown, term = list(read(HOSTING).values()), Finding(field="term", value="3 years")
    moved = {one.field: one.value for one in recounted(CONTRACT, shown, [term])}
    assert moved == {"term": "3 years", "end_date": "2029-12-31", "cancel_by": "2029-09-30"}
    typed = recounted(CONTRACT, shown, [term, Finding(field="cancel_by", value="2029-08-01")])
    assert [one.value for one in typed if one.field == "cancel_by"] == ["2029-08-01"]


def test_a_correction_teaches_the_wording_of_its_clause():
    text = (
        CONTRACTS["project"]["text"]
        + "Whoever wants out at that time must speak up {} ahead, by letter to the other side."
    )
    first, second = text.format("ten weeks"), text.format("five months").replace("Larch", "Hazel")
    knowledge = learn_wordings(CONTRACT, typeset(first), [Finding(field="notice_period", value="10 weeks")])
    lessons = [Lesson(schema_name="contract", keys=[], knowledge=knowledge)]
    assert read(second)["notice_period"].value is None
    assert read(second, lessons)["notice_period"].value == "5 months"
    assert read(HOSTING, lessons)["notice_period"].value == "3 months"
