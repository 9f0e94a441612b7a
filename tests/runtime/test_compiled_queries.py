from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import DatabaseError, connection
from django.db.models import F

from documents.models import Collection, Document, Filing
from documents.pipeline.reasons import EMPTY
from runtime.compiled_queries import Among, compiled, compiled_first, insert, update
from tests.review.papers import invoice


def test_a_query_is_built_once_and_answers_for_each_argument_and_thread(inbox):
    payroll, built = Collection.objects.create(name="it's 100% payroll"), []
    ours, theirs = invoice(inbox, "iban"), invoice(payroll)

    @compiled
    def beside(filing, name):
        built.append(filing)
        return Filing.objects.select_related("collection").filter(
            collection=filing.collection_id, collection__name=name
        )

    def on_its_own_connection():
        try:
            return beside(theirs, payroll.name)
        finally:
            connection.close()

    [found] = beside(ours, "inbox")
    assert (found, found.collection.name, found.reasons[0].code) == (ours, "inbox", "unsure")
    assert beside(theirs, "inbox") == []
    with ThreadPoolExecutor(1) as thread:
        assert thread.submit(on_its_own_connection).result() == [theirs]
    assert len(built) == 1


def test_the_first_row_is_read_anew_each_time(inbox):
    @compiled_first
    def name_of(collection):
        return Collection.objects.filter(pk=collection).values_list("name", flat=True)

    other = Collection.objects.create(name="before")
    assert name_of(other) == "before"
    Collection.objects.filter(pk=other.pk).update(name="after")
    assert (name_of(other.pk), name_of(0)) == ("after", None)


def test_any_number_of_ids_selects_its_rows(inbox):
    @compiled
    def names(ids):
        return Collection.objects.filter(Among(F("pk"), ids)).order_by("name").values_list("name", flat=True)

    other = Collection.objects.create(name="payroll")
    assert (names([other.pk]), names([other.pk, inbox.pk, 0]), names([])) == (["payroll"], ["inbox", "payroll"], [])


def test_a_row_is_stored_and_changed_as_save_would(inbox):
    document = insert(Document(sha256="a" * 64, media_type="image/png", size=1, cuts=[[1], [2]]))
    filing = insert(Filing(document=document, collection=inbox, schema="it's 100%"))
    stored = Filing.objects.get()
    assert (stored, stored.schema, stored.document.cuts) == (filing, "it's 100%", [[1], [2]])
    assert (stored.created_at, stored.updated_at) == (filing.created_at, filing.updated_at)

    filing.reasons, filing.schema = [EMPTY], "not stored"
    update(filing, "reasons", "updated_at")
    changed = Filing.objects.get()
    assert (changed.reasons[0].code, changed.schema) == (EMPTY.code, "it's 100%")
    assert changed.updated_at > stored.updated_at
    stored.delete()
    with pytest.raises(DatabaseError):
        update(filing, "schema")
