"""Detects a type by its examples: surely in a layout that was taught, and as a suggestion by its usual words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from extraction.builtin.detection import SUGGESTED, shipped_titles
from extraction.builtin.taught_types.examples import TRAINED_TYPES, Example, examples_in
from extraction.builtin.taught_types.wording import LIKE_LAYOUT, SAME_LAYOUT, closeness, wording_of
from extraction.findings import Dossier
from prompts.catalog import find_schemas

SURE, BY_LAYOUT = 0.8, 0.97
FORM_FOUND, FEWEST_FORM_WORDS = 0.85, 8
CLEARLY_CLOSER = 0.06
USUAL, USUAL_WORDS_FOUND, FEWEST_USUAL_WORDS = 0.4, 0.4, 6  # A word is usual in this share of the examples.
FEWEST_EXAMPLES = 3  # That can tell a type's words from an issuer's.


@dataclass(frozen=True)
class _Claim:
    """How much a document is like one type's examples."""

    name: str
    nearest: float  # Its closeness to the nearest example that has the same titles.
    has_the_form: bool  # It has the words that the two nearest share, however much else differs.
    usual_words: float  # The share of the type's usual words that it has.
    examples: int


def taught_type(dossier: Dossier, otherwise: tuple[str | None, float]) -> tuple[str | None, float]:
    """Return the document's type and its probability. `otherwise` is what was detected without examples.

    A shipped type gives way only to a layout that was taught, under the same title: a supplier's invoice is not its
    order confirmation, however alike they are.
    """
    detected, probability = otherwise
    names = {lesson.schema_name for lesson in dossier.examples} & dossier.schemas.keys() - set(TRAINED_TYPES)
    if not names:
        return otherwise
    wording, titles, shipped = wording_of(dossier.pages), shipped_titles(dossier.pages), find_schemas()
    claims = [_claim(name, examples_in(dossier.examples, name), wording, titles) for name in sorted(names)]
    best, *others = sorted(claims, key=lambda claim: -claim.nearest)
    is_clear = all(best.nearest - other.nearest >= CLEARLY_CLOSER for other in others)
    own = probability if detected == best.name else 0
    if best.nearest >= SAME_LAYOUT or best.has_the_form:
        return best.name, max(BY_LAYOUT if is_clear and best.examples > 1 else SUGGESTED, own)
    if detected in shipped and (probability >= SURE or titles):
        return otherwise
    if best.nearest >= LIKE_LAYOUT:
        return best.name, max(SUGGESTED, own)
    best = max(claims, key=lambda claim: claim.usual_words * (claim.name not in shipped))
    if best.name in shipped or best.usual_words < USUAL_WORDS_FOUND or detected in shipped:
        return otherwise
    if detected == best.name:
        return detected, max(probability, SURE)
    return otherwise if detected and probability >= SURE else (best.name, SUGGESTED)


def _claim(name: str, examples: Sequence[Example], wording: set[int], titles: list[str]) -> _Claim:
    titled_alike = [set(one.wording) for one in examples if set(titles) <= set(one.titles)]
    titled_alike.sort(key=lambda other: -closeness(wording, other))
    titled_alike += [set(), set()]
    first, second = titled_alike[:2]
    form = first & second if closeness(first, second) >= LIKE_LAYOUT else set()
    nearest = closeness(wording, first)
    is_complete = len(form & wording) >= max(FORM_FOUND * len(form), FEWEST_FORM_WORDS)
    has_the_form = is_complete and nearest >= LIKE_LAYOUT
    counts = Counter(word for one in examples for word in one.wording)
    usual = {word for word, count in counts.items() if count >= max(USUAL * len(examples), FEWEST_EXAMPLES)}
    usual_words = len(usual & wording) / max(len(usual), FEWEST_USUAL_WORDS)
    return _Claim(name, nearest, has_the_form, usual_words, len(examples))
