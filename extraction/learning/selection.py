"""Picks from a collection's lessons what the extractor is given for one document."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from extraction.findings import KnownParty, Lesson
from extraction.parsing import squash

MOST_SETTLED, MOST_UNSEEN = 12, 4  # The extractor picks those that are really about the issuer.
RECENT_LESSONS = 40  # That are asked who we are.
ISSUERS_THAT_AGREE = 2
SAME_STATIONERY = 0.6  # The share of a document's keys.
ENOUGH_LESSONS = 3  # About one issuer, after which a document that was accepted unseen has nothing to add.


def closest(keys: Sequence[str], others: Sequence[Sequence[str]], count: int) -> list[int]:
    """Return the places of the lessons whose keys have most in common with these, in the order given.

    A key that many lessons have, such as our own street, counts for less.
    """
    shared = [set(keys).intersection(other) for other in others]
    holders = Counter(key for common in shared for key in common)
    related = (at for at, common in enumerate(shared) if common)
    by_closeness = sorted(related, key=lambda at: -sum(1 / max(holders[key], count) for key in shared[at]))
    return sorted(by_closeness[:count])


def has_something_to_add(keys: Sequence[str], lessons: Sequence[Lesson]) -> bool:
    """Say whether a document that was accepted unseen is worth a lesson, beside those that it was read with."""
    alike = sum(len(set(keys).intersection(lesson.keys)) >= SAME_STATIONERY * len(keys) for lesson in lessons)
    return bool(keys) and alike < ENOUGH_LESSONS


def own_company(parties: Iterable[Mapping[str, str]]) -> list[KnownParty]:
    """Return our names, VAT ids and accounts: those settled as the recipient's on several issuers' documents.

    `parties` are the lessons', newest first.
    """
    recent = list(islice(parties, RECENT_LESSONS))
    names, vat_ids, ibans = (_agreed(recent, role) for role in ("recipient", "recipient_vat_id", "recipient_iban"))
    return [KnownParty(is_issuer=False, names=names, vat_ids=vat_ids, ibans=ibans)] if names or vat_ids or ibans else []


def _agreed(parties: Sequence[Mapping[str, str]], role: str) -> list[str]:
    issuers: dict[str, set[str]] = defaultdict(set)
    for one in parties:
        if role in one and "issuer" in one:
            issuers[one[role]].add(squash(one["issuer"]))
    return [value for value, agreeing in issuers.items() if len(agreeing) >= ISSUERS_THAT_AGREE]
