"""Decides which lessons are about a document's issuer, and which about its layout."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice

from extraction.builtin.document_text import DocumentText
from extraction.builtin.recall.knowledge import Knowledge, Spotting
from extraction.builtin.recall.landmarks import Landmarks, are_same_words, is_same_column
from extraction.builtin.recall.roles import roles_of
from extraction.builtin.recall.spelling import find_text
from extraction.findings import Lesson
from extraction.labels import LOOSE_KINDS
from extraction.parsing import squash
from prompts.fields import Kind

MAX_LESSONS = 5
# The least share of their words that two documents have in common.
RELATED_WORDING, LAYOUT_WORDING, ISSUER_WORDING = 0.2, 0.45, 0.6
# Of the fields that had a caption. Each counts a half for its caption, and a half for its column.
HOLDING_ANCHORS, FIRM_ANCHORS = 0.5, 0.75
FEWEST_ANCHORS = 3


@dataclass(frozen=True)
class Precedent:
    """An earlier document that a person settled, and how the one at hand is related to it."""

    knowledge: Knowledge
    is_same_issuer: bool
    is_same_layout: bool
    is_sibling: bool = False  # Another issuer's with nearly the same wording, such as a branch of the same chain.

    @property
    def is_firm(self) -> bool:
        """Say whether its places and absences hold for the document at hand."""
        return self.is_same_layout and (self.is_same_issuer or self.is_sibling)


def precedents(landmarks: Landmarks, lessons: Sequence[Lesson]) -> list[Precedent]:
    """Return the issuer's settled documents in this layout, newest first.

    If there are none, return its settled documents in other layouts, and other issuers' in this one.
    """
    is_printed = cache(lambda name: find_text(landmarks.document, name) is not None)
    own: list[Precedent] = []
    others: list[tuple[Knowledge, float]] = []
    for known, shared in _related(landmarks, lessons, unseen=False):
        if _is_same_issuer(landmarks.document, known, shared, is_printed):
            own.append(Precedent(known, True, _is_same_layout(landmarks, known, shared)))
        elif shared >= LAYOUT_WORDING or not landmarks.document.labels.issuer:
            others.append((known, shared))
        if sum(one.is_same_layout for one in own) == MAX_LESSONS:
            break
    if not landmarks.document.labels.issuer:  # Then the layout is all that tells issuers apart.
        own += [Precedent(known, True, True) for known, _ in others if (_anchors(landmarks, known) or 0) > FIRM_ANCHORS]
    if any(one.is_same_layout for one in own):
        return [one for one in own if one.is_same_layout][:MAX_LESSONS]
    alike = (pair for pair in others if pair[1] >= LAYOUT_WORDING and _is_same_layout(landmarks, *pair))
    borrowed = [Precedent(known, False, True, shared >= ISSUER_WORDING) for known, shared in islice(alike, MAX_LESSONS)]
    return own[:MAX_LESSONS] + borrowed


def unseen_in_this_layout(landmarks: Landmarks, lessons: Sequence[Lesson]) -> list[Knowledge]:
    related = _related(landmarks, lessons, unseen=True)
    alike = (
        known for known, shared in related if shared >= LAYOUT_WORDING and _is_same_layout(landmarks, known, shared)
    )
    return list(islice(alike, MAX_LESSONS))


def _related(landmarks: Landmarks, lessons: Sequence[Lesson], *, unseen: bool) -> Iterator[tuple[Knowledge, float]]:
    """Yield the lessons that have some wording or their issuer in common with the document, each with that share."""
    document = landmarks.document
    for lesson in lessons:
        if lesson.schema_name != document.schema.name or lesson.knowledge.get("is_unseen", False) != unseen:
            continue
        shared = landmarks.shared_wording(lesson.knowledge["wording"])
        issuer = lesson.knowledge.get("parties", {}).get("issuer")
        if shared >= RELATED_WORDING or (issuer and squash(issuer) in document.squashed):
            yield Knowledge.model_validate(lesson.knowledge).fitted_to(document.schema), shared


def _is_same_issuer(document: DocumentText, known: Knowledge, shared: float, is_printed: Callable[[str], bool]) -> bool:
    """Say whether the lesson is this issuer's.

    A name alone is not enough, since a carrier's or a manufacturer's stands on other companies' invoices.
    """
    name = known.fields.get(document.labels.issuer or "")
    vat_id = known.fields.get(roles_of(document.schema).issuer.get(Kind.VAT_ID, ""))
    known_id = squash(vat_id.value) if vat_id and vat_id.value else None
    has_vat_id = known_id is not None and known_id in document.squashed
    if name and name.value and name.spottings:
        is_named = is_printed(name.value)
        return (is_named and has_vat_id) or ((is_named or has_vat_id) and shared >= RELATED_WORDING)
    return has_vat_id and shared >= RELATED_WORDING if known_id else shared >= ISSUER_WORDING


def _is_same_layout(landmarks: Landmarks, known: Knowledge, shared: float) -> bool:
    anchors = _anchors(landmarks, known)
    return shared >= RELATED_WORDING if anchors is None else anchors > HOLDING_ANCHORS


def _anchors(landmarks: Landmarks, known: Knowledge) -> float | None:
    """Return the share of the lesson's captions that stand here as they did there, or None if it has too few."""
    shares = []
    for name, spec in landmarks.document.schema.fields.items():
        spottings = known.fields[name].spottings if name in known.fields else []
        captioned = [one for one in spottings if len(one.label) > 1 or len(one.above) > 1]
        if captioned and spec.blocking and spec.kind not in (*LOOSE_KINDS, Kind.CURRENCY):
            here = landmarks.spottings(spec.kind)
            pairs = [(here[entry], there) for there in captioned for _, entry in landmarks.at(spec.kind, there)]
            held = (0.5 + 0.5 * is_same_column(spec.kind, *pair) for pair in pairs if _has_kept_its_caption(*pair))
            shares.append(max(held, default=0))
    return sum(shares) / len(shares) if len(shares) >= FEWEST_ANCHORS else None


def _has_kept_its_caption(here: Spotting, there: Spotting) -> bool:
    return are_same_words(here.label, there.label) if len(there.label) > 3 else are_same_words(here.above, there.above)
