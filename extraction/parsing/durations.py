"""Spans of time, such as "two (2) years", as `2 years`."""

import re
from collections.abc import Iterator

from extraction.parsing.spans import Conventions, Span

_UNITS = {
    "day": r"days?|tag(?:en?)?|jours?|dag(?:en?|ar|er)?|d[ií]as?|giorn[oi]|gg|dn[iíů]|dana|dien(?:as|u|ų|ām)"
    r"|p[äa]ivää|pv|päeva|nap(?:on)?|zile|ημέρες|ημερών|дни|дена|lá|jum|ġurnata",
    "week": r"weeks?|wochen?|semaines?|weken|semanas?|settiman[ae]",
    "month": r"months?|monat(?:en?)?|mois|maand(?:en)?|mes(?:es|[ei])?",
    "year": r"years?|jahr(?:en?|es)?|ans?|années?|jaar|jaren|años?|ann[oi]|anniversary",
}
_COUNTING = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen"
    " eighteen nineteen",
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "ein zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
    "un deux trois quatre cinq six sept huit neuf dix onze douze",
    "een twee drie vier vijf zes zeven acht negen tien elf twaalf",
    "uno dos tres cuatro cinco seis siete ocho nueve diez once doce",
    "una due tre quattro cinque sei sette otto nove dieci undici dodici",
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_WORDS = {word: n for words in _COUNTING for n, word in enumerate(words.split(), 1)}
_WORDS |= {word: 10 * n for n, word in enumerate(_TENS, 2)} | {"einem": 1, "eines": 1, "eine": 1, "une": 1}
_USUAL = {
    1: "één",
    14: "vierzehn quatorze veertien catorce quattordici",
    15: "fünfzehn quinze vijftien quince quindici",
    18: "achtzehn dix-huit achttien dieciocho diciotto",
    20: "zwanzig vingt twintig veinte venti",
    24: "vierundzwanzig vingt-quatre vierentwintig veinticuatro ventiquattro",
    30: "dreißig trente dertig treinta trenta",
    36: "sechsunddreißig trente-six zesendertig trentasei",
    48: "achtundvierzig quarante-huit achtenveertig quarantotto",
    60: "sechzig soixante zestig sesenta sessanta",
    90: "neunzig negentig noventa novanta",
}
_WORDS |= {word: n for n, words in _USUAL.items() for word in words.split()}
_LONGEST_FIRST = "|".join(sorted(_WORDS, key=len, reverse=True))
_DURATION = re.compile(
    rf"""\b(?:(?P<words>(?:(?:{"|".join(_TENS)})[\ -]?)?(?:{_LONGEST_FIRST}))\b
    [\ -]?(?:\(\ ?(?P<also>\d{{1,3}})\w{{0,2}}\ ?\))?
    |(?<![.,])(?P<digits>\d{{1,3}}(?:\.\d)?)(?:st|nd|rd|th)?\)?(?:\ ?\([a-z\ -]{{3,20}}\))?)
    [\ -]{{0,2}}(?:(?:calendar|full|consecutive)\ )?(?:{"|".join(f"(?P<{u}>{p})" for u, p in _UNITS.items())})\b""",
    re.VERBOSE | re.IGNORECASE,
)
_ORDINAL_DAY = re.compile(r"(?i)\w+(?:st|nd|rd|th) day")  # The 9th day of August is a date.
_WORD = re.compile(_LONGEST_FIRST)

_UNIT = re.compile(rf"(?<![^\W\d])(?=[adgjlmnpstwyzġηд])(?:{'|'.join(_UNITS.values())})\b", re.IGNORECASE)
_REACH = 70  # Characters before its unit at which a duration can start.


def _durations(text: str) -> Iterator[re.Match[str]]:
    """Looks only in front of units, since trying every number word at every word of a contract is slow."""
    done = 0
    for unit in _UNIT.finditer(text):
        if match := _DURATION.search(text, max(done, unit.start() - _REACH), unit.end()):
            done = match.end()
            yield match


def find_durations(text: str, conventions: Conventions) -> Iterator[Span]:
    for match in _durations(text):
        if match["day"] and _ORDINAL_DAY.fullmatch(match[0]):
            continue
        count = match["also"] or match["digits"] or str(sum(_WORDS[w] for w in _WORD.findall(match["words"].lower())))
        count = count.lstrip("0") if count.isdecimal() and int(count) else count
        yield Span(*match.span(), [f"{count} {match.lastgroup}{'' if count == '1' else 's'}"])
