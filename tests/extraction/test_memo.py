"""What pass 2 works out about a document is shared between its steps, and with no other document."""

import time
import weakref
from concurrent.futures import ThreadPoolExecutor

from documents.appliances.results import PageReading, Word
from extraction import memo
from extraction.parsing import Conventions, conventions, conventions_of, find_all
from prompts.fields import Kind

PROSE = "the parties agree on what is written here and on nothing else " * 20


def page_of(text: str) -> PageReading:
    return PageReading(status="ok", words=[Word(word, (0.1, 0.1, 0.2, 0.12)) for word in text.split()])


def test_the_same_pages_are_looked_at_once_for_a_document() -> None:
    page = page_of("Rechnung und Betrag 1.234,50")
    with memo.one_document():
        assert conventions_of([page]) is conventions_of([page])


def test_other_pages_get_their_own_result() -> None:
    with memo.one_document():
        marks = [conventions_of([page_of(f"Total {amount}")]).decimal_mark for amount in ("1,50", "1.50", "2,50")]
    assert marks == [",", ".", ","]


def test_nothing_of_a_document_is_held_after_it() -> None:
    page = page_of("Total 1.50")
    watched = weakref.ref(page)
    with memo.one_document():
        conventions_of([page])
    del page
    assert watched() is None


def test_a_long_document_holds_a_bounded_number_of_results() -> None:
    pages = [page_of("Total 1.50") for _ in range(memo.MOST_RESULTS + 1)]
    with memo.one_document():
        first = [conventions_of([page]) for page in pages]
        assert conventions_of(pages[:1]) is first[0]
        assert conventions_of(pages[-1:]) is not first[-1]


def test_dates_far_apart_in_prose_are_found_at_their_places() -> None:
    text = f"{PROSE}on the 3rd day of September, 2024 {PROSE} until September 30, 2025"
    found = [(text[span.start : span.end], *span.values) for span in find_all(Kind.DATE, text, Conventions())]
    assert found == [("3rd day of September, 2024", "2024-09-03"), ("September 30, 2025", "2025-09-30")]


def test_hints_at_a_country_count_wherever_they_stand_in_prose() -> None:
    page = page_of(f"{PROSE} NEW YORK {PROSE} Albany, NY 12207 {PROSE} Routing number {PROSE} New Mexico")
    assert conventions_of([page]).countries == (("US", 2 + conventions.ISSUER_HINT),)


def test_threads_that_need_a_word_list_at_once_load_it_once():
    loads = []

    @memo.loaded_once
    def words(language):
        loads.append(language)
        time.sleep(0.05)
        return [language]

    with ThreadPoolExecutor(4) as threads:
        found = list(threads.map(words, ["de", "de", "de", "en"]))
    assert (found, sorted(loads)) == ([["de"], ["de"], ["de"], ["en"]], ["de", "en"])
