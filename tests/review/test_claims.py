import uuid
from concurrent.futures import ThreadPoolExecutor

from django.db import connection
from django.db.models import F

from documents.jobs import queue
from documents.models import Job
from review import claims
from tests.review.papers import invoice


def desk_of(user):
    return claims.Desk(user, uuid.uuid4())


def test_desks_that_ask_at_once_never_get_the_same_document(inbox, member):
    clerk, waiting = member("reviewer"), [invoice(inbox, "iban").pk for _ in range(4)]

    def take(desk):
        try:
            return desk.take_next(claims.open_reviews(clerk))
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        taken = list(pool.map(take, [desk_of(clerk) for _ in range(6)]))
    assert sorted(filter(None, taken)) == waiting


def test_an_abandoned_document_returns_to_the_queue_and_spends_no_attempt(inbox, member):
    filing, first, second = invoice(inbox, "iban"), desk_of(member("reviewer")), desk_of(member("admin"))
    reviews = claims.open_reviews(second.user)
    assert first.take_next(reviews) == filing.pk
    queue.sweep()
    second.release([filing.pk])
    assert (second.take_next(reviews), second.take(filing)) == (None, first.user)
    Job.objects.update(locked_at=F("locked_at") - claims.LEASE)
    assert (second.take_next(reviews), first.take(filing)) == (filing.pk, second.user)
    assert reviews.get().attempts == 0


def test_a_tabs_next_desk_gets_the_document_that_the_last_one_was_taking_when_it_was_left(inbox, member, client):
    filing, left = invoice(inbox, "iban"), desk_of(member("reviewer"))
    assert left.take_next(claims.open_reviews(left.user)) == filing.pk

    def take(user, **more):
        client.force_login(user)
        return client.post("/review/take/", {"lease": uuid.uuid4(), **more}, "application/json").status_code

    assert take(left.user) == take(member("admin"), earlier_lease=left.lease) == 204
    assert take(left.user, earlier_lease=left.lease) == 200
