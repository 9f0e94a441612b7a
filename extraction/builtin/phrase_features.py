"""Describes names and addresses to the ranker: their wording, and the lines around them."""

import math
import re
from bisect import bisect_left
from collections.abc import Iterable
from functools import cache
from itertools import pairwise, takewhile

from extraction.builtin.arithmetic import Features
from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import Hit, field_lexicon
from extraction.builtin.phrases import ADDRESS_CUES
from extraction.builtin.surroundings import downwards, upwards
from extraction.parsing import squash
from prompts.fields import Kind

_DOMAIN = re.compile(r"(?:@|www\.|//)(?:[\w-]{1,30}\.)??([\w-]{3,40})\.[a-z]{2,4}\b", re.IGNORECASE)
_GOES_ON = re.compile(r"\.? [^\W\d]")
_OF_A_NAME = {"legal_form", "business", "given_name", "role"}
_NEIGHBOUR_TRAITS = ADDRESS_CUES | _OF_A_NAME | {"contact", "phone", "web", "registration", "heading", "house"}
_PLACES = ("own", "rest", "lead", "first", "last", "above", "below")
_NOISE_TO_AN_ADDRESS = {f"{place}.{trait}" for place in _PLACES for trait in ("given_name", "role")}
_NOISE_TO_AN_ADDRESS |= {"above.business", "below.business"}
_BLOCK_TRAITS = frozenset({"contact", "phone", "web", "registration", "bank", "postcode", "legal_form", "cents"})


def flags(prefix: str, names: Iterable[str]) -> Features:
    return {prefix + name: 1 for name in names}


def block_traits(cell: TextCell) -> frozenset[str]:
    return _BLOCK_TRAITS & frozenset().union(*(one.traits for one in (*upwards(cell, 1.2), *downwards(cell, 1.2))))


def _neighbour(prefix: str, cell: TextCell | None, gap: float) -> Features:
    if not cell:
        return {prefix + "gap": 10}
    shape = {prefix + "gap": min(gap, 10), prefix + "letter_share": cell.letters / len(cell.text)}
    return shape | {prefix + "labelled": bool(cell.hits)} | flags(prefix, cell.traits & _NEIGHBOUR_TRAITS)


def _is_plain(cell: TextCell) -> bool:
    """Words alone, and none that gives the line another purpose."""
    labelled = cell.hits and (cell.hits[0].end - cell.hits[0].start) > 0.6 * cell.letters
    return not (cell.has_digit or labelled or ":" in cell.text or cell.traits & {"heading", "prose", "web"})


def _over(first: TextCell) -> Features:
    """The lines over a phrase. An address stands under a name."""
    above, higher = first.above, list(upwards(first, 1.2))
    return {
        **_neighbour("above.", above, first.gap_over),
        **flags("block.", block_traits(first)),
        "lines_over": len(higher),
        "from_address": next((n for n, cell in enumerate(higher) if cell.traits & {"street", "postcode"}), 9),
        "legal_form_over": any("legal_form" in cell.traits for cell in higher[:3]),
        "height_over": above.height / first.height if above else 1,
        "names_over": sum(map(_is_plain, takewhile(lambda cell: "postcode" not in cell.traits, higher))),
        "aligned_over": bool(above and abs(above.box[0] - first.box[0]) < 0.005),
        "return_address_over": bool(above and {"street", "postcode"} <= above.traits),
    }


def _under(last: TextCell) -> Features:
    """The lines under a phrase. A name stands over an address."""
    below, lower = last.below, list(downwards(last, 1.8))
    to_address = next((n for n, cell in enumerate(lower) if cell.traits & {"street", "postcode", "house"}), 9)
    return {
        **_neighbour("below.", below, last.gap_under),
        "lines_under": len(lower),
        "to_address": to_address,
        "address_follows": to_address < 2,
        "to_postcode": next((n for n, cell in enumerate(lower) if "postcode" in cell.traits), 9),
        "legal_form_under": any("legal_form" in cell.traits for cell in lower[:3]),
        "number_under": bool(below and "company_number" in below.traits),
        "height_under": below.height / last.height if below else 1,
        "indent_under": min(abs(below.box[0] - last.box[0]) * last.aspect / last.height, 5) if below else 5,
        "names_under": len(list(takewhile(_is_plain, lower))),
    }


def _wording(document: DocumentText, candidate: Candidate) -> Features:
    text, (first, start, _), (last, _, end) = candidate.value, candidate.parts[0], candidate.parts[-1]
    words, letters = text.split(), max(sum(map(str.isalpha, text)), 1)
    tokens: list[str] = []
    traits: set[str] = set()
    in_labels = in_classes = 0
    for cell, left, right in candidate.parts:
        tokens += [word for at, _, word in cell.tokens if left <= at < right]
        traits |= cell.traits_between(left, right)
        in_labels += _covered(cell.hits, left, right)
        in_classes += _covered([hit for hit in cell.classes if "given_name" not in hit.levels], left, right)
    features = {
        "words": len(words),
        "length": len(text),
        "parts": len(candidate.parts),
        "digit_share": sum(map(str.isdecimal, text)) / len(text),
        "upper_share": sum(map(str.isupper, text)) / letters,
        "capitalised": sum([word[0].isupper() for word in words]) / len(words),
        "commas": text.count(","),
        "colon": ":" in text or last.text[end : end + 1] == ":",
        "open_bracket": text.count("(") != text.count(")"),
        "label_share": in_labels / len(text),
        "class_share": in_classes / len(text),
        "vocabulary_share": len(field_lexicon(document.schema).words.intersection(tokens)) / max(len(tokens), 1),
        "starts_lower": text[0].islower(),
        "cut_before": min(start, 10),
        "cut_after": min(len(last.text) - end, 10),
        "cut_in_a_phrase": bool(_GOES_ON.match(last.text, end)),
        **flags("own.", traits),
    }
    if end < len(last.text):
        features |= flags("rest.", last.traits_between(end, len(last.text)))
    if start:
        features |= flags("lead.", first.traits_between(0, start))
    return features


def _covered(hits: list[Hit], start: int, end: int) -> int:
    """Count the characters of the hits that lie within a stretch."""
    return sum([hit.end - hit.start for hit in hits if start <= hit.start and hit.end <= end]) if hits else 0


def _opens_address_line(candidate: Candidate) -> bool:
    """Say whether the name opens a one-line address, as a sender's does over the recipient's."""
    cell, start, end = candidate.parts[0]
    return (
        start == 0
        and end < len(cell.text)
        and "postcode" in cell.traits_between(end, len(cell.text))
        and not cell.text[0].isdecimal()
    )


def _opens_block(first: TextCell, over: Features, under: Features) -> bool:
    return under["to_postcode"] < 4 and over["names_over"] == 0 and not first.traits & {"postcode", "house"}


def name_features(document: DocumentText, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    over, under = cache(_over), cache(_under)
    domains = {squash(name) for cell in document.cells if "web" in cell.traits for name in _DOMAIN.findall(cell.text)}
    postcodes = [cell.row for cell in document.cells if "postcode" in cell.traits][:8]
    legal = [cell.row for cell in document.cells if "legal_form" in cell.traits][:8]
    cells = dict.fromkeys(candidate.cell for candidate in candidates)
    tallest = max((cell.height for cell in cells if cell.page == 1 and "heading" not in cell.traits), default=1)
    blocks = [cell for cell in cells if _opens_block(cell, over(cell), under(cell))][:12]
    with_forms = list({squash(c.value): None for c in candidates if "legal_form" in c.parts[-1].cell.traits})[:20]

    @cache
    def of_first_line(cell: TextCell) -> Features:
        level = [other for other in blocks if abs(other.row - cell.row) < 4]
        return {
            **over(cell),
            "is_first_to_open_block": bool(blocks) and cell is blocks[0],
            "domains": min(len(domains), 2),
            "postcodes_before": bisect_left(postcodes, cell.row),
            "legal_forms_before": bisect_left(legal, cell.row),
            "legal_forms": len(legal),
            "blocks_before": min(sum([other.row < cell.row - 1 for other in blocks]), 3),
            "blocks_beside": sum([(o.box[0] > cell.box[2]) - (o.box[2] < cell.box[0]) for o in level]),
            "blocks": min(len(blocks), 4),
            "blocks_after": min(sum([other.row > cell.row + 3 for other in blocks]), 2),
            "of_tallest": cell.height / tallest,
            "row_has_cents": any("cents" in other.traits for other in document.rows[cell.row]),
        }

    @cache
    def of_last_line(last: TextCell) -> Features:
        return {
            **under(last),
            "is_first_with_form": bool(legal) and last.row == legal[0],
            "by_tax_id": any(document.find(Kind.VAT_ID, near) for near in downwards(last, 1.2)),
        }

    first_seen: dict[str, int] = {}
    described = []
    for candidate in candidates:
        cell, (last, start, end) = candidate.cell, candidate.parts[-1]
        name, first_word = squash(candidate.value), squash(candidate.value.split()[0])
        forms = [hit for hit in last.classes if "legal_form" in hit.levels and start <= hit.start < end]
        described.append(
            {
                **_wording(document, candidate),
                **of_first_line(cell),
                **of_last_line(last),
                "count": min(document.squashed.count(name), 5) if len(name) > 2 else 0,
                "first_word_count": min(document.squashed.count(first_word), 6) if len(first_word) > 3 else 0,
                "first_row": math.log1p(first_seen.setdefault(name, cell.row)),
                "in_domain": any(d in name or (len(first_word) > 3 and d.startswith(first_word)) for d in domains),
                "ends_in_legal_form": bool(forms) and forms[-1].end >= end - 1,
                "last_line_is_legal_form": bool(forms) and forms[0].start - start < 2,
                "first_line_has_legal_form": last is not cell and "legal_form" in cell.traits,
                "last_line_in_brackets": last is not cell and last.text.startswith("("),
                "first_line_is_open": last is not cell and cell.text.endswith(("&", "-", ",")),
                "opens_address_line": _opens_address_line(candidate),
                "opens_block": _opens_block(cell, over(cell), under(last)),
                "form_in_twin": any(other.startswith(name) and other != name for other in with_forms),
                "by_tax_id": of_last_line(last)["by_tax_id"] or bool(document.find(Kind.VAT_ID, cell)),
                "first_word_has_form": len(first_word) > 3 and any(one.startswith(first_word) for one in with_forms),
            }
        )
    return described


def address_features(document: DocumentText, kind: Kind, candidates: list[Candidate]) -> list[Features]:
    over, under = cache(_over), cache(_under)
    cued = [cell.row for cell in document.cells if cell.traits & ADDRESS_CUES][:12]
    described = []
    for candidate in candidates:
        first, last = candidate.parts[0], candidate.parts[-1]
        cells = [part.cell for part in candidate.parts]
        dated = bool(document.find(Kind.DATE, first.cell) or document.find(Kind.DATE, last.cell))
        described.append(
            {
                **_wording(document, candidate),
                **over(first.cell),
                **under(last.cell),
                **flags("first.", first.cell.traits_between(first.start, first.end)),
                **flags("last.", last.cell.traits_between(last.start, last.end)),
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
    for features in described:
        for name in features.keys() & _NOISE_TO_AN_ADDRESS:
            del features[name]
    return described
