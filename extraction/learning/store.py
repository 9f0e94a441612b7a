"""Keeps each filing's lesson up to date, and finds the lessons for a new document. Writers hold the document's lock.

A lesson is derived from its filing alone. It goes with the filing, and is passed over while that is restricted.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import F, Q, QuerySet

from documents.appliances.results import PageReading
from documents.models import Filing, Transcript
from documents.status import Status
from extraction import extension_points, memo, schemas
from extraction.builtin.prose import wordings
from extraction.builtin.taught_types.examples import KEY as EXAMPLE
from extraction.checks import fits
from extraction.findings import JudgedValue, KnownParty, Lesson
from extraction.learning import selection
from extraction.learning.example_selection import NEWEST, choose_examples
from extraction.learning.issuer_keys import Stationery
from extraction.learning.lessons import learn, learn_unseen
from extraction.models import LessonKey, Record, StoredLesson, Value
from prompts.catalog import Schema
from prompts.fields import Kind
from runtime.compiled_queries import Among, compiled, compiled_first, execute, insert

NAMES_A_RECIPIENT = "recipient"  # A key of each lesson that says who we are.
EXAMPLE_OF = "of "  # With its name, a key of each lesson that teaches a type. Lessons' other keys are hashes.
_UNSEEN = Q(knowledge__has_key="is_unseen")
_IN_USE = Q(filing__is_restricted=False) & (
    Q(filing__status=Status.ACCEPTED) | Q(filing__status=Status.REVIEW) & ~_UNSEEN
)
# Only the newest few for each key, so that a key which every document has costs no more than a rare one.
_NEWEST = """SELECT DISTINCT lesson_id FROM unnest(%(keys)s::text[]) AS wanted(key), LATERAL (
                 SELECT lesson_id FROM lesson_keys WHERE collection_id = %(collection)s AND is_unseen = %(is_unseen)s
                 AND key = wanted.key ORDER BY id DESC LIMIT %(count)s) newest"""
_STORE_KEYS = """INSERT INTO lesson_keys (lesson_id, collection_id, is_unseen, key)
                 SELECT %s, %s, %s, unnest(%s::text[])"""


def lessons_for(filing: Filing, keys: list[str]) -> list[Lesson]:
    """Return the lessons of other filings that may be about the same issuer, newest first."""
    chosen: list[int] = []
    for is_unseen, count in ((False, selection.MOST_SETTLED), (True, selection.MOST_UNSEEN)):
        newest = _newest(filing, keys, count, is_unseen=is_unseen)
        related = _keys_of(filing, newest) if newest else []
        chosen += [related[at][0] for at in selection.closest(keys, [theirs for _, theirs in related], count)]
    lessons = _lessons(chosen) if chosen else []
    return [Lesson.model_validate(lesson, from_attributes=True) for lesson in lessons]


@compiled
def _keys_of(filing: Filing, ids: list[int]) -> QuerySet[StoredLesson, tuple[int, list[str]]]:
    return _in_use(filing, ids).values_list("pk", "keys")


@compiled
def _lessons(ids: list[int]) -> QuerySet[StoredLesson]:
    return StoredLesson.objects.filter(Among(F("pk"), ids)).order_by("-updated_at")


def examples_for(filing: Filing, stationery: Stationery, schema_names: Iterable[str]) -> list[Lesson]:
    """Return the examples of the filing's type, or of those of `schema_names` that it may have, newest first."""
    names = [filing.schema] if filing.schema else list(schema_names)
    ids = _newest(filing, [EXAMPLE_OF + name for name in names], NEWEST, is_unseen=False)
    if not _columns(filing, ids, "pk"):
        return []
    ids += _newest(filing, stationery.keys(), selection.MOST_SETTLED, is_unseen=False)
    lessons = _in_use(filing, ids).filter(schema_name__in=names, knowledge__has_key=EXAMPLE)
    known = lessons.values_list("pk", "schema_name", f"knowledge__{EXAMPLE}__wording")
    chosen = lessons.filter(pk__in=choose_examples(known, stationery.pages, filing.schema or None))
    examples = chosen.values_list("schema_name", f"knowledge__{EXAMPLE}")
    return [Lesson(schema_name=name, keys=[], knowledge={EXAMPLE: example}) for name, example in examples]


def wordings_for(filing: Filing) -> list[Lesson]:
    """Return the wordings of the newest settled documents of running text. Contracts share clauses, not issuers."""
    newest = _newest(filing, [wordings.KEY], wordings.MOST_LESSONS, is_unseen=False)
    stored = _columns(filing, newest, "schema_name", f"knowledge__{wordings.KEY}")
    return [Lesson(schema_name=name, keys=[], knowledge={wordings.KEY: taught}) for name, taught in stored]


def parties_for(filing: Filing, stationery: Stationery) -> list[KnownParty]:
    """Return what master data knows of the document's parties, and who we are by what people have settled."""
    recent = _newest(filing, [NAMES_A_RECIPIENT], selection.RECENT_LESSONS, is_unseen=False)
    parties = selection.own_company(named for (named,) in _columns(filing, recent, "knowledge__parties"))
    for known in extension_points.master_data:
        parties += known(filing.collection, set(stationery.vat_ids), set(stationery.ibans), stationery.lines)
    return parties


def _newest(filing: Filing, keys: list[str], count: int, *, is_unseen: bool) -> list[int]:
    if not is_unseen and not _has_settled_lessons(filing.collection_id):
        return []
    with connection.cursor() as cursor:
        wanted: dict[str, Any] = {
            "keys": keys,
            "collection": filing.collection_id,
            "is_unseen": is_unseen,
            "count": count,
        }
        cursor.execute(_NEWEST, wanted)
        return [pk for (pk,) in cursor.fetchall()]


@memo.once_per_document
@compiled_first
def _has_settled_lessons(collection: int) -> QuerySet[LessonKey, int]:
    """One look spares each document four, until a person has settled something in the collection."""
    return LessonKey.objects.filter(collection=collection, is_unseen=False).order_by("key").values_list("pk", flat=True)


def _columns(filing: Filing, ids: list[int], *names: str) -> list[tuple[Any, ...]]:
    return list(_in_use(filing, ids).values_list(*names)) if ids else []


def _in_use(filing: Filing, ids: list[int]) -> QuerySet[StoredLesson]:
    """Select those of the lessons that may teach the filing, newest first."""
    return StoredLesson.objects.filter(_IN_USE, Among(F("pk"), ids)).exclude(filing=filing).order_by("-updated_at")


def learn_from_settled(filing: Filing, record: Record) -> Lesson | None:
    """Store what a filing that a person has worked on teaches. Return the lesson if it is new or has changed."""
    schema = schemas.named(record.schema)
    if not schema or not (settled := _settled_values(filing, record, schema)):
        forget(filing, only_what_was_settled=True)
        return None
    read = [value for value in map(Value.judged, record.values.all()) if fits(schema, value)]
    lesson = learn(schema, pages_of(filing), settled, read)
    return lesson if _keep(filing, lesson, _lesson_of(filing)) else None


def learn_from_unseen(
    filing: Filing, schema: Schema, pages: Sequence[PageReading], values: Sequence[JudgedValue]
) -> None:
    """Store where the values of a filing stood that needs no person, unless a person has settled it."""
    if not (stored := _lesson_of(filing)) or _is_unseen(stored):
        _keep(filing, learn_unseen(schema, pages, values), stored)


def forget(filing: Filing, *, only_what_was_settled: bool = False) -> None:
    if (stored := _lesson_of(filing)) and not (only_what_was_settled and _is_unseen(stored)):
        stored.delete()


@compiled_first
def _lesson_of(filing: Filing) -> QuerySet[StoredLesson]:
    return StoredLesson.objects.filter(filing=filing)


def _is_unseen(lesson: StoredLesson) -> bool:
    return "is_unseen" in lesson.knowledge


def pages_of(filing: Filing) -> list[PageReading]:
    return [transcript.reading() for transcript in Transcript.objects.current(filing)]


def _settled_values(filing: Filing, record: Record, schema: Schema) -> list[JudgedValue]:
    """Return the corrections, and once the filing is accepted, the other fields that nothing speaks against.

    An account teaches only then, since a document that is still held may turn out to be forged.
    """
    current = [(value.corrected, value.judged()) for value in record.current_values.all()]
    current = [(is_corrected, value) for is_corrected, value in current if fits(schema, value)]
    if filing.status != Status.ACCEPTED:
        return [
            value
            for is_corrected, value in current
            if is_corrected and schema.fields[value.field].kind is not Kind.IBAN
        ]
    doubted = {value.field for _, value in current if not value.accepted}
    return [value for _, value in current if value.field not in doubted]


def _keep(filing: Filing, lesson: Lesson, former: StoredLesson | None) -> bool:
    """Store the lesson in place of the filing's former one, and return whether it differs from that."""
    columns = lesson.model_dump(mode="json")
    if former:
        if all(getattr(former, name) == value for name, value in columns.items()):
            return False
        former.delete()
    stored = insert(StoredLesson(filing=filing, **columns))
    names_a_recipient = lesson.knowledge.get("parties", {}).keys() - {"issuer"}
    keys = [*lesson.keys, NAMES_A_RECIPIENT] if names_a_recipient else lesson.keys
    keys = [*keys, EXAMPLE_OF + lesson.schema_name] if EXAMPLE in lesson.knowledge else keys
    keys = [*keys, wordings.KEY] if wordings.KEY in lesson.knowledge else keys
    execute(_STORE_KEYS, stored.pk, filing.collection_id, _is_unseen(stored), keys)
    return True
