"""Takes over tokens and webhooks from the app `docpipe`. The tables stay as they are."""

import django.contrib.postgres.fields
import django.db.models.deletion
import django.db.models.functions.datetime
from django.conf import settings
from django.db import migrations, models

import api.models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("auth", "__first__"),
        ("docpipe", "0002_tokens_to_api"),
        ("documents", "0002_acts_notes_and_reasons"),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.CreateModel(
                    name="Webhook",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("name", models.CharField(max_length=100, unique=True, verbose_name="name")),
                        (
                            "url",
                            models.CharField(
                                max_length=2000, validators=[api.models.validate_address], verbose_name="address"
                            ),
                        ),
                        (
                            "secret",
                            models.CharField(
                                default=api.models.new_secret,
                                help_text="The receiver checks signatures with it.",
                                max_length=100,
                                verbose_name="secret",
                            ),
                        ),
                        (
                            "kinds",
                            django.contrib.postgres.fields.ArrayField(
                                base_field=models.CharField(max_length=20),
                                default=api.models.default_kinds,
                                size=None,
                                verbose_name="events",
                            ),
                        ),
                        ("is_active", models.BooleanField(default=True, verbose_name="active")),
                        (
                            "collections",
                            models.ManyToManyField(
                                db_table="webhook_collections",
                                related_name="webhooks",
                                to="documents.collection",
                                verbose_name="collections",
                            ),
                        ),
                    ],
                    options={
                        "db_table": "webhooks",
                    },
                ),
                migrations.CreateModel(
                    name="WebhookAttempt",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        ("number", models.IntegerField(verbose_name="attempt")),
                        (
                            "outcome",
                            models.CharField(
                                choices=[
                                    ("delivered", "delivered"),
                                    ("retrying", "will be tried again"),
                                    ("given_up", "given up"),
                                ],
                                max_length=20,
                                verbose_name="outcome",
                            ),
                        ),
                        ("answer", models.CharField(max_length=100, verbose_name="answer")),
                        (
                            "created_at",
                            models.DateTimeField(
                                db_default=django.db.models.functions.datetime.Now(), db_index=True, verbose_name="time"
                            ),
                        ),
                        (
                            "event",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="webhook_attempts",
                                to="documents.event",
                                verbose_name="event",
                            ),
                        ),
                        (
                            "webhook",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE, related_name="attempts", to="api.webhook"
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "webhook delivery",
                        "verbose_name_plural": "webhook deliveries",
                        "db_table": "webhook_attempts",
                    },
                ),
                migrations.CreateModel(
                    name="Token",
                    fields=[
                        (
                            "id",
                            models.BigAutoField(
                                auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                            ),
                        ),
                        (
                            "role",
                            models.CharField(
                                choices=[
                                    ("uploader", "uploader"),
                                    ("reviewer", "reviewer"),
                                    ("approver", "approver"),
                                    ("auditor", "auditor"),
                                    ("privacy", "privacy"),
                                    ("admin", "admin"),
                                ],
                                max_length=20,
                                verbose_name="role",
                            ),
                        ),
                        (
                            "rests_on",
                            django.contrib.postgres.fields.ArrayField(
                                base_field=models.CharField(max_length=20), blank=True, default=list, size=None
                            ),
                        ),
                        ("form_key", models.UUIDField(null=True, unique=True)),
                        ("digest", models.CharField(max_length=64, unique=True)),
                        ("beginning", models.CharField(max_length=20, verbose_name="begins with")),
                        (
                            "created_at",
                            models.DateTimeField(
                                db_default=django.db.models.functions.datetime.Now(), verbose_name="created"
                            ),
                        ),
                        ("used_at", models.DateTimeField(blank=True, null=True, verbose_name="last used")),
                        ("revoked_at", models.DateTimeField(blank=True, null=True, verbose_name="revoked")),
                        (
                            "user",
                            models.ForeignKey(
                                on_delete=django.db.models.deletion.CASCADE,
                                related_name="tokens",
                                to=settings.AUTH_USER_MODEL,
                                verbose_name="account",
                            ),
                        ),
                    ],
                    options={
                        "verbose_name": "API token",
                        "verbose_name_plural": "API tokens",
                        "db_table": "tokens",
                    },
                ),
            ],
        ),
    ]
