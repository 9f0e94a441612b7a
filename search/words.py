"""The one spelling in which documents and queries are compared: no case, accents or punctuation."""

import re
import unicodedata
from functools import cache

from extraction.parsing.spans import fold

UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "ae", "Ö": "oe", "Ü": "ue"})
MOST_TERMS = 12
# A number with two decimals, from its first digit on, whatever marks its thousands.
AMOUNT = re.compile(r"(?<![0-9])(?<![0-9][.,'’])[0-9]+(?:,[0-9]{2})*(?:[.,'’][0-9]{3})*[.,][0-9]{2}(?![0-9])")

_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u9fff\U00020000-\U0003ffff"  # Thai, Hangul, kana and Chinese.
_UNSPACED_LETTER = re.compile(f"[{_UNSPACED}]")
_PUNCTUATION = re.compile(r"[^\w\s]+|_+")
_MARKUP = re.compile(r"</?(?:br|table|t[rdh]|thead|tbody)\b[^<>]{0,80}>|\||-{3,}|\*\*|^#+ ", re.MULTILINE)
_WORD_BREAK = re.compile(rf"-(?<=[^\W\d]-)\n(?=[a-zäöü])|\s(?<=[{_UNSPACED}]\s)(?=[{_UNSPACED}])")
_ONLY_AN_AMOUNT = re.compile(rf"\W*({AMOUNT.pattern})[^\w.]*")  # With a sign or a currency's symbol at most.
_DIGITS_AS_LETTERS = str.maketrans("0123456789", "GHIJKLMNOP")

Term = tuple[str, ...]  # Spellings, of which one must be in the text.


def words_of(*texts: str) -> str:
    """Return the text for the index: each word once, after a space. `Müller` gives `muller` and `mueller`."""
    text = plain("\n\n".join(texts))
    written = set(text.split())
    text = " ".join([*written, *(word.translate(UMLAUTS) for word in written if not word.isascii())])
    words = {*key_of(text).split(), *map(key_of_amount, AMOUNT.findall(text))}
    return " " + " ".join(sorted(words))


def terms_of(query: str) -> list[Term]:
    """Split a query into terms.

    An amount is looked for whole, three letters or more anywhere in a word, and fewer at a word's beginning.
    """
    terms: list[Term] = []
    for word in _MARKUP.sub(" ", unicodedata.normalize("NFC", query)).split():
        if amount := _ONLY_AN_AMOUNT.fullmatch(word):
            terms.append((key_of_amount(amount[1]),))
            continue
        for keys in zip(key_of(word).split(), key_of(word.translate(UMLAUTS)).split(), strict=True):
            terms.append(tuple(key if len(key) >= 3 else f" {key}" for key in dict.fromkeys(keys)))
    return list(dict.fromkeys(terms))[:MOST_TERMS]


def plain(markdown: str) -> str:
    """Remove the markup, and join the words that a line's end broke."""
    return _WORD_BREAK.sub("", _MARKUP.sub(" ", unicodedata.normalize("NFC", markdown)))


def key_of(text: str) -> str:
    key = _PUNCTUATION.sub("", fold(text.replace("´", "")))  # Typed for an apostrophe, and would fold to a space.
    return key if key.isascii() else _UNSPACED_LETTER.sub(lambda letter: _spelt_out(letter[0]), key)


def key_of_amount(amount: str) -> str:
    """Put the amount's digits between capitals, so that they match no part of a longer number."""
    return f"X{key_of(amount)}X"


@cache
def _spelt_out(letter: str) -> str:
    """Write a character as capitals, which no other key has, since a Chinese word is too short for a trigram."""
    return f"Z{ord(letter):04X}".translate(_DIGITS_AS_LETTERS)
