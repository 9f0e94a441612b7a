from django.db import migrations

# The keys that `words_of` writes for amounts, from each filing's pages, values and file names.
ADD_AMOUNTS = """
    UPDATE search_entries entry SET words = words || coalesce((
        SELECT string_agg(DISTINCT ' X' || regexp_replace(amount[1], '[^0-9]', '', 'g') || 'X', '')
        FROM filings f LEFT JOIN records r ON r.filing_id = f.id AND r.is_current, LATERAL (
            SELECT t.markdown FROM pages p JOIN transcripts t ON t.page_id = p.id
            WHERE p.sha256 = f.sha256 AND CASE WHEN r.id IS NULL THEN coalesce(t.filing_id, f.id) = f.id
                ELSE EXISTS (SELECT FROM record_transcripts WHERE record_id = r.id AND transcript_id = t.id) END
            UNION ALL SELECT value FROM record_values v WHERE record_id = r.id AND NOT EXISTS (
                SELECT FROM corrections WHERE filing_id = f.id AND schema = r.schema AND field = v.field AND in_force)
            UNION ALL SELECT value FROM corrections WHERE filing_id = f.id AND schema = r.schema AND in_force
            UNION ALL SELECT file_name FROM arrivals WHERE filing_id = f.id) texts,
        regexp_matches(texts.markdown,
            '(?<![0-9])(?<![0-9][.,''’])[0-9]+(?:,[0-9]{2})*(?:[.,''’][0-9]{3})*[.,][0-9]{2}(?![0-9])', 'g') amount
        WHERE f.id = entry.filing_id), '')"""


class Migration(migrations.Migration):
    dependencies = [("search", "0001_initial"), ("extraction", "0001_initial")]

    operations = [
        migrations.RunSQL([ADD_AMOUNTS], migrations.RunSQL.noop),
        migrations.SeparateDatabaseAndState(state_operations=[migrations.RenameModel("Entry", "SearchEntry")]),
    ]
