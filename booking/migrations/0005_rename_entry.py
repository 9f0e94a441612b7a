"""Renames a model. Its table stays as it is."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("booking", "0004_clearances_point_to_acts")]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=[migrations.RenameModel("Entry", "VoucherKeys")])
    ]
