import re
from collections import defaultdict
from decimal import Decimal
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from documents.appliances.results import PageReading, Word
from extraction.builtin.tables import read_rows
from extraction.builtin.tables.cells import Columns
from extraction.parsing import conventions_of, squash
from extraction.training.generator import generate
from prompts.catalog import BUILT_IN, SchemaError, load_schema

INVOICE = load_schema(BUILT_IN / "invoice")


def page(text):
    """A page as a typewriter would set it."""
    words = [
        Word(word[0], (0.04 + word.start() / 100, 0.05 + row / 70, 0.04 + word.end() / 100, 0.061 + row / 70))
        for row, line in enumerate(dedent(text).split("\n"))
        for word in re.finditer(r"\S+", line)
    ]
    return PageReading(status="ok", source="text_layer", words=words)


def findings(*texts, field="line_items", schema=INVOICE, **totals):
    pages = [page(text) for text in texts]
    return read_rows(schema.fields[field], schema, pages, conventions_of(pages), totals)


def as_rows(cells, spec):
    found = defaultdict(lambda: dict.fromkeys(name for name, column in spec.columns.items() if column.blocking))
    for cell in (cell for cell in cells if spec.columns[cell.column].blocking):
        found[cell.row][cell.column] = cell.value
    return [tuple(found[row].values()) for row in range(len(found))]


def rows(*texts, field="line_items", schema=INVOICE, **totals):
    return as_rows(findings(*texts, field=field, schema=schema, **totals), schema.fields[field])


PLAIN = """
    Pos  Description                     Qty    Unit price     Amount
    1    Oak desk with a drawer on         2        420.00     840.00
         each side
    2    Total care kit                    3         10.00      30.00
                                             Subtotal          870.00
                                             VAT 20%           174.00
                                             Total           1,044.00
"""
PLAIN_ROWS = [
    ("Oak desk with a drawer on each side", "2", "420.00", "840.00"),
    ("Total care kit", "3", "10.00", "30.00"),
]


@pytest.mark.parametrize("totals", [{}, {"net_total": "870.00"}, {"net_total": "174.00", "gross_total": "9.99"}])
def test_rows_are_read_whatever_was_taken_for_the_totals(totals):
    assert rows(PLAIN, **totals) == PLAIN_ROWS


def test_a_cell_says_where_it_stands():
    cell = next(cell for cell in findings("Terms", PLAIN) if cell.place == ("line_items", 1, "amount"))
    assert (cell.quote, cell.page) == ("30.00", 2)
    assert cell.box == next(word.box for word in page(PLAIN).words if word.text == "30.00")


def test_only_a_list_that_adds_up_is_probable_enough_to_accept():
    def probabilities(text):
        return [cell.signals["probability"] for cell in findings(text, net_total="870.00")]

    assert min(probabilities(PLAIN)) >= 0.95
    assert max(probabilities(PLAIN.replace("840.00", "340.00"))) <= 0.9


def test_a_misread_factor_is_doubted_although_the_list_adds_up():
    cells = {cell.place: cell for cell in findings(PLAIN.replace("420.00", "426.00"), net_total="870.00")}
    assert cells["line_items", 0, "unit_price"].signals["probability"] <= 0.9


@pytest.mark.parametrize(("source", "expected"), [("ocr", [("2", True)]), ("text_layer", [])])
def test_a_count_that_ocr_missed_is_derived(source, expected):
    pages = [page(PLAIN.replace("  2        420", "           420")).model_copy(update={"source": source})]
    cells = read_rows(INVOICE.fields["line_items"], INVOICE, pages, conventions_of(pages), {})
    assert [(cell.value, cell.derived) for cell in cells if cell.place == ("line_items", 0, "quantity")] == expected


def test_a_table_without_a_header_is_read_by_its_arithmetic():
    assert rows(re.sub("Pos .*", "", PLAIN)) == PLAIN_ROWS


def test_a_second_copy_adds_no_rows():
    assert rows(PLAIN, PLAIN, net_total="870.00") == PLAIN_ROWS
    assert rows(PLAIN, PLAIN) == PLAIN_ROWS


@pytest.mark.parametrize("carry", ["Übertrag", "Zwischensumme", "Przeniesienie"])
def test_a_carried_sum_is_no_row(carry):
    first = f"""
        Bezeichnung                          Betrag
        Wartung                            1.200,00
        Anfahrt                               45,50
                           {carry:<16}1.245,50

        Telefon 0221 4711                      4712
    """
    second = f"""
                           {carry:<16}1.245,50
        Ersatzteil                            99,00
                           Summe netto     1.344,50
    """
    assert [(row[0], row[3]) for row in rows(first, second, net_total="1344.50")] == [
        ("Wartung", "1200.00"),
        ("Anfahrt", "45.50"),
        ("Ersatzteil", "99.00"),
    ]


def test_an_item_that_costs_as_much_as_those_before_it_is_no_sum():
    text = """
        Description           Amount
        Design                 50.00
        Hosting                50.00
        Support               100.00
                   Total      200.00
    """
    assert [row[0] for row in rows(text, gross_total="200.00")] == ["Design", "Hosting", "Support"]


def test_arithmetic_settles_how_a_number_is_grouped():
    text = """
        Désignation            Qté Prix      Montant
        Licence                  2 500,00   1 000,00
        Câble                1.500   2,00       3,00
        Total HT                            1 003,00
    """
    assert rows(text) == [("Licence", "2", "500.00", "1000.00"), ("Câble", "1.500", "2.00", "3.00")]


def test_brackets_make_a_count_negative():
    text = "Description        Qty      Price     Amount\nReturned lamp       (3)      7.00    (21.00)"
    assert rows(text) == [("Returned lamp", "-3", "7.00", "-21.00")]


def test_discounts_sections_and_unused_rows():
    text = """
        Qty   Description              Price    Disc.       Total
          4   Chair                   100.00      10%      360.00
          1   Lamp                     40.00                40.00
                                      Subtotal             400.00
         10   Assembly                  5.00                50.00
              Voucher                                      -20.00
                                                             0.00
                                      Net total            430.00
    """
    assert rows(text, net_total="430.00") == [
        ("Chair", "4", "100.00", "360.00"),
        ("Lamp", "1", "40.00", "40.00"),
        ("Assembly", "10", "5.00", "50.00"),
        ("Voucher", None, None, "-20.00"),
    ]


@pytest.mark.parametrize("order", [(0, 1, 2, 3), (1, 0, 3, 2)], ids=["above", "below"])
def test_a_description_on_a_line_of_its_own(order):
    lines = [
        "          Hex bolts, zinc plated, in boxes of two hundred",
        "A-17                               3       7.00      21.00",
        "          Washers",
        "B-20                               5       2.00      10.00",
    ]
    text = "\n".join(["Code      Description            Qty      Price     Amount", *(lines[at] for at in order)])
    assert [row[0] for row in rows(text)] == ["Hex bolts, zinc plated, in boxes of two hundred", "Washers"]


def test_the_column_that_adds_up_is_the_amount():
    text = """
        Particulars      Boxes    Pcs    Rate     Assessed     Levy Amt
        Soap                 1    120    3.00       360.00        18.00
        Tea                  1     50   10.00       500.00        60.00
    """
    assert [row[3] for row in rows(text, net_total="860.00")] == ["360.00", "500.00"]


@pytest.mark.parametrize("text", ["", "Dear customer,\nthe price and quantity of 2 items changed.", "Total   12.00"])
def test_a_page_without_a_table_has_no_rows(text):
    assert rows(text, gross_total="12.00") == []


ODD_WORDS = st.builds(
    lambda text, column, row, width: Word(text, (column / 6, row / 50, column / 6 + width, row / 50 + width / 5)),
    st.sampled_from(["", "Qty", "Price", "Amount", "Total", "VAT", "2", "0", "3.50", "7.00", "19%", "€", "#", "1 000"]),
    st.integers(0, 5),
    st.integers(0, 5),
    st.sampled_from([0, 0.06]),
)


@given(st.lists(ODD_WORDS, min_size=8, max_size=40), st.sampled_from(["line_items", "tax_lines"]))
def test_any_words_give_whole_rows_with_a_place_for_each_cell(words, field):
    pages = [PageReading(status="ok", words=words)]
    cells = read_rows(INVOICE.fields[field], INVOICE, pages, conventions_of(pages), {"net_total": "7.00"})
    numbers = {cell.row for cell in cells}
    assert numbers == set(range(len(numbers)))
    assert len({cell.place for cell in cells}) == len(cells)
    assert all(cell.quote and cell.box and cell.page == 1 for cell in cells)


def test_work_grows_in_step_with_the_pages(monkeypatch):
    reads, read = [], Columns.read
    monkeypatch.setattr(Columns, "read", lambda *arguments: reads.append(1) or read(*arguments))
    counts = []
    for pages in (20, 40):
        reads.clear()
        texts = [PLAIN.replace("840.00", f"{840 + number}.00") for number in range(pages)]
        assert rows(*texts)
        counts.append(len(reads))
    assert counts[1] < 2.3 * counts[0]


@pytest.mark.parametrize(
    ("text", "totals", "expected"),
    [
        (PLAIN, ("870.00", "174.00"), [("20", "870.00", "174.00", "standard")]),
        (PLAIN.replace("20%", "   "), ("870.00", "174.00"), [("20", "870.00", "174.00", "standard")]),
        (
            "Netto      MwSt. %     Steuer\n200,00           7      14,00\n 50,00          19       9,50",
            ("250.00", "23.50"),
            [("7", "200.00", "14.00", "standard"), ("19", "50.00", "9.50", "standard")],
        ),
        (
            "Remise 10% sur 300,00     30,00\nTVA 20% sur 270,00        54,00",
            ("270.00", None),
            [("20", "270.00", "54.00", "standard")],
        ),
        (
            "Taxable value     1,000.00\nCGST @ 9%            90.00\nSGST @ 9%            90.00",
            ("1000.00", "180.00"),
            [("18", "1000.00", "180.00", "standard")],
        ),
        (
            "Summe netto     500,00\nSteuerschuldnerschaft des Leistungsempfängers",
            ("500.00", None),
            [("0", "500.00", "0.00", "reverse_charge")],
        ),
        (
            "Net      500.00\nVAT 0%     0.00\nIntra-Community supply, exempt from VAT",
            ("500.00", "0.00"),
            [("0", "500.00", "0.00", "intra_eu")],
        ),
        ("Total     500.00", ("500.00", None), []),
    ],
)
def test_tax_lines(text, totals, expected):
    known = {name: value for name, value in zip(("net_total", "tax_total"), totals, strict=True) if value}
    assert rows(text, field="tax_lines", **known) == expected


def test_a_rate_that_is_not_printed_is_marked_as_derived():
    cells = findings(PLAIN.replace("20%", "   "), field="tax_lines", net_total="870.00", tax_total="174.00")
    assert {cell.column for cell in cells if cell.derived} == {"rate", "category"}


def own_schema(folder, columns, settings=None):
    folder = folder / "order"
    folder.mkdir()
    (folder / "prompt.md").write_text("An order.")
    (folder / "schema.py").write_text(
        "from pydantic import BaseModel\nfrom prompts.fields import *\nclass Line(BaseModel):\n"
        + "".join(f"    {name}: {kind} | None = None\n" for name, kind in columns.items())
        + "class Order(BaseModel):\n    total: Amount | None = None\n    lines: list[Line] = []\n"
    )
    if settings:
        (folder / "columns.toml").write_text(settings)
    return load_schema(folder)


def test_own_rows_are_read_from_their_names_and_kinds(tmp_path):
    columns = {"part_number": "Identifier", "item": "str", "needed_by": "Date"}
    schema = own_schema(tmp_path, columns | {"units": "Number", "cost": "Amount", "line_total": "Amount"})
    text = """
        Part number    Description       Needed by       Qty      Price      Total
        AX-100         Bearing, sealed   2026-03-20        4       2.50      10.00
        77120          Shaft             2026-04-01        2      30.00      60.00
                                                              Total          70.00
    """
    assert rows(text, field="lines", schema=schema, total="70.00") == [
        ("AX-100", "Bearing, sealed", "2026-03-20", "4", "2.50", "10.00"),
        ("77120", "Shaft", "2026-04-01", "2", "30.00", "60.00"),
    ]


def test_own_rows_with_counts_and_no_money(tmp_path):
    schema = own_schema(tmp_path, {"item": "str", "ordered": "Number", "delivered": "Number"})
    text = """
        Item                 Ordered      Delivered
        Bearing                   10              8
        Shaft                      2              2
        Seal                       8             10
    """
    expected = [("Bearing", "10", "8"), ("Shaft", "2", "2"), ("Seal", "8", "10")]
    assert rows(text, field="lines", schema=schema) == expected


def test_own_rows_of_text_with_labels_of_their_own(tmp_path):
    schema = own_schema(tmp_path, {"name": "Name", "role": "str"}, '[lines.labels]\nname = "teilnehmer"\nrole = "amt"')
    text = "Teilnehmer      Amt\nAda Brandt      Vorsitz\nJon Weiss       Kasse" + "\n" * 6 + "Bonn            heute"
    assert rows(text, field="lines", schema=schema) == [("Ada Brandt", "Vorsitz"), ("Jon Weiss", "Kasse")]


@pytest.mark.parametrize(
    ("settings", "cause"), [('[lines.labels]\ncolour = "farbe"', "colour"), ("[lines]\nlable = 1", "lable"), ("[", "")]
)
def test_a_faulty_columns_file_is_named(tmp_path, settings, cause):
    with pytest.raises(SchemaError, match=rf"(?s)columns\.toml.*{cause}"):
        rows(PLAIN, field="lines", schema=own_schema(tmp_path, {"item": "str"}, settings))


def test_generated_invoices_are_read():
    right = wanted = 0
    for seed in range(80):
        sample = generate("invoice", seed, scanned=False)
        spec, totals = (
            INVOICE.fields["line_items"],
            {name: sample.fields[name] for name in ("net_total", "gross_total")},
        )
        found = as_rows(read_rows(spec, INVOICE, sample.pages, conventions_of(sample.pages), totals), spec)
        wanted += max(len(found), len(sample.fields["line_items"]))
        for (text, *numbers), truth in zip(found, sample.fields["line_items"], strict=False):
            name, *figures = list(truth.values())[:4]
            same = all(a == b or (a and b and Decimal(a) == Decimal(b)) for a, b in zip(numbers, figures, strict=True))
            right += same and squash(name) in squash(text or "")
    assert right / wanted > 0.93


def test_a_description_that_has_swallowed_a_price_is_not_sure():
    text = """
        Description                     VAT      Amount
        Room on the first night
        1 @ 59.50
        Lodging                        7.00       59.50
        Room on the second night
        1 @ 63.50
        Lodging                        7.00       63.50
                                 Total           123.00
    """
    swallowed = [cell for cell in findings(text, gross_total="123.00") if "@" in (cell.quote or "")]
    assert swallowed
    assert max(cell.signals["probability"] for cell in swallowed) < 0.9


def test_codes_under_a_heading_that_ocr_bent_are_offered_and_doubted():
    sheet = page("""
        Ar.-Nr.     Bezeichnung        Menge    Einzelpreis     Betrag
        95-2804     Schraube verzinkt      1         228,20     228,20
        52-2752     Dichtring Viton        5          14,23      71,15
        """)
    words = [word._replace(confidence=0.68 if word.text == "Ar.-Nr." else 0.999) for word in sheet.words]
    pages = [sheet.model_copy(update={"words": words, "source": "ocr"})]
    cells = read_rows(
        INVOICE.fields["line_items"], INVOICE, pages, conventions_of(pages), {"net_total": Decimal("299.35")}
    )
    codes = [cell for cell in cells if cell.column == "article_number"]
    assert [cell.value for cell in codes] == ["95-2804", "52-2752"]
    assert all(cell.signals["probability"] < 0.9 for cell in codes)
