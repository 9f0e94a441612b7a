"""Reads fields from running text, such as a contract's. See docs/schemas.md."""

from collections.abc import Iterator

from documents.appliances.results import PageReading
from extraction import doubts
from extraction.builtin.prose import choice
from extraction.builtin.prose.choice import Choice, Option
from extraction.builtin.prose.mentions import Mention
from extraction.builtin.prose.names import find_entities
from extraction.builtin.prose.rules import FieldRules, Rules, is_prose, load_rules
from extraction.builtin.prose.text import RunningText
from extraction.builtin.prose.values import find_listed
from extraction.findings import Finding, Reading
from extraction.parsing import Conventions, find_all, squash
from prompts.catalog import FieldSpec, Schema
from prompts.fields import Kind

__all__ = ["is_prose", "read_prose"]

ALTERNATIVES = 3


def read_prose(schema: Schema, pages: list[PageReading], conventions: Conventions) -> list[Finding]:
    choices = choose_values(schema, pages, conventions)
    return [
        finding for name, made in choices.items() for finding in _findings(schema.fields[name], made, made.probability)
    ]


def choose_values(schema: Schema, pages: list[PageReading], conventions: Conventions) -> dict[str, Choice]:
    rules = load_rules(schema.folder)
    document = RunningText(pages, rules.zones)
    return {name: _choose(schema, spec, document, rules, conventions) for name, spec in schema.fields.items()}


def _choose(schema: Schema, spec: FieldSpec, document: RunningText, rules: Rules, conventions: Conventions) -> Choice:
    own = rules.fields.get(spec.name, FieldRules())
    if spec.kind is Kind.NAME:
        options = [choice.weigh_entity(entity, own) for entity in find_entities(document, rules.names)]
    else:
        options = choice.best_mentions(_mentions(schema, spec, own, document, conventions), own)
    return (
        choice.choose_some(options, own) if spec.many else choice.choose_one([choice.absence(document, own), *options])
    )


def _mentions(
    schema: Schema, spec: FieldSpec, own: FieldRules, document: RunningText, conventions: Conventions
) -> list[Mention]:
    if own.values:
        spans = list(find_listed(document, schema.folder / own.values, conventions.language))
    else:
        spans = find_all(spec.kind, document.text.replace("\n", " "), conventions)
    mentions = [Mention(document, *span) for span in spans]
    if mentions:
        mentions[0].facts.add("first")
    if signed := [mention for mention in mentions if "closing" in mention.facts and "annex" not in mention.facts]:
        max(signed, key=lambda mention: mention.values[0]).facts.add("latest_in_closing")
    return mentions


def _findings(spec: FieldSpec, made: Choice, probability: float) -> Iterator[Finding]:
    others = [_reading(option) for option in made.others if option.mention and option.score > 0][:ALTERNATIVES]
    signals = {"probability": probability}
    if not made.chosen:
        yield Finding(field=spec.name, signals=signals, alternatives=others)
    for row, option in enumerate(made.chosen):
        reading = _reading(option)
        meanings = (
            [reading.model_copy(update={"value": v}) for v in option.mention.values[1:]] if option.mention else []
        )
        yield Finding(
            **dict(reading),
            field=spec.name,
            row=row if spec.many else None,
            derived=spec.kind is Kind.TEXT and squash(reading.value or "") != squash(reading.quote or ""),
            doubt="" if not meanings else doubts.AMBIGUOUS_DATE if spec.kind is Kind.DATE else doubts.AMBIGUOUS,
            signals=signals,
            alternatives=meanings + others,
        )


def _reading(option: Option) -> Reading:
    mention = option.mention
    return mention.document.reading(mention.start, mention.end, mention.values[0]) if mention else Reading()
