"""Renames a model. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("privacy", "0005_to_documents")]

    operations = [migrations.SeparateDatabaseAndState(state_operations=[migrations.RenameModel("Hold", "LegalHold")])]
