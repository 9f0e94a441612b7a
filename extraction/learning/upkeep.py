"""Brings what is learned in line with a filing after it has been read or decided. Callers hold the document's lock."""

from collections.abc import Sequence

from documents.models import Filing
from documents.status import Status
from extraction import schemas
from extraction.findings import JudgedValue, Lesson
from extraction.learning import rereading, selection, store
from extraction.learning.issuer_keys import Stationery
from extraction.models import Record

BUILT_IN_MODELS = "builtin"  # How their ids begin. No other extractor is taught by lessons.


def after_reading(
    filing: Filing,
    record: Record,
    values: Sequence[JudgedValue],
    stationery: Stationery,
    lessons: Sequence[Lesson],
    *,
    is_doubtful: bool,
) -> None:
    """Note a doubtful filing for reading again, or learn the places of one that needs nobody.

    `lessons` are those that it was read with.
    """
    if not record.is_current:
        return
    keys, schema = stationery.keys(), schemas.named(record.schema)
    is_teachable = record.extraction_model.startswith(BUILT_IN_MODELS)
    if is_teachable and is_doubtful:
        rereading.note_waiting(filing, keys)
        return
    if filing.status == Status.REVIEW:
        rereading.stop_waiting(filing)
    if is_teachable and schema and selection.has_something_to_add(keys, lessons):
        store.learn_from_unseen(filing, schema, stationery.pages, values)


def after_settling(filing: Filing, record: Record, *, by_a_person: bool) -> None:
    """Learn from a filing that a person has worked on, and forget what one taught whose corrections were undone."""
    if filing.status != Status.REVIEW:
        rereading.stop_waiting(filing)
    if not by_a_person:
        store.forget(filing, only_what_was_settled=True)
    elif lesson := store.learn_from_settled(filing, record):
        rereading.after_lesson(filing, lesson)


def after_rejecting(filing: Filing) -> None:
    rereading.stop_waiting(filing)
    store.forget(filing)
