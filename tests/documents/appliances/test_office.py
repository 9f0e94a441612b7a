import datetime
import io
import socket

import openpyxl
import pymupdf
import pytest

from documents.appliances import direct
from documents.appliances.office import Office
from documents.appliances.protocol import Failure, Request
from documents.appliances.renditions.number_formats import shown
from tests.packing import blank_picture, mail_of, word_file, word_paragraph, zip_of


@pytest.fixture
def rendition(tmp_path):
    def convert(content):
        (tmp_path / "original").write_bytes(content)
        request = Request(paths=[tmp_path / "original"], options={"action": "convert", "folder": str(tmp_path)})
        return pymupdf.open(Office()(request).paths[0])

    return convert


def lines_of(pdf):
    return [" ".join(line.split()) for page in pdf for line in page.get_text(sort=True).splitlines() if line.strip()]


def test_word_shows_tables_text_boxes_footers_and_scans_but_nothing_hidden_or_deleted(rendition):
    box = f"<w:txbxContent>{word_paragraph('In a box')}</w:txbxContent>"
    cells = "".join(f"<w:tc>{word_paragraph(text)}</w:tc>" for text in ("Äpfel 苹果", "1.234,50 €"))
    body = f"""<w:p><w:r><w:t>To</w:t></w:r><w:r><w:t>tal</w:t><w:tab/><w:t>5</w:t></w:r>
        <w:del><w:r><w:t>deleted</w:t></w:r></w:del><w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>
        <w:r><w:instrText>PAGE</w:instrText><Choice>{box}</Choice><Fallback>{box}</Fallback></w:r></w:p>
        <w:p><blip r:embed="p"/></w:p><w:tbl><w:tr>{cells}</w:tr></w:tbl>"""
    pdf = rendition(word_file(body, footer="IBAN DE89", picture=blank_picture(800, 1100)))
    assert lines_of(pdf) == ["Total 5", "In a box", "Äpfel 苹果 1.234,50 €", "IBAN DE89"]
    assert [len(page.get_images()) for page in pdf] == [0, 1]


def test_a_long_table_loses_no_row_and_a_wide_one_no_column(rendition):
    workbook, content = openpyxl.Workbook(), io.BytesIO()
    rows = [[f"r{row}c{column}" for column in range(25)] for row in range(130)]
    for row in rows:
        workbook.active.append(row)
    workbook.active.row_dimensions[2].hidden = True
    workbook.create_sheet("Margins").append(["secret"])
    workbook["Margins"].sheet_state = "hidden"
    workbook.save(content)
    assert lines_of(rendition(content.getvalue())) == [" ".join(row) for row in rows[:1] + rows[2:]]


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (1234.5, '#,##0.00\\ "€"', "1,234.50 €"),
        (-1234.5, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00\\ [$€-407]", "-1,234.50 €"),
        (-5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "$(5.00)"),
        (-5, "0.00;[Red]0.00", "-5.00"),
        (2.675, "0.00", "2.68"),
        (0.1 + 0.2, "General", "0.3"),
        (1234, "#,##0", "1234"),
        (0.19, "0%", "19%"),
        (42, '"RE-"00000', "RE-00042"),
        (20260038, "0000-0000", "2026-0038"),
        (2600381, '"F"00"/"000\\.00', "F26/003.81"),
        (38, '"INV;"General', "INV;38"),
        ("A7", '"RE-"@', "RE-A7"),
        (4711, '[<1000]000;"N"0\\ 000', "N4 711"),
        (0.075, "0.0%", "7.5%"),
        (-1200, "#,##0_);(#,##0)", "-1200"),
        (-5, '0.00" (net)"', "-5.00 (net)"),
        (-0.001, "0.00", "0.00"),
        (0, '0.00;-0.00;"-"', "-"),
        (7, ";;;", ""),
        (datetime.datetime(2026, 3, 4), '"RE-"yyyymmdd', "RE-20260304"),
        (datetime.datetime(2026, 3, 1), "mm/yyyy", "03/2026"),
        (1500000, "0.0,,", "1500000"),
        (datetime.datetime(2026, 3, 4), "mm-dd-yy", "2026-03-04"),
    ],
)
def test_a_cell_shows_what_excel_shows(value, number_format, text):
    assert shown(value, number_format) == text


def spreadsheet(rows):
    content = f"<document><body><table>{rows}</table></body></document>"
    return zip_of({"mimetype": "application/vnd.oasis.opendocument.spreadsheet", "content.xml": content})


def test_an_opendocument_sheet_ignores_its_million_empty_rows(rendition):
    row = '<table-row><table-cell number-columns-repeated="2"><p>7,00<s/>€</p></table-cell><table-cell/></table-row>'
    rest = '<table-row number-rows-repeated="1048575"><table-cell number-columns-repeated="16384"/></table-row>'
    assert lines_of(rendition(spreadsheet(row + rest))) == ["7,00 € 7,00 €"]


def test_what_an_opendocument_style_strikes_is_no_word_of_the_page(rendition, tmp_path):
    style = '<style name="T1"><text-properties text-line-through-style="solid"/></style>'
    content = f'<d>{style}<body><p>Total <span style-name="T1">17.00</span> 12.00</p></body></d>'
    rendition(zip_of({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content}))
    (reading,) = direct.read_file(tmp_path / "rendition.pdf")
    assert [word.text for word in reading.words] == ["Total", "12.00"]
    assert [(mark.kind, mark.text) for mark in reading.marks] == [("struck", "17.00")]


def test_superscript_cents_stay_cents(rendition, tmp_path):
    raised = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>20</w:t></w:r>'
    mail = mail_of(html="Total 1.476<sup>20</sup>").as_bytes()
    for content in (word_file(f"<w:p><w:r><w:t>Total 1.476</w:t></w:r>{raised}</w:p>"), mail):
        rendition(content).close()
        assert direct.read_file(tmp_path / "rendition.pdf")[0].markdown.endswith("Total 1.476,20")


def test_small_files_that_describe_huge_tables_are_refused(rendition):
    cell = '<table-cell number-columns-repeated="999"><p>x</p></table-cell>'
    sheet = '<worksheet><mergeCell ref="A1:XFD1048576"/></worksheet>'
    workbook = zip_of({"[Content_Types].xml": "", "xl/workbook.xml": "", "xl/sheet.xml": sheet})
    for content in (spreadsheet(f'<table-row number-rows-repeated="999">{cell * 2}</table-row>'), workbook):
        with pytest.raises(Failure, match="500,000 table cells"):
            rendition(content)


def test_millions_of_tags_are_refused_unparsed(rendition):
    with pytest.raises(Failure, match="2,000,000 tags"):
        rendition(word_file("<w:p/>" * 2_000_000))


def test_html_keeps_its_rows_and_fetches_nothing(rendition, tmp_path):
    (tmp_path / "local.txt").write_text("local")
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/"
        html = f"""<link rel="stylesheet" href="{url}"><style>@import "{url}";</style><img src="{url}">
            <iframe src="{(tmp_path / "local.txt").as_uri()}"></iframe><div style="display: none">preview</div>
            <table><tr><td><h1>Receipt</h1><table><tr><td>Fare</td><td>&euro;<b>12</b>.50</td></tr></table></td>
            <td>Thanks<br>&lt;b&gt;</td></tr></table>"""
        assert lines_of(rendition(mail_of(html=html).as_bytes()))[3:] == ["Receipt", "Fare €12.50", "Thanks", "<b>"]
        doctype = f'<!DOCTYPE d SYSTEM "{url}" [<!ENTITY e SYSTEM "{(tmp_path / "local.txt").as_uri()}">]>'
        content = f"{doctype}<d><body><p>Text&e;</p></body></d>"
        package = zip_of({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": content})
        assert lines_of(rendition(package)) == ["Text"]
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
