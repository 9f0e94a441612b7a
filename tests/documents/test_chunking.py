from hypothesis import given, settings
from hypothesis import strategies as st

from documents.appliances.results import InspectedPage
from documents.pipeline.chunking import cut


def pages(marks):
    """One character a page: `s` starts a section, `t` continues a table, `-` is left out."""
    return [
        InspectedPage(number=number, starts_section=mark == "s", continues_table=mark == "t")
        for number, mark in enumerate(marks, 1)
        if mark != "-"
    ]


def test_cuts_at_the_last_section_within_reach():
    assert cut(pages("s.s.s...."), 5) == [[1, 2, 3, 4], [5, 6, 7, 8, 9]]


def test_a_table_moves_whole_into_the_next_chunk():
    assert cut(pages("...tt."), 4) == [[1, 2], [3, 4, 5, 6]]


def test_a_table_longer_than_the_limit_is_cut():
    assert cut(pages(".tttt"), 2) == [[1, 2], [3, 4], [5]]


def test_a_gap_ends_a_chunk():
    assert cut(pages("..-.."), 10) == [[1, 2], [4, 5]]


@settings(derandomize=True, deadline=None)
@given(st.text("st.-", max_size=60), st.integers(1, 8))
def test_every_page_once_in_order_and_no_table_cut_needlessly(marks, limit):
    chunks = cut(pages(marks), limit)
    assert [number for chunk in chunks for number in chunk] == [page.number for page in pages(marks)]
    assert all(0 < len(chunk) <= limit and chunk[-1] - chunk[0] == len(chunk) - 1 for chunk in chunks)
    for first, *_ in chunks[1:]:
        if marks[first - 1] == "t" and marks[first - 2] != "-":
            assert marks[first - limit : first] == "t" * limit
