import json
import subprocess
import sys

import pymupdf
import pytest

from documents.appliances.direct import read_file
from documents.appliances.protocol import Failure
from extraction.acceptance.confidence import judge, spots_to_proofread
from extraction.einvoice.reader import read_xml
from extraction.einvoice.rendition import BODY, write_rendition
from prompts.catalog import BUILT_IN, load_schema
from tests.extraction.einvoice.samples import CII, UBL, UBL_LINE, changed, extracted


def rendered(tmp_path, xml):
    (tmp_path / "original").write_text(xml, "utf-8")
    write_rendition(read_xml(xml.encode()), tmp_path / "rendition.pdf")
    return tmp_path / "rendition.pdf"


def convert(tmp_path, xml):
    (tmp_path / "original").write_text(xml, "utf-8")
    options = json.dumps({"action": "convert", "folder": str(tmp_path)})
    command = [sys.executable, "-m", "extraction.appliances.einvoice", tmp_path / "original", "--options", options]
    return json.loads(subprocess.run(command, capture_output=True, check=False).stdout)


@pytest.mark.parametrize("xml", [CII, UBL], ids=["cii", "ubl"])
def test_bare_xml_is_its_own_evidence_and_has_places_on_its_rendition(tmp_path, xml):
    schema, pages = load_schema(BUILT_IN / "invoice"), read_file(rendered(tmp_path, xml))
    extraction = extracted(tmp_path / "original", pages)
    assert not spots_to_proofread(schema, extraction, pages)
    values = judge(schema, extraction, pages, pixel_readings={}).values
    assert all(value.accepted for value in values)
    assert all(value.box[3] - value.box[1] < 0.04 for value in values if value.value)
    assert {"RE-2026-118", "B-7731", "DE02 1203 0000 0000 2020 51"} <= {value.quote for value in values}


def test_markup_and_other_scripts_are_shown_as_they_are(tmp_path):
    name = "<b>Łódź</b> & Ελλάδα Москва 東京 서울"
    xml = changed(UBL, {"Mühle &amp; Söhne KG": f"<![CDATA[{name}]]>"})
    assert name in " ".join(word.text for word in read_file(rendered(tmp_path, xml))[0].words)


def test_a_long_table_keeps_its_head_and_every_figure_stays_on_the_page(tmp_path):
    rows = [{"description": "W" * n, "quantity": n, "unit_price": 1, "amount": f"12345678{n}.25"} for n in range(1, 99)]
    lines = "".join(UBL_LINE.format(**row) for row in rows)
    with pymupdf.open(rendered(tmp_path, changed(UBL, {"</u:Invoice>": f"{lines}</u:Invoice>"}))) as document:
        pages = [page.get_text("words", clip=BODY + (-1, -1, 1, 1)) for page in document]  # noqa: RUF005
    words = [[word[4].replace(",", "") for word in page] for page in pages]
    assert {row["amount"] for row in rows} <= {word for page in words for word in page}
    assert len(pages) > 3
    assert all("Quantity" in page for page in words[:-1])


def test_a_description_longer_than_a_page_is_shown_in_full(tmp_path):
    with pymupdf.open(rendered(tmp_path, changed(UBL, {"Kopierpapier A4": "paper " * 2000}))) as document:
        assert sum(page.get_text().count("paper") for page in document) == 2000


def test_nothing_is_lost_wherever_the_page_ends(tmp_path):
    line = UBL_LINE.format(description="Ink", quantity=1, unit_price=5, amount=5)
    for count in range(8, 26):
        xml = changed(UBL, {"</u:Invoice>": f"{line * count}<Note>Thanks</Note></u:Invoice>"})
        with pymupdf.open(rendered(tmp_path, xml)) as document:
            text = "".join(page.get_text() for page in document)
        assert [text.count(piece) for piece in ("Ink", "3.50", "152.50", "DE02", "Thanks")] == [count, 1, 1, 1, 1]


def test_the_appliance_converts_or_says_why_not(tmp_path):
    assert convert(tmp_path, UBL) == {"result": {"paths": [str(tmp_path / "rendition.pdf")]}}
    assert convert(tmp_path, "<catalogue/>")["error"]["kind"] == "input"


def test_endless_notes_are_refused(tmp_path):
    with pytest.raises(Failure, match="50,000 lines"):
        rendered(tmp_path, changed(UBL, {"<ID>RE": ("<Note>" + "a\n" * 30_000 + "</Note>") * 2 + "<ID>RE"}))
