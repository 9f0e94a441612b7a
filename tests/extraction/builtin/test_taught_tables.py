"""Corrected tables teach their layout. The corrections have values and no boxes, as a program's have."""

from collections import defaultdict

import pytest

from extraction.acceptance.confidence import DEFAULT_TOLERANCE, TOLERANCES
from extraction.builtin.tables import read_rows
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.builtin.tables.learning import learn_table
from extraction.findings import Finding
from extraction.parsing import conventions_of
from prompts.catalog import load_schema
from tests.extraction.builtin.test_tables import INVOICE, page


def schema_with(folder, **columns):
    lines = "".join(f"    {name}: {kind} | None = None\n" for name, kind in columns.items())
    (folder := folder / "listing").mkdir()
    (folder / "prompt.md").write_text("A list.")
    (folder / "schema.py").write_text(
        "from pydantic import BaseModel\nfrom prompts.fields import *\n"
        f"class Line(BaseModel):\n{lines}"
        "class Listing(BaseModel):\n    before: Amount | None = None\n    after: Amount | None = None\n"
        "    line_items: list[Line] = []\n"
    )
    return load_schema(folder)


def lesson(schema, text, columns, *rows):
    pages, spec = [page(text)], schema.fields["line_items"]
    cells = [
        Finding(field="line_items", row=number, column=column, value=value)
        for number, row in enumerate(rows)
        for column, value in zip(columns.split(), row, strict=True)
    ]
    known = learn_table(spec, schema, pages, conventions_of(pages), cells)
    return known and TableKnowledge.model_validate_json(known.model_dump_json())


def is_sure(kind, cell):
    return not cell.doubt and 1 - cell.signals["probability"] <= TOLERANCES.get(kind, DEFAULT_TOLERANCE)


def read(schema, taught, *texts, **totals):
    """The rows' values in the schema's order, and whether the whole table would be accepted."""
    pages, spec = [page(text) for text in texts], schema.fields["line_items"]
    cells, rows = read_rows(spec, schema, pages, conventions_of(pages), totals, taught), defaultdict(dict)
    for cell in cells:
        rows[cell.row][cell.column] = cell.value
    is_accepted = all(is_sure(spec.columns[cell.column].kind, cell) for cell in cells)
    return [tuple(row[name] for name in spec.columns if name in row) for row in rows.values()], is_accepted


FREIGHT = """
    Posten                    Kz      frei    pflichtig
    Seefracht                  0  2.140,00
    Nachlauf Hamburg -        19                 940,00
    Waiblingen
    Zoll                       A    187,42
    Beides                        2.327,42       940,00
"""
FREIGHT_ROWS = [("Seefracht", "2140.00"), ("Nachlauf Hamburg - Waiblingen", "940.00"), ("Zoll", "187.42")]
LATER_FREIGHT = (
    """
      Posten                       Kz      frei    pflichtig
      Lagergeld für drei           19                  60,00
      Tage im Freihafen
      Luftfracht                    0  1.000,00
                         Übertrag      1.000,00        60,00
    """,
    """
      Posten                       Kz      frei    pflichtig
                         Übertrag      1.000,00        60,00
      Zoll                          A     15,50
      Beides                           1.015,50        60,00
    """,
)
LATER_FREIGHT_ROWS = [("Lagergeld für drei Tage im Freihafen", "60.00"), ("Luftfracht", "1000.00"), ("Zoll", "15.50")]


def test_one_table_teaches_columns_wrapped_lines_and_page_breaks():
    assert read(INVOICE, [], *LATER_FREIGHT, net_total="1075.50") != (LATER_FREIGHT_ROWS, True)
    taught = [lesson(INVOICE, FREIGHT, "description amount", *FREIGHT_ROWS)]
    assert read(INVOICE, taught, *LATER_FREIGHT, net_total="1075.50") == (LATER_FREIGHT_ROWS, True)


def test_taught_rows_that_do_not_add_up_are_not_accepted():
    taught = [lesson(INVOICE, FREIGHT, "description amount", *FREIGHT_ROWS)]
    misread = LATER_FREIGHT[0].replace("  60,00\n      Tage", "  80,00\n      Tage")
    assert not read(INVOICE, taught, misread, LATER_FREIGHT[1], net_total="1075.50")[1]


def test_a_lesson_holds_no_cell_and_rows_that_are_not_printed_teach_nothing():
    stored = lesson(INVOICE, FREIGHT, "description amount", *FREIGHT_ROWS).model_dump_json().lower()
    assert not any(word in stored for word in ("seefracht", "waiblingen", "2140"))
    assert lesson(INVOICE, FREIGHT, "description amount", ("Everything", "77.00")) is None


def test_the_details_of_a_line_are_read_on_first_sight():
    text = """
        Pos  Art.-Nr.   Bezeichnung      Menge  ME    Preis   PE   Rabatt   MwSt    Betrag
        1    57-830     Schraube M8       2000  ST    14,80  100            19 %    296,00
        2    5443-12    Fräser D12          10  ST    64,50    1    15 %     7 %    548,25
    """
    assert read(INVOICE, [], text, net_total="844.25") == (
        [
            ("Schraube M8", "2000", "14.80", "296.00", "57-830", "ST", "100", "19"),
            ("Fräser D12", "10", "64.50", "548.25", "5443-12", "ST", "1", "15", "7"),
        ],
        True,
    )


def test_a_payment_in_a_column_of_its_own_is_no_row():
    text = """
        Date        Description            Charges     Credits
        13/03/24    Lodging                 167.27
        13/03/24    Card payment                        172.17
        14/03/24    Tourist tax               4.90
    """
    assert read(INVOICE, [], text, gross_total="172.17") == ([("Lodging", "167.27"), ("Tourist tax", "4.90")], True)


@pytest.fixture
def ledger(tmp_path):
    return schema_with(tmp_path, day="Date", text="str", change="Amount")


def test_marks_give_signs_and_dates_get_their_year_across_new_year(ledger):
    def statement(date, first, second, closing):
        return f"""
            Stand vom {date}
            Tag      Was                       Wieviel
                     Vorher                 1.000,00 H
            {first}   Miete                    400,00 S
            {second}   Erstattung                25,10 H
                     Nachher                  {closing} H
        """

    rows = ("2026-11-13", "Miete", "-400.00"), ("2026-11-14", "Erstattung", "25.10")
    taught = [lesson(ledger, statement("16.11.2026", "13.11.", "14.11.", "625,10"), "day text change", *rows)]
    later = [("2026-12-30", "Miete", "-400.00"), ("2027-01-02", "Erstattung", "25.10")]
    assert read(ledger, taught, statement("04.01.2027", "30.12.", "02.01.", "625,10")) == (later, True)
    assert read(ledger, taught, statement("04.01.2027", "30.12.", "02.01.", "725,10")) == (later, False)


SIDES = """
    Printed on 20 March 2026
    Day       What                 Taken      Given       Left
              Earlier                                   900.00
    02 Mar    Rent                400.00                500.00
    {}
              Now                                       {}
"""


def test_a_credit_column_that_the_example_left_empty_is_found_by_the_balance(ledger):
    example = SIDES.format("05 Mar    Fee                  12.50                487.50", "487.50")
    taught = [
        lesson(ledger, example, "day text change", ("2026-03-02", "Rent", "-400.00"), ("2026-03-05", "Fee", "-12.50"))
    ]
    later = SIDES.format("          Refund                          30.00     530.00", "530.00")
    assert read(ledger, taught, later) == ([("2026-03-02", "Rent", "-400.00"), ("2026-03-02", "Refund", "30.00")], True)


def test_a_running_balance_that_breaks_is_not_accepted(tmp_path):
    schema = schema_with(tmp_path, text="str", debit="Amount", credit="Amount", balance="Amount")
    text = SIDES.format(
        "03 Mar    Refund                          30.00     530.00\n"
        "    05 Mar    Fee                  12.50                517.50",
        "517.50",
    )
    rows = ("Rent", "400.00", None, "500.00"), ("Refund", None, "30.00", "530.00"), ("Fee", "12.50", None, "517.50")
    taught = [lesson(schema, text, "text debit credit balance", *rows)]
    assert read(schema, taught, text) == ([tuple(filter(None, row)) for row in rows], True)
    assert not read(schema, taught, text.replace("530.00", "580.00"))[1]


GOODS = """
    Nr   Teil       Ware               Soll     Ist
    1    A-100      Bolzen 8 mm          {}      20
    2    B-7        Dichtung              5       5

    3 Pakete, 41 kg
"""
DELIVERED = [("A-100", "Bolzen 8 mm", "20"), ("B-7", "Dichtung", "5")]


@pytest.fixture
def goods(tmp_path):
    return schema_with(tmp_path, code="Identifier", text="str", count="Number")


def test_with_nothing_to_add_up_two_lessons_must_agree(goods):
    right = lesson(goods, GOODS.format(30), "code text count", *DELIVERED)
    wrong = lesson(goods, GOODS.format(30), "code text count", ("A-100", "Bolzen 8 mm", "30"), DELIVERED[1])
    later = GOODS.format(45)
    assert read(goods, [right], later) == (DELIVERED, False)
    assert read(goods, [right, right], later) == (DELIVERED, True)
    assert not read(goods, [wrong, right], later)[1]
    assert read(goods, [wrong, right, right], later) == (DELIVERED, True)


def test_columns_that_no_example_told_apart_are_doubted_when_they_differ(goods):
    alike = lesson(goods, GOODS.format(20), "code text count", *DELIVERED)
    assert read(goods, [alike, alike], GOODS.format(20)) == (DELIVERED, True)
    assert not read(goods, [alike, alike], GOODS.format(45))[1]


def test_a_lost_count_or_swapped_columns_are_not_accepted(goods):
    taught = [lesson(goods, GOODS.format(30), "code text count", *DELIVERED)] * 2
    assert not read(goods, taught, GOODS.format(45).replace("5       5", "5        "))[1]
    assert not read(goods, taught, GOODS.format(45).replace("Soll     Ist", " Ist    Soll"))[1]


def test_a_table_without_numbers_is_learned(tmp_path):
    schema = schema_with(tmp_path, person="Name", badge="Identifier", day="Date")
    text = """
        Wer                  Kennung     Wann
        Anna Berg            K-17        03.04.2026
        {:<21}K-209       17.04.2026
    """
    first = ("Anna Berg", "K-17", "2026-04-03")
    taught = [lesson(schema, text.format("Li Wei"), "person badge day", first, ("Li Wei", "K-209", "2026-04-17"))] * 2
    later = [first, ("Maria de la Cruz", "K-209", "2026-04-17")]
    assert read(schema, taught, text.format("Maria de la Cruz")) == (later, True)


def test_a_sum_under_the_rows_is_not_taken_for_one_more_that_leads_to_a_balance(tmp_path):
    schema = schema_with(tmp_path, article="str", pieces="Number", charge="Amount")
    text = """
        Article          Pieces     Charge
        Shirts                4      12.00
        Coats                 2      28.10
        To settle             6      40.10
    """
    assert read(schema, [], text, after="40.10")[0] == [("Shirts", "4", "12.00"), ("Coats", "2", "28.10")]


def test_a_lesson_from_a_table_with_one_column_less_does_not_swallow_that_column():
    example = """
        Bezeichnung              Menge     Einzelpreis     Betrag
        Dichtring                    2           10,00      20,00
    """
    later = """
        Nr.       Bezeichnung              Menge     Einzelpreis     Betrag
        34-1044   Dichtring                    3           10,00      30,00
    """
    taught = [lesson(INVOICE, example, "description quantity unit_price amount", ("Dichtring", "2", "10.00", "20.00"))]
    assert read(INVOICE, taught, later, net_total="30.00") == ([("Dichtring", "3", "10.00", "30.00", "34-1044")], True)
