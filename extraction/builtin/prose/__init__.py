"""Reads fields from running text, such as a contract's. See docs/integrators/prose.md."""

from collections.abc import Iterator, Sequence

from documents.appliances.results import PageReading
from extraction import doubts
from extraction.builtin.prose import choice
from extraction.builtin.prose.calibration import Weights, probability, weights_for
from extraction.builtin.prose.choice import Choice, Option
from extraction.builtin.prose.durations import find_durations
from extraction.builtin.prose.mentions import Mention
from extraction.builtin.prose.names import find_entities
from extraction.builtin.prose.rules import SHARED, FieldRules, ProseRules, is_prose, load_rules
from extraction.builtin.prose.text import RunningText
from extraction.builtin.prose.values import find_listed
from extraction.builtin.prose.wordings import Precedents, precedents_in
from extraction.findings import Finding, Lesson, Reading
from extraction.parsing import Conventions, find_all, squash
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

__all__ = ["is_prose", "read_prose"]

ALTERNATIVES = 3
NOT_LOOKED_FOR = 0.3  # That a field without cues is rightly left empty.


def read_prose(
    schema: Schema,
    pages: list[PageReading],
    conventions: Conventions,
    weights: Weights | None = None,
    lessons: Sequence[Lesson] = (),
) -> list[Finding]:
    """`weights` replace the schema's stored calibration, for cross-validation."""
    weights = weights_for(schema) if weights is None else weights
    choices = choose_values(schema, pages, conventions, lessons).items()
    return [
        found
        for name, made in choices
        for found in _findings(schema.fields[name], made, probability(name, made, weights))
    ]


def choose_values(
    schema: Schema, pages: list[PageReading], conventions: Conventions, lessons: Sequence[Lesson] = ()
) -> dict[str, Choice]:
    rules = load_rules(schema.folder)
    document = RunningText(pages, rules.zones)
    precedents = precedents_in(lessons, schema.name)
    return {
        name: _choose(schema, spec, document, rules, conventions, precedents.get(name, Precedents()))
        for name, spec in schema.fields.items()
    }


def _choose(
    schema: Schema,
    spec: FieldSpec,
    document: RunningText,
    rules: ProseRules,
    conventions: Conventions,
    precedents: Precedents,
) -> Choice:
    own = rules.fields.get(spec.name, FieldRules() if precedents.wordings else None)
    if not own or spec.columns:
        return Choice([], NOT_LOOKED_FOR, [])
    if spec.kind is Kind.NAME:
        options = [choice.weigh_entity(entity, own) for entity in find_entities(document, rules.names)]
    else:
        options = choice.best_mentions(mentions_of(schema, spec, own, document, conventions), own, precedents)
    absent = choice.absence(document, own)
    return choice.choose_some(options, own, absent) if spec.many else choice.choose_one([absent, *options], own)


def mentions_of(
    schema: Schema, spec: FieldSpec, own: FieldRules, document: RunningText, conventions: Conventions
) -> list[Mention]:
    """Return every place in the text that could hold a value of this field."""
    if own.values:
        path = schema.folder / own.values
        spans = list(find_listed(document, path if path.exists() else SHARED / own.values, conventions.language))
    elif spec.kind in document.spans:
        spans = document.spans[spec.kind]
    elif spec.kind is Kind.DURATION:
        spans = document.spans[spec.kind] = find_durations(document, conventions)
    else:
        spans = document.spans[spec.kind] = find_all(spec.kind, document.text.replace("\n", " "), conventions)
    mentions = [Mention(document, *span) for span in spans]
    if mentions:
        mentions[0].facts.add("first")
    if signed := [mention for mention in mentions if "closing" in mention.facts and "annex" not in mention.facts]:
        max(signed, key=lambda mention: mention.values[0]).facts.add("latest_in_closing")
    return mentions


def _findings(spec: FieldSpec, made: Choice, chance: float) -> Iterator[Finding]:
    others = [_reading(option) for option in made.others if option.mention and option.score > 0][:ALTERNATIVES]
    if not made.chosen:
        yield Finding(field=spec.name, signals={"probability": chance}, alternatives=others)
    for row, option in enumerate(made.chosen):
        mention, reading = option.mention, _reading(option)
        meanings = [reading.model_copy(update={"value": value}) for value in mention.values[1:]] if mention else []
        legibility = mention.document.legibility(mention.start, mention.end) if mention else 1.0
        yield Finding(
            **dict(reading),
            field=spec.name,
            row=row if spec.many else None,
            derived=spec.kind is Kind.TEXT and squash(reading.value or "") != squash(reading.quote or ""),
            doubt="" if not meanings else doubts.AMBIGUOUS_DATE if spec.kind is Kind.DATE else doubts.AMBIGUOUS,
            signals={"probability": chance * legibility**0.5, "ocr": legibility},
            alternatives=meanings + others,
        )


def _reading(option: Option) -> Reading:
    mention = option.mention
    return mention.document.reading(mention.start, mention.end, mention.values[0]) if mention else Reading()
