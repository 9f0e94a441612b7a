"""Turns the English sentences that omissions and objections hold into reasons with codes."""

from django.apps.registry import Apps
from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from documents.migrations._released_sentences import convert_array, convert_joined


def give_codes(_apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    with editor.connection.cursor() as cursor:
        convert_joined(cursor, "handover_omissions")
        convert_array(cursor, "booking_entries", "objections")


class Migration(migrations.Migration):
    dependencies = [("booking", "0007_coding")]

    operations = [migrations.RunPython(give_codes, migrations.RunPython.noop)]
