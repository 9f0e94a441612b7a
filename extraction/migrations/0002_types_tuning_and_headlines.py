"""Adds reason codes, stored types, the keys of lessons, tuning and headline values."""

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models

import documents.models.reason_fields
import extraction.models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "__first__"),
        ("documents", "0002_acts_notes_and_reasons"),
        ("extraction", "0001_initial"),
    ]

    operations = [
        # Going back leaves the extension, because other apps use it too.
        migrations.RunSQL(
            sql="CREATE EXTENSION IF NOT EXISTS pg_trgm",
            reverse_sql=migrations.RunSQL.noop,
        ),
        migrations.AddField(
            model_name="value",
            name="doubt_reason",
            field=documents.models.reason_fields.ReasonField(blank=True, db_default=""),
        ),
        migrations.AlterField(
            model_name="record",
            name="problems",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=documents.models.reason_fields.ReasonField(), blank=True, default=list, size=None
            ),
        ),
        migrations.AlterField(
            model_name="ruling",
            name="subject",
            field=documents.models.reason_fields.ReasonField(blank=True),
        ),
        migrations.CreateModel(
            name="TypeVersion",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=30)),
                ("number", models.PositiveIntegerField()),
                ("content", models.TextField()),
                ("is_published", models.BooleanField()),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "user",
                    models.ForeignKey(
                        blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "db_table": "type_versions",
                "constraints": [models.UniqueConstraint(fields=("name", "number"), name="one_type_version_per_number")],
            },
        ),
        migrations.CreateModel(
            name="LessonKey",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_unseen", models.BooleanField()),
                ("key", models.TextField()),
            ],
            options={
                "db_table": "lesson_keys",
            },
        ),
        migrations.CreateModel(
            name="WaitingFiling",
            fields=[
                (
                    "filing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="waiting_for_lessons",
                        serialize=False,
                        to="documents.filing",
                    ),
                ),
                ("keys", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                ("rereadings", models.IntegerField(default=0)),
                ("lessons_missed", models.IntegerField(default=0)),
            ],
            options={
                "db_table": "waiting_filings",
            },
        ),
        migrations.RemoveIndex(
            model_name="storedlesson",
            name="lessons_by_key",
        ),
        migrations.AddField(
            model_name="lessonkey",
            name="collection",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.collection"
            ),
        ),
        migrations.AddField(
            model_name="lessonkey",
            name="lesson",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="key_rows", to="extraction.storedlesson"
            ),
        ),
        migrations.AddField(
            model_name="waitingfiling",
            name="collection",
            field=models.ForeignKey(
                db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.collection"
            ),
        ),
        migrations.AddIndex(
            model_name="lessonkey",
            index=models.Index(fields=["collection", "is_unseen", "key", "-id"], name="lesson_keys_newest"),
        ),
        migrations.AddIndex(
            model_name="waitingfiling",
            index=django.contrib.postgres.indexes.GinIndex(
                fastupdate=False, fields=["keys"], name="waiting_filings_by_key"
            ),
        ),
        migrations.CreateModel(
            name="Tuning",
            fields=[
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="tuning",
                        serialize=False,
                        to="documents.collection",
                    ),
                ),
                ("tolerated_error", models.FloatField(blank=True, null=True)),
                ("leeway", models.FloatField(default=1)),
                ("memory_weights", models.JSONField(blank=True, default=dict)),
            ],
            options={
                "db_table": "tunings",
            },
        ),
        migrations.CreateModel(
            name="Observation",
            fields=[
                (
                    "filing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="observation",
                        serialize=False,
                        to="documents.filing",
                    ),
                ),
                ("schema", models.CharField(max_length=30)),
                ("issuer", models.TextField(blank=True)),
                ("leeway_needed", models.FloatField(blank=True, null=True)),
                (
                    "doubted_fields",
                    django.contrib.postgres.fields.ArrayField(
                        base_field=models.TextField(), blank=True, default=list, size=None
                    ),
                ),
                ("remembered", models.JSONField(blank=True, default=dict)),
                ("created_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.collection",
                    ),
                ),
            ],
            options={
                "db_table": "observations",
                "indexes": [models.Index(fields=["collection", "created_at"], name="observations_by_time")],
            },
        ),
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
