"""Decides which values are accepted unseen, with the same rules for every route.

See docs/architecture/acceptance.md.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from documents.appliances.results import PageReading, SpotReading, Word
from extraction import doubts, memory_evidence
from extraction.acceptance.arithmetic_proof import signals_of_totals
from extraction.acceptance.explanation import unexplained
from extraction.acceptance.marks.payment_codes import REASONS as CODE_REASONS
from extraction.acceptance.marks.payment_codes import agreement_with_codes
from extraction.acceptance.pixel_check import (
    MUST_BE_SEEN,
    is_generated,
    is_unwitnessed,
    pixels_agree,
    proven_by_totals,
    spots_to_proofread,
)
from extraction.builtin.lexicon import LABEL, field_lexicon, has_legal_form, tokens_of
from extraction.calibration import Weights, probability
from extraction.checks import failed_checks, run_checks
from extraction.findings import Extraction, Finding, JudgedValue, Place, Verdict
from extraction.labels import same_value
from extraction.parsing import Conventions, check_digits_hold, conventions_of, parse
from prompts.catalog import Schema
from prompts.fields import Kind

__all__ = ["failed_checks", "judge", "spots_to_proofread"]

# The chance of error that is borne for one value. Most accepted values are far surer, so their mean error is lower.
TOLERANCES = {Kind.AMOUNT: 0.04, Kind.NUMBER: 0.04, Kind.IDENTIFIER: 0.04, Kind.IBAN: 0.02, Kind.DATE: 0.05}
DEFAULT_TOLERANCE = 0.08
FIELD_TOLERANCES = {"document_type": 0.01}  # It decides which way money goes.
DOUBTED = 0.5  # The most confidence that a value has while something speaks against it.
LEGIBLE = 0.9


def judge(
    schema: Schema,
    extraction: Extraction,
    pages: Sequence[PageReading],
    *,
    pixel_readings: Mapping[Place, SpotReading],
    second_opinion: Extraction | None = None,
    tolerances: Mapping[str, float] | None = None,
    weights: Weights | None = None,
    leeway: float = 1,
) -> Verdict:
    """Give each value its confidence, and accept or doubt it.

    `tolerances` are by field name. `leeway` multiplies the default tolerances, and never those given by field.
    `weights` replace the shipped calibration.
    """
    outcomes = run_checks(schema, extraction.findings)
    comparable = second_opinion and second_opinion.schema_name == extraction.schema_name
    conventions = conventions_of(pages)
    judging = _Judging(
        schema=schema,
        pages=pages,
        conventions=conventions,
        unexplained=unexplained(schema, extraction.findings, pages, conventions),
        pixel_readings=pixel_readings,
        opinions={f.place: f for f in second_opinion.findings} if second_opinion and comparable else {},
        failed={name: check.message for check, holds in outcomes if not holds for name in check.fields},
        passed={name for check, holds in outcomes if holds and len(check.fields) > 1 for name in check.fields},
        of_totals=signals_of_totals(schema, extraction.findings),
        agrees_with_code=agreement_with_codes(extraction.findings, pages),
        incomplete=any(page.status == "unreadable" for page in pages),
        tolerances={**FIELD_TOLERANCES, **(tolerances or {})},
        weights=weights,
        leeway=leeway,
    )
    judging.compare_with_pixels(extraction.findings)
    problems = [check.message for check, holds in outcomes if not holds]
    return Verdict(values=[judging.judge(finding) for finding in extraction.findings], problems=problems)


@dataclass
class _Judging:
    schema: Schema
    pages: Sequence[PageReading]
    conventions: Conventions
    unexplained: dict[str, str]
    pixel_readings: Mapping[Place, SpotReading]
    opinions: dict[Place, Finding]
    failed: dict[str, str]
    passed: set[str]
    of_totals: dict[str, dict[str, float]]
    agrees_with_code: dict[str, bool]
    incomplete: bool
    tolerances: Mapping[str, float]
    weights: Weights | None
    leeway: float
    differing: set[Place] = field(default_factory=set)
    proven: set[Place] = field(default_factory=set)
    false_pages: set[int | None] = field(default_factory=set)

    def compare_with_pixels(self, findings: Sequence[Finding]) -> None:
        """Note which values differ from their pixels. On such a page, no value is accepted without its pixels."""
        for finding in findings:
            kind, seen = self.schema.spec(finding.field, finding.column).kind, self.pixel_readings.get(finding.place)
            if seen and not pixels_agree(kind, finding.quote or "", seen.text, self.conventions):
                self.differing.add(finding.place)
                if self.schema.fields[finding.field].blocking:
                    self.false_pages.add(finding.page)
        if not self.false_pages:
            scanned = {finding.place for finding in findings if not is_unwitnessed(finding, self.pages)}
            self.proven = proven_by_totals(
                self.schema, findings, (scanned | self.pixel_readings.keys()) - self.differing
            )

    def judge(self, finding: Finding) -> JudgedValue:
        kind = self.schema.spec(finding.field, finding.column).kind
        signals = finding.signals | self._evidence(kind, finding)
        confidence = probability(kind, finding.value is None, signals, self.weights)
        doubt = finding.doubt or self._objection(kind, finding) or self._dissent(kind, finding)
        unexplained = self.unexplained.get(finding.field, "")
        doubt = doubt or ("" if memory_evidence.was_overruled_before(unexplained, signals) else unexplained)
        if not doubt and self.agrees_with_code.get(finding.field) is False:
            doubt = CODE_REASONS[finding.field]
        if doubt and doubt != doubts.NOT_PROOFREAD:
            confidence = min(confidence, DOUBTED)
        is_fixed = finding.field in self.tolerances
        tolerance = self.tolerances[finding.field] if is_fixed else _default_tolerance(kind, finding)
        is_too_unsure = 1 - confidence > tolerance * (1 if is_fixed else self.leeway)
        if not doubt and not (is_fixed and is_too_unsure):
            signals["leeway_needed"] = 0 if is_fixed else (1 - confidence) / tolerance
        if not doubt and is_too_unsure:
            faint = signals.get("ocr", 1.0) < LEGIBLE
            doubt = doubts.UNSURE_ABSENT if finding.value is None else doubts.HARD_TO_READ if faint else doubts.UNSURE
        judged: dict[str, Any] = dict(finding) | {"signals": signals, "doubt": doubt}
        return JudgedValue(**judged, confidence=round(confidence, 4), accepted=not doubt)

    def _located(self, finding: Finding) -> bool:
        return bool(finding.box and finding.page and 1 <= finding.page <= len(self.pages))

    def _evidence(self, kind: Kind, finding: Finding) -> dict[str, float]:
        """What speaks for the value, beside its extractor's word."""
        signals = dict(self.of_totals.get(finding.field, {}))
        if self.agrees_with_code.get(finding.field):
            signals["payment_code"] = 1
        if finding.field in self.passed and kind is Kind.AMOUNT and finding.row is None:
            signals["check_passed"] = 1
        if finding.value and check_digits_hold(kind, finding.value):
            signals["check_digits"] = 1
        if kind is Kind.NAME and has_legal_form(finding.value or ""):
            signals["legal_form"] = 1
        if not finding.signals.get("llm"):
            return signals
        opinion = self.opinions.get(finding.place)
        if opinion and same_value(kind, finding.value, opinion.value):
            signals["agreed"] = max(self._sureness(kind, opinion), 0.01)
        if finding.value is not None and self._located(finding):
            inside, before = _words_at(finding, self.pages)
            signals["ocr"] = min((word.confidence for word in inside if word.confidence is not None), default=1.0)
            hits = field_lexicon(self.schema).find(tokens_of(" ".join(word.text for word in before)))
            signals["labelled"] = float(bool(hits) and hits[-1].levels.get(finding.field) == LABEL)
        return signals

    def _sureness(self, kind: Kind, opinion: Finding) -> float:
        return probability(kind, opinion.value is None, opinion.signals, self.weights)

    def _dissent(self, kind: Kind, finding: Finding) -> str:
        opinion = self.opinions.get(finding.place) if finding.row is None else None
        if opinion and not same_value(kind, finding.value, opinion.value):
            # On a schema that it has no labels for, the built-in extractor finds little, and that is no dissent.
            return doubts.READERS_DIFFER if self._sureness(kind, opinion) > (0.5 if opinion.value else 0.95) else ""
        return ""

    def _objection(self, kind: Kind, finding: Finding) -> str:
        """What bars the value however likely it is."""
        if finding.value is None:
            return doubts.PAGE_UNREADABLE if self.incomplete and not finding.signals.get("xml") else ""
        if not self._located(finding):
            return doubts.NOT_LOCATED
        if finding.place in self.differing:
            return doubts.SECOND_READING if is_generated(self.pages[(finding.page or 1) - 1]) else doubts.PIXELS_DIFFER
        if check_digits_hold(kind, finding.value) is False:
            return doubts.CHECK_DIGITS
        if objection := self._misreading(kind, finding) or self.failed.get(finding.field):
            return objection
        must_be_seen = kind in MUST_BE_SEEN or finding.page in self.false_pages
        is_borne_out = finding.place in self.pixel_readings or finding.place in self.proven
        unseen = must_be_seen and not is_borne_out and is_unwitnessed(finding, self.pages)
        return doubts.NOT_PROOFREAD if unseen else ""

    def _misreading(self, kind: Kind, finding: Finding) -> str:
        """Whether the quote says something else, or could."""
        if finding.derived or any(finding.signals.get(name) for name in ("xml", "settled")):
            return ""
        if kind not in (Kind.DATE, Kind.AMOUNT, Kind.NUMBER, Kind.CURRENCY):
            return ""
        meanings = parse(kind, finding.quote or "", self.conventions)
        if finding.signals.get("llm") and not any(same_value(kind, finding.value, meaning) for meaning in meanings):
            return doubts.NOT_THE_QUOTE
        if len(meanings) < 2:
            return ""
        return {Kind.DATE: doubts.AMBIGUOUS_DATE, Kind.CURRENCY: doubts.AMBIGUOUS}.get(kind, doubts.AMBIGUOUS_NUMBER)


def _default_tolerance(kind: Kind, finding: Finding) -> float:
    """Return the chance of error that is borne. It is wider for an absence, which its user will notice."""
    return DEFAULT_TOLERANCE if finding.value is None else TOLERANCES.get(kind, DEFAULT_TOLERANCE)


def _words_at(finding: Finding, pages: Sequence[PageReading]) -> tuple[list[Word], list[Word]]:
    """The words that the finding's box touches, and those to their left."""
    assert finding.page and finding.box
    left, top, right, bottom = finding.box
    level = [word for word in pages[finding.page - 1].words if top <= (word.box[1] + word.box[3]) / 2 <= bottom]
    inside = [word for word in level if word.box[2] > left and word.box[0] < right]
    return inside, sorted((word for word in level if word.box[2] <= left), key=lambda word: word.box[0])
