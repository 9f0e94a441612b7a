"""Pass 2 by a language model on vLLM, llama.cpp or Ollama. The model quotes; code finds the quote and parses it."""

from documents.appliances.protocol import Failure, Hello, Json, Request, serve
from documents.appliances.served.fleet import Fleet, checked
from documents.appliances.served.recipe import Recipe
from documents.appliances.served.server import Settings
from extraction.builtin.detection import detect
from extraction.findings import Dossier, Extraction
from extraction.llm import assembly
from extraction.llm.asking import HARMLESS, Interview
from extraction.llm.excerpts import Excerpt
from extraction.llm.form import Answer, Answers
from extraction.llm.grounding import Grounder
from prompts.catalog import Schema, load_schema

RECIPE = Recipe(
    "Qwen/Qwen3-32B-AWQ",
    30,
    (
        *("--default-chat-template-kwargs", '{"enable_thinking":false}'),
        *("--structured-outputs-config", '{"backend":"xgrammar","disable_any_whitespace":true}'),
    ),
    context=32768,
    takes_the_rest=True,
    revision="0499c3ac83fdef8810b907a23894ba91e95eddd8",
)

PLAIN_CASE = 0.99  # When the built-in detection is this sure of a type, the model is not asked.
DISPUTED = 0.5


class LanguageModel:
    def __init__(self, settings: Json) -> None:
        own = checked(Settings, settings)
        self._fleet = Fleet(own, harmless=HARMLESS)
        self.hello = Hello(model=self._fleet.model, max_in_flight=own.max_in_flight)

    def __call__(self, request: Request) -> Extraction:
        if not request.paths:
            raise Failure("input", "the first path must be a dossier")
        dossier = Dossier.read(request.paths[0])
        document = Excerpt.whole(dossier.pages)
        if not document.lines:
            return self._of_nothing(dossier)
        with self._fleet.connection(request) as connection:
            interview = Interview(connection, document)
            name, confidence = (dossier.schema_name, 1.0) if dossier.schema_name else _type_of(dossier, interview)
            extraction = Extraction(model=connection.server.model, schema_name=name, schema_confidence=confidence)
            if not name:
                return extraction
            schema = load_schema(dossier.schemas[name])
            parts = interview.fill_in(schema)
        extraction.findings = list(assembly.findings(schema, parts, Grounder(dossier.pages)))
        return extraction

    def _of_nothing(self, dossier: Dossier) -> Extraction:
        """Return an empty extraction for a document without text. A model that was asked would invent one."""
        extraction = Extraction(model=self.hello.model, schema_name=dossier.schema_name)
        if dossier.schema_name:
            schema = load_schema(dossier.schemas[dossier.schema_name])
            nothing = assembly.Answered(range(0), _empty_form(schema))
            extraction.findings = list(assembly.findings(schema, [nothing], Grounder([])))
        return extraction


def _empty_form(schema: Schema) -> Answers:
    absent = Answer(quote=None, value=None, confidence=0)
    return {name: [dict.fromkeys(spec.columns or [""], absent)] for name, spec in schema.fields.items()}


def _type_of(dossier: Dossier, interview: Interview) -> tuple[str | None, float]:
    """Return the document's type and a confidence, asking the model unless the built-in detection is sure.

    The model's answer gets a high confidence only where that detection agrees.
    """
    likeliest, odds = detect(dossier)
    if likeliest and odds >= PLAIN_CASE:
        return likeliest, odds
    name, confidence = interview.choose_type([load_schema(folder) for folder in dossier.schemas.values()])
    return name, 1 - (1 - odds) * (1 - min(confidence, 0.9)) if name == likeliest else min(confidence, DISPUTED)


if __name__ == "__main__":
    serve(LanguageModel)
