"""Adds matches, restrictions and answers, and leaves the access log and erasure receipts to `documents`."""

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("documents", "0002_acts_notes_and_reasons"),
        ("privacy", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Restriction",
            fields=[
                (
                    "filing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="restriction",
                        serialize=False,
                        to="documents.filing",
                    ),
                ),
            ],
            options={
                "db_table": "restrictions",
            },
        ),
        migrations.AddField(
            model_name="request",
            name="answer",
            field=models.JSONField(null=True),
        ),
        migrations.CreateModel(
            name="Match",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sha256", models.CharField(max_length=64)),
                ("arrived_at", models.DateTimeField()),
                ("is_dismissed", models.BooleanField(default=False)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.collection"
                    ),
                ),
                (
                    "request",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="matches",
                        to="privacy.request",
                    ),
                ),
            ],
            options={
                "db_table": "privacy_matches",
                "constraints": [models.UniqueConstraint(fields=("request", "sha256", "collection"), name="found_once")],
            },
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.DeleteModel(
                    name="Access",
                ),
                migrations.DeleteModel(
                    name="Receipt",
                ),
                migrations.RenameModel(
                    old_name="Hold",
                    new_name="LegalHold",
                ),
            ],
        ),
    ]
