"""Turns the values that a person settled on a document of running text into wordings to remember."""

from collections.abc import Sequence
from typing import Any

from documents.appliances.results import PageReading
from extraction.builtin.prose import choice, mentions_of
from extraction.builtin.prose.choice import Option
from extraction.builtin.prose.rules import FieldRules, load_rules
from extraction.builtin.prose.text import RunningText
from extraction.builtin.prose.wordings import KEY, FieldWordings, wording_of
from extraction.findings import Finding
from extraction.labels import same_value
from extraction.parsing import conventions_of
from prompts.catalog import Schema
from prompts.fields import Kind

RIVALRY = 3.0  # A wrong mention within these log-odds of the right answer is remembered as misleading.
MOST_RIVALS = 5


def learn_wordings(schema: Schema, pages: Sequence[PageReading], settled: Sequence[Finding]) -> dict[str, Any]:
    """Return a lesson's knowledge. Names and lists teach nothing."""
    rules, conventions = load_rules(schema.folder), conventions_of(pages)
    document = RunningText(list(pages), rules.zones)
    taught = {}
    for value in settled:
        spec, own = schema.fields[value.field], rules.fields.get(value.field, FieldRules())
        if spec.many or spec.kind is Kind.NAME:
            continue
        options = [choice.weigh(mention, own) for mention in mentions_of(schema, spec, own, document, conventions)]
        taught[spec.name] = _wordings(spec.kind, value, options, choice.absence(document, own)).model_dump()
    return {KEY: taught}


def _wordings(kind: Kind, settled: Finding, options: list[Option], absent: Option) -> FieldWordings:
    right: list[Option] = []
    wrong: list[Option] = []
    for option in sorted(options, key=lambda option: -option.score):
        assert option.mention
        is_right = any(same_value(kind, value, settled.value) for value in option.mention.values)
        (right if is_right else wrong).append(option)
    pointed_at = [option for option in right if _is_at(option, settled)]
    best = next(iter(pointed_at or right), absent)
    rivals = [option for option in wrong if option.score > max(best.score - RIVALRY, 0)][:MOST_RIVALS]
    return FieldWordings(
        right=[sorted(wording_of(best.mention))] if best.mention else [],
        wrong=[sorted(wording_of(option.mention)) for option in rivals if option.mention],
    )


def _is_at(option: Option, settled: Finding) -> bool:
    assert option.mention
    own = option.mention.document.reading(option.mention.start, option.mention.end, "")
    if not (settled.box and own.box and own.page == settled.page):
        return False
    return all(own.box[side] < settled.box[side + 2] and settled.box[side] < own.box[side + 2] for side in (0, 1))
