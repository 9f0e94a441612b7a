"""Compares two states of a list, and says which rows were deleted, added or changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

Cells = tuple[str | None, ...]
REACH = 50  # A changed row is looked for this many places before and after its former one.


@dataclass(frozen=True)
class RowChange:
    """A deleted row has no `new` cells and keeps its former number. An added row has no `old` ones."""

    number: int
    old: Cells | None
    new: Cells | None


def between(old: Sequence[Cells], new: Sequence[Cells]) -> Iterator[RowChange]:
    """Yield what differs. A row that only moved up or down because of another is left out."""
    for tag, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            continue
        gone, come = old[old_start:old_end], new[new_start:new_end]
        former_places = _paired(gone, come)
        for place in sorted(set(range(len(gone))) - set(former_places.values())):
            yield RowChange(old_start + place + 1, gone[place], None)
        for place, row in enumerate(come):
            former = gone[former_places[place]] if place in former_places else None
            yield RowChange(new_start + place + 1, former, row)


def _paired(gone: Sequence[Cells], come: Sequence[Cells]) -> dict[int, int]:
    """Map each new row that is an edit of a former one to that one's place. The most alike are paired first."""
    candidates = [
        (-_share_kept(gone[former], row), abs(former - place), former, place)
        for place, row in enumerate(come)
        for former in range(max(place - REACH, 0), min(place + REACH, len(gone)))
        if _is_edit(gone[former], row)
    ]
    pairs: dict[int, int] = {}
    taken: set[int] = set()
    for *_rank, former, place in sorted(candidates):
        if place not in pairs and former not in taken:
            pairs[place] = former
            taken.add(former)
    return pairs


def _is_edit(old: Cells, new: Cells) -> bool:
    changed_cells = sum(before != after for before, after in zip(old, new, strict=True))
    return changed_cells == 1 or _share_kept(old, new) >= 0.5


def _share_kept(old: Cells, new: Cells) -> float:
    """Return the share of the old row's characters that stand in unchanged cells."""
    kept = sum(len(before or "") for before, after in zip(old, new, strict=True) if before == after)
    return kept / max(sum(len(cell or "") for cell in old), 1)
