"""Fills the new columns of hand-over items, omissions and voucher keys, and records earlier booking decisions as acts.

It has its own copies of the few rules that it needs, so that later changes to the live ones cannot alter it.
"""

import hashlib
import json
import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Any

from django.apps.registry import Apps
from django.contrib.postgres.fields import ArrayField
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from documents.migrations._released_sentences import convert_joined, key_of

OBJECTIONS = [
    "it seems to be a duplicate of another document",
    "this seller's IBAN is new",
    "the supplier list does not have this IBAN for this seller",
    "it has changed since its hand-over, which needs a reason",
    "it is addressed to another buyer",
    "the amount is above this collection's limit",
    "it is none of the document types that this collection is for",
]
KINDS = {"credit_note": "credit", "corrective": "corrective", "prepayment": "prepayment"}
# The views are closed while a migration runs, so this lays the corrections over the values itself.
INVOICE_VALUES = """
    SELECT filing_id, max(value) FILTER (WHERE field = 'document_type'),
           max(value) FILTER (WHERE field = 'preceding_invoice'),
           max(abs(number)) FILTER (WHERE field = 'prepaid_amount'),
           max(abs(number)) FILTER (WHERE field = 'amount_due'), max(abs(number)) FILTER (WHERE field = 'gross_total')
    FROM (SELECT r.filing_id, v.field, CASE WHEN c.id IS NULL THEN v.value ELSE c.value END AS value,
                 CASE WHEN c.id IS NULL THEN v.number ELSE c.number END AS number
          FROM records r JOIN record_values v ON v.record_id = r.id AND v.row_index IS NULL
          LEFT JOIN corrections c ON (c.filing_id, c.schema, c.field) = (r.filing_id, r.schema, v.field) AND c.in_force
          WHERE r.is_current AND r.schema = 'invoice') laid_over GROUP BY filing_id"""


def number_key(text: str | None) -> str:
    code = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text or "")).upper()[:200]
    code = re.sub(r"(?<=\d)(MWST|TVA|IVA|MVA)$", "", code).translate(str.maketrans("OIL", "011"))
    return code.lstrip("0") or code[:1]


def cells_of(content: str) -> dict[str, Any]:
    """Return a version's values by place. A number is a `Decimal`, and a date is ISO."""
    if not content:
        return {}
    schema, cells, lists, _parts = json.loads(
        content, object_hook=lambda found: Decimal(found["#"]) if "#" in found else found.get("@", found)
    )
    for field, rows in lists.items():
        for row in rows:
            place = f"{field}[{row['position']}]"
            cells |= {f"{place}.{name}": value for name, value in row.items() if name not in ("position", "page")}
    return {"schema": schema} | cells


def is_stated(value: Any) -> bool:
    return value is not None and value is not False


def digest_of(content: str) -> str:
    stated = {name: value for name, value in cells_of(content).items() if is_stated(value)}
    for name, value in stated.items():
        if isinstance(value, Decimal):
            stated[name] = format(value.normalize(), "f")
    return (
        hashlib.sha256(json.dumps(stated, sort_keys=True, default="{:f}".format).encode()).hexdigest()
        if content
        else ""
    )


def changes_between(old_content: str, new_content: str) -> list[dict[str, Any]]:
    def text(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(text, value))
        if isinstance(value, bool):
            return json.dumps(value)
        return format(value, "f") if isinstance(value, Decimal) else value

    before, after = cells_of(old_content), cells_of(new_content)
    pairs = {name: (before.get(name), after.get(name)) for name in before | after}
    return [
        {"field": name, "old": text(old), "new": text(new)}
        for name, (old, new) in pairs.items()
        if old != new and (is_stated(old) or is_stated(new)) and not name.rpartition(".")[2].startswith("signed_")
    ]


def fill_items(apps: Apps, _editor: BaseDatabaseSchemaEditor) -> None:
    items: Any = apps.get_model("booking", "Item").objects
    for item in items.select_related("version__filing", "replaces").iterator(500):
        items.filter(pk=item.pk).update(
            sha256=item.version.filing.document_id,
            version_number=item.version.number,
            replaced_number=item.replaces.number if item.replaces else None,
            digest=digest_of(item.version.content),
        )


def fill_entries(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    entries = apps.get_model("booking", "VoucherKeys").objects
    entries.filter(filing__status="refused").update(dropped_as="unexplained")
    for pk, reason in entries.filter(filing__status="review").values_list("pk", "filing__reason"):
        keys = [key_of(sentence) for sentence in OBJECTIONS if sentence in reason]
        entries.filter(pk=pk).update(objections=models.Value(keys, ArrayField(models.TextField())))
    with editor.connection.cursor() as cursor:
        cursor.execute(INVOICE_VALUES)
        for pk, choice, preceding, prepaid, due, total in cursor.fetchall():
            if choice == "prepayment":
                is_prepaid = 0 < (prepaid or 0) < (total or 0)
            else:
                is_prepaid = bool(prepaid) or (due is not None and due < (total or 0))
            if choice in KINDS or preceding or is_prepaid:
                found = {"kind": KINDS.get(choice, ""), "preceding": number_key(preceding)}
                entries.filter(pk=pk).update(is_prepaid=is_prepaid, **found)


def record_acts(apps: Apps, _editor: BaseDatabaseSchemaEditor) -> None:
    filings = apps.get_model("documents", "Filing").objects

    def record(source: Any, kind: str, *, changes: Sequence[Any] = (), note: str = "", **facts: Any) -> Any:
        filing = source.filing
        act = apps.get_model("documents", "Act").objects.create(
            kind=kind,
            sha256=filing.document_id,
            collection_id=filing.collection_id,
            filing=filing,
            user=source.user,
            actor=source.user.username if source.user else "",
            facts={name: fact for name, fact in facts.items() if fact},
            created_at=source.created_at,
        )
        if changes or note:
            content = {"changes": list(changes), "note": note}
            apps.get_model("documents", "ActContent").objects.create(act=act, filing=filing, **content)
        return act

    clearances: Any = apps.get_model("booking", "Clearance").objects
    for clearance in clearances.order_by("pk"):
        if clearance.kind == "iban":
            account = {"field": "iban", "old": clearance.subject, "new": clearance.subject}
            clearance.act = record(clearance, "confirmed_iban", changes=[account], note=clearance.note)
        elif clearance.kind == "distinct":
            other = filings.filter(pk=clearance.subject).values_list("document", flat=True).first()
            is_echo = bool(other) and int(clearance.subject) > clearance.filing_id
            clearance.act = record(clearance, "kept_both", other=other, is_echo=is_echo)
        else:
            kind = "amended" if clearance.kind == "change" else "kept_reading"
            clearance.act = record(clearance, kind, note=clearance.note)
        clearance.save(update_fields=["act"])

    # The clearance of an amendment was deleted once its version had been written.
    versions = apps.get_model("booking", "Version").objects
    amended = versions.filter(filing__in=versions.filter(number__gt=1).values("filing")).order_by("filing", "number")
    for replaced, version in pairwise(amended.iterator(500)):
        if version.number > 1 and version.content:
            record(version, "amended", changes=changes_between(replaced.content, version.content), note=version.reason)

    # A rejection on the duplicate page left no decision, only a ruling whose note is the kept one's voucher id.
    rulings = apps.get_model("extraction", "Ruling").objects.filter(kind="rejected", note__regex="^DP-[0-9A-F]{12}$")
    for ruling in rulings.order_by("pk"):
        others = filings.filter(
            collection=ruling.filing.collection_id, document__sha256__startswith=ruling.note[3:].lower()
        )
        kept = others.first()
        other = kept.document_id if kept else None
        record(ruling, "rejected", note=ruling.note, reason="duplicate", other=other, status="refused")
        if kept:
            rejected, ruling.filing = ruling.filing, kept
            record(ruling, "kept_over_twin", other=rejected.document_id)


def carry_over(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    fill_items(apps, editor)
    fill_entries(apps, editor)
    record_acts(apps, editor)
    with editor.connection.cursor() as cursor:
        convert_joined(cursor, "handover_omissions")


class Migration(migrations.Migration):
    dependencies = [("booking", "0002_coding_orders_and_approvals"), ("extraction", "0001_initial")]

    operations = [
        migrations.RunPython(carry_over, migrations.RunPython.noop),
        # A table cannot be altered while checks of its foreign keys are pending.
        migrations.RunSQL("SET CONSTRAINTS ALL IMMEDIATE", migrations.RunSQL.noop),
        migrations.AlterField("clearance", "act", models.ForeignKey("documents.act", models.CASCADE, related_name="+")),
        migrations.RemoveField("clearance", "note"),
        migrations.RemoveField("clearance", "user"),
        migrations.RemoveField("clearance", "created_at"),
        migrations.AlterField("item", "sha256", models.CharField(db_index=True, max_length=64)),
    ]
