"""Mails and ZIPs."""

import base64
import io
import json
import zipfile

import pytest
from asn1crypto import cms
from hypothesis import given, settings
from hypothesis import strategies as st

from documents.appliances.containers import unpacking
from documents.appliances.protocol import Failure
from documents.models import Arrival, Collection, Document, Filing, Job
from documents.pipeline import parts, unpack
from tests.packing import (
    barcode_sheet,
    blank_picture,
    joined,
    locked,
    mail_of,
    text_of,
    unpacked,
    word_file,
    word_paragraph,
    zip_of,
)
from tests.support import deliver, scan_of, sha256, text_pdf, work

APPLES, PEARS = text_pdf("A letter about apples"), text_pdf("A letter about pears")
TERMS = text_pdf("General Terms and Conditions\n" + "The parties agree that this agreement is governed by law.\n" * 25)


def test_each_member_of_a_zip_is_a_document_or_a_visible_refusal(inbox, home):
    members = {"../../a.pdf": APPLES, "notes.txt": b"words", "__MACOSX/._a.pdf": b"x", "in.zip": zip_of({"b": PEARS})}
    members["letter.docx"] = word_file(word_paragraph("A letter about plums"))
    outcomes = unpacked(zip_of(members), inbox, schema="contract")
    assert list(outcomes) == ["../../a.pdf", "notes.txt", "in.zip/b", "letter.docx"]
    assert "not a PDF" in outcomes.pop("notes.txt").refusal
    assert [text_of(part).split()[-1] for part in outcomes.values()] == ["apples", "pears", "plums"]
    assert {part.filing.schema for part in outcomes.values()} == {"contract"}
    assert Filing.objects.filter(status="split").get().records.count() == 0
    assert not list(home.parent.rglob("a.pdf"))


def test_a_container_that_arrives_again_shows_its_parts_to_the_new_uploader_and_reads_nothing_again(inbox, member):
    content, uploader = zip_of({"a": APPLES, "b": PEARS}), member("uploader")
    unpacked(content, inbox)
    assert not Filing.objects.visible_to(uploader).exists()
    assert list(unpacked(content, inbox, user=uploader)) == ["a", "b"]
    assert Filing.objects.visible_to(uploader).count() == 3
    other = Collection.objects.create(name="other")
    assert {part.filing.collection for part in unpacked(content, other).values()} == {other}
    assert Job.objects.filter(type="render").count() == 2


def test_a_part_that_arrives_again_keeps_the_schema_that_a_clerk_chose(inbox):
    inbox.default_schema = "invoice"
    inbox.save()
    assert unpacked(zip_of({"a": APPLES}), inbox)["a"].filing.schema == "invoice"
    Filing.objects.filter(document=sha256(APPLES)).update(schema="contract")
    assert unpacked(zip_of({"b": APPLES}), inbox)["b"].filing.schema == "contract"


def test_unpacking_that_broke_off_goes_on_without_doubling(inbox, monkeypatch):
    arrival, real = deliver(zip_of({"a": APPLES, "b": PEARS}), inbox), unpack.ingest_path
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(
            unpack, "ingest_path", lambda path, delivery: exit() if delivery.position else real(path, delivery)
        )
        work()
    assert [outcome.pk for outcome in parts.outcomes(arrival)] == [arrival.pk]
    Job.objects.filter(status="running").update(status="queued")
    work()
    assert [outcome.file_name for outcome in parts.outcomes(arrival)] == ["a", "b"]
    assert Arrival.objects.count() == 3


def declaring(size):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("a.pdf", APPLES)
        archive.filelist[0].file_size = size
    return content.getvalue()


def nested(depth):
    return zip_of({"inner": nested(depth - 1)}) if depth else APPLES


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: zip_of({"inner.zip": declaring(3 * 2**30)}), "more than 2 GB"),
        (lambda: nested(10), "more than 8 levels"),
        (lambda: zip_of(dict.fromkeys(map(str, range(10_001)), b""), zipfile.ZIP_STORED), "more than 10,000 files"),
        (lambda: zip_of({"a": APPLES})[:-30], "damaged"),
        (lambda: zip_of({}), "no files"),
        (lambda: zip_of({"[Content_Types].xml": "", "ppt/presentation.xml": ""}), "Save it as a PDF"),
        (lambda: b"From: a@example.com\n" + b"Content-Type: message/rfc822\n\n" * 2000, "more than 8 levels"),
    ],
)
def test_a_container_past_a_limit_is_refused_whole_at_the_first_attempt(inbox, make, cause):
    filing = unpacked(make(), inbox)["container"].filing
    assert (filing.status, Document.objects.count(), Job.objects.get().attempts) == ("refused", 1, 1)
    assert cause in filing.reason


def test_members_that_cannot_be_unpacked_are_refused_one_by_one(inbox):
    assert "unusual method" in unpacked(zip_of({"a": APPLES}, zipfile.ZIP_BZIP2), inbox)["a"].refusal
    outcomes = unpacked(zip_of({"a": APPLES, "b": PEARS}, zipfile.ZIP_STORED).replace(b"%PDF", b"%FDP", 1), inbox)
    assert "damaged" in outcomes["a"].refusal
    assert outcomes["b"].sha256 == sha256(PEARS)


def test_attachments_are_found_at_any_depth_and_the_cover_note_and_logos_are_left_out(inbox):
    inner = mail_of(attachments={"Reçu.PDF": APPLES, "more.zip": zip_of({"b.pdf": PEARS})})
    logos = {"logo.png": blank_picture(200, 200), "banner.png": blank_picture(1400, 300), "dot.gif": b"GIF89a..."}
    outcomes = unpacked(mail_of("As discussed", {"forwarded": inner}, embedded=logos), inbox)
    assert {name: part.sha256 for name, part in outcomes.items()} == {
        "Reçu.PDF": sha256(APPLES),
        "more.zip/b.pdf": sha256(PEARS),
    }
    assert {part.sender for part in outcomes.values()} == {"sender@example.com"}


def test_a_photo_that_a_phone_embedded_is_the_document(inbox):
    mail = mail_of("Sent from my phone", embedded={"photo.png": scan_of(APPLES, dpi=80)})
    assert list(unpacked(mail, inbox)) == ["photo.png"]


def test_a_mail_without_attachments_is_itself_the_document(inbox):
    content = mail_of("See the HTML", html="<p>A letter about plums</p>").as_bytes()
    [outcome] = unpacked(content, inbox).values()
    assert (outcome.sha256, outcome.sender) == (sha256(content), "sender@example.com")
    assert "plums" in text_of(outcome)
    assert "See the HTML" not in text_of(outcome)


def test_standard_terms_are_no_review_work_and_do_not_stand_in_for_the_mail(inbox):
    outcomes = unpacked(mail_of("You paid 12.50 EUR.", {"legal.pdf": TERMS}), inbox, schema="invoice")
    terms = outcomes["legal.pdf"].filing
    assert (terms.status, terms.records.get().schema, terms.jobs.for_people().count()) == ("accepted", "", 0)
    assert "12.50" in text_of(outcomes[unpacking.BODY])
    with_total = text_pdf(
        "Terms and Conditions apply\n" + "Eight words that stand in for an item\n" * 25 + "Total 9.00"
    )
    assert not unpacked(mail_of(attachments={"a": with_total}), inbox)["a"].filing.is_enclosure


@pytest.mark.parametrize(("attachment", "names"), [(APPLES[:200], [unpacking.BODY, "a"]), (locked(APPLES, "x"), ["a"])])
def test_the_text_is_read_beside_a_broken_attachment_but_not_beside_a_locked_one(inbox, attachment, names):
    outcomes = unpacked(mail_of(attachments={"a": attachment}), inbox)
    assert (list(outcomes), outcomes["a"].filing.status) == (names, "refused")


def wrapped(content_type, content):
    headers = f"From: sender@example.com\nContent-Type: {content_type}\nContent-Transfer-Encoding: base64\n\n"
    return headers.encode() + base64.encodebytes(content)


def test_mail_inside_a_signature_or_in_base64_is_opened_and_encrypted_mail_says_so(inbox):
    inner = mail_of(attachments={"a": APPLES}).as_bytes()
    content = {"content_type": "data", "content": inner}
    signed = {"version": "v1", "digest_algorithms": [], "encap_content_info": content, "signer_infos": []}
    envelope = cms.ContentInfo({"content_type": "signed_data", "content": signed}).dump()
    for mail in (wrapped("application/pkcs7-mime", envelope), wrapped("message/rfc822", inner)):
        assert unpacked(mail, inbox)["a"].sha256 == sha256(APPLES)
    sealed = cms.ContentInfo({"content_type": "enveloped_data"}).dump()
    assert "encrypted" in unpacked(wrapped("application/pkcs7-mime", sealed), inbox)["container"].filing.reason


SAMPLES = [zip_of({"a": b"%PDF-1.7 x", "b": zip_of({"c": b"x"})}), mail_of("x", {"é": b"x", "m": mail_of()}).as_bytes()]


@settings(max_examples=300)
@given(
    st.sampled_from(SAMPLES), st.lists(st.tuples(st.floats(0.03, 0.999), st.binary(min_size=1, max_size=2)), max_size=5)
)
def test_a_damaged_container_is_opened_or_refused_and_never_crashes(tmp_path_factory, sample, damage):
    content, folder = bytearray(sample), tmp_path_factory.getbasetemp()
    for place, noise in damage:
        start = int(place * len(content))
        content[start : start + len(noise)] = noise
    (folder / "damaged").write_bytes(content)
    try:
        assert unpacking.Unpacking(folder).run(folder / "damaged").model_dump_json()
    except Failure as failure:
        assert failure.kind == "input"


def test_process_prints_a_line_for_each_part_under_the_containers_name(docpipe, tmp_path):
    batch = joined(APPLES, barcode_sheet(), PEARS)
    (tmp_path / "post.zip").write_bytes(zip_of({"scan.pdf": batch, "notes.txt": b"words"}))
    lines = docpipe.process(tmp_path / "post.zip", status=1)
    assert {line["file"] for line in lines} == {str(tmp_path / "post.zip")}
    assert [(line["part"], line["pages"], line["status"] == "refused") for line in lines] == [
        ("scan · page 1.pdf", 1, False),
        ("scan · page 3.pdf", 1, False),
        ("notes.txt", None, True),
    ]
    shown = docpipe.run("show", sha256((tmp_path / "post.zip").read_bytes()), "--json").stdout
    assert list(map(json.loads, shown.splitlines())) == lines
