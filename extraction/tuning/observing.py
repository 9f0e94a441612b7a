"""Notes the evidence behind each new record, which the record itself does not keep."""

from collections.abc import Sequence
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from psycopg.types.json import Jsonb

from documents.models import Act, Filing
from extraction import memory_evidence, schemas
from extraction.calibration import logit, model_folder, probability, stored_weights
from extraction.findings import JudgedValue
from extraction.headline import headline_of
from extraction.models import Record
from extraction.records.settlement import blocks
from prompts.catalog import Schema
from runtime.compiled_queries import compiled_first, execute

_SEEN = (Act.Kind.SAVED, Act.Kind.REJECTED, Act.Kind.RECLASSIFIED)
_STORE = """INSERT INTO observations
            (filing_id, collection_id, schema, issuer, leeway_needed, doubted_fields, remembered)
            VALUES (%s, %s, %s, %s, %s, %s, %s) ON CONFLICT (filing_id) DO UPDATE
            SET (collection_id, schema, issuer, leeway_needed, doubted_fields, remembered, created_at) = (
                excluded.collection_id, excluded.schema, excluded.issuer, excluded.leeway_needed,
                excluded.doubted_fields, excluded.remembered, excluded.created_at)"""


def note(filing: Filing, record: Record, values: Sequence[JudgedValue]) -> None:
    """Store the observation of a new record. Once a person has judged the filing, the one that they judged stays."""
    schema = schemas.named(record.schema)
    if not schema or not record.is_current or _a_judgement(filing):
        return
    blocking = [value for value in values if blocks(schema.fields[value.field], filing.collection)]
    needed = [value.signals["leeway_needed"] for value in blocking if "leeway_needed" in value.signals]
    execute(
        _STORE,
        filing.pk,
        filing.collection_id,
        schema.name,
        next((value.value or "" for value in values if value.field == headline_of(schema).issuer), ""),
        float(max(needed, default=0)) if len(needed) == len(blocking) and not record.problems else None,
        sorted({value.field for value in blocking if not value.accepted}),
        Jsonb(_remembered(schema, values)),
    )


@compiled_first
def _a_judgement(filing: Filing) -> QuerySet[Act]:
    return Act.objects.filter(filing=filing, kind__in=_SEEN, is_undone=False)


def _remembered(schema: Schema, values: Sequence[JudgedValue]) -> dict[str, Any]:
    without_memory = {
        **stored_weights(model_folder(settings.HOME)),
        **dict.fromkeys(memory_evidence.shipped_weights(), 0),
    }
    found = {}
    for value in (value for value in values if not schema.fields[value.field].many):
        kind = schema.fields[value.field].kind
        first_sight = logit(probability(kind, value.value is None, value.signals, without_memory))
        if terms := memory_evidence.terms_of(first_sight, value.signals):
            found[value.field] = {"value": value.value, "first_sight": first_sight, "terms": terms}
    return found
