"""Keeps each filing's search entry up to date, in the transaction that changes the filing."""

from django.db import connection

from documents.models import Event, Filing
from extraction.search.words import words_of

# As SQL, because building these queries in the ORM would cost several times what running them does.
# A filing that has no record, because its extraction failed, is found by every reading of its pages.
_TEXTS = """
    WITH record AS (SELECT id FROM records WHERE filing_id = %(filing)s AND is_current)
    SELECT p.number, t.markdown FROM pages p JOIN transcripts t ON t.page_id = p.id
    WHERE p.sha256 = %(sha256)s AND CASE WHEN EXISTS (TABLE record)
        THEN t.id = ANY(ARRAY(SELECT transcript_id FROM record_transcripts WHERE record_id = (TABLE record)))
        ELSE coalesce(t.filing_id, %(filing)s) = %(filing)s END
    UNION ALL SELECT NULL, value FROM current_values WHERE record_id = (TABLE record) AND value IS NOT NULL
    UNION ALL SELECT NULL, file_name FROM arrivals WHERE filing_id = %(filing)s
    ORDER BY 1"""
_STORE = """INSERT INTO search_entries AS entry (filing_id, words) VALUES (%s, %s) ON CONFLICT (filing_id)
            DO UPDATE SET words = excluded.words WHERE entry.words <> excluded.words"""
_INDEXED = set(Filing.Status.values) - {Filing.Status.PROCESSING}


def on_event(filing: Filing, event: Event) -> None:
    if event.kind in _INDEXED:
        words = words_of(*(text for _, text in texts_of(filing)))
        with connection.cursor() as cursor:
            cursor.execute(_STORE, [filing.pk, words])


def texts_of(filing: Filing) -> list[tuple[int | None, str]]:
    """Its pages by number, then its values and file names, which have none."""
    with connection.cursor() as cursor:
        cursor.execute(_TEXTS, {"filing": filing.pk, "sha256": filing.document_id})
        return cursor.fetchall()
