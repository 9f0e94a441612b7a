"""The built-in extractor, which needs no GPU and no template. Its path is a dossier, and its answer an extraction."""

from documents.appliances.protocol import Failure, Hello, Json, Request, serve
from documents.appliances.results import PageReading, Word
from extraction import memo
from extraction.builtin import network
from extraction.builtin.forms import read_form_and_rows
from extraction.builtin.prose import is_prose, read_prose
from extraction.builtin.prose.calibration import weights_for
from extraction.builtin.recall.document_types import remembered_type
from extraction.builtin.taught_types.examples import examples_in
from extraction.builtin.taught_types.recognition import taught_type
from extraction.calibration import model_folder
from extraction.findings import Dossier, Extraction, Finding
from extraction.parsing import conventions_of
from prompts.catalog import Schema, SchemaError, find_schemas, load_schema


class BuiltIn:
    def __init__(self, settings: Json) -> None:
        self.folder = model_folder(settings.get("home"))
        self.hello = Hello(model=f"builtin-{network.version(self.folder)}")
        self.networks = network.load(self.folder)

    def __call__(self, request: Request) -> Extraction:
        return self.extract(Dossier.read(request.paths[0]))

    @memo.one_document()
    def extract(self, dossier: Dossier) -> Extraction:
        try:
            name, confidence = (
                (dossier.schema_name, 1.0) if dossier.schema_name else taught_type(dossier, remembered_type(dossier))
            )
            findings = self._read(load_schema(dossier.schemas[name]), dossier) if name else []
        except SchemaError as error:
            raise Failure("unavailable", str(error)) from error
        return Extraction(model=self.hello.model, schema_name=name, schema_confidence=confidence, findings=findings)

    def _read(self, schema: Schema, dossier: Dossier) -> list[Finding]:
        if is_prose(schema.folder):
            weights = weights_for(schema, self.folder)
            return read_prose(schema, dossier.pages, conventions_of(dossier.pages), weights, dossier.wordings)
        examples = examples_in(dossier.examples, schema.name)
        return read_form_and_rows(
            schema,
            dossier.pages,
            self.networks,
            dossier.lessons,
            dossier.parties,
            examples,
            only_figures=dossier.only_figures,
        )


def rehearsed(settings: Json) -> BuiltIn:
    """Word lists and patterns load on first use, which the first document should not wait for."""
    appliance, page = BuiltIn(settings), PageReading(status="ok", words=[Word("Invoice 1.00", (0.1, 0.1, 0.3, 0.12))])
    for schema_name in (None, "invoice"):
        appliance.extract(Dossier(pages=[page], schemas=find_schemas(), schema_name=schema_name))
    return appliance


if __name__ == "__main__":
    serve(rehearsed)
