"""Adds deductions, coding, orders and approvals, and lets a hand-over's items outlast their documents."""

from decimal import Decimal

import django.contrib.postgres.fields
import django.contrib.postgres.indexes
import django.core.validators
import django.db.models.deletion
import django.db.models.functions.datetime
import simple_history.models
from django.conf import settings
from django.db import migrations, models

import documents.models.reason_fields
import extraction.models


class Migration(migrations.Migration):
    dependencies = [
        ("auth", "__first__"),
        ("booking", "0001_initial"),
        ("documents", "0002_acts_notes_and_reasons"),
    ]

    operations = [
        # Going back leaves the extension, because other apps use it too.
        migrations.RunSQL(
            sql="CREATE EXTENSION IF NOT EXISTS pg_trgm",
            reverse_sql=migrations.RunSQL.noop,
        ),
        migrations.AddField(
            model_name="entry",
            name="kind",
            field=models.CharField(
                blank=True,
                choices=[("credit", "Credit"), ("corrective", "Corrective"), ("prepayment", "Prepayment")],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="preceding",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="entry",
            name="is_prepaid",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="entry",
            name="objections",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=documents.models.reason_fields.ReasonField(), blank=True, default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="entry",
            name="dropped_as",
            field=models.CharField(blank=True, max_length=20),
        ),
        migrations.AddField(
            model_name="entry",
            name="dropped_at",
            field=models.DateTimeField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["collection", "preceding"], name="entries_by_preceding"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["collection", "kind"], name="entries_by_kind"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["collection", "dropped_as"], name="entries_by_dropping"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(fields=["creditor_number"], name="entries_by_creditor"),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=models.Index(
                condition=models.Q(("objections", []), _negated=True), fields=["collection"], name="entries_waiting"
            ),
        ),
        migrations.AddIndex(
            model_name="entry",
            index=django.contrib.postgres.indexes.GinIndex(
                fastupdate=False, fields=["name"], name="entries_by_similar_name", opclasses=["gin_trgm_ops"]
            ),
        ),
        migrations.CreateModel(
            name="Deduction",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "filing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deductions", to="documents.filing"
                    ),
                ),
                (
                    "prepayment",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="documents.filing"
                    ),
                ),
                ("amount_name", models.TextField()),
                ("rate", extraction.models.NumericField(null=True)),
                ("amount", extraction.models.NumericField()),
            ],
            options={
                "db_table": "booking_deductions",
            },
        ),
        migrations.AlterField(
            model_name="clearance",
            name="kind",
            field=models.CharField(
                choices=[
                    ("iban", "Iban"),
                    ("distinct", "Distinct"),
                    ("related", "Related"),
                    ("change", "Change"),
                    ("reading", "Reading"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="clearance",
            name="act",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.act"
            ),
        ),
        migrations.AlterField(
            model_name="version",
            name="content",
            field=models.TextField(blank=True, null=True),
        ),
        migrations.AddIndex(
            model_name="version",
            index=models.Index(condition=models.Q(("number__gt", 1)), fields=["filing"], name="versions_amending"),
        ),
        migrations.AddField(
            model_name="item",
            name="sha256",
            field=models.CharField(default="", max_length=64),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="item",
            name="version_number",
            field=models.IntegerField(default=0),
            preserve_default=False,
        ),
        migrations.AddField(
            model_name="item",
            name="replaced_number",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="item",
            name="digest",
            field=models.CharField(blank=True, max_length=64),
        ),
        migrations.AlterField(
            model_name="item",
            name="version",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="items",
                to="booking.version",
            ),
        ),
        migrations.AlterField(
            model_name="item",
            name="replaces",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="booking.version"
            ),
        ),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.RenameModel(
                    old_name="Entry",
                    new_name="VoucherKeys",
                ),
                migrations.AlterField(
                    model_name="voucherkeys",
                    name="filing",
                    field=models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="voucher_keys",
                        serialize=False,
                        to="documents.filing",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="omission",
            name="reasons",
            field=documents.models.reason_fields.ReasonListField(blank=True, default=list),
        ),
        migrations.CreateModel(
            name="Coding",
            fields=[
                (
                    "filing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="coding",
                        serialize=False,
                        to="documents.filing",
                    ),
                ),
                (
                    "source",
                    models.CharField(
                        choices=[("person", "Person"), ("learned", "Learned"), ("supplier_list", "Supplier List")],
                        max_length=20,
                    ),
                ),
                ("confidence", models.FloatField()),
                ("creditor_number", models.TextField(blank=True)),
                ("splits", models.JSONField()),
                ("seller", models.TextField(blank=True)),
                ("basis", models.TextField()),
                ("is_example", models.BooleanField()),
                ("coded_at", models.DateTimeField(db_default=django.db.models.functions.datetime.Now())),
            ],
            options={
                "db_table": "codings",
            },
        ),
        migrations.AddField(
            model_name="historicalpolicy",
            name="account_length",
            field=models.IntegerField(
                default=4,
                validators=[django.core.validators.MinValueValidator(4), django.core.validators.MaxValueValidator(8)],
            ),
        ),
        migrations.AddField(
            model_name="historicalpolicy",
            name="chart",
            field=models.CharField(blank=True, choices=[("SKR03", "SKR03"), ("SKR04", "SKR04")], max_length=5),
        ),
        migrations.AddField(
            model_name="historicalpolicy",
            name="client_number",
            field=models.IntegerField(
                blank=True,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(99999),
                ],
            ),
        ),
        migrations.AddField(
            model_name="historicalpolicy",
            name="closed_until",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="historicalpolicy",
            name="consultant_number",
            field=models.IntegerField(
                blank=True,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1001),
                    django.core.validators.MaxValueValidator(9999999),
                ],
            ),
        ),
        migrations.AddField(
            model_name="historicalpolicy",
            name="fiscal_year_start",
            field=models.IntegerField(
                default=1,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(12)],
            ),
        ),
        migrations.AddField(
            model_name="historicalpolicy",
            name="own_ibans",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), blank=True, default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="item",
            name="is_booked",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="policy",
            name="account_length",
            field=models.IntegerField(
                default=4,
                validators=[django.core.validators.MinValueValidator(4), django.core.validators.MaxValueValidator(8)],
            ),
        ),
        migrations.AddField(
            model_name="policy",
            name="chart",
            field=models.CharField(blank=True, choices=[("SKR03", "SKR03"), ("SKR04", "SKR04")], max_length=5),
        ),
        migrations.AddField(
            model_name="policy",
            name="client_number",
            field=models.IntegerField(
                blank=True,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1),
                    django.core.validators.MaxValueValidator(99999),
                ],
            ),
        ),
        migrations.AddField(
            model_name="policy",
            name="closed_until",
            field=models.DateField(blank=True, null=True),
        ),
        migrations.AddField(
            model_name="policy",
            name="consultant_number",
            field=models.IntegerField(
                blank=True,
                null=True,
                validators=[
                    django.core.validators.MinValueValidator(1001),
                    django.core.validators.MaxValueValidator(9999999),
                ],
            ),
        ),
        migrations.AddField(
            model_name="policy",
            name="fiscal_year_start",
            field=models.IntegerField(
                default=1,
                validators=[django.core.validators.MinValueValidator(1), django.core.validators.MaxValueValidator(12)],
            ),
        ),
        migrations.AddField(
            model_name="policy",
            name="own_ibans",
            field=django.contrib.postgres.fields.ArrayField(
                base_field=models.TextField(), blank=True, default=list, size=None
            ),
        ),
        migrations.AddField(
            model_name="supplier",
            name="account",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="supplier",
            name="added_from",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.SET_NULL, related_name="+", to="documents.filing"
            ),
        ),
        migrations.AddField(
            model_name="supplier",
            name="cost_centre",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="supplier",
            name="is_added",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="supplier",
            name="payment_days",
            field=models.IntegerField(null=True),
        ),
        migrations.AddField(
            model_name="supplier",
            name="printed_names",
            field=django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
        ),
        migrations.CreateModel(
            name="JournalLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_reversal", models.BooleanField(default=False)),
                ("booking_date", models.DateField()),
                ("voucher_date", models.DateField()),
                ("due_date", models.DateField(null=True)),
                ("voucher_number", models.TextField(blank=True)),
                ("seller_name", models.TextField(blank=True)),
                ("seller_vat_id", models.TextField(blank=True)),
                ("creditor_number", models.TextField(db_index=True)),
                ("account", models.TextField()),
                ("cost_centre", models.TextField(blank=True)),
                ("tax", models.TextField()),
                ("tax_key", models.TextField(blank=True)),
                ("amount", extraction.models.NumericField()),
                ("input_vat", extraction.models.NumericField()),
                ("currency", models.CharField(max_length=3)),
                ("exchange_rate", extraction.models.NumericField(null=True)),
                ("amount_in_euros", extraction.models.NumericField()),
                ("new_creditor", models.JSONField(null=True)),
                (
                    "filing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="journal_lines", to="documents.filing"
                    ),
                ),
                (
                    "item",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="journal_lines", to="booking.item"
                    ),
                ),
            ],
            options={
                "db_table": "journal_lines",
            },
        ),
        migrations.CreateModel(
            name="CostCentre",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("code", models.TextField()),
                ("name", models.TextField(blank=True)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cost_centres",
                        to="documents.collection",
                    ),
                ),
            ],
            options={
                "db_table": "cost_centres",
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "code"), name="one_cost_centre_per_code")
                ],
            },
        ),
        migrations.CreateModel(
            name="ExchangeRate",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("currency", models.CharField(max_length=3)),
                ("valid_from", models.DateField()),
                ("rate", extraction.models.NumericField()),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="exchange_rates",
                        to="documents.collection",
                    ),
                ),
            ],
            options={
                "db_table": "exchange_rates",
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "currency", "valid_from"), name="one_rate_per_day")
                ],
            },
        ),
        migrations.CreateModel(
            name="LedgerAccount",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("number", models.TextField()),
                ("name", models.TextField(blank=True)),
                ("automatic_tax", models.TextField(blank=True)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="ledger_accounts",
                        to="documents.collection",
                    ),
                ),
            ],
            options={
                "db_table": "ledger_accounts",
                "constraints": [
                    models.UniqueConstraint(fields=("collection", "number"), name="one_ledger_account_per_number")
                ],
            },
        ),
        migrations.CreateModel(
            name="ApprovalNotice",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                (
                    "filing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.filing"
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "db_table": "approval_notices",
            },
        ),
        migrations.CreateModel(
            name="ApprovalRule",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("above", models.BigIntegerField(blank=True, null=True)),
                ("currency", models.CharField(default="EUR", max_length=3)),
                ("cost_centre", models.CharField(blank=True, max_length=36)),
                ("supplier", models.CharField(blank=True, max_length=200)),
                ("needed", models.IntegerField(default=1)),
                ("four_eyes", models.BooleanField(default=True)),
                (
                    "approvers",
                    models.ManyToManyField(
                        db_table="approval_rule_approvers", related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="approval_rules",
                        to="documents.collection",
                    ),
                ),
            ],
            options={
                "db_table": "approval_rules",
            },
        ),
        migrations.CreateModel(
            name="Deputy",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("first_day", models.DateField(blank=True, null=True)),
                ("last_day", models.DateField(blank=True, null=True)),
                (
                    "approver",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="deputies", to="documents.collection"
                    ),
                ),
                (
                    "deputy",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
            options={
                "db_table": "deputies",
            },
        ),
        migrations.CreateModel(
            name="HistoricalApprovalRule",
            fields=[
                ("id", models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID")),
                ("above", models.BigIntegerField(blank=True, null=True)),
                ("currency", models.CharField(default="EUR", max_length=3)),
                ("cost_centre", models.CharField(blank=True, max_length=36)),
                ("supplier", models.CharField(blank=True, max_length=200)),
                ("needed", models.IntegerField(default=1)),
                ("four_eyes", models.BooleanField(default=True)),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="documents.collection",
                    ),
                ),
                (
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "historical approval rule",
                "verbose_name_plural": "historical approval rules",
                "db_table": "approval_rule_history",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalApprovalRule_approvers",
            fields=[
                ("id", models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID")),
                ("m2m_history_id", models.AutoField(primary_key=True, serialize=False)),
                (
                    "approvalrule",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_tablespace="",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="booking.approvalrule",
                    ),
                ),
                (
                    "history",
                    models.ForeignKey(
                        db_constraint=False,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        to="booking.historicalapprovalrule",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        db_tablespace="",
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "HistoricalApprovalRule_approvers",
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalDeputy",
            fields=[
                ("id", models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID")),
                ("first_day", models.DateField(blank=True, null=True)),
                ("last_day", models.DateField(blank=True, null=True)),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1),
                ),
                (
                    "approver",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="documents.collection",
                    ),
                ),
                (
                    "deputy",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "historical deputy",
                "verbose_name_plural": "historical deputys",
                "db_table": "deputy_history",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="HistoricalMatchingSettings",
            fields=[
                ("id", models.BigIntegerField(auto_created=True, blank=True, db_index=True, verbose_name="ID")),
                (
                    "price_tolerance",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("1"),
                        max_digits=5,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "quantity_tolerance",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        max_digits=5,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                ("demands_order", models.BooleanField(default=False)),
                ("demands_receipt", models.BooleanField(default=False)),
                ("history_id", models.AutoField(primary_key=True, serialize=False)),
                ("history_date", models.DateTimeField(db_index=True)),
                ("history_change_reason", models.CharField(max_length=100, null=True)),
                (
                    "history_type",
                    models.CharField(choices=[("+", "Created"), ("~", "Changed"), ("-", "Deleted")], max_length=1),
                ),
                (
                    "collection",
                    models.ForeignKey(
                        blank=True,
                        db_constraint=False,
                        null=True,
                        on_delete=django.db.models.deletion.DO_NOTHING,
                        related_name="+",
                        to="documents.collection",
                    ),
                ),
                (
                    "history_user",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "verbose_name": "historical matching settings",
                "verbose_name_plural": "historical matching settingss",
                "db_table": "matching_settings_history",
                "ordering": ("-history_date", "-history_id"),
                "get_latest_by": ("history_date", "history_id"),
            },
            bases=(simple_history.models.HistoricalChanges, models.Model),
        ),
        migrations.CreateModel(
            name="MatchingSettings",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "price_tolerance",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("1"),
                        max_digits=5,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                (
                    "quantity_tolerance",
                    models.DecimalField(
                        decimal_places=2,
                        default=Decimal("0"),
                        max_digits=5,
                        validators=[
                            django.core.validators.MinValueValidator(0),
                            django.core.validators.MaxValueValidator(100),
                        ],
                    ),
                ),
                ("demands_order", models.BooleanField(default=False)),
                ("demands_receipt", models.BooleanField(default=False)),
                (
                    "collection",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE, related_name="matching", to="documents.collection"
                    ),
                ),
            ],
            options={
                "db_table": "matching_settings",
            },
        ),
        migrations.CreateModel(
            name="OrderRelease",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("differences", django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), size=None)),
                (
                    "act",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.act"
                    ),
                ),
                (
                    "filing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="order_releases",
                        to="documents.filing",
                    ),
                ),
            ],
            options={
                "db_table": "order_releases",
            },
        ),
        migrations.CreateModel(
            name="Approval",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64)),
                ("agrees", models.BooleanField()),
                ("person", models.IntegerField()),
                ("in_place_of", django.contrib.postgres.fields.ArrayField(base_field=models.IntegerField(), size=None)),
                (
                    "act",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.act"
                    ),
                ),
                (
                    "filing",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="approvals", to="documents.filing"
                    ),
                ),
            ],
            options={
                "db_table": "approvals",
                "constraints": [models.UniqueConstraint(fields=("filing", "person"), name="one_answer_per_person")],
            },
        ),
        migrations.CreateModel(
            name="OrderLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("order_key", models.TextField()),
                ("position", models.TextField(blank=True)),
                ("article_number", models.TextField(blank=True)),
                ("description", models.TextField(blank=True)),
                ("quantity", extraction.models.NumericField()),
                ("order_number", models.TextField()),
                ("creditor_number", models.TextField(blank=True)),
                ("supplier_name", models.TextField(blank=True)),
                ("article_key", models.TextField(blank=True)),
                ("description_key", models.TextField(blank=True)),
                ("unit_price", extraction.models.NumericField()),
                ("currency", models.CharField(blank=True, max_length=3)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.collection",
                    ),
                ),
                (
                    "filing",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.filing"
                    ),
                ),
            ],
            options={
                "db_table": "order_lines",
                "indexes": [
                    models.Index(
                        fields=["collection", "order_key", "description_key"], name="order_lines_by_description"
                    ),
                    models.Index(fields=["collection", "order_key", "article_key"], name="order_lines_by_article"),
                ],
            },
        ),
        migrations.CreateModel(
            name="OrderMatch",
            fields=[
                (
                    "filing",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="order_match",
                        serialize=False,
                        to="documents.filing",
                    ),
                ),
                (
                    "order_keys",
                    django.contrib.postgres.fields.ArrayField(base_field=models.TextField(), default=list, size=None),
                ),
                ("is_clear", models.BooleanField()),
                ("turn", models.BigIntegerField(db_index=True, null=True)),
                ("billed", models.JSONField(null=True)),
                (
                    "collection",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.collection"
                    ),
                ),
            ],
            options={
                "db_table": "order_matches",
                "indexes": [
                    django.contrib.postgres.indexes.GinIndex(
                        fastupdate=False, fields=["order_keys"], name="matches_by_order"
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="ReceivedLine",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("order_key", models.TextField()),
                ("position", models.TextField(blank=True)),
                ("article_number", models.TextField(blank=True)),
                ("description", models.TextField(blank=True)),
                ("quantity", extraction.models.NumericField()),
                ("note_key", models.TextField(blank=True)),
                (
                    "collection",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="documents.collection",
                    ),
                ),
                (
                    "filing",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.CASCADE, related_name="+", to="documents.filing"
                    ),
                ),
            ],
            options={
                "db_table": "received_lines",
                "indexes": [models.Index(fields=["collection", "order_key"], name="received_lines_by_order")],
            },
        ),
    ]
