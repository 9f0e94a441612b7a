"""Moves what the first release stored into the new shapes: acts, restrictions, matches and fixed answers."""

import os
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import migrations
from django.utils import timezone

NOW_ACTS = ("held", "released", "restricted", "unrestricted", "erased")
ACT_OF_MEASURE = {"exported": "copied", "kept": "erasure_refused"}


def tie_the_access_log_to_collections(apps: Any, _: Any) -> None:
    """Each row goes to the collection that had its name at the time."""
    Access = apps.get_model("documents", "Access")
    history = apps.get_model("documents", "HistoricalCollection").objects.order_by("history_date")
    for collection in apps.get_model("documents", "Collection").objects.all():
        names = list(history.filter(id=collection.pk).values_list("name", "history_date")) or [(collection.name, None)]
        for (name, since), (_name, until) in pairwise([*names, (None, None)]):
            rows = Access.objects.filter(collection=name)
            rows = rows.filter(created_at__gte=since) if since else rows
            rows = rows.filter(created_at__lt=until) if until else rows
            rows.update(scope=collection.pk)


def turn_log_entries_into_acts(apps: Any, schema_editor: Any) -> None:
    rows = "FROM access_log WHERE scope IS NOT NULL AND kind = ANY(%s)"
    schema_editor.execute(
        f"""INSERT INTO acts (kind, sha256, collection_id, filing_id, user_id, actor, facts, is_undone, created_at)
            SELECT kind, sha256, scope,
                   (SELECT id FROM filings f WHERE f.sha256 = access_log.sha256 AND f.collection_id = scope
                                               AND f.created_at <= access_log.created_at),
                   (SELECT id FROM auth_user WHERE username = actor), actor, '{{}}', false, created_at
            {rows} ORDER BY access_log.id""",
        [list(NOW_ACTS)],
    )
    schema_editor.execute(f"DELETE {rows}", [list(NOW_ACTS)])


def tell_own_restrictions_from_inherited(apps: Any, _: Any) -> None:
    Filing, Act = apps.get_model("documents", "Filing"), apps.get_model("documents", "Act")
    Part, Restriction = apps.get_model("documents", "Part"), apps.get_model("privacy", "Restriction")
    restricted = Filing.objects.filter(is_restricted=True)
    for filing in list(restricted):
        orders = Act.objects.filter(filing=filing, kind__in=["restricted", "unrestricted"]).order_by("created_at")
        was_ordered = orders.values_list("kind", flat=True).last() == "restricted"
        parts = Part.objects.filter(container=filing.document_id).values("sha256")
        if was_ordered or not restricted.filter(collection=filing.collection_id, document__in=parts).exists():
            Restriction.objects.create(filing=filing)
    for collection, sha256 in list(restricted.values_list("collection", "document")):  # Containers that came later.
        seen: set[str] = set()
        newest = {sha256}
        while newest := set(Part.objects.filter(sha256__in=newest).values_list("container", flat=True)) - seen:
            seen |= newest
        Filing.objects.filter(collection=collection, document__in=seen).update(is_restricted=True)


def carry_over_requests(apps: Any, _: Any) -> None:
    Act, Match = apps.get_model("documents", "Act"), apps.get_model("privacy", "Match")
    for case in apps.get_model("privacy", "Request").objects.all():
        by_document: dict[Any, dict[str, Any]] = defaultdict(dict)
        for measure in case.measures.order_by("arrived_at"):
            by_document[measure.sha256, measure.collection][measure.kind] = measure
        done = {"user": case.user, "actor": case.user.username if case.user else "", "facts": {"request": case.pk}}
        done["created_at"] = case.closed_at or timezone.now()
        for (sha256, collection), measures in by_document.items():
            for kind in measures.keys() & ACT_OF_MEASURE:
                Act.objects.create(kind=ACT_OF_MEASURE[kind], sha256=sha256, collection=collection, **done)
            if not case.closed_at:
                arrived_at = next(iter(measures.values())).arrived_at
                Match.objects.create(request=case, sha256=sha256, collection=collection, arrived_at=arrived_at)
        if case.closed_at:
            acts = Act.objects.filter(created_at__lte=case.closed_at).order_by("created_at")
            case.answer = {
                "controller": settings.CONFIG.controller,
                "outcomes": [_outcome(measures, acts) for measures in by_document.values()],
                "collections": {str(collection.pk): _grounds(collection) for _sha256, collection in by_document},
            }
            case.save()


def _outcome(measures: dict[str, Any], acts: Any) -> dict[str, Any]:
    """Return what had become of a document when its request was closed."""
    first = next(iter(measures.values()))
    acts = acts.filter(sha256=first.sha256, collection=first.collection_id, created_at__gte=first.arrived_at)
    outcome = {"sha256": first.sha256, "collection": first.collection_id, "was_copied": "exported" in measures}
    outcome["arrived_on"] = timezone.localdate(first.arrived_at).isoformat()
    if "erased" in measures or acts.filter(kind="erased").exists():
        return outcome | {"state": "erased"}
    last_order = acts.filter(kind__in=["restricted", "unrestricted"]).values_list("kind", flat=True).last()
    is_restricted = last_order == "restricted" if last_order else "restricted" in measures
    if kept := measures.get("kept"):
        outcome |= {"obstacle": kept.obstacle or None, "kept_until": kept.kept_until and kept.kept_until.isoformat()}
    return outcome | {"state": "restricted" if is_restricted else "kept"}


def _grounds(collection: Any) -> dict[str, Any]:
    retention = getattr(collection, "retention", None)
    rule = ("months", "date_fields", "from_year_end", "is_minimum")
    return {
        "name": collection.name,
        "purpose": collection.purpose,
        "legal_basis": collection.legal_basis,
        "retention": retention and {name: getattr(retention, name) for name in rule},
    }


def count_sources_from_the_home(apps: Any, _: Any) -> None:
    home = settings.HOME.resolve()
    for arrival in apps.get_model("documents", "Arrival").objects.exclude(source=None):
        if (path := Path(os.fsdecode(bytes(arrival.source)))).is_relative_to(home):
            arrival.source = os.fsencode(path.relative_to(home))
            arrival.save(update_fields=["source"])


def carry_over(apps: Any, schema_editor: Any) -> None:
    tie_the_access_log_to_collections(apps, schema_editor)
    turn_log_entries_into_acts(apps, schema_editor)
    tell_own_restrictions_from_inherited(apps, schema_editor)
    carry_over_requests(apps, schema_editor)
    count_sources_from_the_home(apps, schema_editor)


class Migration(migrations.Migration):
    dependencies = [("privacy", "0002_matches_and_restrictions")]

    operations = [migrations.RunPython(carry_over, migrations.RunPython.noop), migrations.DeleteModel("Measure")]
