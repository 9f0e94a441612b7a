"""Renames a model. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("search", "0002_amounts")]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[migrations.RenameModel("Entry", "SearchEntry")])
    ]
