"""The editor's pages, without a browser."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from documents.models import Filing, Transcript
from extraction import schemas
from extraction.stored_types import editing
from review.type_editor import proposals, urls
from tests.review.papers import opened
from tests.review.type_editor.slips import FIELDS, NAME, sample, saved, slip
from tests.support import processed, text_pdf, work

EDITOR = f"/types/{NAME}/"


@pytest.fixture
def client(client, admin):
    client.force_login(admin)
    return client


def entries(after, fields, checks=()):
    data = {"after": after, "action": "publish"}
    for prefix, rows in {"fields": [{"is_used": "on"} | row for row in fields], "checks": checks}.items():
        data |= {f"{prefix}-TOTAL_FORMS": len(rows), f"{prefix}-INITIAL_FORMS": 0}
        data |= {f"{prefix}-{n}-{key}": value for n, row in enumerate(rows) for key, value in row.items()}
    return data


def test_only_an_administrator_opens_any_page(client, member):
    saved()
    client.force_login(member("reviewer"))
    for route in urls.urlpatterns:
        known = {"name": NAME, "number": 1}
        url = reverse(f"types:{route.name}", kwargs={name: known[name] for name in route.pattern.converters})
        assert (url, client.get(url).status_code, client.post(url).status_code) == (url, 403, 403)


def test_fields_and_columns_are_proposed_with_their_kinds(inbox):
    pages = [transcript.reading() for transcript in Transcript.objects.current(opened(inbox, slip(1)))]
    assert [(found.table, found.name, found.kind) for found in proposals.propose(pages, "items")] == [
        ("", "ticket", "identifier"),
        ("", "collected", "date"),
        ("", "returned", "date"),
        ("items", "article", "text"),
        ("items", "pieces", "number"),
        ("items", "charge", "amount"),
        ("", "to_settle", "amount"),
    ]


def test_typed_words_become_names_and_stay_text(client):
    saved()
    markup = '"""<script>{{ 7 }}</script>'
    row = {"name": "Geräte-Nr.", "kind": "choice", "choices": "Very big, klein", "description": markup}
    assert client.post(EDITOR, entries(1, [row])).status_code == 302
    spec = schemas.named(NAME).fields["geraete_nr"]
    assert (spec.choices, spec.description) == (("very_big", "klein"), markup)
    assert "<script>{{" not in client.get(EDITOR).text


def test_a_name_with_umlauts_still_finds_its_caption(client, inbox):
    saved()
    client.post(EDITOR, entries(1, [{"name": "Rückgabe", "kind": "date"}, {"name": "Übergabe", "kind": "date"}]))
    filing = processed(text_pdf("Beleg\nÜbergabe: 14.03.2026\nRückgabe: 17.03.2026"), inbox, schema=NAME)
    read = dict(filing.records.get().values.values_list("field", "value"))
    assert read == {"uebergabe": "2026-03-14", "rueckgabe": "2026-03-17"}


def test_a_second_administrator_does_not_overwrite_the_first(client):
    saved()
    saved(FIELDS[:2])
    answer = client.post(EDITOR, entries(1, FIELDS[:1]))
    assert (answer.status_code, "Someone else changed it" in answer.text) == (400, True)
    assert list(schemas.named(NAME).fields) == ["ticket", "collected"]


def test_a_check_on_the_wrong_kinds_is_refused(client):
    saved()
    answer = client.post(
        EDITOR, entries(1, FIELDS, [{"kind": "date_order", "first": "collected", "second": "to_settle"}])
    )
    assert (answer.status_code, "does not fit the fields" in answer.text) == (400, True)


def test_history_says_what_changed_and_brings_a_version_back(client):
    first = saved()
    saved(FIELDS[1:])
    assert "Removed: ticket" in client.get(f"{EDITOR}history/").text
    client.post(f"{EDITOR}history/1/restore/")
    assert (editing.newest(NAME).number, client.get(f"{EDITOR}history/3/file/").text) == (3, first.content)


def test_a_draft_is_made_from_a_file_and_deleted(client):
    file = SimpleUploadedFile("type.json", saved().content.encode())
    assert "in use already" in client.post("/types/", {"name": "Invoice"}).text
    assert client.post("/types/", {"name": "Second slip", "file": file}).url == "/types/second_slip/"
    assert schemas.named("second_slip").fields == schemas.named(NAME).fields
    for name in ("second_slip", NAME):
        client.post(f"/types/{name}/delete/")
    assert (schemas.named("second_slip"), bool(schemas.named(NAME))) == (None, True)


def test_a_restricted_sample_is_neither_shown_nor_proposed_from(client, inbox, admin):
    saved(FIELDS[1:], publish=False)
    first, _ = sample(1, inbox, admin), sample(2, inbox, admin)
    work()
    assert "LS-4107" in client.get(f"{EDITOR}?propose").text
    Filing.objects.filter(pk=first.pk).update(is_restricted=True)
    shown = client.get(f"{EDITOR}?propose").text
    assert [text in shown for text in ("LS-4107", "slip-1.pdf", "LS-4114")] == [False, False, True]
