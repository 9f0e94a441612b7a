"""Settles a document's type by what people said of earlier documents in the same layout."""

from extraction.builtin.detection import SUGGESTED, detect, look_alike_probability
from extraction.builtin.document_text import text_of
from extraction.builtin.recall.landmarks import Landmarks
from extraction.builtin.recall.recognition import LAYOUT_WORDING, precedents
from extraction.findings import Dossier
from extraction.parsing import conventions_of
from prompts.catalog import load_schema

SURE = 0.8
TAUGHT_TWICE = 0.97
MAY_BE_A_LOOK_ALIKE = 0.15  # A reminder or a quote comes on the same stationery as the invoice.


def remembered_type(dossier: Dossier) -> tuple[str | None, float]:
    """Return the detected schema and its probability, or the one that documents with these headings were settled as.

    One such document suggests its type to a clerk, and two decide.
    """
    detected, probability = detect(dossier)
    settled = (lesson for lesson in dossier.lessons if not lesson.knowledge.get("is_unseen"))
    taught = {lesson.schema_name for lesson in settled} & dossier.schemas.keys()
    if not taught or (taught == {detected} and probability >= SURE):
        return detected, probability
    counts = {name: count for name in taught if (count := _count_precedents(dossier, name))}
    if len(counts) != 1 or look_alike_probability(dossier) > MAY_BE_A_LOOK_ALIKE:
        return detected, probability
    [(name, count)] = counts.items()
    remembered = TAUGHT_TWICE if count >= 2 else SUGGESTED
    return name, max(remembered, probability if name == detected else 0)


def _count_precedents(dossier: Dossier, schema_name: str) -> int:
    """Count the settled documents of this type with the document's layout, headings and much of its wording."""
    schema = load_schema(dossier.schemas[schema_name])
    landmarks = Landmarks(text_of(schema, dossier.pages, conventions_of(dossier.pages)))
    alike = (one.knowledge for one in precedents(landmarks, dossier.lessons) if one.is_same_layout)
    worded_alike = [known for known in alike if landmarks.shared_wording(known.wording) >= LAYOUT_WORDING]
    lines = [line for known in worded_alike for line in known.lines]
    return len(worded_alike) if landmarks.has_headings_of(lines) else 0
