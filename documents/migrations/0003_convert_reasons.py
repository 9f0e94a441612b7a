"""Gives codes to the sentences in filings, refusals and unreadable pages. Other rows are not written."""

from typing import Any

from django.db import migrations

from documents.migrations._released_sentences import convert, convert_joined


def give_codes(apps: Any, schema_editor: Any) -> None:
    with schema_editor.connection.cursor() as cursor:
        convert(cursor, "documents", "refusal")
        convert(cursor, "arrivals", "refusal")
        convert(cursor, "transcripts", "reason")
        convert_joined(cursor, "filings")


class Migration(migrations.Migration):
    dependencies = [("documents", "0002_acts_notes_and_reasons")]
    operations = [migrations.RunPython(give_codes, migrations.RunPython.noop)]
