"""Has a second network read each value that OCR has read, so that one network's mistake is never accepted."""

import re
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher

from documents.appliances import layout
from documents.appliances.results import DISPUTED, PageReading, Spot, SpotReading, Word
from extraction import doubts, memory_evidence
from extraction.acceptance.pixel_check import pixels_agree, proven_by_totals, spelling_of
from extraction.findings import Extraction, Finding, Reading
from extraction.labels import LOOSE_KINDS
from extraction.parsing import Conventions, conventions_of, parse
from prompts.catalog import Schema
from prompts.fields import NUMERIC, Kind

_SLIVER = 0.001  # Of the page's width. A word that reaches less far into a box is a neighbour.
_PREFERRED = 0.6  # From this confidence, the second reading is the one that a clerk is shown.
_SAME_WORDS = 0.7  # A second reading that is less alike has missed its place.
_NOTHING = SpotReading(text="", confidence=0)


def read_again(
    schema: Schema,
    extraction: Extraction,
    pages: Sequence[PageReading],
    read_spots: Callable[[list[Spot]], list[SpotReading]],
) -> Extraction:
    """Return the extraction with a doubt on each value that the two networks read differently.

    Cells that add up to a total need no second reading. Nor do values that are in doubt already.
    """
    believed = [finding for finding in extraction.findings if not finding.doubt]
    words = {finding.place: found for finding in believed if (found := _words_by_ocr(finding, pages))}
    if not words:
        return extraction
    proven = proven_by_totals(schema, extraction.findings, {finding.place for finding in believed})
    due = [finding for finding in believed if finding.place in words and finding.place not in proven]
    spots = [_spot(finding, words[finding.place], pages) for finding in due]
    readings, conventions, judged = iter(read_spots(spots)), conventions_of(pages), {}
    for finding, spot in zip(due, spots, strict=True):
        kind, seen = schema.spec(finding.field, finding.column).kind, next(readings, _NOTHING)
        if not _agrees(kind, finding.quote or "", spot.stated, seen.text, conventions):
            judged[finding.place] = _disputed(kind, finding, spot.stated, seen, conventions)
        elif any(word.confidence is not None and word.confidence <= DISPUTED for word in words[finding.place]):
            judged[finding.place] = finding.model_copy(update={"doubt": doubts.SECOND_READING})
        elif "ocr" in finding.signals:
            signals = finding.signals | {"ocr": max(finding.signals["ocr"], seen.confidence)}
            judged[finding.place] = finding.model_copy(update={"signals": signals})
    return extraction.model_copy(update={"findings": [judged.get(each.place, each) for each in extraction.findings]})


def _words_by_ocr(finding: Finding, pages: Sequence[PageReading]) -> list[Word]:
    """Return the words in a value's box, if OCR has read them and neither XML nor memory says the same."""
    if finding.value is None or not finding.box or not 1 <= (finding.page or 0) <= len(pages):
        return []
    page, (left, top, right, bottom) = pages[(finding.page or 0) - 1], finding.box
    is_vouched_for = finding.signals.get("xml") or memory_evidence.is_witnessed(finding.signals)
    if is_vouched_for or not page.needs_proofreading:
        return []
    level = [word for word in page.words if 2 * top <= word.box[1] + word.box[3] <= 2 * bottom]
    words = [word for word in level if min(word.box[2], right) - max(word.box[0], left) > _SLIVER]
    # A word with no confidence is a text layer's, or one that a person has typed.
    by_ocr = [word.confidence is not None for word in words]
    return words if (any(by_ocr) if page.source == "text_layer" else all(by_ocr)) else []


def _spot(finding: Finding, words: list[Word], pages: Sequence[PageReading]) -> Spot:
    assert finding.page
    page = pages[finding.page - 1]
    lines = layout.lines(words, page.aspect)
    read = {"stated": " ".join(line.text for line in lines), "lines": tuple(line.box for line in lines)}
    return Spot.on(finding.page, page, layout.union(word.box for word in words)).model_copy(update=read)


def _agrees(kind: Kind, quote: str, stated: str, seen: str, conventions: Conventions) -> bool:
    """Return whether the second reading has the quote. `stated` and `seen` are the whole words that hold it."""
    if stated.replace(" ", "") == seen.replace(" ", ""):
        return True
    if kind in NUMERIC:
        return pixels_agree(kind, quote, seen, conventions)
    if not (spelling := spelling_of(quote)):  # A sign, such as a currency's.
        return quote in seen.replace("S", "$")
    is_within = spelling == spelling_of(seen) or re.search(rf"(?<!\d){spelling}(?!\d)", spelling_of(seen))
    is_all_alike = kind in LOOSE_KINDS and spelling_of(stated) == spelling_of(seen)
    return bool(is_within or is_all_alike) or (kind is Kind.DATE and pixels_agree(kind, quote, seen, conventions))


def _disputed(kind: Kind, finding: Finding, stated: str, seen: SpotReading, conventions: Conventions) -> Finding:
    """Doubt the value, and offer both readings. The second one comes first where its network is sure.

    Letters of a name or text that both networks now read alike are simply put right.
    """
    doubted = finding.model_copy(update={"doubt": doubts.SECOND_READING})
    first = Reading(**finding.model_dump(include=set(Reading.model_fields)))
    quote = _respelt(first.quote or "", stated, seen.text)
    is_western = all(letter < "\u0100" for letter in stated if letter.isalpha())  # The second network drops others.
    if finding.derived or quote == first.quote or not is_western:
        return doubted
    if kind in LOOSE_KINDS:
        values = [_respelt(first.value or "", stated, seen.text)]
    else:
        values = parse(kind, quote, conventions) if first.value in parse(kind, first.quote or "", conventions) else []
    if not values:
        return doubted
    second = first.model_copy(update={"value": values[0], "quote": quote})
    only_letters_differ = kind in LOOSE_KINDS and _digits(first.quote) == _digits(quote)
    if only_letters_differ and seen.is_read_twice and seen.confidence >= _PREFERRED:
        signals = finding.signals | {"ocr": seen.confidence}
        return finding.model_copy(update=dict(second) | {"signals": signals})
    shown, offered = (second, first) if seen.confidence >= _PREFERRED else (first, second)
    return doubted.model_copy(update=dict(shown) | {"alternatives": [offered, *finding.alternatives]})


def _digits(text: str | None) -> list[str]:
    return re.findall(r"\d", text or "")


def _respelt(text: str, stated: str, seen: str) -> str:
    """Change a text, which is taken from the first reading, as the second reading differs from that."""
    changes = SequenceMatcher(None, stated, seen, autojunk=False)
    if changes.ratio() < _SAME_WORDS:
        return text
    shared = SequenceMatcher(None, stated, text, autojunk=False).get_matching_blocks()
    for kind, start, end, first, last in reversed(changes.get_opcodes()):
        block = next((block for block in shared if block.a <= start and end <= block.a + block.size), None)
        if kind != "equal" and block and block.size and (stated[start:end] + seen[first:last]).strip():
            text = text[: block.b + start - block.a] + seen[first:last] + text[block.b + end - block.a :]
    return text
