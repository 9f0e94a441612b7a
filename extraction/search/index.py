"""Keeps each filing's search entry up to date, in the transaction that changes the filing."""

from collections import defaultdict
from collections.abc import Iterable

from django.db import connection

from documents.models import Event, Filing
from extraction.search.words import words_of

# As SQL, because building these queries in the ORM would cost several times what running them does.
# A filing that has no record, because its extraction failed, is found by every reading of its pages.
_TEXTS = """
    SELECT f.id, t.* FROM filings f LEFT JOIN records r ON r.filing_id = f.id AND r.is_current, LATERAL (
        SELECT p.number, t.markdown FROM pages p JOIN transcripts t ON t.page_id = p.id
        WHERE p.sha256 = f.sha256 AND CASE WHEN r.id IS NULL THEN coalesce(t.filing_id, f.id) = f.id
            ELSE EXISTS (SELECT FROM record_transcripts WHERE record_id = r.id AND transcript_id = t.id OFFSET 0) END
        UNION ALL SELECT NULL, string_agg(value, ' · ') FROM current_values WHERE record_id = r.id
        UNION ALL SELECT NULL, file_name FROM arrivals WHERE filing_id = f.id
        ORDER BY 1) t
    WHERE f.id = ANY(%s) AND t.markdown <> '' """
_STORE = """INSERT INTO search_entries AS entry (filing_id, words) VALUES (%s, %s) ON CONFLICT (filing_id)
            DO UPDATE SET words = excluded.words WHERE entry.words <> excluded.words"""
_INDEXED = set(Filing.Status.values) - {Filing.Status.PROCESSING}


def on_event(filing: Filing, event: Event) -> None:
    if event.kind in _INDEXED:
        words = words_of(*(text for _, text in texts_of([filing])[filing.pk]))
        with connection.cursor() as cursor:
            cursor.execute(_STORE, [filing.pk, words])


def texts_of(filings: Iterable[Filing]) -> dict[int, list[tuple[int | None, str]]]:
    """By filing: its pages with their numbers, then its values and file names, which have none."""
    texts = defaultdict(list)
    with connection.cursor() as cursor:
        cursor.execute(_TEXTS, [[filing.pk for filing in filings]])
        for filing, page, text in cursor:
            texts[filing].append((page, text))
    return texts
