"""Renames a model. Its table stays as it is."""

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("booking", "0004_clearances_point_to_acts")]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel("Entry", "VoucherKeys"),
                migrations.AlterField(
                    "voucherkeys",
                    "filing",
                    models.OneToOneField(
                        "documents.filing",
                        models.CASCADE,
                        primary_key=True,
                        related_name="voucher_keys",
                        serialize=False,
                    ),
                ),
            ]
        )
    ]
