"""Scores the fields that booking needs, read from e-invoices' pages alone, against the XML that they carry.

    python -m benchmarks.booking_fields FOLDER… [--misses]

Each folder has a `truth.jsonl`. As in the other figures, a third of the issuers is set aside and shown only in sum.
A value that the XML lacks is not scored, because the smaller profiles leave out what the page prints.
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import hashlib
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import django

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "docpipe.settings")
django.setup()

from django.conf import settings

from documents.jobs import appliance_pool
from documents.pipeline import inspection
from extraction.appliances import einvoice
from extraction.appliances.builtin import BuiltIn
from extraction.evaluation.scoring import FieldScore, RouteResult, mark
from extraction.findings import Dossier, Extraction, JudgedValue
from prompts.catalog import load_schema

FIELDS = """document_type preceding_invoice amount_due prepaid_amount payment_method payment_reference discount_percent
    discount_date service_date order_number buyer_vat_id tax_lines""".split()  # noqa: SIM905
SCHEMA = load_schema(settings.SCHEMAS["invoice"])


def main(folders: list[Path], show_misses: bool) -> None:
    marks: dict[str, list[FieldScore]] = defaultdict(list)
    with appliance_pool.running():
        for path, is_set_aside, truth, read in readings(folders):
            marks_of = (mark(SCHEMA, name, read, label) for name in FIELDS if (label := _label(truth, name)))
            for one in marks_of:
                name = one.name.partition(".")[2]
                for group in ["set aside"] if is_set_aside else ["seen", name]:
                    marks[group].append(one)
                if show_misses and not is_set_aside and not one.right:
                    print(path.name, name, _label(truth, name), "read as", read.items(SCHEMA.fields[name]))
    for group in filter(marks.get, [*FIELDS, "seen", "set aside"]):
        hits, found, wanted = (sum(getattr(m, count) for m in marks[group]) for count in ("hits", "found", "wanted"))
        print(f"{group:20} F1 {2 * hits / (found + wanted):.3f}  {hits} right of {found} read and {wanted} in the XML")


def readings(folders: list[Path]) -> Iterator[tuple[Path, bool, RouteResult, RouteResult]]:
    extractor = BuiltIn({})
    for folder in folders:
        for line in map(json.loads, (folder / "truth.jsonl").read_text("utf-8").splitlines()):
            if (path := folder / line["file"]).suffix != ".pdf" or "xml" not in line["labels"]:
                continue
            pages = [page.reading for page in inspection.inspect(path, 1).pages if page.reading]
            dossier = Dossier(pages=pages, schemas=settings.SCHEMAS, schema_name="invoice")
            if pages and (truth := einvoice.extract(dossier, path)).schema_name:
                is_set_aside = int(hashlib.sha256(line["group"].encode()).hexdigest(), 16) % 3 == 0
                yield path, is_set_aside, _outcome(truth), _outcome(extractor.extract(dossier))


def _outcome(extraction: Extraction) -> RouteResult:
    return RouteResult(SCHEMA, [JudgedValue(**dict(f), confidence=1, accepted=True) for f in extraction.findings], True)


def _label(truth: RouteResult, name: str) -> list[object]:
    items = truth.items(SCHEMA.fields[name])
    return [{k: v for k, v in item.items() if v is not None} if isinstance(item, dict) else item for item in items]


if __name__ == "__main__":
    main([Path(argument) for argument in sys.argv[1:] if argument != "--misses"], "--misses" in sys.argv)
