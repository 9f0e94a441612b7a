import io
import zipfile
from importlib import import_module

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from booking.keys import voucher_id
from documents import status
from documents.appliances.results import PageReading
from documents.models import Collection, Filing, Transcript
from documents.storage import files
from extraction.findings import Finding
from extraction.records.corrections import correct
from privacy import erasure
from search import finding, snippets
from search.models import SearchEntry
from search.selection import Selection
from search.words import plain, terms_of, words_of
from tests.filed import filed
from tests.support import deliver, processed, sha256, text_pdf

PAGES = (
    "# Rechnung RE-2026/004711\n\nBäckerei Müller, Hauptstraße 5\n\n| Haftpflichtversicherungsbeitrag | 1.234,56 € |",
    "增值税专用发\n票 北京市朝阳区\n\n請求書です\n\nСчёт-фактура Unternehmens-\nberatung <b>Café</b>",
)
FOUND = {
    "versicherung": "versicherung",
    "4711": "4711",
    "2026-0047": "2026/0047",
    "RE 2026 004711": "Re RE 2026/004711",
    "re2026004711": "RE-2026/004711",
    "mueller": "Müller",
    "MULLER bäckerei": "Bäckerei Müller",
    "Mu\u0308ller": "Müller",
    "hauptstrasse": "Hauptstraße",
    "1234.56": "1.234,56",
    "发票": "发票",
    "税": "税",
    "朝阳 增值税": "增值税 朝阳",
    "求書": "求書",
    "СЧЕТ": "Счёт",
    "unternehmensberatung": "Unternehmensberatung",
    "cafe": "Café",
    "DE89 3704 0044": "DE8937040044",
    "scan_0815": "Scan_0815",
}


def snippet_of(filing, query):
    return snippets.snippets_of([filing], query)[filing.pk]


def search(query, count=10, before=None, **filters):
    return Selection(q=query, **filters).newest(Filing.objects.all(), count, before=before)


def test_words_are_found_in_part_and_in_any_spelling_and_the_snippet_marks_them(inbox):
    filing = filed(inbox, *PAGES, file_name="Scan_0815.pdf", iban="DE89370400440532013000")
    filed(inbox, "Another paper, from 上海.")
    for query, marked in FOUND.items():
        assert search(query) == [filing], query
        parts = snippet_of(filing, query).parts
        shown = "".join(part.text for part in parts if part.match)
        assert set(marked.replace(" ", "").replace("/", "")) <= set(shown) <= set(marked) | set("-/"), (query, shown)
    assert [snippet_of(filing, query).page for query in ("4711", "发票", "DE8937")] == [1, 2, None]
    for query in ("müller 上海", "票发", "4712", "%", "_ %%", "ch", "\x00", "'; --"):
        assert search(query) == [], query


AMOUNTS = ["119.00", "EUR119,00", "11,900.00", "2.119,00", "1'119.00", "119.005", "11900", "1,19,000.00", "16.03.2026"]


def test_an_amount_finds_that_amount_and_no_longer_one(inbox):
    filings = {text: filed(inbox, f"Total...{text} due") for text in AMOUNTS}
    wanted = {"119.00": AMOUNTS[:2], "-119,00€": AMOUNTS[:2], "11900.00": ["11,900.00"], "119.000,00": ["1,19,000.00"]}
    for query, texts in (wanted | {"16.03": ["16.03.2026"], "16/03/2026": ["16.03.2026"]}).items():
        assert search(query)[::-1] == [filings[text] for text in texts], query
    both = filed(inbox, "First 11,900.00 and then 119.00")
    assert [part.text for part in snippet_of(both, "119,00").parts if part.match] == ["119.00"]


def test_the_migration_adds_the_amounts_that_indexing_would(inbox):
    filed(inbox, " ".join(AMOUNTS), file_name="7.50.pdf", gross_total="8.25")
    indexed = set(SearchEntry.objects.get().words.split())
    SearchEntry.objects.update(words=" ".join(word for word in indexed if not word.startswith("X")))
    with connection.cursor() as cursor:
        cursor.execute(import_module("search.migrations.0002_amounts").ADD_AMOUNTS)
    assert set(SearchEntry.objects.get().words.split()) == indexed


def test_a_file_that_comes_again_is_found_by_its_new_name_too(inbox):
    filing = filed(inbox, "Some text", file_name="scan.pdf")
    with files.local(filing.document_id) as original:
        deliver(original.read_bytes(), inbox, "Quixotzebra.pdf")
    assert search("quixotzebra") == search("scan") == [filing]


def test_a_voucher_id_or_a_hash_finds_its_document(inbox):
    filing, _ = filed(inbox, "one"), filed(inbox, "two")
    assert search(voucher_id(filing.document_id)) == search(filing.document_id) == [filing]


def test_a_query_with_an_umlaut_finds_it_spelt_out(inbox):
    filing = filed(inbox, "Gebrueder Schroeder")
    assert search("schröder") == [filing]


def test_a_snippet_from_deep_in_a_page_is_short_and_whole_words(inbox):
    filing = filed(inbox, "filler " * 300 + "needle " + "filler " * 300)
    text = "".join(part.text for part in snippet_of(filing, "eedl").parts)
    assert (set(text.split()), len(text) < 210) == ({"…", "filler", "needle"}, True)


@given(st.text(min_size=1, max_size=12))
def test_any_word_finds_itself_and_can_be_marked(text):
    for word in text.split():
        entry = words_of(word)
        assert "\x00" not in entry
        for term in terms_of(word):
            assert any(key in entry for key in term)
            assert max(snippets._marked(f" {plain(word)}", term)) <= len(plain(word))


def test_old_and_recent_matches_come_in_order_across_pages(inbox, monkeypatch):
    monkeypatch.setattr(finding, "RECENT", 3)
    filings = [filed(inbox, f"{'even' if number % 2 == 0 else 'odd'} {number}") for number in range(9)]
    first = search("even", 3)
    assert first + search("even", 3, before=first[-1].pk) == filings[::-2]
    assert search("even", status="review") == []


def test_corrections_and_typed_text_are_found_in_their_collection_only_and_go_with_the_document(inbox, home, member):
    ours = filed(inbox, "Shared text", seller_name="Misread")
    theirs = deliver(next(home.rglob("original")).read_bytes(), Collection.objects.create(name="other")).filing
    typed = Transcript.of(
        PageReading(status="ok", markdown="Typed"), page=ours.document.pages.get(), appliance="", model=""
    )
    typed.filing = ours
    typed.save()
    ours.records.get().transcripts.set([typed])
    correct(ours, [Finding(field="seller_name", value="Quixotzebra")], user=member("reviewer"))
    status.set_status(theirs, "failed")
    assert (search("quixot"), search("typed"), search("misread"), search("shared")) == ([ours], [ours], [], [theirs])
    erasure.erase(ours.document_id, "asked")
    assert not SearchEntry.objects.exists()


def test_a_part_keeps_nothing_of_an_erased_container(inbox):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("Quixotzebra folder/note.pdf", text_pdf("A note about the garden party."))
        archive.writestr("other.pdf", other := text_pdf("Another note."))
    processed(packed.getvalue(), inbox, "Quixotzebra.zip")
    erasure.erase(sha256(other), "asked")
    assert (len(search("garden note.pdf")), search("quixot")) == (1, [])


@pytest.mark.parametrize("path", ["/search/?q=needle", "/export/?download=1&kind=csv"])
def test_the_pages_show_only_the_users_collections(inbox, member, client, path):
    filed(inbox, "needle", file_name="ours.pdf")
    filed(Collection.objects.create(name="other"), "needle", file_name="theirs.pdf")
    assert client.get(path).status_code == 302
    client.force_login(member("uploader"))
    assert client.get(path).status_code == 403
    client.force_login(member("auditor"))
    shown = client.get(path).getvalue().decode()
    assert ("ours.pdf" in shown, "theirs.pdf" in shown) == (True, False)


def test_a_documents_text_stays_text_on_the_search_page(inbox, member, client):
    filed(inbox, "<script>needle</script>")
    client.force_login(member("auditor"))
    assert "&lt;script&gt;<mark>needle</mark>&lt;/script&gt;" in client.get("/search/?q=needle").text
    assert "notice error" in client.get("/search/?q=needle&dated_from=never").text
