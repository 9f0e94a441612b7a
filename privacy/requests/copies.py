"""The copies that a person gets (Articles 15 and 20)."""

import json
import tempfile
import zipfile
from typing import IO, Any

from django.conf import settings
from django.db.models import QuerySet

from documents.models import Arrival, Filing
from documents.pipeline import refusals
from documents.storage import files
from extraction.evaluation.ground_truth import file_name_of
from extraction.records import results
from privacy.requests import people
from privacy.requests.matches import Hit


def package_of(hits: list[Hit]) -> IO[bytes]:
    """Return a ZIP with each original and, as JSON, what is stored about it. A refused file has only the JSON."""
    output = tempfile.TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115 (the response closes it)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as package:
        for hit in hits:
            collection = hit.match.collection
            name = f"{collection.name}/{file_name_of(hit.filing.document) if hit.filing else hit.match.sha256}"
            facts = _of_filing(hit.filing) if hit.filing else _of_refusal(hit)
            facts |= {"purpose": collection.purpose, "legal_basis": collection.legal_basis}
            package.writestr(f"{name}.json", json.dumps(facts, indent=1, ensure_ascii=False, default=str))
            if hit.filing:
                with files.local(hit.filing.document_id) as original:
                    package.write(original, name)
    output.seek(0)
    return output


def _of_filing(filing: Filing) -> dict[str, Any]:
    remarks = dict.fromkeys(text for _, text in people.remarks_on(Filing.objects.filter(pk=filing.pk)))
    facts: dict[str, Any] = {"markdown": results.markdown_of(filing), "arrivals": _described(filing.arrivals.all())}
    mails = (filing.cover_notes.all(), filing.own_cover_notes.all())
    facts["mails"] = [note for notes in mails for note in notes.values("sender", "subject", "text")]
    return next(iter(results.of_filings([filing.pk], restricted_too=True)), {}) | facts | {"remarks": list(remarks)}


def _of_refusal(hit: Hit) -> dict[str, Any]:
    arrivals = refusals.with_hashes({hit.match.sha256}).filter(collection=hit.match.collection)
    return {"status": Filing.Status.REFUSED.value, "arrivals": _described(arrivals)}


def _described(arrivals: QuerySet[Arrival]) -> list[Any]:
    return list(arrivals.order_by("pk").values("channel", "sender", "file_name", "created_at"))
