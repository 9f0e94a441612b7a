"""A request with hundreds of matches stays quick."""

import pytest
from django.db import transaction

from documents.models import Collection, Filing
from documents.pipeline.deletion import Cascade
from privacy import erasure, holds, obstacles
from privacy.models import Retention
from privacy.requests import people
from tests.filed import filed
from tests.packing import mail_of, unpacked, zip_of
from tests.queries import queries_of
from tests.support import deliver, sha256, text_pdf


def test_a_preview_takes_few_queries_for_each_document(inbox):
    targets = [erasure.Target(filed(inbox, f"paper {number}").document_id, inbox) for number in range(5)]
    assert len(queries_of(lambda: erasure.preview_in_turn(targets))) <= 15 * len(targets)
    assert Filing.objects.count() == len(targets)


def test_a_preview_says_what_the_erasures_then_do(inbox):
    one, two, three, held = (text_pdf(f"Letter number {word}") for word in ("one", "two", "three", "four"))
    mail = mail_of(attachments={"a.pdf": one, "b.zip": (inner := zip_of({"b": two, "c": three}))}).as_bytes()
    unpacked(mail, inbox, "mail.eml")
    unpacked(beside_held := zip_of({"c": three, "d": held}), inbox)
    deliver(two, Collection.objects.create(name="other"), "again.pdf")
    holds.set_hold(Filing.objects.get(document=sha256(held)), "Court", user=None)
    orders = [[one, mail, two, three], [mail, one, inner, held], [beside_held, three, two, mail], [inner, one, two]]

    def stated(cascade):
        return cascade.losses, sorted(arrival.pk for arrival in cascade.arrivals), cascade.hashes

    for order in orders:
        targets = [erasure.Target(sha256(each), inbox, spares_parts=each is mail is order[0]) for each in order]
        previews, done = erasure.preview_in_turn(targets), [Cascade() for _ in targets]
        with transaction.atomic():
            for target, cascade in zip(targets, done, strict=True):
                with transaction.atomic():
                    cascade.delete(target.sha256, inbox, spares_parts=target.spares_parts)
                    transaction.set_rollback(bool(cascade.blocker))
            transaction.set_rollback(True)
        assert list(map(stated, previews)) == list(map(stated, done))
        assert previews[0].losses


def test_obstacles_are_found_for_all_filings_at_once(inbox):
    Retention.objects.create(collection=inbox, months=120, is_minimum=True)
    filings = [filed(inbox, f"paper {number}") for number in range(5)]
    holds.set_hold(filings[0], "Court", user=None)
    found = {}
    assert len(queries_of(lambda: found.update(obstacles.obstacles_to_erasing(filings)))) == 3
    assert [found[filing.pk].cause for filing in filings] == ["hold", *["minimum"] * 4]


def test_the_index_is_asked_for_the_intact_half_of_a_misread_name(inbox):
    name = "wiesengrund"
    misread = [f"{name[:at]}{wrong}{name[at + 1 :]}" for at in (0, 4, 5, 10) for wrong in ("", "xx")]
    filings = {filed(inbox, f"Dear Ms {word}").pk for word in [*misread, "W1e5engruhd"]}
    filed(inbox, "Dear Ms Wiesenfeld")
    found = set()
    [query] = queries_of(lambda: found.update(people.Person(name).in_index(Filing.objects.all())), " ~ ")
    assert found == filings
    assert "\"words\"::text ~ 'w[il1]e[s5]e|n[g9]rund'" in query


@pytest.mark.parametrize("before", ["", "<table of "])
def test_notes_are_ruled_out_in_batches_and_none_is_lost(before, monkeypatch):
    notes = [(number, "Agreed by phone with Hans") for number in range(5 * people.TEXTS_AT_ONCE)]
    notes[150:152] = [(150, before), (151, "Hans Meier> called")]
    read, words_of = [], people.words_of
    monkeypatch.setattr(people, "words_of", lambda *texts: read.append(texts) or words_of(*texts))
    assert list(people.Person("Hans Meier").naming(notes)) == [notes[151]]
    assert len(read) == 5 + people.TEXTS_AT_ONCE
