from concurrent.futures import ThreadPoolExecutor

from django.db import connection

from documents.models import Collection, Filing
from runtime.compiled_queries import compiled, compiled_first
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
