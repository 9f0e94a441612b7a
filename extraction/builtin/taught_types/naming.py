"""How well a caption goes with a field's name and description."""

import re
from collections.abc import Callable
from functools import cache

from extraction.builtin.taught_types.examples import Look
from extraction.parsing import fold
from prompts.catalog import FieldSpec

SHORTEST_WORD = 4
ONE_WORD = 0.7  # Of the name, beside a whole label.


def naming_of(spec: FieldSpec) -> Callable[[Look], float]:
    """Return a measure from 0 to 1: whether a label of the field points at a candidate, or a word of its name."""
    words = [word for word in re.findall(r"[^\W\d_]+", fold(spec.name)) if len(word) >= SHORTEST_WORD]

    @cache
    def has_a_word(caption: str) -> bool:
        return any(word in caption for word in words)

    return lambda look: 1 if spec.name in look.named else ONE_WORD * has_a_word(look.left or look.above)
