"""One input for each kind of fault that fuzzing has found. Each must be read or refused."""

import io
import zipfile

import pytest

from tests.fuzzing import samples, targets
from tests.packing import blank_picture, word_file, word_paragraph, zip_of

WORKBOOK, CHAT, BIG_TIFF = samples.supplier_lists()[0], samples.completions()[0], samples.tiffs()[2]
SHEET, MAIL, LONG = "xl/worksheets/sheet1.xml", b"From: a@example.com\n", 1_000_000


def replaced(content, old, new):
    assert old in content
    return content.replace(old, new, 1)


def workbook_with(name, old, new):
    with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as packed:
        members = {name: packed.read(name) for name in packed.namelist()}
    return zip_of(members | {name: replaced(members[name], old, new)})


def word_file_with_a_damaged_picture():
    picture = blank_picture(500, 500)
    return word_file('<w:p><blip r:embed="p"/></w:p>', picture=picture[:-30] + bytes(12) + picture[-18:])


FINDINGS = {
    "supplier_lists": [
        workbook_with("xl/styles.xml", b'fontId="0"', b'fontId="x"'),
        workbook_with(SHEET, b's="1"', b's="99"'),
        workbook_with(SHEET, b'<row r="2"', b'<row r="2147483647"'),
        WORKBOOK[:100] + bytes(8) + WORKBOOK[108:],
    ],
    "renditions": [
        word_file_with_a_damaged_picture(),
        word_file(word_paragraph(f"a{' ' * 300_000}b")),
        MAIL + b"\nx" + b" " * LONG,
        workbook_with(SHEET, b's="1"', b's="99"'),
        workbook_with(SHEET, b'max="6"', b'max="200000000"'),
        workbook_with("xl/styles.xml", b'formatCode="#', b'formatCode="' + b"[" * LONG),
        workbook_with("xl/styles.xml", b'<xf numFmtId="164"', b'<xf numFmtId="%s"' % (b"9" * 30)),
    ],
    "containers": [
        MAIL + b"Content-Type: text/plain" + b"; a=b" * LONG + b"\n\nx",
        MAIL + b"Content-Type: text/plain; charset=punycode\n\n" + b"a" * LONG + b"-" + b"b" * LONG,
        MAIL + b"Content-Type: multipart/alternative; boundary=b\n\n" + b"--b\nContent-Type: text/vcard\n\n\n" * 5000,
    ],
    "ocr_answers": [
        b"<|det|>t [1,2,3,4]<|/det|><table><tr>%s</table>" % (b"<td colspan=99>a" * 999 + b"<tr><td>a" * 999)
    ],
    "tiffs": [BIG_TIFF[:12] + b"\xff\xff" + BIG_TIFF[14:]],
    "server_replies": [
        b"[" * 3000,
        replaced(CHAT, b"8192", b'"8192"'),
        replaced(CHAT, b"8192", b"-1"),
        replaced(CHAT, b'"model": "m"', b'"model": 7'),
    ],
    "labelled_folders": [b'{"file": "%s"}' % (b"a" * 300)],
}


@pytest.mark.parametrize(("name", "number"), [(name, n) for name in FINDINGS for n in range(len(FINDINGS[name]))])
def test_what_once_crashed_or_hung(tmp_path, name, number):
    targets.run(name, FINDINGS[name][number], tmp_path)
