"""Finds spans of time in sentences, also where they are worded as "from year to year" or "dreimonatig"."""

import re
from collections.abc import Iterator

from extraction.builtin.prose.text import RunningText
from extraction.parsing import Conventions, Span, find_all
from prompts.fields import Kind

# All of these are matched against plain text.
_IDIOMS = {
    "1 year": r"year[ -]to[ -]year|annual(?:ly)?|yearly"
    r"|(?:each|every|another|a|an additional|a further) year(?![ -]to\b)"
    r"|von jahr zu jahr|jahrlich|d.annee en annee|di anno in anno",
    "1 month": r"month[ -]to[ -]month|monthly|(?:each|another|a) (?:calendar )?month(?![ -]to\b)|von monat zu monat"
    r"|einen (?:weiteren )?monat|monatsfrist",
    "6 months": r"half a year|ein(?:em)? halbe[sn] jahr|halbjahrige[nr]?",
    "3 months": r"ein(?:em)? vierteljahr|vierteljahrige[nr]?",
}
_IDIOM = re.compile(rf"\b(?:{'|'.join(f'({pattern})' for pattern in _IDIOMS.values())})\b")
# A word between the number and its unit, as in "one (1) additional year" and "ein weiteres Jahr".
_PARTED = re.compile(
    r"\b(?P<number>\w++(?: \(\d+\))?) (?:(?:additional|further|successive|more|clear|weitere[sn]?|volle[n]?) |kalender)"
    r"(?P<unit>years?|months?|days|jahr(?:en?)?|monat(?:en?)?|wochen?|tagen?)\b"
)
_ADJECTIVE = re.compile(r"\b(?P<number>\w+?)-?(?P<unit>jahr|monat|woch|tag)ige?[nrms]?\b")
_ADJECTIVE_ENDINGS = ("jahrig", "monatig", "wochig", "tagig")
_NOUNS = {"woch": "wochen"}
_WITH_UMLAUTS = {"funf": "fünf", "zwolf": "zwölf"}


def find_durations(document: RunningText, conventions: Conventions) -> list[Span]:
    spans = find_all(Kind.DURATION, document.text.replace("\n", " "), conventions)
    taken = {offset for span in spans for offset in range(span.start, span.end)}
    for span in _worded(document.plain, conventions):
        if taken.isdisjoint(range(span.start, span.end)):
            taken.update(range(span.start, span.end))
            spans.append(span)
    return sorted(spans)


def _worded(plain: str, conventions: Conventions) -> Iterator[Span]:
    values = list(_IDIOMS)
    for match in _IDIOM.finditer(plain):
        yield Span(*match.span(), [values[(match.lastindex or 1) - 1]])
    adjectives = list(_ADJECTIVE.finditer(plain)) if any(ending in plain for ending in _ADJECTIVE_ENDINGS) else []
    for match in (*_PARTED.finditer(plain), *adjectives):
        number, unit = _WITH_UMLAUTS.get(match["number"], match["number"]), _NOUNS.get(match["unit"], match["unit"])
        for span in find_all(Kind.DURATION, f"{number} {unit}", conventions):
            yield Span(*match.span(), span.values)
