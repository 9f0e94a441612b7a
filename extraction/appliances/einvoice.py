"""Reads an e-invoice from its XML, and sets bare XML as pages. See docs/clerks/e-invoices.md."""

from pathlib import Path

from documents.appliances import media
from documents.appliances.protocol import Failure, Hello, Json, Request, serve
from documents.appliances.results import Written
from extraction.builtin.detection import look_alike_probability
from extraction.einvoice import reader
from extraction.einvoice.attachments import embedded_invoices
from extraction.einvoice.findings import findings_of
from extraction.einvoice.rendition import write_rendition
from extraction.einvoice.statement import NOT_INVOICES, statement_of
from extraction.einvoice.terms import EInvoice
from extraction.findings import Dossier, Extraction
from prompts.catalog import SchemaError, load_schema

MODEL = "einvoice-1"
SCHEMA = "invoice"


class EInvoices:
    hello = Hello(model=MODEL)

    def __init__(self, settings: Json) -> None:
        pass

    def __call__(self, request: Request) -> Extraction | Written:
        if request.options.get("action") == "convert":
            path = Path(request.options["folder"]) / "rendition.pdf"
            write_rendition(_read(request.paths[0]), path)
            return Written(paths=[str(path)])
        dossier_path, original = request.paths
        try:
            return extract(Dossier.read(dossier_path), original)
        except SchemaError as error:
            raise Failure("input", str(error)) from error


def extract(dossier: Dossier, original: Path) -> Extraction:
    with original.open("rb") as file:
        kind = media.media_type(file.read(media.HEAD_BYTES))
    wanted = SCHEMA in dossier.schemas and dossier.schema_name in (None, SCHEMA)
    if not wanted or kind not in (media.PDF, media.XML):
        return Extraction(model=MODEL, schema_name=None)
    invoices = embedded_invoices(original) if kind == media.PDF else [_read(original)]
    statements = [statement_of(invoice) for invoice in invoices if invoice.terms.get("type_code") not in NOT_INVOICES]
    if not statements:
        return Extraction(model=MODEL, schema_name=None)
    findings = findings_of(load_schema(dossier.schemas[SCHEMA]), statements, dossier.pages, bare=kind == media.XML)
    # A reminder may carry the XML of the invoice that it is about, and show all of its values.
    confidence = 1.0 if kind == media.XML or dossier.schema_name else 1 - look_alike_probability(dossier)
    problems = list(dict.fromkeys(problem for statement in statements for problem in statement.problems))
    return Extraction(
        model=MODEL, schema_name=SCHEMA, schema_confidence=max(confidence, 0), findings=findings, problems=problems
    )


def _read(path: Path) -> EInvoice:
    reader.check_size(path.stat().st_size)
    return reader.read_xml(path.read_bytes())


if __name__ == "__main__":
    serve(EInvoices)
