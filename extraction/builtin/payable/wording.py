"""Finds the phrases of words.toml in a line of text."""

import tomllib
from pathlib import Path
from typing import Literal

from extraction.builtin.lexicon import LABEL, Hit, Lexicon
from extraction.memo import loaded_once

Topic = Literal["type", "endings", "accounts", "totals", "orders"]
Tokens = list[tuple[int, int, str]]


@loaded_once
def lexicon_of(topic: Topic) -> Lexicon:
    lexicon = Lexicon()
    for name, phrases in tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))[topic].items():
        lexicon.add(phrases, name, LABEL)
    return lexicon


def phrases_in(topic: Topic, tokens: Tokens) -> list[Hit]:
    return lexicon_of(topic).find(tokens)


def meanings_in(topic: Topic, tokens: Tokens) -> set[str]:
    """The names of the word lists that these words have a phrase of."""
    return {name for hit in phrases_in(topic, tokens) for name in hit.levels}
