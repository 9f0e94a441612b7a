import re

import pytest

from documents.appliances.results import PageReading, Word
from extraction.evidence import Evidence


def page(*lines):
    """Lines in a fixed-width font, so that a run of spaces is a gap between columns."""
    words = [
        Word(match[0], (match.start() / 100, row / 50, match.end() / 100, (row + 0.8) / 50))
        for row, line in enumerate(lines)
        for match in re.finditer(r"\S+", line)
    ]
    return PageReading(status="ok", markdown="\n".join(lines), words=words)


def texts(quote, *lines):
    return [span.text for span in Evidence([page(*lines)]).find(quote)]


def test_every_occurrence_has_its_page_words_and_box():
    first, second = Evidence([page("Total 47.40"), page("Paid", "Sum:47.40")]).find("47.40")
    assert (first.page, first.words, second.page, second.words) == (1, range(1, 2), 2, range(1, 2))
    assert first.box == pytest.approx((0.06, 0, 0.11, 0.016))
    assert second.box == pytest.approx((0.04, 0.02, 0.09, 0.036))


@pytest.mark.parametrize(
    ("quote", "printed"),
    [
        ("**total** | 47.40", "Total 47.40"),
        ("DE89370400440532013000", "DE89 3704 0044 0532 0130 00"),
        ("Oﬃce – Müller's", "Office - Mu\u0308ller’s"),
        ("Acme<br>Ltd", "ACME LTD"),
        ("1234,56", "1 234,56"),
    ],
)
def test_spacing_case_and_markdown_may_differ(quote, printed):
    assert texts(quote, printed) == [printed]


@pytest.mark.parametrize(
    ("quote", "printed"),
    [
        ("47.40", "47.41"),
        ("4740", "47.40"),
        ("47.40", "147.40"),
        ("47", "47.40"),
        ("234.56", "1,234.56"),
        ("234,56", "1 234,56"),
        ("12", "12 000"),
        ("12", "2024-12-01"),
        ("102", "10²"),
        ("total", "Subtotal"),
        ("**", "**"),
    ],
)
def test_other_digits_and_parts_of_numbers_or_words_do_not_match(quote, printed):
    assert texts(quote, printed) == []


def test_numbers_in_neighbouring_columns_are_apart():
    assert texts("250.00", "2     250.00") == ["250.00"]


def test_a_span_of_running_text_maps_to_its_box():
    text = Evidence([page("governed by", "Delaware law")]).page(1)
    span = text.span(text.text.index(" Delaware"), text.text.index(" law"))
    assert (span.text, span.words) == ("Delaware", range(2, 3))
    assert span.box == pytest.approx((0, 0.02, 0.08, 0.036))
