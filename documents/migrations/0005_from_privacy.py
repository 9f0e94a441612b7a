"""Takes over the access log and the receipts of erasures from the app `privacy`. The tables stay as they are."""

import uuid

import django.db.models.functions.datetime
import django.utils.timezone
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("privacy", "0004_remove_measures"),
        ("documents", "0004_cover_notes"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Access",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("sha256", models.CharField(db_index=True, max_length=64)),
                        ("collection", models.TextField(blank=True)),
                        ("scope", models.BigIntegerField(null=True)),
                        ("actor", models.TextField()),
                        (
                            "kind",
                            models.CharField(
                                choices=[
                                    ("viewed", "viewed"),
                                    ("exported", "exported"),
                                    ("corrected", "corrected"),
                                    ("allowed", "allowed again"),
                                ],
                                max_length=20,
                            ),
                        ),
                        (
                            "created_at",
                            models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), db_index=True),
                        ),
                    ],
                    options={
                        "db_table": "access_log",
                    },
                ),
                migrations.CreateModel(
                    name="ErasureReceipt",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("sha256", models.CharField(db_index=True, max_length=64)),
                        ("collection", models.TextField(blank=True)),
                        ("scope", models.BigIntegerField(null=True)),
                        ("actor", models.TextField()),
                        ("token", models.UUIDField(default=uuid.uuid4, unique=True)),
                        ("reason", models.TextField()),
                        ("erased_at", models.DateTimeField(default=django.utils.timezone.now)),
                        ("bars_return", models.BooleanField(default=True)),
                        ("spares_parts", models.BooleanField(default=False)),
                        ("allowed_by", models.TextField(blank=True)),
                        ("allowed_at", models.DateTimeField(null=True)),
                    ],
                    options={
                        "db_table": "erasure_receipts",
                    },
                ),
            ]
        )
    ]
