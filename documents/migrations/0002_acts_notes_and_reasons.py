"""Adds acts, marks, outlines, cover notes and reason codes, and takes over the access log and erasure receipts."""

import uuid

import django.db.models.deletion
import django.db.models.functions.datetime
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models

import documents.models.acts
import documents.models.documents
import documents.models.reason_fields


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "__first__"),
        ("documents", "0001_initial"),
        ("privacy", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="Act",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("saved", "saved"),
                            ("rejected", "rejected"),
                            ("reopened", "reopened"),
                            ("undone", "undone"),
                            ("retyped", "typed a page"),
                            ("reclassified", "changed the type"),
                            ("split", "split"),
                            ("unsplit", "undid the split"),
                            ("unlocked", "gave the password"),
                            ("confirmed_iban", "confirmed the IBAN"),
                            ("kept_both", "ruled that it is no duplicate"),
                            ("kept_over_twin", "kept it in place of its duplicate"),
                            ("ruled_on_original", "ruled on an earlier invoice"),
                            ("amended", "amended after the hand-over"),
                            ("kept_reading", "kept the earlier reading"),
                            ("held", "put on hold"),
                            ("released", "hold lifted"),
                            ("restricted", "restricted"),
                            ("unrestricted", "restriction lifted"),
                            ("copied", "copy provided"),
                            ("erasure_refused", "kept"),
                            ("erased", "erased"),
                        ],
                        max_length=30,
                    ),
                ),
                ("sha256", models.CharField(db_index=True, max_length=64)),
                ("actor", models.TextField()),
                ("facts", models.JSONField(blank=True, default=dict)),
                ("is_undone", models.BooleanField(default=False)),
                (
                    "created_at",
                    models.DateTimeField(db_default=django.db.models.functions.datetime.Now(), db_index=True),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="acts", to="documents.collection"
                    ),
                ),
                (
                    "filing",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="acts",
                        to="documents.filing",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True, null=True, on_delete=django.db.models.deletion.SET_NULL, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "db_table": "acts",
            },
        ),
        migrations.CreateModel(
            name="ActContent",
            fields=[
                (
                    "act",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="content",
                        serialize=False,
                        to="documents.act",
                    ),
                ),
                ("changes", models.JSONField(blank=True, default=list)),
                ("note", models.TextField(blank=True)),
                (
                    "filing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.filing"
                    ),
                ),
            ],
            options={
                "db_table": "act_contents",
            },
        ),
        migrations.AddField(
            model_name="transcript",
            name="marks",
            field=documents.models.documents.MarksField(default=list),
        ),
        migrations.AddField(
            model_name="transcript",
            name="outline",
            field=documents.models.documents.OutlineField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="transcript",
            name="needs_proofreading",
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.AddField(
            model_name="mailbox",
            name="withheld",
            field=models.JSONField(blank=True, default=dict),
        ),
        migrations.CreateModel(
            name="CoveredFiling",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_secondary", models.BooleanField(default=False)),
                (
                    "filing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="covered_by", to="documents.filing"
                    ),
                ),
            ],
            options={
                "db_table": "covered_filings",
            },
        ),
        migrations.CreateModel(
            name="CoverNote",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("position", models.IntegerField()),
                ("sender", models.TextField(blank=True)),
                ("subject", models.TextField(blank=True)),
                ("text", models.TextField(blank=True)),
                (
                    "container",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="own_cover_notes",
                        to="documents.filing",
                    ),
                ),
                (
                    "filings",
                    models.ManyToManyField(
                        related_name="cover_notes", through="documents.CoveredFiling", to="documents.filing"
                    ),
                ),
            ],
            options={
                "db_table": "cover_notes",
            },
        ),
        migrations.AddField(
            model_name="coveredfiling",
            name="note",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="covered",
                to="documents.covernote",
            ),
        ),
        migrations.AddConstraint(
            model_name="covernote",
            constraint=models.UniqueConstraint(fields=("container", "position"), name="one_note_per_mail"),
        ),
        migrations.AddConstraint(
            model_name="coveredfiling",
            constraint=models.UniqueConstraint(fields=("note", "filing"), name="one_cover_per_filing"),
        ),
        migrations.AddField(
            model_name="filing",
            name="reasons",
            field=documents.models.reason_fields.ReasonListField(blank=True, db_default=[], default=list),
        ),
        migrations.AlterField(
            model_name="arrival",
            name="refusal",
            field=documents.models.reason_fields.ReasonField(blank=True),
        ),
        migrations.AlterField(
            model_name="document",
            name="refusal",
            field=documents.models.reason_fields.ReasonField(blank=True),
        ),
        migrations.AlterField(
            model_name="transcript",
            name="reason",
            field=documents.models.reason_fields.ReasonField(blank=True),
        ),
        migrations.AlterField(
            model_name="act",
            name="collection",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.PROTECT, related_name="acts", to="documents.collection"
            ),
        ),
        migrations.AlterField(
            model_name="act",
            name="kind",
            field=models.CharField(choices=documents.models.acts.kind_choices, max_length=30),
        ),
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
                        ("allowed_by", models.TextField(blank=True)),
                        ("allowed_at", models.DateTimeField(null=True)),
                    ],
                    options={
                        "db_table": "erasure_receipts",
                    },
                ),
            ],
        ),
        migrations.AddField(
            model_name="access",
            name="scope",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="erasurereceipt",
            name="spares_parts",
            field=models.BooleanField(default=False),
        ),
    ]
