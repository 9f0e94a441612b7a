"""Leaves the access log and the receipts of erasures to the app `documents`. The tables stay as they are."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("privacy", "0004_remove_measures"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel(
                    name="Access",
                ),
                migrations.DeleteModel(
                    name="Receipt",
                ),
            ]
        )
    ]
