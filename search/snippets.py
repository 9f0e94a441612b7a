"""The piece of a filing's text that shows why it was found."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

from documents.models import Filing
from search.index import texts_of
from search.words import AMOUNT, UMLAUTS, Term, key_of, key_of_amount, plain, terms_of

BEFORE, LENGTH = 60, 200  # Characters.
_CHUNK = 400  # Texts are looked through in pieces, since mapping keys back to characters is slow.
_key_of_letter = lru_cache(4096)(key_of)


@dataclass(frozen=True)
class SnippetPiece:
    text: str
    match: bool


@dataclass(frozen=True)
class Snippet:
    page: int | None  # None: from a value or a file name.
    parts: list[SnippetPiece]


def snippets_of(filings: Sequence[Filing], query: str) -> dict[int, Snippet]:
    terms, texts = terms_of(query), texts_of(filings)
    return {filing.pk: _snippet(texts[filing.pk], terms) for filing in filings}


def _snippet(texts: list[tuple[int | None, str]], terms: list[Term]) -> Snippet:
    """Cut out the text around the first place of the longest term, which is likely the most telling one."""
    longest = max(terms, key=lambda term: len(term[0]), default=())
    for page, markdown in texts:
        text = " ".join(plain(markdown).split())
        if (place := _first(text, longest)) is not None:
            return Snippet(page, _around(text, place, tuple(key for term in terms for key in term)))
    return Snippet(None, [])


def _first(text: str, keys: tuple[str, ...]) -> int | None:
    spaced = f" {text}"
    for start in range(0, len(spaced), _CHUNK):
        if marked := _marked(spaced[start : start + _CHUNK + LENGTH], keys):
            return start + min(marked) - 1
    return None


def _around(text: str, place: int, keys: tuple[str, ...]) -> list[SnippetPiece]:
    start, end = max(0, place - BEFORE), min(len(text), place - BEFORE + LENGTH)
    if start:
        start = max(start, text.find(" ", start, place) + 1)
    if end < len(text) and " " in text[end - 20 : end]:
        end = text.rindex(" ", 0, end)
    piece = ("… " if start else " ") + text[start:end] + (" …" if end < len(text) else "")
    marked = _marked(piece, keys)
    runs = groupby(list(enumerate(piece))[0 if start else 1 :], lambda pair: pair[0] in marked)
    return [SnippetPiece("".join(letter for _, letter in run), match) for match, run in runs]


def _marked(text: str, keys: tuple[str, ...]) -> set[int]:
    """Return the positions of the characters that spell one of the keys."""
    amounts = (amount for amount in AMOUNT.finditer(text) if key_of_amount(amount[0]) in keys)
    marked = {place for amount in amounts for place in range(*amount.span())}
    for spelling, table in {text.translate(UMLAUTS): UMLAUTS, text: {}}.items():
        whole = key_of(spelling)
        if not (found := [key for key in keys if key in whole]):
            continue
        letters = [_key_of_letter(letter.translate(table)) for letter in text]
        origins = [place for place, letter in enumerate(letters) for _ in letter]
        for match in re.finditer("|".join(map(re.escape, sorted(found, key=len, reverse=True))), "".join(letters)):
            first = match.start() + match[0].startswith(" ")
            marked.update(range(origins[first], origins[match.end() - 1] + 1))
    return marked
