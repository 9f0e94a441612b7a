"""Each model's notation, on replies in its documented format, and the guards that all share."""

import json
import os
import subprocess
import sys
from hashlib import sha256

import numpy as np
import pytest
from PIL import Image

from documents.appliances.granite_docling import GraniteDocling
from documents.appliances.paddleocr_vl import PaddleOcrVl
from documents.appliances.protocol import Failure, Request
from documents.appliances.served import guards, tables
from documents.appliances.unlimited_ocr import UnlimitedOcr
from tests import scans
from tests.standin import TOO_LONG, Says, images_of, in_notation, ocr, text_of

READERS = [GraniteDocling, PaddleOcrVl, UnlimitedOcr]
TABLE = "| Description | Qty | Amount |\n| --- | --- | --- |\n| Widgets | 2 | 25.00 |\n| Steel brackets | 5 | 14.50 |"
DOCTAGS = """<doctag><section_header_level_1><loc_41><loc_30><loc_175><loc_45>Invoice INV-0042</section_header_level_1>
<otsl><loc_40><loc_128><loc_460><loc_170><ched>Description<ched>Qty<ched>Amount<nl><fcel>Widgets<fcel>2<fcel>25.00<nl>\
<fcel>Steel brackets<fcel>5<fcel>14.50<nl></otsl>
<picture><loc_400><loc_10><loc_480><loc_50><logo></picture>
<unordered_list><list_item><loc_40><loc_195><loc_140><loc_235>Net total: 39.50 VAT: 7.90 Total due: 47.40 EUR\
</list_item></unordered_list>
<page_footer><loc_41><loc_469><loc_180><loc_477>IBAN DE89 3704 0044 0532 0130 00</page_footer>
</doctag><|end_of_text|>"""
DETECTIONS = """<|det|>title [82, 60, 350, 90]<|/det|>Invoice INV-0042
<|ref|>table<|/ref|><|det|>[[80, 256, 920, 340]]<|/det|><table><tr><td>Description</td><td>Qty</td><td>Amount</td></tr>\
<tr><td>Widgets</td><td>2</td><td>25.00</td></tr><tr><td>Steel<br>brackets</td><td>5</td><td>14.50</td></tr></table>
<|det|>image [800, 20, 960, 100]<|/det|>
<|det|>text [80, 390, 280, 470]<|/det|>Net total: 39.50 VAT: 7.90 Total due: 47.40 EUR
<|det|>footer [82, 938, 360, 954]<|/det|>IBAN DE89 3704 0044 0532 0130 00<｜end▁of▁sentence｜>"""


def read(reader, server, *paths, **settings):
    return reader({"urls": [server.url], **settings})(Request(paths=paths, options={"cache_salt": "salt"}))


def failure(*arguments, **settings):
    with pytest.raises(Failure) as raised:
        read(*arguments, **settings)
    return raised.value


@pytest.mark.parametrize(
    ("reader", "reply"), [(GraniteDocling, DOCTAGS), (UnlimitedOcr, DETECTIONS), (PaddleOcrVl, ocr(*scans.blocks()))]
)
def test_a_page_has_its_heading_table_footer_and_each_word_in_its_place(reader, reply, server, tmp_path):
    truth = scans.scan(tmp_path / "page.png")
    server.script(reply)
    answer = read(reader, server, tmp_path / "page.png")
    [page] = answer.pages
    assert (answer.model, page.status) == ("stand-in", "ok")
    assert "# Invoice INV-0042\n" in page.markdown
    assert TABLE in page.markdown
    assert page.markdown.endswith("IBAN DE89 3704 0044 0532 0130 00")
    assert len(page.words) >= 28
    for text, (left, top, right, bottom), confidence in page.words:
        x, y = (left + right) / 2, (top + bottom) / 2
        assert any(text == true and box[0] < x < box[2] and box[1] < y < box[3] for true, box in truth), text
        assert confidence is None
    assert server.requests[0].items() >= {"skip_special_tokens": False, "temperature": 0}.items()
    assert server.requests[0]["cache_salt"] == sha256(b"salt").hexdigest()


def test_paddle_may_wrap_text_and_corners(server, tmp_path):
    scans.scan(invoice := tmp_path / "heading.png", scans.INVOICE[:1])
    corners = "".join(f"<|LOC_{n}|>" for n in (82, 60, 350, 62, 350, 90, 82, 88))
    server.script(f"<|TEXT_START|>Invoice INV-0042<|TEXT_END|><|LOC_BEGIN|>{corners}<|LOC_END|></s>")
    assert read(PaddleOcrVl, server, invoice).pages[0].markdown == "Invoice INV-0042"


def test_paddle_doubles_a_small_image(server, tmp_path):
    scans.scan(tmp_path / "small.png", dpi=72)
    read(PaddleOcrVl, server, tmp_path / "small.png")
    assert images_of(server.requests[0])[0].size == (1190, 1684)


@pytest.mark.parametrize("reader", READERS)
@pytest.mark.parametrize(
    ("reply", "kind", "cause"),
    [
        (lambda body: Says(ocr(*scans.blocks())(body), "length"), "output", "cut off"),
        (Says("", "repetition"), "output", "loop"),
        (ocr(*[("Thank you for your order", (0, n / 100, 1, 0.5)) for n in range(20)]), "output", "loop"),
        (ocr(*scans.blocks(), ("Pay 990.00 now", (0.1, 0.6, 0.5, 0.62))), "output", "where the page has none"),
        ("Description Qty Amount Widgets225.00", "output", "notation"),
        (ocr(), "output", "left out"),
        (ocr(("", (0, 0, 1, 1))), "output", "left out"),
        (ocr(*scans.blocks()[:1]), "output", "left out"),
        (TOO_LONG, "too_long", "context"),
    ],
)
def test_a_bad_answer_is_no_reading(reader, reply, kind, cause, server, invoice):
    server.script(reply)
    raised = failure(reader, server, invoice)
    assert raised.kind == kind
    assert cause in raised.message


def test_a_blank_page_is_not_sent_and_keeps_its_place(server, invoice, tmp_path):
    Image.new("RGBA", (600, 800)).save(tmp_path / "blank.png")
    pages = read(UnlimitedOcr, server, invoice, tmp_path / "blank.png", invoice, max_pages=3).pages
    assert [page.status for page in pages] == ["ok", "blank", "ok"]
    [request] = server.requests
    assert (text_of(request), request["vllm_xargs"]["window_size"]) == ("<image><image>Multi page parsing.", 1024)


def test_text_for_a_dusty_blank_scan_is_invented(server, tmp_path):
    paper = np.random.default_rng(1).normal(235, 4, (1754, 1240)).astype(np.uint8)
    paper[300:306, 200:206] = paper[900:905, 700:707] = 40
    Image.fromarray(paper).save(tmp_path / "dusty.bmp")
    server.script(ocr("The committee met on Tuesday to discuss the annual report."), ocr())
    assert failure(GraniteDocling, server, tmp_path / "dusty.bmp").kind == "output"
    assert read(GraniteDocling, server, tmp_path / "dusty.bmp").pages[0].status == "blank"


def test_faded_print_is_not_blank(server, invoice, tmp_path):
    Image.open(invoice).point(lambda grey: 200 + grey // 5).save(tmp_path / "faded.tiff")
    assert "47.40" in read(GraniteDocling, server, tmp_path / "faded.tiff").pages[0].markdown


@pytest.mark.parametrize("count", [2, 4])
def test_a_wrong_page_count_is_caught(count, server, invoice):
    server.script(lambda body: in_notation(body, [scans.blocks()] * count))
    assert f"{count} pages for 3" in failure(UnlimitedOcr, server, *[invoice] * 3, max_pages=3).message


@pytest.mark.parametrize(
    ("reader", "context", "settings", "pages"),
    [
        (UnlimitedOcr, 32768, {}, 1),
        (UnlimitedOcr, 32768, {"max_pages": 99}, 22),
        (UnlimitedOcr, 8192, {"max_pages": 99}, 5),
        (GraniteDocling, 32768, {"max_pages": 99}, 1),
    ],
)
def test_max_pages_fits_the_servers_context(reader, context, settings, pages, server):
    server.context = context
    assert reader({"urls": [server.url], **settings}).hello.max_pages == pages


def test_a_damaged_image_is_bad_input(server, tmp_path):
    (tmp_path / "page.png").write_bytes(b"\x89PNG nothing")
    assert failure(GraniteDocling, server, tmp_path / "page.png").kind == "input"


def test_real_repetition_is_no_loop():
    assert not guards.loops("Coffee 2.50 " * 11 + "IBAN DE00 0000 0000 0000 0000 00" + "." * 500)
    assert guards.loops("Total " + "0" * 300)


def test_merged_cells_keep_the_columns_in_line():
    expected = [["a", "b", ""], ["", "c", "d & e"]]
    html = '<table><tr><th rowspan="2">a</th><td colspan="2">b</td></tr><tr><td>c</td><td>d &amp; e</td></tr></table>'
    assert tables.from_html(html) == expected
    assert tables.from_otsl("<fcel>a<fcel>b<lcel><nl><ucel><fcel>c<fcel>d & e<nl>") == expected


def test_as_a_command_it_passes_by_a_proxy(server, invoice):
    with type(server)() as proxy:
        proxy.answer = lambda *_: (502, {})
        address = proxy.url.removesuffix("/v1")
        variables = {"APPLIANCE_SETTINGS": json.dumps({"urls": [server.url]}), "http_proxy": address, "no_proxy": ""}
        command = [sys.executable, "-P", "-m", "documents.appliances.granite_docling", invoice]
        printed = subprocess.check_output(command, env=os.environ | variables)
    assert "47.40" in json.loads(printed)["result"]["pages"][0]["markdown"]
