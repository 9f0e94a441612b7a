"""Finds the documents that name a person, even where the scan was misread."""

import re
from functools import reduce
from operator import or_

from django.db.models import Q, QuerySet

from documents.models import Arrival, Filing
from extraction.search.models import Entry
from extraction.search.snippets import Snippet, snippets_of
from extraction.search.words import key_of, terms_of

MOST_LINES = 20
ANY_ERROR_FROM = 6  # Letters. In a shorter word, only characters that look alike may stand for each other.
LONGEST_FUZZY = 40
_LOOKALIKES = ["(?:m|rn)", "[o0]", "[il1]", "[s5]", "[b8]", "[z2]", "[g9]"]
_SHAPES = {shape: pattern for pattern in _LOOKALIKES for shape in re.findall(r"rn|\w", pattern)}
_IBAN = re.compile(r"[a-z]{2}\d\d[a-z0-9]{11,30}")


def naming(filings: QuerySet[Filing], terms: str) -> QuerySet[Filing]:
    """Those that hold every word of any one line, or were sent by it."""
    lines = lines_of(terms)
    if not lines:
        return filings.none()
    entries = Entry.objects.filter(reduce(or_, map(_holding, lines))).values("pk")
    sent = Arrival.objects.filter(reduce(or_, (Q(sender__icontains=line) for line in lines))).values("filing")
    return filings.exclude(status=Filing.Status.SPLIT).filter(pk__in=entries.union(sent))


def snippets(filings: list[Filing], terms: str) -> dict[int, Snippet]:
    """Each filing's text around the first line that it holds as typed. One that was misread has none."""
    found: dict[int, Snippet] = {}
    for line in lines_of(terms):
        rest = [filing for filing in filings if filing.pk not in found]
        found |= {pk: snippet for pk, snippet in snippets_of(rest, line).items() if snippet.parts}
    return found


def lines_of(terms: str) -> list[str]:
    return [line.strip() for line in terms.splitlines() if len(key_of(line).replace(" ", "")) >= 2]


def _holding(line: str) -> Q:
    """An IBAN is printed in one piece or in fours, whichever way it was typed."""
    whole = key_of(line).replace(" ", "")
    if _IBAN.fullmatch(whole):
        return _with(whole) | Q(*map(_with, re.findall(".{1,4}", whole)))
    return Q(*(reduce(or_, (_with(key.strip()) for key in term)) for term in terms_of(line))) or Q(pk=None)


def _with(word: str) -> Q:
    """`word` has only letters and digits, so nothing in it needs escaping."""
    shapes = [_SHAPES.get(shape, shape) for shape in re.findall("rn|.", word)]
    if not word.isascii() or word != word.lower() or len(word) > LONGEST_FUZZY:
        return Q(words__contains=word)
    if len(word) < ANY_ERROR_FROM:
        return Q(words__regex=f" {''.join(shapes)}s?( |$)")
    # One character is missing, or something else was read in its place.
    variants = ("".join([*shapes[:place], "[^ ]{0,2}", *shapes[place + 1 :]]) for place in range(len(shapes)))
    return Q(words__regex="|".join(variants))
