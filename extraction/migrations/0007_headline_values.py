import django.contrib.postgres.indexes
import django.db.models.deletion
from django.db import migrations, models

import extraction.models


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0009_convert_reasons"),
        ("extraction", "0006_tuning"),
    ]

    operations = [
        # Going back leaves the extension, because other apps use it too.
        migrations.RunSQL("CREATE EXTENSION IF NOT EXISTS pg_trgm", migrations.RunSQL.noop),
        migrations.CreateModel(
            name="HeadlineValue",
            fields=[
                (
                    "pk",
                    models.CompositePrimaryKey(
                        "filing", "field", blank=True, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("field", models.CharField(max_length=63)),
                ("text", models.TextField(null=True)),
                ("number", extraction.models.NumericField(null=True)),
                ("date", models.DateField(null=True)),
                ("accepted", models.BooleanField()),
                (
                    "filing",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="headline_values",
                        to="documents.filing",
                    ),
                ),
            ],
            options={
                "db_table": "headline_values",
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        fastupdate=False, fields=["text"], name="headlines_by_text", opclasses=["gin_trgm_ops"]
                    ),
                    models.Index(
                        condition=models.Q(("number__isnull", False)), fields=["number"], name="headlines_by_number"
                    ),
                    models.Index(
                        condition=models.Q(("date__isnull", False)), fields=["date"], name="headlines_by_date"
                    ),
                ],
            },
        ),
    ]
