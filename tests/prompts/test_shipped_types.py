"""Orders, delivery notes and bank statements are detected and read without being taught."""

from tests.extraction.concluding import concluded

ORDER = """Mill Lane Bakery Ltd
# Purchase Order
PO number: PO-7731
Order date: 4 May 2026
Supplier: Harbour Supplies Ltd
Description | Quantity | Unit price | Amount
Flour, 25 kg | 4 | 20.00 | 80.00
Yeast | 2 | 5.00 | 10.00
Total | | | £90.00"""
NOTE = """Weber Bürobedarf GmbH
# Lieferschein
Lieferschein Nr.: 5521
Lieferdatum: 04.05.2026
Ihre Bestellung: 450077
Art.-Nr. | Bezeichnung | Menge
4711 | Kopierpapier A4 | 10"""
STATEMENT = """Severn Bank plc
# Bank Statement
Statement date: 31 May 2026
Opening balance: 1,000.00
Date | Description | Amount
4 May 2026 | Harbour Supplies | -96.00
9 May 2026 | Card takings | 250.00
Closing balance: {}"""


def read(text, *fields):
    result = concluded(text)
    return [result.schema, *(result.fields[name] for name in fields)]


def test_a_purchase_order():
    expected = ["purchase_order", "PO-7731", "2026-05-04", "Harbour Supplies Ltd", "90.00"]
    assert read(ORDER, "order_number", "order_date", "supplier", "total") == expected


def test_a_delivery_note():
    expected = ["delivery_note", "5521", "2026-05-04", "450077"]
    assert read(NOTE, "delivery_note_number", "delivery_date", "order_number") == expected


def test_a_bank_statement_is_held_unless_its_transactions_lead_to_its_balance():
    right, wrong = STATEMENT.format("1,154.00"), STATEMENT.format("1,164.00")
    assert read(right, "opening_balance", "closing_balance") == ["bank_statement", "1000.00", "1154.00"]
    failure = "the transactions do not lead to the closing balance"
    assert (failure in concluded(right).reasons, failure in concluded(wrong).reasons) == (False, True)
