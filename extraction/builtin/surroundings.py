"""Which labels point at a candidate, from which side, and how strongly."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from extraction.builtin.candidates import Candidate
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import AGAINST, HINT, LABEL, Hit
from extraction.parsing import squash
from prompts.fields import Kind

WEIGHTS = {LABEL: 1.0, HINT: 0.55, AGAINST: -1.0}
_WITH_RIVALS = (Kind.DATE, Kind.AMOUNT)  # Another value of its kind can stand between a value and its label.
Pull = dict[str, float]  # By field, or OTHER: up to 1 for a label that is surely the candidate's, below 0 against.


@dataclass
class Surroundings:
    left: Pull
    above: Pull
    head: Pull  # Of the column or block that the candidate stands in.
    right: Pull
    beside: Pull  # At the left, a line higher or lower: on a crooked slip, labels and values part.
    left_text: str  # The letters of the labels, for lessons.
    near: TextCell | None  # Right over it.
    left_gap: float
    head_depth: int
    is_captioned: bool  # Words that end in a colon stand at its left, be they a known label or not.

    @property
    def above_text(self) -> str:
        return letters_of(self.near.text)[:30] if self.near else ""

    def strength(self, name: str) -> float:
        """Return how strongly a label of the field points here.

        A label at the left outranks one above, which may belong to the line before.
        """
        if not (name in self.left or name in self.above or name in self.head or name in self.right or self.beside):
            return 0
        from_above = self.above.get(name, 0) * (0.5 if self.left or self.is_captioned else 0.9)
        weak = 0.4 * max(self.head.get(name, 0), self.right.get(name, 0), self.beside.get(name, 0))
        return max(self.left.get(name, 0), from_above, weak)


def surroundings_of(document: DocumentText, candidate: Candidate, kind: Kind) -> Surroundings:
    cell, start, _ = candidate.parts[0]
    last, _, end = candidate.parts[-1]
    left, left_text, left_gap = _left(document, cell, start, kind)
    middle = cell.x_at((start + candidate.parts[0].end) // 2)
    near = cell.above if cell.above and cell.gap_over < (3 if cell.above.has_digit else 4.5) else None
    head, depth = _head(document, cell, middle, kind)
    if kind is Kind.NAME and cell.before and len(cell.before.words) < 4:  # As in "Guest | Ms Keller".
        left |= {name: strength for name, strength in _whole(cell.before).items() if strength < 0}
    if kind is Kind.NAME and start and _names_a_party(document, cell):  # It has its own label, and opens a new block.
        head, depth, near = {}, 0, None
    right = _pull(last, [hit for hit in reversed(last.hits) if end <= hit.start < end + 25], end, len(last.text))
    if not right and last.after and end >= len(last.text) - 2 and last.after.gap_after(last) < 4:
        right = _pull(last.after, last.after.hits[:1], 0, len(last.after.text), 0.7)
    # A sentence may wrap between a label and its value.
    if not left and not start and near and _is_prose(near) and near.hits and near.hits[-1].end > len(near.text) - 2:
        left = _pull(near, near.hits[-1:], 0, len(near.text), 0.8)
    if not right and end > len(last.text) - 3 and _is_prose(last) and last.below:
        right = _pull(last.below, [hit for hit in last.below.hits if not hit.start], 0, len(last.below.text))
    left_letters = letters_of(left_text) if left_text else ""
    return Surroundings(
        left=left,
        above=_over(near, middle) if near else {},
        head=head,
        right=right,
        beside={} if left else _beside(document, cell),
        left_text=left_letters[-30:],
        near=near,
        left_gap=left_gap,
        head_depth=depth,
        is_captioned=left_text.rstrip().endswith(":") and len(left_letters) > 3,
    )


def _is_prose(cell: TextCell) -> bool:
    return len(cell.words) > 5 and not cell.after


def letters_of(text: str) -> str:
    letters = squash(text)
    return letters if letters.isalpha() else "".join(filter(str.isalpha, letters))


def _pull(cell: TextCell, hits: list[Hit], start: int, end: int, factor: float = 1.0) -> Pull:
    """The last hit is the nearest. A label among many other words is prose more than it is a label."""
    if not hits:
        return {}
    letters = sum([len(word) for at, _, word in cell.tokens if start <= at < end and word.isalpha()])
    pull: Pull = {}
    for distance, hit in enumerate(reversed(hits)):
        cover = min((hit.end - hit.start) / max(letters, 1), 1)
        for name, level in hit.levels.items():
            strength = factor * WEIGHTS[level] * (0.6 + 0.4 * cover) * (0.7 if distance else 1)
            if name not in pull or strength < 0 or 0 < pull[name] < strength:
                pull[name] = strength
    return pull


def _left(document: DocumentText, cell: TextCell, start: int, kind: Kind) -> tuple[Pull, str, float]:
    """The nearest words to the left, past currency signs, percentages and other figures."""
    if not start and not cell.before:
        return {}, "", 0
    factor, end, source = 1.0, start, cell
    for _ in range(6):
        rivals = document.find(kind, source) if kind in _WITH_RIVALS and end else []
        rivals = [span for span in rivals if span.end <= end and (kind is Kind.DATE or "." in span.values[0])]
        hits = [hit for hit in source.hits if hit.end <= end]
        since = rivals[-1].end if rivals else 0
        if recent := [hit for hit in hits if hit.start >= since]:
            hits = recent
        elif rivals:
            factor, since = factor * 0.7, 0
        words = [w for at, _, w in source.tokens if at < end and w.isalpha() and len(w) > 3]
        gap = cell.gap_after(source) if source is not cell else 0
        if hits and kind in (Kind.NAME, Kind.TEXT) and source is not cell and source.letters > 25:
            return {}, "", gap
        if hits:
            between = sum(hits[-1].end <= at < end and len(word) > 1 for at, _, word in source.tokens)
            return _pull(source, hits, since, end, factor * 0.93 ** min(between, 8)), source.text[since:end], gap
        if not source.before or (words and (factor < 0.6 or kind is not Kind.AMOUNT or _is_priced(source.before))):
            return {}, source.text[:end], gap
        if words:
            return {name: 0.6 * v for name, v in _whole(source.before).items()}, source.text[:end], gap
        if kind is not Kind.AMOUNT and any(map(str.isdecimal, source.text[:end])):
            factor *= 0.6
        source = source.before
        end = len(source.text)
    return {}, "", 0


def _is_priced(cell: TextCell) -> bool:
    return "cents" in cell.traits


def _whole(cell: TextCell, factor: float = 1.0) -> Pull:
    return _pull(cell, cell.hits, 0, len(cell.text), factor)


def _over(cell: TextCell, x: float) -> Pull:
    """The labels of a cell that stands over x. One that has its own value behind it hardly points down."""
    if not cell.hits:
        return {}
    hits = sorted(cell.hits, key=lambda hit: -abs(cell.x_at((hit.start + hit.end) // 2) - x))
    rest = cell.text[hits[-1].end :]
    answered = (any(map(str.isdecimal, rest)) and "%" not in rest) or (":" in rest[:2] and len(rest) > 4)
    pull = _pull(cell, hits, 0, len(cell.text), 0.4 if answered else 1)
    if cell.above and not cell.has_digit and not cell.above.has_digit and cell.gap_below(cell.above) < 0.5:
        return _whole(cell.above, 0.6) | pull  # A label of two lines.
    return pull


def _head(document: DocumentText, cell: TextCell, x: float, kind: Kind) -> tuple[Pull, int]:
    """The heading of an amount's column, or the party that the block around any other value is about."""
    if kind is Kind.AMOUNT:
        headings = (
            (upper, depth) for depth, upper in enumerate(upwards(cell, 2.5), 1) if upper.letters > 3 or upper.hits
        )
        return next(((_over(upper, x), depth) for upper, depth in headings), ({}, 0))
    if cell not in document.parties_over:
        document.parties_over[cell] = _party_over(document, cell)
    return document.parties_over[cell]


def _party_over(document: DocumentText, cell: TextCell) -> tuple[Pull, int]:
    for depth, upper in enumerate(block_over(cell), 1):
        if _names_a_party(document, upper):
            return _pull(upper, upper.hits[:1], 0, upper.text.find(":") % (len(upper.text) + 1)), depth
        if (
            upper.before
            and _names_a_party(document, upper.before)
            and upper.before.letters < 20
            and not upper.has_digit
        ):
            return _whole(upper.before, 0.7), depth
    return {}, 0


def _names_a_party(document: DocumentText, cell: TextCell) -> bool:
    return bool(cell.hits) and cell.hits[0].start < 12 and not document.party_fields.isdisjoint(cell.hits[0].levels)


def block_over(cell: TextCell) -> Iterator[TextCell]:
    """The lines over a cell, up to a wide gap, a table or a title."""
    return takewhile(lambda upper: not _is_priced(upper) and not _is_a_title(upper), upwards(cell, 2.6))


def _is_a_title(cell: TextCell) -> bool:
    return "heading" in cell.traits and len(cell.words) == 1 and not cell.text.endswith(":")


def upwards(cell: TextCell, gap: float) -> Iterator[TextCell]:
    for _ in range(8):
        if not cell.above or cell.gap_over > gap:
            return
        cell = cell.above
        yield cell


def downwards(cell: TextCell, gap: float) -> Iterator[TextCell]:
    for _ in range(8):
        if not cell.below or cell.gap_under > gap:
            return
        cell = cell.below
        yield cell


def _beside(document: DocumentText, cell: TextCell) -> Pull:
    """Labels on a neighbouring line that have no figure of their own."""
    pull: Pull = {}
    for row in document.rows[max(cell.row - 1, 0) : cell.row + 2]:
        last = row[-1]
        if last.page == cell.page and last.box[2] < cell.box[0] and "cents" not in last.traits:
            offset = abs(last.box[1] + last.box[3] - cell.box[1] - cell.box[3]) / 2 / cell.height
            pull |= _whole(last, 1 if offset < 0.9 else 0.6) if offset < 1.8 else {}
    return pull
