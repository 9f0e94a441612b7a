"""What a request finds, and what is left of a name once all of that has been erased."""

import io
import zipfile

from django.utils import timezone

from documents import acts
from documents.intake.folders import Watch
from documents.intake.sources import WatchFolder
from documents.models import Arrival, Document, ErasureReceipt, Filing
from documents.pipeline.ingest import Delivery
from privacy import erasure, holds
from privacy.models import Request
from privacy.requests import matches
from search import finding
from tests.filed import filed
from tests.packing import mail_of, unpacked, zip_of
from tests.privacy.officer import Officer
from tests.privacy.test_erasure import LETTER, PEARS, places_with
from tests.support import deliver, eventually, processed, sha256, text_pdf

NAME = "Hans Meier"


def her_mail(inbox, **attachments):
    mail = mail_of(attachments=attachments)
    mail.replace_header("From", '"Meier, Hans" <hm@example.org>')
    unpacked(mail, inbox, "mail.eml")
    return mail.as_bytes()


def test_a_request_finds_all_that_search_finds_and_what_search_does_not_index(inbox, member, client):
    for name, text in {"a": "Dear Hans Meier", "b": "hans.meier@example.org", "c": "Passenger MEIER/HANS MR"}.items():
        filed(inbox, text, file_name=name)
    filed(inbox, "A taxi ride", file_name="Hans_Meier.pdf")
    searched = set(finding.matching(Filing.objects.all(), NAME))
    acts.record(filed(inbox, file_name="note"), acts.Kind.REJECTED, user=None, note="Ask Hans Meier")
    change = {"field": "line_items", "old": [{"description": "Hans Meier's hours"}], "new": None}
    acts.record(filed(inbox, file_name="value"), acts.Kind.SAVED, user=None, changes=[change])
    holds.set_hold(filed(inbox, file_name="hold"), "Meier, Hans v. us", user=None)
    deliver(text_pdf("Not read yet"), inbox, "sender", sender='"Meier, Hans" <hm@example.org>')
    deliver(b"refused at the door", inbox, "CV Hans Meier.doc")
    filed(inbox, "Dear Hans Huber and Erika Schmidt", file_name="other")

    hits = Officer(client, member("privacy"), NAME).hits()
    assert set(hits) == {"a", "b", "c", "Hans_Meier.pdf", "note", "value", "hold", "sender", "CV Hans Meier.doc"}
    assert len(searched) == 4 and searched <= {hit.filing for hit in hits.values()}


def test_a_mail_is_found_by_its_subject_or_its_text_with_its_attachments(inbox, member, client):
    unpacked(mail_of(attachments={"a.pdf": LETTER}, subject="Expenses of Hans Meier"), inbox, "subject.eml")
    unpacked(mail_of("Regards, Hans Meier", {"b.pdf": PEARS}), inbox, "text.eml")
    unpacked(mail_of(attachments={"c.pdf": text_pdf("Plums")}), inbox, "other.eml")
    assert set(Officer(client, member("privacy"), NAME).hits()) == {"subject.eml", "a.pdf", "text.eml", "b.pdf"}


def test_the_page_and_the_answer_say_what_was_not_searched(inbox, member, client):
    filed(inbox, "Read, and about nobody")
    processed(b"%PDF-1.7 damaged", inbox, "damaged.pdf")
    deliver(text_pdf(NAME), inbox, "waiting.pdf")
    officer = Officer(client, member("privacy"), NAME)
    assert [each.file_name for each in client.get(officer.url).context["unread"]] == ["waiting.pdf", "damaged.pdf"]
    assert "because it has not been read: 2." in officer.close().text


def test_erasing_one_attachment_leaves_her_others_listed(inbox, member, client):
    mail = her_mail(inbox, a=LETTER, b=PEARS)
    officer = Officer(client, member("privacy"), NAME)
    officer.erase("a")
    client.post(officer.url, {"received_on": timezone.localdate(), "terms": f"{NAME}\nLindenallee"})
    assert set(officer.hits()) == {"b"}
    states = {each: outcome.state for each, outcome in officer.outcomes().items()}
    assert states == {sha256(LETTER): "erased", sha256(mail): "erased", sha256(PEARS): "kept"}


def test_her_own_mail_is_among_the_copies(inbox, member, client):
    mail = her_mail(inbox, a=LETTER)
    deliver(b"refused at the door", inbox, "Hans Meier.doc")
    with zipfile.ZipFile(io.BytesIO(Officer(client, member("privacy"), NAME).do("export").getvalue())) as package:
        contents = [package.read(name) for name in package.namelist()]
    assert mail in contents and LETTER in contents
    assert any(b"Hans Meier.doc" in content for content in contents)


def test_erasing_a_mail_spares_the_attachments_that_were_not_ticked_also_when_it_is_repeated(inbox, member, client):
    mail = her_mail(inbox, a=LETTER)
    Officer(client, member("privacy"), NAME).erase("mail.eml")
    assert Document.objects.get().pk == sha256(LETTER)

    ErasureReceipt.objects.all().delete()  # As in a backup from before.
    Document.objects.all().delete()
    unpacked(mail, inbox)
    assert (erasure.replay_ledger(), Document.objects.get().pk) == (1, sha256(LETTER))


def test_other_terms_drop_what_only_the_former_ones_found(inbox, member, client):
    filed(inbox, "Dear Hans Huber", file_name="huber")
    filed(inbox, "Dear Hans Meier", file_name="meier")
    officer = Officer(client, member("privacy"), "Hans")
    client.post(officer.url, {"received_on": timezone.localdate(), "terms": NAME})
    assert set(officer.hits()) == {"meier"}


def test_matches_past_the_limit_are_counted_and_follow_in_turn(inbox, member, client, monkeypatch):
    monkeypatch.setattr(matches, "MOST_AT_ONCE", 2)
    for name in "abc":
        filed(inbox, f"{NAME} {name}", file_name=name)
    officer = Officer(client, member("privacy"), NAME)
    assert (set(officer.hits()), "not listed here: 1." in officer.answer().text) == ({"b", "c"}, True)
    officer.do("export")
    assert set(officer.hits()) == {"a", "b", "c"}


def test_a_double_click_opens_one_request(inbox, member, client):
    user = member("privacy")
    first, second, other = (Officer(client, user, terms).url for terms in (NAME, NAME, "Erika Huber"))
    assert (first == second, first == other, Request.objects.count()) == (True, False, 2)


def test_one_empty_file_is_erased_without_those_of_others_and_again_after_a_restore(inbox, member, client):
    hers = deliver(b"", inbox, "Hans Meier.pdf")
    deliver(b"", inbox, "other.pdf")
    Officer(client, member("privacy"), NAME).erase()
    assert Arrival.objects.get().file_name == "other.pdf"
    ErasureReceipt.objects.all().delete()
    hers.save()
    assert (erasure.replay_ledger(), Arrival.objects.get().file_name) == (1, "other.pdf")


def test_after_erasure_the_name_is_only_in_what_the_answer_lists_as_kept(inbox, home, member, client, settings):
    held = filed(inbox, "Contract with Hans Meier", file_name="contract.pdf")
    holds.set_hold(held, "litigation", user=None)
    filed(inbox, "MEIER/HANS MR", file_name="ticket.pdf", buyer_name=NAME)
    acts.record(filed(inbox, "A taxi ride"), acts.Kind.REJECTED, user=None, note="Ask Hans Meier")
    her_mail(inbox, a=LETTER, **{"notes.txt": b"refused"})
    unpacked(mail_of("Regards, Hans Meier", {"b": text_pdf("Plums")}, subject="Hans Meier"), inbox)
    unpacked(zip_of({"hans.meier.txt": "refused", "Hans Meier.pdf": "", "pears.pdf": PEARS}), inbox)
    Delivery(inbox, "upload", "Hans Meier.mp4").arrival(refusal="it is too large")
    (home / "inbox").mkdir()
    (home / "inbox/Meier_Hans.doc").write_bytes(b"refused at the door")
    (home / "inbox/Meier_Hans.avi").write_bytes(b"larger than the limit" * 2)
    settings.MAX_FILE_BYTES = 30
    watch = Watch(WatchFolder(path=home / "inbox", quiet_seconds=0.001))
    eventually(lambda: watch.look() or len(list(home.glob("inbox/_refused/*"))) == 4)

    officer = Officer(client, member("privacy"), NAME)
    officer.erase()
    officer.close()
    kept = {each: outcome.obstacle for each, outcome in officer.outcomes().items() if outcome.state != "erased"}
    assert kept == {held.document_id: "hold"}
    assert set(Document.objects.values_list("pk", flat=True)) == {held.document_id, sha256(PEARS)}
    assert {"transcripts", "search_entries"} <= places_with("meier", [home])

    holds.set_hold(held, "", user=None)
    erasure.erase(held.document_id, "asked")
    assert places_with("meier", [home]) == set()
