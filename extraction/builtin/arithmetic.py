"""What the other figures of a document say about an amount."""

import math
import re
from collections import Counter, defaultdict
from itertools import combinations

from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText
from prompts.fields import Kind

MAX_AMOUNTS = 70  # Pairs are tried among the first and the last amounts only.
_PERCENT = re.compile(r"(?<![\d.,])(\d\d?(?:[.,]\d{1,3})?) ?%")

Features = dict[str, float]


def cents(candidate: Candidate) -> int:
    return round(abs(float(candidate.value)) * 100)


def arithmetic_features(document: DocumentText, candidates: list[Candidate]) -> list[Features]:
    values = [cents(candidate) for candidate in candidates]
    money = [index for index, candidate in enumerate(candidates) if _is_money(document, candidate)]
    counts = Counter(values[index] for index in money)
    distinct = [value for value in counts if value]
    sample = distinct if len(distinct) <= MAX_AMOUNTS else distinct[:20] + distinct[20 - MAX_AMOUNTS :]
    roles = _roles(set(sample), _rates(document))
    ranks = {value: rank for rank, value in enumerate(sorted(counts, reverse=True))}
    largest, commonest = max(counts, default=1) or 1, max((counts[value] for value in distinct), default=1)
    features = [
        {
            "count": min(counts[value], 6),
            "count_share": counts[value] / commonest,
            "size_rank": math.log1p(min(ranks.get(value, 20), 20)),
            "is_largest": value == largest,
            "of_largest": min(value / largest, 2),
            "zero": value == 0,
            "round": 3 if value % 1000 == 0 else 2 if value % 100 == 0 else value % 5 == 0,
            **roles.get(value, {}),
        }
        for value in values
    ]
    last_of_row = list({candidates[index].cell.row: index for index in money}.values())
    by_value: dict[int, Features] = defaultdict(dict)
    for index, found in zip(last_of_row, _in_sequence([values[index] for index in last_of_row]), strict=True):
        features[index] |= found
        by_value[values[index]] |= {f"twin_{name}": 1 for name in found if name != "amounts_after"}
    by_value[largest]["largest_sums_rows"] = by_value[largest].get("twin_sums_rows", 0)
    return [own | by_value.get(value, {}) for own, value in zip(features, values, strict=True)]


def _is_money(document: DocumentText, candidate: Candidate) -> bool:
    return "." in candidate.value or bool(document.find(Kind.CURRENCY, candidate.cell))


def _rates(document: DocumentText) -> set[float]:
    found = (match for cell in document.cells if "%" in cell.text for match in _PERCENT.findall(cell.text))
    return {rate for rate, _ in Counter(float(match.replace(",", ".")) for match in found).most_common(8) if rate}


def _roles(values: set[int], rates: set[float]) -> dict[int, Features]:
    """Which amounts are a sum, its base and its surcharge: 1 for any such three, 2 at a printed or whole rate."""
    roles: dict[int, Features] = defaultdict(dict)
    for small, large in combinations(sorted(values), 2):
        if small + large in values:
            rate = 100 * small / large
            taxed = rate <= 28 and any(abs(large * known / 100 - small) <= 1.5 for known in (*rates, round(rate)))
            for name, value in (("is_sum", small + large), ("is_base", large), ("is_surcharge", small)):
                roles[value][name] = max(roles[value].get(name, 0), 2 if taxed else 1 if rate <= 30 else 0.5)
    for value in values:
        for rate in rates:
            for name, share in (("has_tax_on", rate / 100), ("has_tax_in", rate / (100 + rate))):
                if (tax := round(value * share)) in values:
                    roles[value][name] = roles[tax]["is_tax"] = 1
    return roles


def _in_sequence(values: list[int]) -> list[Features]:
    """What each row's last amount has to do with those of the rows around it."""
    found: list[Features] = [{"amounts_after": min(len(values) - index, 15)} for index in range(len(values))]
    running, seen = 0, {0: -1}
    for index, value in enumerate(values):
        start = seen.get(running - value)
        if value and start is not None and index - start > 2:
            found[index]["sums_rows"] = 1
        running += value
        seen.setdefault(running, index)
        for paid in range(index + 1, min(index + 5, len(values) - 1)):
            if value and values[paid] - values[paid + 1] == value:
                found[index]["leaves_change"] = found[paid]["is_tendered"] = found[paid + 1]["is_change"] = 1
        if 0 < index < len(values) - 1 and value and values[index + 1]:
            if values[index - 1] + value == values[index + 1]:
                found[index - 1]["gets_added_to"] = found[index]["is_added"] = found[index + 1]["after_addition"] = 1
            if values[index - 1] - value == values[index + 1]:
                found[index - 1]["gets_reduced"] = found[index]["is_deducted"] = found[index + 1]["after_deduction"] = 1
        for before in range(max(index - 3, 0), index):
            if value % 5 == 0 and 0 < abs(values[before] - value) < 5 < value:
                found[index]["is_rounded"] = found[before]["gets_rounded"] = 1
    return found
