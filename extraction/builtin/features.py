"""Describes candidates to the ranker, whichever field they are tried for. No feature holds a document's words."""

import datetime
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise, takewhile

from extraction.builtin.arithmetic import Features, arithmetic_features
from extraction.builtin.candidates import Candidate
from extraction.builtin.lexicon import field_lexicon
from extraction.builtin.phrases import ADDRESS_CUES
from extraction.builtin.sheet import Cell, Sheet
from extraction.builtin.surroundings import downwards, upwards
from extraction.parsing import check_digits_hold, find_all, squash
from prompts.fields import Kind

_USUAL_TERMS = (7, 10, 14, 15, 20, 21, 28, 30, 31, 45, 60, 90)
_TIME = re.compile(r"\d:[0-5]\d")
_DOMAIN = re.compile(r"(?:@|www\.|//)(?:[\w-]{1,30}\.)??([\w-]{3,40})\.[a-z]{2,4}\b", re.IGNORECASE)
_RANGE = re.compile(r" ?(?:[-–—]|to|bis|au|al|t/m|tot|through) ?$", re.IGNORECASE)
_NEIGHBOUR_TRAITS = ADDRESS_CUES | {"legal_form", "contact", "phone", "web", "registration", "heading", "house"}
_BLOCK_TRAITS = frozenset({"contact", "phone", "web", "registration", "bank", "postcode", "legal_form", "cents"})


def describe(sheet: Sheet, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    particular = _BY_KIND.get(kind, _codes)(sheet, kind, candidates)
    return [_place(sheet, candidate) | own for candidate, own in zip(candidates, particular, strict=True)]


def _flags(prefix: str, names: Iterable[str]) -> Features:
    return {prefix + name: 1 for name in names}


def _place(sheet: Sheet, candidate: Candidate) -> Features:
    cell, start, end = candidate.parts[0]
    left, top, right, bottom = sheet.extents[cell.page]
    return {
        "x": (cell.x_at(start) - left) / max(right - left, 0.01),
        "x_end": (cell.x_at(end) - left) / max(right - left, 0.01),
        "y": (cell.box[1] - top) / max(bottom - top, 0.01),
        "row": math.log1p(min(cell.row, 60)),
        "on_first_row": cell.row == 0,
        "at_the_foot": cell.box[1] > 0.88,
        "later_page": cell.page > 1,
        "last_page": cell.page == sheet.last_page_of_figures,
        "height": 3 * math.log(min(max(cell.height / sheet.text_height, 0.5), 3)),
        "cell_share": (end - start) / len(cell.text),
        "cell_words": min(len(cell.words), 15),
        "row_cells": min(len(sheet.rows[cell.row]), 8),
        "ocr": max(math.log(1.005 - candidate.confidence), -5),
    }


def _amounts(sheet: Sheet, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    per_row = Counter(candidate.cell.row for candidate in candidates if "." in candidate.value)
    last = {candidate.cell.row: candidate for candidate in candidates}
    described = arithmetic_features(sheet, candidates)
    for candidate, features in zip(candidates, described, strict=True):
        cell, _, end = candidate.parts[0]
        beside = (other for other in (cell.before, cell.after) if other and len(other.text) < 5)
        features |= {
            "decimals": len(candidate.value.partition(".")[2]),
            "has_cents": len(candidate.value.partition(".")[2]) == 2,
            "is_grouped": len(candidate.quote) > len(candidate.value),
            "negative": candidate.value.startswith("-"),
            "has_currency": any(sheet.find(Kind.CURRENCY, one) for one in (cell, *beside)),
            "is_percent": "%" in cell.text[end : end + 2],
            "row_amounts": min(per_row[cell.row], 6),
            "ends_row": last[cell.row] is candidate,
            "row_has_percent": any("%" in other.text for other in sheet.rows[cell.row]),
            "has_rows_below": min(per_row[cell.row + 1], 3),
            "has_rows_above": min(per_row[cell.row - 1], 3),
        }
        features |= _row_labels(sheet, "previous_row.", cell.row - 1) | _row_labels(sheet, "next_row.", cell.row + 1)
    return described


def _row_labels(sheet: Sheet, prefix: str, row: int) -> Features:
    cells = sheet.rows[row] if 0 <= row < len(sheet.rows) else []
    return {prefix + name: level for cell in cells for hit in cell.hits for name, level in hit.levels.items()}


def _dates(sheet: Sheet, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    counts = Counter(candidate.value for candidate in candidates)
    ranks = {value: rank for rank, value in enumerate(sorted(counts))}
    days = {value: datetime.date.fromisoformat(value).toordinal() for value in counts} if kind is Kind.DATE else {}
    ordinals = set(days.values())
    middle = sorted(days[c.value] for c in candidates)[len(candidates) // 2] if days else 0
    described: list[Features] = []
    for order, candidate in enumerate(candidates):
        cell, start, end = candidate.parts[0]
        day = days.get(candidate.value, 0)
        described.append(
            {
                "order": min(order, 8),
                "count": min(counts[candidate.value], 5),
                "distinct": min(len(counts), 8),
                "earlier_dates": min(ranks[candidate.value], 5),
                "later_dates": min(len(counts) - 1 - ranks[candidate.value], 5),
                "from_middle": math.log1p(abs(day - middle)),
                "from_first": math.asinh(max(min(day - days.get(candidates[0].value, 0), 100), -100)),
                "term_after_another": any(day - term in ordinals for term in _USUAL_TERMS),
                "term_before_another": any(day + term in ordinals for term in _USUAL_TERMS),
                "is_alone": len(counts) == 1,
                "odd_year": not "1985" < candidate.value < "2040",
                "only_digits": candidate.quote.isdecimal(),
                "with_time": any(_TIME.search(other.text) for other in sheet.rows[cell.row]),
                "in_range": bool(_RANGE.search(cell.text[:start]) and len(sheet.find(kind, cell)) > 1)
                or bool(re.match(r" ?(?:[-–—]|to|bis|au) ?\w+[./ ]\d", cell.text[end:])),
                "row_has_cents": any("cents" in other.traits for other in sheet.rows[cell.row]),
                "after_place": bool(re.fullmatch(r"[^\d,]{3,25}, ?(?:\w{2,3} )?", cell.text[:start])),
                "written_like_first": _form(candidate) == _form(candidates[0]),
            }
            | {f"cell.{name}": level for hit in cell.hits for name, level in hit.levels.items()}
            | _flags("line.", cell.traits & {"heading", "prose", "column"})
        )
    return described


def _form(candidate: Candidate) -> str:
    return re.sub(r"\w+", "", candidate.quote)


def _codes(sheet: Sheet, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    counts = Counter(squash(candidate.value) for candidate in candidates)
    orders = {value: order for order, value in enumerate(counts)}
    banks = {span.values[0][:2] for cell in sheet.cells for span in sheet.find(Kind.IBAN, cell)}
    described: list[Features] = []
    for candidate in candidates:
        cell, start, end = candidate.parts[0]
        code, checked = squash(candidate.value), check_digits_hold(kind, candidate.value)
        known = [span for other in (Kind.VAT_ID, Kind.IBAN) for span in sheet.find(other, cell)]
        described.append(
            {
                f"kind.{kind}": 1,
                "length": len(code),
                "digit_share": sum(map(str.isdecimal, code)) / max(len(code), 1),
                "lower_case": sum(map(str.islower, candidate.value)),
                "spaces": candidate.value.count(" "),
                "joiners": len(re.findall(r"[-/_]", candidate.value)),
                "like_amount": bool(re.search(r"\.\d\d$", candidate.value)),
                "count": min(counts[code], 5),
                "order": min(orders[code], 15),
                "distinct": min(len(counts), 4),
                "check_digits": 0 if checked is None else 1 if checked else -1,
                "known_form": any(span.start < end and start < span.end for span in known),
                "digits_follow": bool(re.match(r" ?[-/]? ?\d", cell.text[end:])),
                "digits_precede": bool(re.search(r"\d ?[-/]? ?$", cell.text[:start])),
                "capitals_precede": bool(re.search(r"(?:^|[ :#])[A-Z]{1,4}[ -]+$", cell.text[:start])),
                "banks_there": candidate.value[:2] in banks if banks else -1,
                "ends_cell": end >= len(cell.text) - 1,
            }
            | _flags("line.", cell.traits)
            | (_flags("block.", _block_traits(cell)) if kind is not Kind.IDENTIFIER else {})
        )
    return described


def _currencies(sheet: Sheet, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    counts = Counter(candidate.value for candidate in candidates)
    priced = Counter(candidate.value for candidate in candidates if "cents" in candidate.cell.traits)
    return [
        {
            "count": min(counts[candidate.value], 10),
            "count_share": counts[candidate.value] / len(candidates),
            "priced": min(priced[candidate.value], 5),
            "priced_share": priced[candidate.value] / max(priced.total(), 1),
            "distinct": len(counts),
            "is_code": candidate.quote == candidate.value,
            "is_sign": not candidate.quote.isalpha(),
            "is_major": candidate.value in ("EUR", "USD", "GBP", "CHF"),
            "with_amount": "cents" in candidate.cell.traits,
        }
        for candidate in candidates
    ]


def _block_traits(cell: Cell) -> frozenset[str]:
    return _BLOCK_TRAITS & frozenset().union(*(one.traits for one in (*upwards(cell, 1.2), *downwards(cell, 1.2))))


def _neighbour(prefix: str, cell: Cell | None, gap: float) -> Features:
    if not cell:
        return {prefix + "gap": 10}
    shape = {prefix + "gap": min(gap, 10), prefix + "letter_share": cell.letters / len(cell.text)}
    return shape | {prefix + "labelled": bool(cell.hits)} | _flags(prefix, cell.traits & _NEIGHBOUR_TRAITS)


def _is_plain(cell: Cell) -> bool:
    """Words alone, and none that gives the line another purpose."""
    labelled = cell.hits and (cell.hits[0].end - cell.hits[0].start) > 0.6 * cell.letters
    return not (cell.has_digit or labelled or ":" in cell.text or cell.traits & {"heading", "prose", "web"})


def _around(first: Cell, last: Cell) -> Features:
    """The lines over and under a phrase: a name stands over an address, and an address under a name."""
    above, below = first.above, last.below
    higher, lower = list(upwards(first, 1.2)), list(downwards(last, 1.8))
    return (
        _neighbour("above.", above, first.gap_below(above) if above else 0)
        | _neighbour("below.", below, below.gap_below(last) if below else 0)
        | _flags("block.", _block_traits(first))
        | {
            "lines_over": len(higher),
            "lines_under": len(lower),
            "to_address": next((n for n, cell in enumerate(lower) if cell.traits & {"street", "postcode", "house"}), 9),
            "address_follows": any(cell.traits & {"street", "postcode", "house"} for cell in lower[:2]),
            "to_postcode": next((n for n, cell in enumerate(lower) if "postcode" in cell.traits), 9),
            "from_address": next((n for n, cell in enumerate(higher) if cell.traits & {"street", "postcode"}), 9),
            "legal_form_over": any("legal_form" in cell.traits for cell in higher[:3]),
            "legal_form_under": any("legal_form" in cell.traits for cell in lower[:3]),
            "number_under": bool(below and "company_number" in below.traits),
            "height_over": above.height / first.height if above else 1,
            "height_under": below.height / last.height if below else 1,
            "indent_under": min(abs(below.box[0] - last.box[0]) * last.aspect / last.height, 5) if below else 5,
            "names_over": sum(
                _is_plain(cell) for cell in takewhile(lambda cell: "postcode" not in cell.traits, higher)
            ),
            "names_under": sum(1 for _ in takewhile(_is_plain, lower)),
            "aligned_over": bool(above and abs(above.box[0] - first.box[0]) < 0.005),
            "return_address_over": bool(above and {"street", "postcode"} <= above.traits),
        }
    )


def _wording(sheet: Sheet, candidate: Candidate) -> Features:
    text, (cell, start, _), (last, _, end) = candidate.value, candidate.parts[0], candidate.parts[-1]
    words, letters = text.split(), max(sum(map(str.isalpha, text)), 1)
    tokens = [word for p in candidate.parts for at, _, word in p.cell.tokens if p.start <= at < p.end]
    inside = [(p, hit) for p in candidate.parts for hit in p.cell.hits if p.start <= hit.start and hit.end <= p.end]
    classed = (h for p in candidate.parts for h in p.cell.classes if p.start <= h.start and h.end <= p.end)
    return (
        {
            "words": len(words),
            "length": len(text),
            "parts": len(candidate.parts),
            "digit_share": sum(map(str.isdecimal, text)) / len(text),
            "upper_share": sum(map(str.isupper, text)) / letters,
            "capitalised": sum(word[0].isupper() for word in words) / len(words),
            "commas": text.count(","),
            "colon": ":" in text or last.text[end : end + 1] == ":",
            "open_bracket": text.count("(") != text.count(")"),
            "label_share": sum(hit.end - hit.start for _, hit in inside) / len(text),
            "class_share": sum(hit.end - hit.start for hit in classed) / len(text),
            "vocabulary_share": len(field_lexicon(sheet.schema).words.intersection(tokens)) / max(len(tokens), 1),
            "starts_lower": text[0].islower(),
            "cut_before": min(start, 10),
            "cut_after": min(len(last.text) - end, 10),
            "cut_in_a_phrase": bool(re.match(r"\.? [^\W\d]", last.text[end:])),
        }
        | _flags("own.", frozenset().union(*(one.traits_between(a, b) for one, a, b in candidate.parts)))
        | _flags("rest.", last.traits_between(end, len(last.text)) if end < len(last.text) else ())
        | _flags("lead.", cell.traits_between(0, start) if start else ())
    )


def _opens_address_line(candidate: Candidate) -> bool:
    """As a sender's name does, over the recipient's address or at the foot."""
    cell, start, end = candidate.parts[0]
    return start == 0 and "postcode" in cell.traits_between(end, len(cell.text)) and not cell.text[0].isdecimal()


def _opens_block(first: Cell, around: Features) -> bool:
    return not first.traits & {"postcode", "house"} and around["names_over"] == 0 and around["to_postcode"] < 4


def _names(sheet: Sheet, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    around = lru_cache(maxsize=None)(_around)
    domains = {squash(name) for cell in sheet.cells if "web" in cell.traits for name in _DOMAIN.findall(cell.text)}
    postcodes = [cell.row for cell in sheet.cells if "postcode" in cell.traits][:8]
    legal = [cell.row for cell in sheet.cells if "legal_form" in cell.traits][:8]
    tallest = max((c.cell.height for c in candidates if c.cell.page == 1 and "heading" not in c.cell.traits), default=1)
    blocks = list({c.cell: None for c in candidates if _opens_block(c.cell, around(c.cell, c.cell))})[:12]
    with_forms = list({squash(c.value): None for c in candidates if "legal_form" in c.parts[-1].cell.traits})[:20]
    first_seen: dict[str, int] = {}
    described = []
    for candidate in candidates:
        cell, (last, _, end) = candidate.cell, candidate.parts[-1]
        name, first_word = squash(candidate.value), squash(candidate.value.split()[0])
        forms = [h for h in last.classes if "legal_form" in h.levels and candidate.parts[-1].start <= h.start < end]
        described.append(
            _wording(sheet, candidate)
            | around(cell, last)
            | {
                "count": min(sheet.squashed.count(name), 5) if len(name) > 2 else 0,
                "first_word_count": min(sheet.squashed.count(first_word), 6) if len(first_word) > 3 else 0,
                "first_row": math.log1p(first_seen.setdefault(name, cell.row)),
                "is_first_to_open_block": bool(blocks) and cell is blocks[0],
                "is_first_with_form": bool(legal) and last.row == legal[0],
                "in_domain": any(d in name or (len(first_word) > 3 and d.startswith(first_word)) for d in domains),
                "domains": min(len(domains), 2),
                "ends_in_legal_form": bool(forms) and forms[-1].end >= end - 1,
                "last_line_is_legal_form": bool(forms) and forms[0].start - candidate.parts[-1].start < 2,
                "first_line_has_legal_form": last is not cell and "legal_form" in cell.traits,
                "last_line_in_brackets": last is not cell and last.text.startswith("("),
                "first_line_is_open": last is not cell and cell.text.endswith(("&", "-", ",")),
                "postcodes_before": sum(row < cell.row for row in postcodes),
                "legal_forms_before": sum(row < cell.row for row in legal),
                "legal_forms": len(legal),
                "opens_address_line": _opens_address_line(candidate),
                "opens_block": _opens_block(cell, around(cell, last)),
                "blocks_before": min(sum(other.row < cell.row - 1 for other in blocks), 3),
                "blocks_beside": sum(abs(o.row - cell.row) < 4 and o.box[0] > cell.box[2] for o in blocks)
                - sum(abs(o.row - cell.row) < 4 and o.box[2] < cell.box[0] for o in blocks),
                "form_in_twin": sum(other.startswith(name) and other != name for other in with_forms) > 0,
                "of_tallest": cell.height / tallest,
                "row_has_cents": any("cents" in other.traits for other in sheet.rows[cell.row]),
            }
        )
    return described


def _addresses(sheet: Sheet, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    around = lru_cache(maxsize=None)(_around)
    cued = [cell.row for cell in sheet.cells if cell.traits & ADDRESS_CUES][:12]
    described = []
    for candidate in candidates:
        first, last = candidate.parts[0], candidate.parts[-1]
        cells = [part.cell for part in candidate.parts]
        dated = any(find_all(Kind.DATE, cell.text, sheet.conventions) for cell in (first.cell, last.cell))
        described.append(
            _wording(sheet, candidate)
            | around(first.cell, last.cell)
            | _flags("first.", first.cell.traits_between(first.start, first.end))
            | _flags("last.", last.cell.traits_between(last.start, last.end))
            | {
                "lines": len({cell.row for cell in cells}),
                "lines_without_cue": sum(not cell.traits & (ADDRESS_CUES | {"house"}) for cell in cells),
                "lines_after_postcode": next((n for n, c in enumerate(reversed(cells)) if "postcode" in c.traits), -1),
                "cues_before": sum(row < first.cell.row for row in cued),
                "widest_gap": max((b.gap_below(a) for a, b in pairwise(cells)), default=0),
                "ends_in_comma": last.cell.text.endswith(","),
                "ends_in_point": last.cell.text.endswith("."),
                "comma_over": bool(first.cell.above and first.cell.above.text.endswith(",")),
                "last_length": len(last.text),
                "last_letter_share": last.cell.letters / len(last.cell.text),
                "first_has_digit": first.cell.has_digit,
                "first_in_brackets": first.text.startswith("("),
                "last_in_brackets": last.text.startswith("("),
                "dated": dated,
            }
        )
    return described


_BY_KIND: dict[Kind, Callable[[Sheet, Kind, list[Candidate]], list[Features]]] = {
    Kind.AMOUNT: _amounts,
    Kind.NUMBER: _amounts,
    Kind.DATE: _dates,
    Kind.DURATION: _dates,
    Kind.CURRENCY: _currencies,
    Kind.NAME: _names,
    Kind.TEXT: _names,
    Kind.ADDRESS: _addresses,
}
