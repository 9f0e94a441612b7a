"""Gives codes to the sentences in records and their values, and lists the keys of lessons.

Of the values, only doubted ones are written, and not those of superseded records, which no decision reads again.
"""

from typing import Any

from django.db import migrations

from documents.migrations._released_sentences import convert, convert_array

NOT_SUPERSEDED = """NOT EXISTS (SELECT FROM records own JOIN records newer USING (filing_id)
                                WHERE own.id = record_id AND newer.is_current AND newer.id > own.id)"""
LIST_KEYS = """INSERT INTO lesson_keys (lesson_id, collection_id, is_unseen, key)
               SELECT lessons.id, filings.collection_id, false, unnest(lessons.keys)
               FROM lessons JOIN filings ON filings.id = lessons.filing_id ORDER BY lessons.updated_at"""


def give_codes(apps: Any, schema_editor: Any) -> None:
    with schema_editor.connection.cursor() as cursor:
        convert(cursor, "record_values", "doubt", into="doubt_reason", where=f"doubt_reason = '' AND {NOT_SUPERSEDED}")
        convert_array(cursor, "records", "problems")


class Migration(migrations.Migration):
    dependencies = [("extraction", "0002_types_tuning_and_headlines")]

    operations = [
        migrations.RunPython(give_codes, migrations.RunPython.noop),
        migrations.RunSQL(LIST_KEYS, migrations.RunSQL.noop),
    ]
