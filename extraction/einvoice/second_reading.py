"""What the built-in extractor, which has not seen the XML, reads on an e-invoice's pages."""

from documents.appliances.results import PageReading
from extraction import doubts
from extraction.builtin import network
from extraction.builtin.forms import read_form
from extraction.calibration import probability
from extraction.einvoice.header import Comparison
from extraction.findings import Finding, Reading
from extraction.labels import same_value
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

CONFIRMS = 0.5
CONTRADICTS = 0.8


class SecondReading:
    """Settles comparisons by the built-in extractor's reading, where a page has no label or one too many."""

    def __init__(self, schema: Schema, pages: list[PageReading], comparison: Comparison) -> None:
        self._comparison = comparison
        self._opinions = {finding.place: finding for finding in read_form(schema, pages, network.load())}

    def weigh(self, spec: FieldSpec, finding: Finding) -> Finding:
        opinion = self._opinions.get(finding.place)
        if not opinion or spec.kind in (Kind.CHOICE, Kind.CURRENCY):
            return finding
        sureness = probability(spec.kind, opinion.value is None, opinion.signals)
        if same_value(Kind.IDENTIFIER if spec.kind is Kind.NAME else spec.kind, finding.value, opinion.value):
            if finding.doubt == doubts.XML_DIFFERS and sureness >= CONFIRMS:
                place = {"quote": opinion.quote, "page": opinion.page, "box": opinion.box, "derived": opinion.derived}
                return finding.model_copy(update=place | {"doubt": "", "alternatives": []})
            return finding
        if not finding.value or not opinion.value or opinion.derived or finding.alternatives or sureness < CONTRADICTS:
            return finding
        if not self._comparison.is_contradicted_by(spec, finding.value, opinion.value):
            return finding
        return finding.model_copy(update={"doubt": doubts.XML_DIFFERS, "alternatives": [Reading(**dict(opinion))]})
