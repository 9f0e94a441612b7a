"""Describes candidates to the ranker, whichever field they are tried for. No feature holds a document's words."""

import datetime
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial

from extraction.builtin.arithmetic import Features, arithmetic_features
from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.phrase_features import address_features, block_traits, flags, name_features
from extraction.parsing import check_digits_hold, squash
from prompts.fields import Kind

_USUAL_TERMS = (7, 10, 14, 15, 20, 21, 28, 30, 31, 45, 60, 90)
_TIME = re.compile(r"\d:[0-5]\d")
_RANGE = re.compile(r" ?(?:[-–—]|to|bis|au|al|t/m|tot|through) ?$", re.IGNORECASE)


def describe(document: DocumentText, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    particular = _BY_KIND.get(kind, _codes)(document, kind, candidates)
    of_cell = cache(partial(_place_of_cell, document))
    for candidate, features in zip(candidates, particular, strict=True):
        features |= of_cell(candidate.cell)
        features |= _place_in_cell(document, candidate)
    return particular


def _place_of_cell(document: DocumentText, cell: TextCell) -> Features:
    _, top, _, bottom = document.extents[cell.page]
    return {
        "y": (cell.box[1] - top) / max(bottom - top, 0.01),
        "row": math.log1p(min(cell.row, 60)),
        "on_first_row": cell.row == 0,
        "at_the_foot": cell.box[1] > 0.88,
        "later_page": cell.page > 1,
        "last_page": cell.page == document.last_page_of_figures,
        "height": 3 * math.log(min(max(cell.height / document.text_height, 0.5), 3)),
        "cell_words": min(len(cell.words), 15),
        "row_cells": min(len(document.rows[cell.row]), 8),
    }


def _place_in_cell(document: DocumentText, candidate: Candidate) -> Features:
    cell, start, end = candidate.parts[0]
    left, _, right, _ = document.extents[cell.page]
    width = max(right - left, 0.01)
    return {
        "x": (cell.x_at(start) - left) / width,
        "x_end": (cell.x_at(end) - left) / width,
        "cell_share": (end - start) / len(cell.text),
        "ocr": max(math.log(1.005 - candidate.confidence), -5),
    }


def _amounts(document: DocumentText, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    per_row = Counter(candidate.cell.row for candidate in candidates if "." in candidate.value)
    last = {candidate.cell.row: candidate for candidate in candidates}
    described = arithmetic_features(document, candidates)
    for candidate, features in zip(candidates, described, strict=True):
        cell, _, end = candidate.parts[0]
        beside = (other for other in (cell.before, cell.after) if other and len(other.text) < 5)
        features |= {
            "decimals": len(candidate.value.partition(".")[2]),
            "has_cents": len(candidate.value.partition(".")[2]) == 2,
            "is_grouped": len(candidate.quote) > len(candidate.value),
            "negative": candidate.value.startswith("-"),
            "has_currency": any(document.find(Kind.CURRENCY, one) for one in (cell, *beside)),
            "is_percent": "%" in cell.text[end : end + 2],
            "row_amounts": min(per_row[cell.row], 6),
            "ends_row": last[cell.row] is candidate,
            "row_has_percent": any("%" in other.text for other in document.rows[cell.row]),
            "has_rows_below": min(per_row[cell.row + 1], 3),
            "has_rows_above": min(per_row[cell.row - 1], 3),
        }
        features |= _row_labels(document, "previous_row.", cell.row - 1) | _row_labels(
            document, "next_row.", cell.row + 1
        )
    return described


def _row_labels(document: DocumentText, prefix: str, row: int) -> Features:
    cells = document.rows[row] if 0 <= row < len(document.rows) else []
    return {prefix + name: level for cell in cells for hit in cell.hits for name, level in hit.levels.items()}


def _dates(document: DocumentText, kind: Kind, candidates: list[Candidate]) -> list[Features]:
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
                "with_time": any(_TIME.search(other.text) for other in document.rows[cell.row]),
                "in_range": bool(_RANGE.search(cell.text[:start]) and len(document.find(kind, cell)) > 1)
                or bool(re.match(r" ?(?:[-–—]|to|bis|au) ?\w+[./ ]\d", cell.text[end:])),
                "row_has_cents": any("cents" in other.traits for other in document.rows[cell.row]),
                "after_place": bool(re.fullmatch(r"[^\d,]{3,25}, ?(?:\w{2,3} )?", cell.text[:start])),
                "percent_follows": "%" in cell.text[end : end + 16],
                "percent_precedes": "%" in cell.text[max(start - 16, 0) : start],
                "latest_in_cell": all(span.values[0] <= candidate.value for span in document.find(kind, cell)),
                "dates_in_cell": min(len(document.find(kind, cell)), 3),
                "written_like_first": _form(candidate) == _form(candidates[0]),
            }
            | {f"cell.{name}": level for hit in cell.hits for name, level in hit.levels.items()}
            | flags("line.", cell.traits & {"heading", "prose", "column"})
        )
    return described


def _form(candidate: Candidate) -> str:
    return re.sub(r"\w+", "", candidate.quote)


def _codes(document: DocumentText, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    counts = Counter(squash(candidate.value) for candidate in candidates)
    orders = {value: order for order, value in enumerate(counts)}
    banks = {span.values[0][:2] for cell in document.cells for span in document.find(Kind.IBAN, cell)}
    extents = defaultdict(list)
    for candidate in candidates:
        extents[candidate.cell].append(candidate.parts[0][1:])
    described: list[Features] = []
    for candidate in candidates:
        cell, start, end = candidate.parts[0]
        code, checked = squash(candidate.value), check_digits_hold(kind, candidate.value)
        known = [span for other in (Kind.VAT_ID, Kind.IBAN) for span in document.find(other, cell)]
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
                "has_year": bool(re.search(r"(?<!\d)20[0-3]\d", candidate.value)),
                "leading_zeros": bool(re.search(r"(?<!\d)00", candidate.value)),
                "ends_cell": end >= len(cell.text) - 1,
                "is_fragment": any(a <= start and end <= b and b - a > end - start for a, b in extents[cell]),
                "follows_label": any(
                    not cell.text[hit.end : start].strip(" .:#°") for hit in cell.hits if hit.end <= start
                ),
                "is_titled": "heading" in cell.traits_between(0, start),
            }
            | flags("line.", cell.traits)
            | (flags("block.", block_traits(cell)) if kind is not Kind.IDENTIFIER else {})
        )
    return described


def _currencies(document: DocumentText, kind: Kind, candidates: list[Candidate]) -> list[Features]:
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


_BY_KIND: dict[Kind, Callable[[DocumentText, Kind, list[Candidate]], list[Features]]] = {
    Kind.AMOUNT: _amounts,
    Kind.NUMBER: _amounts,
    Kind.DATE: _dates,
    Kind.DURATION: _dates,
    Kind.CURRENCY: _currencies,
    Kind.NAME: name_features,
    Kind.TEXT: name_features,
    Kind.ADDRESS: address_features,
}
