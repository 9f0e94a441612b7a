"""Small well-formed inputs that reach into each parser."""

import datetime
import io
import json
import zipfile

import openpyxl
from PIL import Image

from tests import scans, standin
from tests.extraction.einvoice.samples import CII, PAGE, UBL
from tests.packing import blank_picture, mail_of, word_file, word_paragraph, zip_of

IBAN = "DE89370400440532013000"
HTML = """<h1>Bill</h1><table><caption>Items</caption><tr><th colspan="2">Name</th><td rowspan="2">1.50</td></tr>
<tr><td>a<br>b</td><td><table><tr><td>c</td><td>2</td></tr></table></td></tr></table><pre>x  y</pre><p hidden>z</p>"""


def _encoded(*texts):
    return [text.encode() for text in texts]


def printed():
    lines = "1.234,56 € (12.00) 5- 1,00,000.50 RM 3,-", "31.12.2026 3rd of März 26 2026年3月4日 20260304 Dec 1, 2026"
    return _encoded(*lines, "twenty-six (26) months, dreißig Tage", f"{IBAN} DE123456789 CHE-116.281.710 MWST", PAGE)


def typed():
    return _encoded("1.234,56", "12.50 + 3,20", "31.12.2026", "4 March 26", "six years", "eur", IBAN, "19 %")


def einvoices():
    return _encoded(CII, UBL)


def mails():
    html = mail_of(html=HTML, embedded={"logo": blank_picture(4, 4)}, subject="Grüße")
    nested = mail_of("Total 1,50 €", {"é.zip": zip_of({"a": b"x"}), "m": mail_of(attachments={"a.xml": b"<a/>"})})
    for number, part in enumerate(part for mail in (html, nested) for part in mail.walk() if part.is_multipart()):
        if part.get_content_maintype() == "multipart":
            part.set_boundary(f"boundary{number}")  # Otherwise it is random.
    return [html.as_bytes(), nested.as_bytes()]


def zips():
    return [zip_of({"a.xml": b"<a>1</a>", "b.zip": zip_of({"c": b"x"}), "m.eml": mails()[1], "d/": b""})]


def _workbook(rows):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        workbook.active.append(row)
    workbook.active["A2"].number_format, workbook.active["D2"].number_format = "00000", '#,##0.00 "€";(0%)'
    workbook.active.column_dimensions["F"].hidden, workbook.active.oddHeader.left.text = True, "Head"
    workbook.active.merge_cells("G1:H1")
    workbook.save(content)
    with zipfile.ZipFile(content) as packed:
        return zip_of({name: packed.read(name) for name in packed.namelist() if not name.startswith("docProps")})


def supplier_lists():
    rows = [["Creditor number", "IBAN", "Name", "VAT id"], [70001, IBAN, "Mühle KG", -1.5, datetime.date(2026, 3, 4)]]
    return [
        _workbook(rows),
        *_encoded(f'Kreditor;IBAN;Name;EU-Land;UStID\n7,00;"{IBAN} / {IBAN}";Mühle;DE;123456789\n'),
    ]


def office_files():
    cells = f'<w:tc><w:tcPr><w:gridSpan w:val="2"/></w:tcPr>{word_paragraph("1,50")}</w:tc>' * 2
    body = f'{word_paragraph("Total 5")}<w:p><blip r:embed="p"/></w:p><w:tbl><w:tr>{cells}</w:tr></w:tbl>'
    cell = '<table-cell number-columns-repeated="2" number-columns-spanned="2"><p>a<tab/>1</p></table-cell>'
    table = f'<table><table-row number-rows-repeated="2">{cell}{cell}</table-row></table>'
    members = {
        "content.xml": f"<d><body><h>Bill</h>{table}</body></d>",
        "styles.xml": "<s><footer><p>f</p></footer></s>",
    }
    open_text = zip_of({"mimetype": "application/vnd.oasis.opendocument.text", **members})
    return [word_file(body, "foot", blank_picture(500, 500)), open_text, supplier_lists()[0], mails()[0]]


def tiffs():
    def tiff(mode, **options):
        pages, content = [Image.new(mode, (16, 12), shade) for shade in (0, 1)], io.BytesIO()
        pages[0].save(content, "TIFF", save_all=True, append_images=pages[1:], dpi=(204, 98), **options)
        return content.getvalue()

    return [tiff("1", compression="group4"), tiff("L"), tiff("I;16", big_tiff=True), tiff("P", compression="tiff_lzw")]


def heads():
    others = b"%PDF-1.7\n", b"<!-- a --> <a b='c'>", b"\0\0\0\x18ftypmif1\0\0\0\0heic", "<?xml ?>".encode("utf-16")
    return [*others, *mails(), *tiffs()[:1]]


def ocr_answers():
    def answer(prompt):
        return standin.in_notation({"messages": [{"role": "user", "content": prompt}]}, [scans.blocks()[:3]])

    otsl = "<otsl><loc_50><loc_100><loc_450><loc_200><ched>a<lcel><nl><fcel>b c<fcel>1.50<nl></otsl></doctag>"
    table = f"<|det|>table [100, 200, 900, 400]<|/det|>{HTML}"
    return _encoded(answer("docling").replace("</doctag>", otsl), answer("Spotting"), answer("parsing") + table)


def completions():
    choice = {"message": {"content": "text"}, "finish_reason": "stop"}
    models = {"data": [{"id": "m", "owned_by": "vllm", "max_model_len": 8192, "meta": {"n_ctx": 4096}}]}
    loaded = {"models": [{"name": "m", "context_length": 4096}], "data": [{"id": "m"}]}
    chat = {"model": "m", "choices": [choice], "usage": {"total_tokens": 9}, "tokens": [1, 2]}
    return _encoded(json.dumps(chat | models), json.dumps(chat | loaded))


def forms(json_schema):
    rows = [{"quantity": "2", "amount": "100.00", "description": "Desk"}] * 2
    given = {"gross_total": ("172,50", "172.50"), "issue_date": ("04.03.2026", "2026-03-04"), "iban": IBAN}
    reply = standin.form(**given, currency=("€", "EUR"), seller_name="Mühle", line_items=rows)
    return _encoded(reply({"response_format": {"json_schema": {"schema": json_schema}}}))


def truths():
    fields = {"gross_total": 1.5, "issue_date": "2026-03-04", "line_items": [{"amount": "2"}], "iban": None}
    return _encoded(json.dumps({"file": "truth.jsonl", "schema": "invoice", "group": "g", "fields": fields}) + "\n")
