import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
from django.db import migrations, models

import extraction.models

CASCADE, SET_NULL = django.db.models.deletion.CASCADE, django.db.models.deletion.SET_NULL
ENTRY_KINDS = [("credit", "Credit"), ("corrective", "Corrective"), ("prepayment", "Prepayment")]
CLEARANCE_KINDS = [(kind, kind.title()) for kind in ("iban", "distinct", "related", "change", "reading")]


class Migration(migrations.Migration):
    dependencies = [("booking", "0001_initial"), ("documents", "0002_acts")]

    operations = [
        # Going back leaves the extension, because other apps use it too.
        migrations.RunSQL("CREATE EXTENSION IF NOT EXISTS pg_trgm", migrations.RunSQL.noop),
        migrations.AddField("entry", "kind", models.CharField(blank=True, choices=ENTRY_KINDS, max_length=10)),
        migrations.AddField("entry", "preceding", models.TextField(blank=True)),
        migrations.AddField("entry", "is_prepaid", models.BooleanField(default=False)),
        migrations.AddField(
            "entry",
            "objections",
            django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), blank=True, default=list),
        ),
        migrations.AddField("entry", "dropped_as", models.CharField(blank=True, max_length=20)),
        migrations.AddField("entry", "dropped_at", models.DateTimeField(blank=True, null=True)),
        migrations.AddIndex("entry", models.Index(fields=["collection", "preceding"], name="entries_by_preceding")),
        migrations.AddIndex("entry", models.Index(fields=["collection", "kind"], name="entries_by_kind")),
        migrations.AddIndex("entry", models.Index(fields=["collection", "dropped_as"], name="entries_by_dropping")),
        migrations.AddIndex(
            "entry", models.Index(condition=~models.Q(objections=[]), fields=["collection"], name="entries_waiting")
        ),
        migrations.AddIndex(
            "entry",
            django.contrib.postgres.indexes.GinIndex(
                fastupdate=False, fields=["name"], name="entries_by_similar_name", opclasses=["gin_trgm_ops"]
            ),
        ),
        migrations.CreateModel(
            name="Deduction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("filing", models.ForeignKey("documents.filing", CASCADE, related_name="deductions")),
                ("prepayment", models.ForeignKey("documents.filing", SET_NULL, null=True, related_name="+")),
                ("amount_name", models.TextField()),
                ("rate", extraction.models.NumericField(null=True)),
                ("amount", extraction.models.NumericField()),
            ],
            options={"db_table": "booking_deductions"},
        ),
        migrations.AlterField("clearance", "kind", models.CharField(choices=CLEARANCE_KINDS, max_length=10)),
        migrations.AddField(
            "clearance", "act", models.ForeignKey("documents.act", CASCADE, null=True, related_name="+")
        ),
        migrations.AlterField("version", "content", models.TextField(blank=True, null=True)),
        migrations.AddIndex(
            "version", models.Index(condition=models.Q(number__gt=1), fields=["filing"], name="versions_amending")
        ),
        migrations.AddField("item", "sha256", models.CharField(default="", max_length=64), preserve_default=False),
        migrations.AddField("item", "version_number", models.IntegerField(default=0), preserve_default=False),
        migrations.AddField("item", "replaced_number", models.IntegerField(null=True)),
        migrations.AddField("item", "digest", models.CharField(blank=True, max_length=64)),
        migrations.AlterField(
            "item",
            "version",
            models.ForeignKey("booking.version", SET_NULL, db_index=False, null=True, related_name="items"),
        ),
        migrations.AlterField(
            "item", "replaces", models.ForeignKey("booking.version", SET_NULL, null=True, related_name="+")
        ),
    ]
