"""Fields with a fixed set of values, chosen by the phrases that stand for each and by how prominent they are."""

import math

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.joint import Choices
from extraction.builtin.lexicon import Hit, choice_lexicon
from extraction.builtin.options import Option
from extraction.labels import same_value
from prompts.catalog import FieldSpec
from prompts.fields import Kind

# Log-odds against "the document does not say".
MENTIONED, STANDS_ALONE, TALL, LABELLED, OPENS_CELL = 2.0, 3.0, 3.0, 3.0, 1.5
CLEAR = 5.0
UNRIVALLED = 1.5  # For the only choice that is mentioned, in a field that holds nothing up.
NONE_MENTIONED = 0.95
SUGGESTED = 0.8  # The chance of a choice that only an unsure or a non-blocking field implies.
IMPLIED, SURE_ENOUGH = 0.97, 0.8  # The chance of an implied choice, once what implies it has this much.
_NEGATIONS = frozenset(
    {"not", "no", "nicht", "kein", "keine", "non", "pas", "niet", "geen", "be", "if", "when", "once", "until", "tot"}
)


def choice_options(document: DocumentText, spec: FieldSpec) -> list[Option]:
    """Return the mentioned choices with their odds.

    The schema lists the ordinary choice first. A credit note says "invoice" too, and not the other way round.
    """
    lexicon = choice_lexicon(document.schema, spec.name)
    best: dict[str, tuple[float, Candidate]] = {}
    for cell in document.cells:
        for hit in lexicon.find(cell.tokens) if document.is_near_an_end(cell.page) else ():
            for choice in hit.levels:
                score = _prominence(document, spec, cell, hit)
                if score > best.get(choice, (0,))[0]:
                    best[choice] = score, Candidate(choice, [TextSlice(cell, hit.start, hit.end)])
    if not best:
        return [Option(None, NONE_MENTIONED if not spec.blocking else 0.5, by_rule=True)]
    scores = {choice: score for choice, (score, _) in best.items()}
    ordinary = spec.choices[0]
    special = max((score for choice, score in scores.items() if choice != ordinary), default=0)
    if ordinary in scores:
        titled = special > MENTIONED + STANDS_ALONE and special > scores[ordinary] - 1
        scores[ordinary] = min(scores[ordinary], special - CLEAR) if titled else scores[ordinary] + 2
    for choice, vaguer in document.labels.fields[spec.name].narrows.items():
        if choice in scores and vaguer in scores:
            scores[choice], scores[vaguer] = max(scores[choice], scores[vaguer]), scores[vaguer] - CLEAR
    if len(scores) == 1 and not spec.blocking:
        scores = {choice: score + UNRIVALLED for choice, score in scores.items()}
    total = 1 + sum(map(math.exp, scores.values()))
    options = [Option(best[choice][1], math.exp(score) / total, by_rule=True) for choice, score in scores.items()]
    return [*options, Option(None, 1 / total)]


def implied(document: DocumentText, name: str, choices: Choices) -> list[Option]:
    """Return the options with the choice that another field implies. Nothing left to pay outweighs any words."""
    entry, options = document.labels.fields[name], choices[name]
    zeros = {
        other: choice
        for other, choice in entry.zero_means.items()
        if same_value(Kind.AMOUNT, choices[other][0].value, 0)
    }
    for other, choice in (zeros or ({} if options[0].value else entry.presence_means)).items():
        if (source := choices[other][0]).candidate and choice != options[0].value:
            is_sure = source.probability >= SURE_ENOUGH and document.schema.fields[other].blocking
            probability = source.probability if zeros else IMPLIED if is_sure else SUGGESTED * source.probability
            rest = [Option(option.candidate, option.probability * (1 - probability)) for option in options]
            return [Option(Candidate(choice, source.candidate.parts, derived=True), probability, by_rule=True), *rest]
    return options


def _prominence(document: DocumentText, spec: FieldSpec, cell: TextCell, hit: Hit) -> float:
    before = [word for at, _, word in cell.tokens if at < hit.start]
    if _NEGATIONS.intersection(before[-2:]) or _is_a_label(document, spec, cell, hit):
        return 0
    share = min((hit.end - hit.start) / max(cell.letters, 1), 1)
    tall = min(max(cell.height / document.text_height - 1.05, 0) * 3, 1)
    labels = [*(h for h in cell.hits if h.end <= hit.start), *(cell.before.hits if cell.before else ())]
    labelled = any(label.levels.get(spec.name, 0) > 0 for label in labels)
    score = MENTIONED + STANDS_ALONE * share + TALL * tall + LABELLED * labelled + OPENS_CELL * (not before)
    return score - (cell.page > 1)


def _is_a_label(document: DocumentText, spec: FieldSpec, cell: TextCell, hit: Hit) -> bool:
    """Say whether the word is part of another field's label, as "paid" is in "amount paid"."""
    longer = (h for h in cell.hits if h.start < hit.start < h.end or (h.start, h.end) == (hit.start, hit.end))
    fields = document.schema.fields
    priced = cell.letters < 25 and any("cents" in other.traits for other in document.rows[cell.row])
    return any(
        (h.start < hit.start or priced) and name in fields and name != spec.name and not fields[name].blocking
        for h in longer
        for name in h.levels
    )
