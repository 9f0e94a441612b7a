"""Candidates that have no shape of their own: names, addresses and free text."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import LABEL

ADDRESS_CUES = frozenset({"street", "postcode", "region"})
MAX_ADDRESS_LINES = 5
MAX_NAME = 70
_SEPARATOR = re.compile(r" *(?:[|•·●▪♦■;]| [-–—/*] |,|: | \((?=[A-Z.: ]{0,8}\d{3})) *")
_CAPITALISED = re.compile(r"(?:(?:[A-ZÀ-Þ][^\s:]*|&) ){1,5}$")
_MAILBOX = re.compile(r"\w@[\w-]+\.\w")
_EDGES = " :;,|•·*-–—_=#©"


def name_candidates(document: DocumentText) -> list[Candidate]:
    found = []
    prices = Counter(cell.row for cell in document.cells if "cents" in cell.traits)
    for cell in document.cells:
        in_a_table = prices[cell.row] > 1 and not _is_labelled(cell)
        if in_a_table or cell.letters < 2 or not document.is_near_an_end(cell.page):
            continue
        parts = [part for part in dict.fromkeys(_stretches(cell)) if _could_be_a_name(part.text) and not _is_bare(part)]
        found += _whole_row(document.rows[cell.row]) if not cell.before else []
        found += [Candidate(part.text, [part]) for part in parts]
        if parts and (second := _second_line(cell)):
            first = max(parts, key=lambda part: (part.end, part.start if _is_labelled(cell) else 0))
            found.append(Candidate(f"{first.text} {second.text}", [first, second]))
    return found


def text_candidates(document: DocumentText) -> list[Candidate]:
    """Whole cells, and what follows a label or a colon."""
    parts = (
        _trimmed(cell, start, len(cell.text))
        for cell in document.cells
        for start in sorted({0, cell.text.find(":") + 1, *(hit.end for hit in cell.hits)})
    )
    return [Candidate(part.text, [part]) for part in dict.fromkeys(parts) if part.text]


def address_candidates(document: DocumentText) -> list[Candidate]:
    """Runs of lines, one under the other, with something of an address in them."""
    found = []
    for cell in document.cells:
        if not cell.letters or _continues(cell) or not document.is_near_an_end(cell.page):
            continue
        run: list[TextSlice] = []
        line: TextCell | None = cell
        for _ in range(MAX_ADDRESS_LINES):
            if (
                not line
                or any("cents" in one.traits for one in (line, line.after or line))
                or not (parts := _address_line(line))
            ):
                break
            run = run + parts
            if any(part.cell.traits & ADDRESS_CUES for part in run):
                found += [Candidate(_joined(run), run) for run in (run, *_without_lead(run))]
            line = _line_below(line)
    return found


def _whole_row(row: list[TextCell]) -> list[Candidate]:
    """A name set with wide spaces."""
    parts = [part for cell in row if (part := _trimmed(cell, 0, len(cell.text))).text]
    text = " ".join(part.text for part in parts)
    close = all(cell.gap_after(before) < 2.5 for before, cell in pairwise(row))
    return [Candidate(text, parts)] if len(parts) > 1 and close and ":" not in text and _could_be_a_name(text) else []


def _is_bare(part: TextSlice) -> bool:
    """Nothing but a label, a legal form, or the end of a name that begins on the line above."""
    cell, start, end = part
    labels = (hit for hit in cell.hits if LABEL in hit.levels.values())
    forms = [hit for hit in cell.classes if "legal_form" in hit.levels and hit.start >= start]
    words = [at for at, _, word in cell.tokens if start <= at < end and len(word) > 1]
    only_forms = bool(forms) and all(any(hit.start <= at < hit.end for hit in forms) for at in words)
    is_a_tail = cell.text[start] == "(" or (len(forms) > 1 and forms[0].start == start)
    is_a_label = cell.text[end:].startswith(":") or (end == len(cell.text) and cell.after and cell.after.text[0] == ":")
    return bool(
        only_forms or is_a_tail or is_a_label or any(hit.start <= start and end <= hit.end + 1 for hit in labels)
    )


def _is_labelled(cell: TextCell) -> bool:
    return bool(cell.hits) and cell.hits[0].start == 0


def _trimmed(cell: TextCell, start: int, end: int) -> TextSlice:
    text = cell.text[start:end]
    start += len(text) - len(text.lstrip(_EDGES + "."))
    return TextSlice(cell, start, max(start, end - len(text) + len(text.rstrip(_EDGES))))


def _could_be_a_name(text: str) -> bool:
    if len(text) > MAX_NAME or text.count(" ") >= 9 or ("@" in text and _MAILBOX.search(text)):
        return False
    return sum(map(str.isalpha, text)) >= max(2, sum(map(str.isdecimal, text)))


def _stretches(cell: TextCell) -> Iterator[TextSlice]:
    """The cell, its first and last piece, what follows a label, and what ends in a legal form."""
    text = cell.text
    cuts = list(_SEPARATOR.finditer(text))
    starts = [0, *(hit.end for hit in cell.hits[:3] if hit.start == 0 or text[hit.end : hit.end + 1] == ":")]
    starts += [cut.end() for cut in cuts[:2] if ":" in cut[0] or cut.start() < 12 or len(cuts) == 1]
    for start in starts:
        yield _trimmed(cell, start, len(text))
        if end := next((cut.start() for cut in cuts if cut.start() > start), None):
            yield _trimmed(cell, start, end)
    yield from (_trimmed(cell, 0, cut.start()) for cut in cuts[1:2] if "," in cuts[0][0])
    forms = [hit for hit in cell.classes if "legal_form" in hit.levels]
    for hit in (hit for hit in forms if not any(0 < later.start - hit.end < 7 for later in forms)):
        end = hit.end + (text[hit.end : hit.end + 1] == ".")
        piece = max((cut.end() for cut in cuts if cut.end() < hit.start - 1), default=0)
        capitalised = _CAPITALISED.search(text, 0, hit.start)
        in_prose = capitalised and re.search(r"(?:\b[a-z]+|©|\d{4}) $", text[: capitalised.start()])
        named = [capitalised.start()] if capitalised and in_prose else []
        for start in (*(at for at in starts if at < hit.start), piece, *named):
            yield _trimmed(cell, start, end)


def _second_line(cell: TextCell) -> TextSlice | None:
    below = cell.below
    if not below or below.gap_below(cell) > 1 or not 0.6 < below.height / cell.height < 1.6:
        return None
    if any("postcode" in line.traits or line.traits & {"web", "phone", "cents"} for line in (cell, below)):
        return None
    cut = _SEPARATOR.search(below.text)
    part = _trimmed(below, 0, cut.start() if cut else len(below.text))
    if cut and ":" in cut[0]:
        return None
    short = len(cell.text) + len(part.text) < MAX_NAME and not any(map(str.isdecimal, part.text))
    return part if short and _could_be_a_name(part.text) and not cell.text.endswith(":") else None


def _continues(cell: TextCell) -> bool:
    return bool(cell.before and cell.gap_after(cell.before) < 2.5 and not cell.before.text.endswith(":"))


def _line_below(cell: TextCell) -> TextCell | None:
    below = cell.below
    if not below or below.gap_below(cell) > 2.5:
        return None
    while below.before and _continues(below):
        below = below.before
    return below


def _address_line(cell: TextCell) -> list[TextSlice]:
    """The cell and those that continue it, up to a telephone number or the like."""
    parts = []
    while True:
        stops = (
            h.start
            for h in cell.classes
            if "contact" in h.levels and re.match(r"\W*(?:\w\w\W+)?[+(\d]", cell.text[h.end :])
        )
        stop = next(stops, len(cell.text))
        if (part := _trimmed(cell, 0, stop)).text:
            parts.append(part)
        if stop < len(cell.text) or not cell.after or not _continues(cell.after):
            return parts
        cell = cell.after


def _without_lead(run: list[TextSlice]) -> Iterator[list[TextSlice]]:
    """The run without a label or a name that opens its first line."""
    cell, _, end = run[0]
    leads = [hit.end for hit in cell.classes if "legal_form" in hit.levels][-1:]
    leads += [cut.end() for cut in _SEPARATOR.finditer(cell.text) if not re.search(r"\d", cell.text[: cut.start()])][:1]
    for part in dict.fromkeys(_trimmed(cell, lead, end) for lead in leads if lead < end):
        if len(part.text) > 5 and not cell.traits_between(0, part.start) & ADDRESS_CUES:
            yield [part, *run[1:]]


def _joined(run: list[TextSlice]) -> str:
    text = run[0].text
    for before, part in pairwise(run):
        text += (" " if part.cell.row == before.cell.row else ", ") + part.text
    return text
