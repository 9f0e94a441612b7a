"""Currency codes, signs and names, as ISO 4217 codes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import product

from babel.core import get_global
from babel.numbers import get_currency_name, get_territory_currencies

from extraction.parsing.spans import Conventions, Span, squash

_PESOS = "MXN CLP COP ARS UYU DOP CUP"
_DOLLARS = "USD CAD AUD NZD SGD HKD TWD BND FJD JMD TTD BBD BSD BZD BMD KYD XCD GYD SRD LRD NAD SBD"
_RUPEES = "INR PKR LKR NPR MUR SCR"
# What a sign that several currencies share means is settled by `_meanings`.
_SIGNS = {
    "€": "EUR", "euro": "EUR", "euros": "EUR", "eur": "EUR", "₹": "INR", "₩": "KRW", "₺": "TRY", "₪": "ILS", "₴": "UAH",
    "₽": "RUB", "฿": "THB", "₱": "PHP", "₫": "VND", "₦": "NGN", "us$": "USD", "$us": "USD", "u$s": "USD", "ca$": "CAD",
    "a$": "AUD", "au$": "AUD", "nz$": "NZD", "s$": "SGD", "hk$": "HKD", "r$": "BRL", "mx$": "MXN", "nt$": "TWD",
    "rd$": "DOP", "j$": "JMD", "tt$": "TTD", "ec$": "XCD", "n$": "NAD", "mop$": "MOP", "e£": "EGP", "rm": "MYR",
    "rp": "IDR", "zł": "PLN", "kč": "CZK", "sfr": "CHF", "dm": "DEM", "usd": "USD", "chf": "CHF", "gbp": "GBP",
    "円": "JPY", "원": "KRW", "лв": "BGN", "евро": "EUR", "ευρώ": "EUR", "грн": "UAH", "руб": "RUB",
    "$": f"{_DOLLARS} {_PESOS} MOP CVE", "dollars": _DOLLARS, "pesos": f"{_PESOS} PHP", "c$": "CAD NIO",
    "£": "GBP EGP GIP", "¥": "JPY CNY", "￥": "JPY CNY", "元": "CNY TWD HKD", "kr": "SEK NOK DKK ISK", "lei": "RON MDL",
    "rs": _RUPEES, "rupees": _RUPEES, "rupee": _RUPEES,
}  # fmt: skip
# These are also words or units, and name a currency only beside an amount of a document from its country.
_LOCAL_SIGNS = {"Ft": "HUF", "BD": "BHD", "KD": "KWD", "RO": "OMR", "JD": "JOD", "DT": "TND"}
# With its country beside it, as in "Canadian dollars" or "pesos chilenos", one of these names a currency.
_NOUNS = frozenset({"dollar", "dollars", "dólares", "peso", "pesos", "dinar", "dinars", "rial", "rials", "rupees"})
_USUAL_ABROAD = {"USD", "GBP", "INR", "CAD", "CNY", "RON"}  # What their signs mean where no country has a claim.
OUTWEIGHS = 3  # So many times the hints at another country settle a shared sign.
_WORDS_TOO = {"ALL", "TOP", "CUP", "PEN", "MAD", "SOS", "BOB", "GEL", "MOP", "AMD", "BAM", "RUB", "PHP", "TRY", "COP"}
_WORDS_TOO |= {"KGS", "STN"}  # Kilograms, and a station.
_LEGAL_FORMS = {"BHD": "MY"}  # In this country, the code ends the names of companies.
_LETTER = r"[^\W\d_]"
_SYMBOL = r"[^\w .,]"


def _any_of(signs: Iterable[str]) -> str:
    """Return a pattern for these signs in any case. Each first character is tried once, which makes searching quick."""
    endings = defaultdict(list)
    for sign in sorted(signs, key=lambda sign: (-len(sign), sign)):
        endings[sign[0]].append(re.escape(sign[1:]) + (f"(?!{_LETTER})" if sign[-1].isalpha() else ""))
    return "(?i:" + "|".join(f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items()) + ")"


_WORDS = {sign for sign in (*_SIGNS, *_NOUNS) if sign[0].isalpha()}
_CURRENCY = re.compile(
    rf"(?<!{_LETTER})(?={_LETTER})(?:{_any_of(_WORDS)}|(?:[A-Z]{{3}}|{'|'.join(_LOCAL_SIGNS)})(?!{_LETTER}))"
    rf"|(?={_SYMBOL}){_any_of(_SIGNS.keys() - _WORDS)}"
)


def find_currencies(text: str, conventions: Conventions) -> Iterator[Span]:
    for match in _CURRENCY.finditer(text):
        if match[0].lower() in _NOUNS and (named := _spelled_out(match)):
            yield named
        elif codes := _SIGNS.get(match[0].lower(), "").split():
            yield Span(*match.span(), _meanings(codes, conventions) if codes[1:] else codes)
        elif local := _LOCAL_SIGNS.get(match[0]):
            is_at_home = any(local in _currencies_of(country) for country, _ in conventions.countries)
            if is_at_home and _is_beside_a_figure(match):
                yield Span(*match.span(), [local])
        elif match[0] in get_global("all_currencies") and _stands_as_code(match, conventions):
            yield Span(*match.span(), [match[0]])


def named_currencies(text: str, conventions: Conventions) -> frozenset[str]:
    """Those that the text names by a code or by a sign of their own."""
    spans = find_currencies(text, conventions)
    return frozenset(span.values[0] for span in spans if " " not in _SIGNS.get(text[span.start : span.end].lower(), ""))


def _spelled_out(noun: re.Match[str]) -> Span | None:
    text, reach = noun.string, max(noun.start() - 30, 0)
    starts = [reach + word.start() for word in re.finditer(r"\S+", text[reach : noun.start()])]
    following = re.match(r" \w+", text[noun.end() : noun.end() + 30])
    places = [(start, noun.end()) for start in starts[-3:]]
    places += [(noun.start(), noun.end() + following.end())] if following else []
    codes = ((start, end, _names().get(squash(text[start:end]))) for start, end in places)
    return next((Span(start, end, [code]) for start, end, code in codes if code), None)


@cache
def _names() -> dict[str, str]:
    codes = f"{_DOLLARS} {_PESOS} {_RUPEES} PHP BHD KWD OMR JOD TND LYD".split()
    spellings = product(codes, (1, 2), ("en", "de", "es", "fr"))
    names = {squash(get_currency_name(code, count, language)): code for code, count, language in spellings}
    return names | dict.fromkeys(("unitedstatesdollars", "americandollars", "dolaresamericanos", "dollarsus"), "USD")


def _meanings(codes: list[str], conventions: Conventions) -> list[str]:
    """Which of the currencies that share a sign the document can mean, likeliest first."""
    hints = conventions.countries or (((conventions.country, 1),) if conventions.country else ())
    votes: Counter[str] = Counter()
    for country, count in hints:
        votes.update({code: count for code in _currencies_of(country) if code in codes})
    local = [code for code, count in votes.most_common() if count * OUTWEIGHS > max(votes.values())]
    if named := [code for code in codes if code in conventions.named_currencies]:
        return named if set(named) & set(local) else named + local
    if not local and "USD" in codes and len(hints) == 1:
        # Nothing on it crosses a border, and tills in many countries print "$" for whatever the money is.
        return ["USD", *_currencies_of(hints[0][0])]
    if not local:
        is_home_unknown = "USD" in codes and (not hints or conventions.language in ("es", "pt"))
        return codes[:1] if codes[0] in _USUAL_ABROAD and not is_home_unknown else codes
    # A seller in a country with a dollar of its own often bills abroad in US dollars.
    foreign = (count for country, count in hints if not set(_currencies_of(country)) & set(codes))
    goes_abroad = max(foreign, default=0) * OUTWEIGHS > max(votes.values())
    return [*local, "USD"] if goes_abroad and "USD" in codes and "USD" not in local else local


@cache
def _currencies_of(country: str) -> list[str]:
    return get_territory_currencies(country)


def _is_beside_a_figure(match: re.Match[str]) -> bool:
    before, after = match.string[max(match.start() - 3, 0) : match.start()], match.string[match.end() :][:3]
    return bool(re.search(r"[\d-] ?$", before) or re.match(r"\.? ?\d", after) or match[0] == match.string)


def _stands_as_code(match: re.Match[str], conventions: Conventions) -> bool:
    """Three capitals spell many things. A code that is also a word, or long out of use, needs an amount beside it."""
    beside_amount = re.search(r"\d[.,]\d{2,3} ?$", match.string[max(match.start() - 6, 0) : match.start()]) or re.match(
        r" ?\d[\d.,]*[.,]\d{2,3}\b", match.string[match.end() : match.end() + 20]
    )
    if any(country == _LEGAL_FORMS.get(match[0]) for country, _ in conventions.countries):
        return bool(beside_amount)
    in_use = any(match[0] in _currencies_of(land) for land in get_global("all_currencies")[match[0]])
    return bool(beside_amount or match[0] == match.string or (in_use and match[0] not in _WORDS_TOO))
