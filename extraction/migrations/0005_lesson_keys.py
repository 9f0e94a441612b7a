import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.db.models.deletion
from django.db import migrations, models

FILL = """INSERT INTO lesson_keys (lesson_id, collection_id, is_unseen, key)
          SELECT lessons.id, filings.collection_id, false, unnest(lessons.keys)
          FROM lessons JOIN filings ON filings.id = lessons.filing_id ORDER BY lessons.updated_at"""


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0009_convert_reasons"),
        ("extraction", "0004_type_versions"),
    ]

    operations = [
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
        migrations.RunSQL(FILL, migrations.RunSQL.noop),
    ]
