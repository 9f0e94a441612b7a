"""Gives codes to waivers and other rulings, and to the acts that tell of waivers.

It stands here because the migration that derives acts from decisions must still find the rulings' sentences.
"""

from typing import Any

from django.db import migrations

from documents.migrations._released_sentences import convert, reason_of


def give_codes(apps: Any, schema_editor: Any) -> None:
    with schema_editor.connection.cursor() as cursor:
        convert(cursor, "rulings", "subject")
    for act in apps.get_model("documents", "Act").objects.filter(facts__waived__0__isnull=False).iterator():
        act.facts["waived"] = [reason_of(each) if isinstance(each, str) else each for each in act.facts["waived"]]
        act.save(update_fields=["facts"])


class Migration(migrations.Migration):
    dependencies = [("review", "0004_slim_decisions"), ("extraction", "0003_convert_reasons")]
    operations = [migrations.RunPython(give_codes, migrations.RunPython.noop)]
