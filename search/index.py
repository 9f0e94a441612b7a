"""Keeps each filing's search entry up to date, in the transaction that changes the filing."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import connection

from documents.models import Document, Event, Filing
from search.words import words_of

# As SQL, because building these queries in the ORM would cost several times what running them does.
# A filing that has no record, because its extraction failed, is found by every reading of its pages.
_TEXTS = """
    SELECT f.id, t.* FROM filings f LEFT JOIN records r ON r.filing_id = f.id AND r.is_current, LATERAL (
        SELECT p.number, t.markdown FROM pages p JOIN transcripts t ON t.page_id = p.id
        WHERE p.sha256 = f.sha256 AND CASE WHEN r.id IS NULL THEN coalesce(t.filing_id, f.id) = f.id
            ELSE EXISTS (SELECT FROM record_transcripts WHERE record_id = r.id AND transcript_id = t.id OFFSET 0) END
        UNION ALL SELECT NULL, string_agg(value, ' · ') FROM current_values WHERE record_id = r.id
        UNION ALL SELECT NULL, file_name FROM arrivals WHERE filing_id = f.id
        UNION ALL SELECT NULL, concat_ws(' · ', n.sender, n.subject, n.text) FROM covered_filings c
            JOIN cover_notes n ON n.id = c.note_id JOIN filings mail ON mail.id = n.container_id
            WHERE c.filing_id = f.id AND NOT mail.is_restricted
        ORDER BY 1) t
    WHERE f.id = {} AND t.markdown <> '' """
_STORE = """INSERT INTO search_entries AS entry (filing_id, words) VALUES (%s, %s) ON CONFLICT (filing_id)
            DO UPDATE SET words = excluded.words WHERE entry.words <> excluded.words"""
_INDEXED = set(Filing.Status.values) - {Filing.Status.PROCESSING}


def on_event(filing: Filing, event: Event) -> None:
    if event.kind in _INDEXED:
        refresh(filing)
    elif event.kind == "deleted" and (covered := _covered_by(filing)):  # A mail's words leave its attachments' entries.
        filing.own_cover_notes.all().delete()
        _index_again(covered)


def on_new_text(filing: Filing) -> None:
    if filing.status in _INDEXED:
        refresh(filing)


def refresh(filing: Filing) -> None:
    with connection.cursor() as cursor:
        cursor.execute(_TEXTS.format("%s"), [filing.pk])  # With a list, PostgreSQL would plan it anew each time.
        words = words_of(*(text for _filing, _page, text in cursor.fetchall()))
        cursor.execute(_STORE, [filing.pk, words])


def texts_of(filings: Iterable[Filing]) -> dict[int, list[tuple[int | None, str]]]:
    """Return each filing's texts as pairs of page number and text.

    Its values, file names and covering mails come last, and have no page number.
    """
    texts = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(_TEXTS.format("ANY(%s)"), [[filing.pk for filing in filings]])
        for filing, page, text in cursor:
            texts[filing].append((page, text))
    return texts


def index_attachments(container: Filing) -> None:
    """Bring the search entries of a mail's attachments up to date, after its restriction was set or lifted."""
    _index_again(_covered_by(container))


def _covered_by(container: Filing) -> list[Filing]:
    return list(Filing.objects.filter(cover_notes__container=container).distinct().order_by("document"))


def _index_again(filings: list[Filing]) -> None:
    for filing in filings:
        Document.lock(filing.document_id)
        refresh(filing)
