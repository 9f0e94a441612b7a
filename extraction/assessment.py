"""Pass 2 for one document, apart from the database: ask the extractors, check the pixels, judge."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Protocol

from django.conf import settings

from documents.appliances import media
from documents.appliances.protocol import Failure
from documents.appliances.results import PageReading, Proofreading, Spot, SpotReading
from documents.jobs import appliance_pool
from documents.storage import files
from extraction import doubts, letters, schemas
from extraction.acceptance.confidence import judge, spots_to_proofread
from extraction.acceptance.demands import shows_money_or_deadline
from extraction.acceptance.marks import Amendments, mark_problems
from extraction.acceptance.multiple_documents import holds_several
from extraction.acceptance.payment_requests import asks_for_payment
from extraction.acceptance.reasons import SEVERAL
from extraction.acceptance.second_reading import read_again
from extraction.acceptance.stray_signs import doubt_stray_sign
from extraction.calibration import model_folder, stored_weights
from extraction.checks import fits
from extraction.counted_dates import with_counted_dates
from extraction.findings import Dossier, Extraction, Finding, JudgedValue, Place
from extraction.reasons import (
    LETTER_NEEDS_ACTION,
    MAY_NEED_ACTION,
    MORE_PAGES_UNREADABLE,
    NO_ANSWER,
    NO_TEXT,
    PAGE_UNREADABLE,
    PAGE_UNREADABLE_BECAUSE,
    UNSURE_OF_SCHEMA,
)
from prompts.catalog import Schema

BUILT_IN = "builtin"
SURE_OF_SCHEMA = 0.8
TYPE_DOUBTS = (UNSURE_OF_SCHEMA, MAY_NEED_ACTION)  # A clerk settles these by naming the type, or none.
NEVER_ASK_FOR_MONEY = ("purchase_order", "delivery_note", "bank_statement")  # One that does may be an invoice.
MOST_PAGES_NAMED = 5
SPOTS_PER_REQUEST = 200  # So that no table is too long for the proofreader's time limit.


def may_be_einvoice(media_type: str, *, has_attachments: bool) -> bool:
    return has_attachments or media_type == media.XML


class Tuned(Protocol):
    """What a collection has fitted for itself: a factor on the tolerances, and the weights of memory."""

    leeway: float
    memory_weights: dict[str, float]


class FirstOpinion(NamedTuple):
    """The answer that is got for every document, before its route is known."""

    extractor: str
    extraction: Extraction


@dataclass(frozen=True)
class Conclusion:
    """An extraction with its values judged, ready to be stored as a record."""

    extractor: str
    extraction: Extraction
    values: list[JudgedValue]
    problems: list[str]  # Those that no check on values can settle.


@dataclass(frozen=True)
class Assessment:
    """Pass 2 for one document. Call `first_opinion`, and then `conclude` with the extractor that was chosen."""

    sha256: str
    original: Path
    pages_file: Path
    may_hold_xml: bool
    dossier: Dossier
    tuning: Tuned | None = None

    def first_opinion(self) -> FirstOpinion:
        """Return the values of the e-invoice's XML if there is one, else the built-in extractor's answer."""
        if self.may_hold_xml and self.dossier.schema_name in (None, "invoice"):
            extraction = self._ask("einvoice", self.dossier, self.original)
            if extraction.schema_name:
                return FirstOpinion("einvoice", extraction)
        return FirstOpinion(BUILT_IN, self._ask(BUILT_IN, self.dossier))

    def final_extractor(self, first: FirstOpinion) -> str | None:
        """Return the first opinion's extractor if no model could add to it: for an e-invoice, or an enclosure."""
        return first.extractor if first.extractor != BUILT_IN or not self.dossier.schemas else None

    def conclude(self, extractor: str, first: FirstOpinion) -> Conclusion:
        """Judge this extractor's values. If it did not give the first opinion, ask it and compare the two."""
        first_extractor, opinion = first
        if extractor == first_extractor:
            return self._judge(extractor, self._with_letter(opinion) if extractor == BUILT_IN else opinion)
        detected = opinion.schema_name if opinion.schema_confidence >= SURE_OF_SCHEMA else None
        try:
            extraction = self._ask(extractor, self._as(self.dossier.schema_name or detected))
        except Failure as failure:
            if failure.kind in ("unavailable", "crash"):
                raise
            no_answer = NO_ANSWER.format(extractor=extractor, cause=failure.message)
            return self._judge(first_extractor, opinion, problems=[no_answer])
        # The built-in detector is sure that this is a look-alike, such as a reminder.
        is_typed = extraction.schema_name not in (None, letters.letter_schema(self.dossier.schemas))
        disputed = is_typed and not opinion.schema_name and opinion.schema_confidence >= SURE_OF_SCHEMA
        if extraction.schema_name not in (None, opinion.schema_name):
            opinion = self._ask(BUILT_IN, self._as(extraction.schema_name))
        return self._judge(extractor, extraction, opinion, problems=[UNSURE_OF_SCHEMA] if disputed else [])

    def _with_letter(self, extraction: Extraction) -> Extraction:
        """Read post of no other type as a letter. That is as sure as it was that no other type fits."""
        name = letters.letter_schema(self.dossier.schemas)
        if not name or extraction.schema_name not in (None, name):
            return extraction
        page = letters.FirstPage(self.dossier.pages, self.dossier.schemas[name])
        if extraction.schema_name:
            return page.completed(extraction)
        if not page.is_post():
            return extraction
        letter = page.completed(self._ask(BUILT_IN, self._as(name)))
        return letter.model_copy(update={"schema_confidence": extraction.schema_confidence})

    def _as(self, schema_name: str | None) -> Dossier:
        return self.dossier.model_copy(update={"schema_name": schema_name})

    def _ask(self, extractor: str, dossier: Dossier, *more: Path) -> Extraction:
        amendments = Amendments(dossier.pages)
        amended = dossier.model_copy(update={"pages": amendments.pages()})
        with files.scratch(self.sha256) as folder:
            (folder / "dossier.json").write_text(amended.model_dump_json(), "utf-8")
            extraction = appliance_pool.ask(
                extractor, Extraction, [folder / "dossier.json", *more], cache_salt=self.sha256
            )
        return amendments.located(_checked(extractor, extraction))

    def _judge(
        self,
        extractor: str,
        extraction: Extraction,
        opinion: Extraction | None = None,
        problems: list[str] | None = None,
    ) -> Conclusion:
        problems, values = [*self._unread_pages(), *extraction.problems, *(problems or [])], []
        if not self.dossier.schema_name and not {NO_TEXT, UNSURE_OF_SCHEMA} & set(problems):
            problems += self._type_doubts(extraction)
        is_letter = bool(extraction.schema_name) and extraction.schema_name == letters.letter_schema(
            self.dossier.schemas
        )
        if is_letter and shows_money_or_deadline(self.dossier.pages):
            problems.append(LETTER_NEEDS_ACTION)
        # A letter's values bear on no payment, so marks and further vouchers count as on a page of no type.
        untyped = Extraction(model=extraction.model, schema_name=None) if is_letter else None
        is_bare_xml = extractor == "einvoice" and self.pages_file != self.original
        if not is_bare_xml and holds_several(untyped or opinion or extraction, self.dossier.pages, self._read_alone):
            problems.append(SEVERAL)
        problems += mark_problems(untyped or extraction, self.dossier.pages, self._read_spots)
        if schema := schemas.named(extraction.schema_name):
            extraction = doubt_stray_sign(schema, extraction, self.dossier.pages, self._read_spots)
            extraction = read_again(schema, extraction, self.dossier.pages, self._read_spots)
            spot_readings, tolerances = self._proofread(schema, extraction), settings.TOLERATED_ERROR
            leeway, memory_weights = (self.tuning.leeway, self.tuning.memory_weights) if self.tuning else (1, {})
            pages = self.dossier.pages
            values = judge(
                schema,
                extraction,
                pages,
                pixel_readings=spot_readings,
                second_opinion=opinion,
                tolerances=tolerances,
                weights={**stored_weights(model_folder(settings.HOME)), **memory_weights},
                leeway=leeway,
            ).values
            values = with_counted_dates(schema, values)
        return Conclusion(extractor, extraction, values, list(dict.fromkeys(problems)))

    def _type_doubts(self, extraction: Extraction) -> list[str]:
        """Return the doubts about a detected type.

        Finding no known type is no evidence that nothing is owed. An enclosure is offered no types at all.
        """
        if extraction.schema_confidence < SURE_OF_SCHEMA:
            return [UNSURE_OF_SCHEMA]
        if extraction.schema_name in NEVER_ASK_FOR_MONEY and asks_for_payment(self.dossier.pages):
            return [UNSURE_OF_SCHEMA]
        is_unknown = self.dossier.schemas and not extraction.schema_name
        return [MAY_NEED_ACTION] if is_unknown and shows_money_or_deadline(self.dossier.pages) else []

    def _read_alone(self, page: PageReading, schema_name: str | None) -> Extraction:
        alone = Dossier(pages=[page], schemas=self.dossier.schemas, schema_name=schema_name, only_figures=True)
        return self._ask(BUILT_IN, alone)

    def _proofread(self, schema: Schema, extraction: Extraction) -> dict[Place, SpotReading]:
        spots = spots_to_proofread(schema, extraction, self.dossier.pages)
        return dict(zip(spots, self._read_spots(list(spots.values())), strict=False))

    def _read_spots(self, spots: list[Spot]) -> list[SpotReading]:
        """Return what the pixels say at each spot, or nothing if the file cannot be drawn."""
        wanted = [spot.model_dump() for spot in spots]
        readings: list[SpotReading] = []
        try:
            for start in range(0, len(wanted), SPOTS_PER_REQUEST):
                batch = wanted[start : start + SPOTS_PER_REQUEST]
                readings += appliance_pool.ask("proofreader", Proofreading, [self.pages_file], spots=batch).readings
        except Failure as failure:
            if failure.kind != "input":
                raise
            return []  # Then what needs its pixels is not accepted.
        return readings

    def _unread_pages(self) -> list[str]:
        pages = self.dossier.pages
        if all(page.status == "blank" for page in pages):
            return [NO_TEXT]
        unread = [(number, page) for number, page in enumerate(pages, 1) if page.status == "unreadable"]
        named = [_unreadable(number, page.reason) for number, page in unread]
        more = len(named) - MOST_PAGES_NAMED
        return named[:MOST_PAGES_NAMED] + ([MORE_PAGES_UNREADABLE.format(count=more)] if more > 0 else [])


def _unreadable(page: int, cause: str) -> str:
    return PAGE_UNREADABLE_BECAUSE.format(page=page, cause=cause) if cause else PAGE_UNREADABLE.format(page=page)


def _checked(extractor: str, extraction: Extraction) -> Extraction:
    """Validate an extractor's answer, which may come from any command. Add omitted fields as absent and in doubt."""
    if extraction.schema_name is None:
        return extraction.model_copy(update={"findings": []})
    if not (schema := schemas.named(extraction.schema_name)):
        raise Failure("output", f"{extractor} named a schema that does not exist")
    if len({finding.place for finding in extraction.findings}) < len(extraction.findings):
        raise Failure("output", f"{extractor} gave two values for one field")
    if not all(fits(schema, finding) for finding in extraction.findings):
        raise Failure("output", f"{extractor} gave a value that does not fit the schema")
    missing = schema.fields.keys() - {finding.field for finding in extraction.findings}
    absent = [Finding(field=name, doubt=doubts.UNSURE_ABSENT) for name in schema.fields if name in missing]
    return extraction.model_copy(update={"findings": extraction.findings + absent})
