"""Signed files, Outlook's formats and PDFs that hold files."""

import base64
import gzip
import io
from email.message import EmailMessage

import compressed_rtf
import pytest
from asn1crypto import cms
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw

from documents.appliances import media, reasons
from documents.appliances.containers import mail, unpacking
from documents.appliances.protocol import Failure
from documents.models import Document, Filing
from privacy import erasure
from tests.packing import mail_of, text_of, unpacked, word_file, word_paragraph, zip_of
from tests.support import corpus, sha256, text_pdf
from tests.wrapping import compound_file, outlook_message, signed, winmail, with_files, xfa_form

APPLES, PEARS, PLUMS = (text_pdf(f"A letter about {fruit}") for fruit in ("apples", "pears", "plums"))
BOTH = {"Äpfel.pdf": APPLES, "b.pdf": PEARS}
PLACEHOLDER = text_pdf("Für optimale Ergebnisse öffnen Sie dieses PDF-Portfolio in Adobe Reader.")


@pytest.fixture
def opened(tmp_path):
    def opened(content):
        (tmp_path / "file").write_bytes(content if isinstance(content, bytes) else content.as_bytes())
        return unpacking.Unpacking(tmp_path).run(tmp_path / "file")

    return opened


def contents(result):
    return [piece.path.read_bytes() if piece.path else piece.refusal for piece in result.pieces]


def typed(content, kind, name):
    message = mail_of()
    message.add_attachment(content, *kind.split("/"), filename=name)
    return message


def in_pem(content):
    return b"-----BEGIN PKCS7-----\r\n" + base64.encodebytes(content) + b"-----END PKCS7-----\r\n"


SIGNED = {
    "plain": signed(APPLES),
    "streamed chunks": signed(APPLES, chunk=100, streamed=True),
    "chunks of a stated length": signed(APPLES, chunk=100),
    "base64": base64.b64encode(signed(APPLES, chunk=64, streamed=True)),
    "base64 in lines": base64.encodebytes(signed(APPLES)),
    "pem": in_pem(signed(APPLES)),
    "signed twice": signed(signed(APPLES, chunk=300, streamed=True)),
    "in a zip": zip_of({"a.pdf.p7m": signed(APPLES)}),
    "in a mail": typed(signed(APPLES), "application/pkcs7-mime", "a.pdf.p7m"),
    "in a mail as a signature": typed(signed(APPLES), "application/pkcs7-signature", "a.pdf.P7M"),
}


@pytest.mark.parametrize("manner", SIGNED)
def test_a_signed_file_gives_exactly_the_bytes_that_were_signed(opened, manner):
    assert contents(opened(SIGNED[manner])) == [APPLES]


OUTLOOK = {
    "winmail.dat": winmail(BOTH, text="See attached"),
    "winmail.dat in a mail": typed(winmail(BOTH), "application/ms-tnef", "winmail.dat"),
    "winmail.dat by another name": mail_of(attachments={"ATT00001.bin": winmail(BOTH)}),
    "a mail within winmail.dat": winmail({"Äpfel.pdf": APPLES, None: winmail({"b.pdf": PEARS})}),
    "msg": compound_file(outlook_message("See attached", BOTH)),
    "msg in eight bits": compound_file(outlook_message("Anbei", BOTH, encoding="iso-8859-2", code_page=28592)),
    "msg within msg": compound_file(
        outlook_message("Fwd", {"Äpfel.pdf": APPLES, "m": outlook_message("Hi", {"b.pdf": PEARS}, header_bytes=24)})
    ),
}


@pytest.mark.parametrize("manner", OUTLOOK)
def test_every_attachment_comes_out_of_outlooks_formats(opened, manner):
    result = opened(OUTLOOK[manner])
    assert (contents(result), [piece.name for piece in result.pieces]) == ([APPLES, PEARS], list(BOTH))


def test_outlooks_text_is_kept_with_its_sender_and_subject(opened):
    [note] = opened(compound_file(outlook_message("Grüße aus Łódź", BOTH, subject="Faktura\r\n7"))).notes
    assert (note.sender, note.subject, note.text) == ("sender@example.com", "Faktura 7", "Grüße aus Łódź")
    rich_text = compressed_rtf.compress(rb"{\rtf1\ansi\ansicpg1252 Gr\'fc\'dfe\par}")
    [note] = opened(typed(winmail(BOTH, rich_text=rich_text), "application/ms-tnef", "winmail.dat")).notes
    assert note.text == "Please find it attached.\n\nGrüße"


def test_an_outlook_mail_without_attachments_is_read_by_its_text(inbox):
    [outcome] = unpacked(compound_file(outlook_message("A letter about plums", {})), inbox).values()
    assert "plums" in text_of(outcome)


@pytest.mark.parametrize("ending", [" ", "  \t", ";", " (as usual)"])
def test_whatever_follows_the_name_of_a_transfer_encoding_is_ignored(opened, ending):
    content = mail_of(attachments={"a": APPLES}).as_bytes().replace(b": base64", b": BASE64" + ending.encode())
    assert contents(opened(content)) == [APPLES]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (signed(APPLES)[:-200], "damaged"),
        (signed(APPLES, chunk=100, streamed=True)[:-200], "damaged"),
        (cms.ContentInfo({"content_type": "enveloped_data"}).dump(), "encrypted"),
        (winmail(BOTH)[:-200], "damaged"),
        (OUTLOOK["msg"][:-700], "damaged"),
        (compound_file({"WordDocument": APPLES}), "older format"),
    ],
    ids=range(6),
)
def test_a_wrapper_that_cannot_be_opened_is_refused_with_its_cause(opened, content, cause):
    with pytest.raises(Failure, match=cause):
        opened(content)
    [beside, refusal] = contents(opened(mail_of(attachments={"a": PEARS, "b": content})))
    assert (beside, cause in refusal) == (PEARS, True)


@pytest.mark.parametrize(
    "wrap", [signed, lambda inner: with_files(PEARS, {"a": inner}), lambda inner: winmail({"a": inner})]
)
def test_wrappers_count_towards_the_depth_of_a_container(opened, wrap):
    content = APPLES
    for _ in range(90):
        content = wrap(content)
    try:
        refusals = [piece.refusal for piece in opened(content).pieces]
    except Failure as failure:
        refusals = [failure.message]
    assert refusals == [mail.TOO_DEEP]


def test_an_attachment_that_inflates_past_the_limit_refuses_its_pdf(opened, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_BYTES", 2 * 2**20)
    with pytest.raises(Failure, match="unpacks to more"):
        opened(with_files(APPLES, {"a": b"\0" * 5 * 2**20}))


@pytest.mark.parametrize("start", [b"Rar!\x1a\x07\x00", b"7z\xbc\xaf\x27\x1c", b"{\\rtf1 "])
def test_another_archive_that_stores_a_pdf_is_not_taken_for_it(start):
    assert media.media_type(start + APPLES) is media.media_type(gzip.compress(APPLES, 0)) is None
    assert media.media_type(b"Printed by the copier\r\n" + APPLES) == media.PDF


def test_a_portfolio_gives_its_members_and_keeps_a_cover_that_says_something(opened):
    members = BOTH | {"c.csv": b"a;b", "d.xml": b"<d/>"}
    assert contents(opened(with_files(PLACEHOLDER, members, portfolio=True))) == list(members.values())
    assert [piece.name for piece in opened(with_files(PLUMS, BOTH, portfolio=True)).pieces] == ["", *BOTH]


@pytest.mark.parametrize("as_annotations", [False, True])
def test_a_pdf_and_those_attached_to_it_are_each_a_document(inbox, as_annotations):
    files = {"b.pdf": with_files(PEARS, {"c.docx": word_file(word_paragraph("A letter about plums"))})}
    outcomes = unpacked(with_files(APPLES, files, as_annotations=as_annotations), inbox, "a.pdf")
    fruit = {name: text_of(outcome).split()[-1] for name, outcome in outcomes.items()}
    assert fruit == {"a.pdf": "apples", "b.pdf": "pears", "b.pdf/c.docx": "plums"}


def test_the_pages_of_a_pdf_hold_nothing_of_an_attachment_and_outlast_its_erasure(inbox, opened):
    content = with_files(APPLES, {"b.pdf": PEARS})
    pages = contents(opened(content))[0]
    assert (contents(opened(content))[0], opened(pages).pieces) == (pages, [])
    unpacked(content, inbox)
    erasure.erase(sha256(PEARS), "asked for")
    assert list(Document.objects.values_list("pk", flat=True)) == [sha256(pages)]


def test_a_pdf_that_holds_only_data_stays_the_document_that_it_is(inbox):
    content = with_files(APPLES, {"print.joboptions": b"<< /Binding /Left >>", "data.xml": b"<data/>"})
    assert unpacked(content, inbox)["container"].sha256 == Filing.objects.get().document_id == sha256(content)


def test_a_dynamic_form_is_refused_by_name_and_a_static_one_is_read(inbox):
    waiting = text_pdf("Please wait... If this message is not eventually replaced, upgrade your PDF viewer.")
    for form in (xfa_form(text_pdf("Odota hetki"), needs_rendering=True), xfa_form(waiting, needs_rendering=False)):
        assert unpacked(form, inbox)["container"].filing.reason == reasons.DYNAMIC_FORM
    assert "apples" in text_of(unpacked(xfa_form(APPLES, needs_rendering=False), inbox)["container"])


def drawn(size, lines, font_size, turn=0):
    image, content = Image.new("L", size, 245), io.BytesIO()
    ImageDraw.Draw(image).multiline_text((20, 20), "\n".join(lines), 20, font_size=font_size, spacing=font_size // 2)
    image.rotate(turn, expand=True, fillcolor=90).save(content, "PNG")
    return content.getvalue()


TILL_LINES = [
    "CORNER BAKERY",
    "12 Mill Road",
    *(f"Rye bread {count}      3.{count}0" for count in range(9)),
    "TOTAL 30.60",
]


@pytest.mark.parametrize(
    ("size", "font_size", "turn"),
    [((480, 1400), 30, 90), ((560, 1500), 22, 272), ((260, 640), 16, 90), ((260, 640), 16, 0)],
)
def test_a_receipt_in_a_mails_text_is_no_banner_whichever_way_it_lies(opened, size, font_size, turn):
    receipt = drawn(size, TILL_LINES, font_size, turn)
    banners = {f"{size}": drawn((1400, 400), ["Visit us at the spring fair in hall 7"] * 3, size) for size in (24, 70)}
    assert contents(opened(mail_of(embedded=banners | {"receipt": receipt}))) == [receipt]


SAMPLES = [each.as_bytes() if isinstance(each, EmailMessage) else each for each in (SIGNED | OUTLOOK).values()]


@settings(max_examples=150)
@given(
    st.sampled_from([*SAMPLES, with_files(APPLES, BOTH), with_files(PLACEHOLDER, BOTH, portfolio=True)]),
    st.lists(st.tuples(st.floats(0.01, 0.999), st.binary(min_size=1, max_size=4)), min_size=1, max_size=8),
)
def test_a_damaged_wrapper_is_opened_or_refused_and_never_crashes(tmp_path_factory, sample, damage):
    content, folder = bytearray(sample), tmp_path_factory.getbasetemp()
    for place, noise in damage:
        start = int(place * len(content))
        content[start : start + len(noise)] = noise
    (folder / "damaged").write_bytes(content)
    try:
        assert unpacking.Unpacking(folder).run(folder / "damaged").model_dump_json()
    except Failure as failure:
        assert failure.kind == "input"


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("two-files.dat", ["AUTHORS", "README"]),
        ("umlaut.dat", [unpacking.BODY, "UmlautAnhang-äüö.txt"]),
        ("body.dat", [unpacking.BODY]),
        ("fake-email-attachment.msg", [unpacking.BODY, "fake-attachment.txt"]),
    ],
)
def test_files_that_outlook_wrote_give_their_parts(opened, name, names):
    assert [piece.name for piece in opened((corpus("wrappers") / name).read_bytes()).pieces] == names
