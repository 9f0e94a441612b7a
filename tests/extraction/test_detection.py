import pytest

from documents.appliances.results import PageReading
from extraction.builtin.detection import detect
from extraction.findings import Dossier
from extraction.training.generator import generate
from prompts.catalog import SchemaError, find_schemas
from tests.extraction.prose.test_prose import CONTRACTS
from tests.extraction.typeset import typeset

SURE = 0.8
OWN_TYPES = {"Purchase Order": "purchase_order", "Kontoauszug": "bank_statement"}
OWN_TYPES |= dict.fromkeys(("Delivery Note", "Lieferschein", "Pakbon", "Albarán"), "delivery_note")
ENGLISH = """
Harbour Supplies Ltd | 4 Quay Road, Bristol
# {title}
Bill to: Mill Lane Bakery | Number: 2026-118
Date: 4 May 2026 | Purchase order: 7731
Description | Quantity | Unit price | Amount
Flour, 25 kg | 4 | 20.00 | 80.00
Subtotal | | | 80.00
VAT 20% | | | 16.00
Total | | | 96.00
Payment terms: 30 days | IBAN GB33BUKB20201555555555
"""
GERMAN = """
Weber Bürobedarf GmbH | Ringstraße 4, 50667 Köln
# {title}
Kundennummer: 8812 | Datum: 04.05.2026
Lieferschein Nr. 5521 | Angebot Nr. 77
Bezeichnung | Menge | Einzelpreis | Betrag
Kopierpapier A4 | 10 | 5,00 | 50,00
Netto | | | 50,00
MwSt. 19 % | | | 9,50
Gesamtbetrag | | | 59,50
Zahlbar bis 18.05.2026 | IBAN DE02120300000000202051
"""
SLIP = """
CORNER MART
TAX INVOICE
Invoice No: 00412
04/05/2026 14:32 | Cashier 2
Milk 1L | 3.20
Total | 3.20
Cash | 5.00
Change | 1.80
"""


def detected(text, schemas=None, width=104):
    return detect(Dossier(pages=typeset(text, width), schemas=schemas or find_schemas()))


def with_schema(tmp_path, name, docstring, fields, detection=None):
    folder = tmp_path / name
    folder.mkdir()
    body = "".join(f"    {field}: str | None = None\n" for field in fields)
    (folder / "schema.py").write_text(f'import pydantic\nclass Own(pydantic.BaseModel):\n    """{docstring}"""\n{body}')
    (folder / "prompt.md").write_text(docstring)
    if detection:
        (folder / "detection.toml").write_text(detection)
    return find_schemas([tmp_path])


@pytest.mark.parametrize(
    "text",
    [
        *(ENGLISH.format(title=t) for t in ("Invoice", "Receipt", "Credit Note", "Delivery Note & Invoice", "Facture")),
        *(GERMAN.format(title=t) for t in ("Rechnung", "Rechnung/Lieferschein", "Lieferschein / Rechnung")),
        *(GERMAN.format(title=t) for t in ("Abschlagsrechnung Nr. 4", "Gutschrift", "Rechnung zu Lieferschein 5521")),
    ],
    ids=lambda text: text.split("\n")[2],
)
def test_invoices(text):
    name, probability = detected(text)
    assert name == "invoice"
    assert probability >= SURE


@pytest.mark.parametrize(
    "title",
    [
        *("Payment Reminder", "Statement of Account", "Pro Forma Invoice", "Quotation", "Order Confirmation"),
        *("Delivery Note", "Purchase Order", "Invoice 2026-118 - Second Reminder", "2. Mahnung zur Rechnung 118"),
        *("Zahlungserinnerung", "Kontoauszug", "Proforma-Rechnung", "Angebot", "Auftragsbestätigung", "Lieferschein"),
        *("Devis", "Facture pro forma", "Aanmaning", "Pakbon", "Presupuesto", "Albarán", "Preventivo", "Sollecito"),
        *("Zahlungserinnerunq", "B E S T E L L B E S T Ä T I G U N G"),
    ],
)
@pytest.mark.parametrize("layout", [ENGLISH, GERMAN], ids=["en", "de"])
def test_look_alikes_are_no_invoices(layout, title):
    assert detected(layout.format(title=title))[0] == OWN_TYPES.get(title)


@pytest.mark.parametrize("sentence", ["This is not a tax invoice.", "Please disregard this reminder if you have paid."])
def test_an_invoice_that_says_it_is_none_goes_to_a_clerk(sentence):
    assert detected(ENGLISH.format(title="Invoice") + sentence)[1] < SURE


@pytest.mark.parametrize("title", ["Purchase Order number 2016 347", "Statement No. 118", "Presupuesto #8449"])
def test_a_look_alike_with_its_title_in_small_print_is_no_sure_invoice(title):
    name, probability = detected(title + "\n" + ENGLISH.replace("# {title}", "Invoice amount | 120.00"))
    assert name in (None, "purchase_order") or probability < SURE


def test_a_till_slip_headed_tax_invoice_is_a_receipt():
    assert detected(SLIP, width=40)[0] == "receipt"


def test_contracts():
    assert {detected(contract["text"])[0] for contract in CONTRACTS.values()} == {"contract"}


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ms Hart,\nThank you for your visit. I will send the contract and our invoice next week.\nYours sincerely",
        "# Operating manual\nConnect the pump to a supply of 230 V. The total flow must stay under 4.50 l a minute.",
        "# On agreement between annotators\nWe measure how often two models give the same label to a sentence.",
    ],
)
def test_other_papers_have_no_schema(text):
    assert detected(text)[0] is None


def test_blank_pages_have_no_schema():
    assert detect(Dossier(pages=[PageReading(status="blank")], schemas=find_schemas())) == (None, 1.0)


def test_only_the_dossiers_schemas_are_answers():
    assert detected(ENGLISH.format(title="Invoice"), {"contract": find_schemas()["contract"]})[0] is None


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (ENGLISH.format(title="Purchase Order"), "purchase_order"),
        (GERMAN.format(title="Bestellung"), "purchase_order"),
        (ENGLISH.format(title="Invoice"), "invoice"),
    ],
)
def test_a_schema_for_purchase_orders_gets_them_and_no_invoices(tmp_path, text, name):
    schemas = with_schema(tmp_path, "purchase_order", "An order to a supplier.", ["order_number", "supplier", "total"])
    found, probability = detected(text, schemas)
    assert found == name
    assert probability >= SURE


def test_a_schema_is_known_by_its_docstring_and_fields(tmp_path):
    schemas = with_schema(tmp_path, "wages", "A payslip or wage slip for one month.", ["employee_name", "net_pay"])
    assert detected("# Payslip\nEmployee | Ada Holm\nNet pay | 2,100.00\nTotal tax | 400.00", schemas)[0] == "wages"


def test_a_narrower_schema_wins_over_the_built_in_one(tmp_path):
    schemas = with_schema(tmp_path, "consulting_agreement", "A consultant's contract.", ["consultant", "fee"])
    assert detected(CONTRACTS["capitals"]["text"], schemas)[0] == "consulting_agreement"
    assert detected(CONTRACTS["services"]["text"], schemas)[0] == "contract"


def test_a_schemas_own_file_replaces_what_is_drawn_from_it(tmp_path):
    schemas = with_schema(tmp_path, "wages", "Pay.", ["net"], detection='titles = ["Lohnzettel"]')
    assert detected("# Lohnzettel\nAda Holm", schemas)[0] == "wages"


def test_a_mistake_in_that_file_names_it(tmp_path):
    with pytest.raises(SchemaError, match=r"detection\.toml"):
        detected("Text", with_schema(tmp_path, "wages", "Pay.", ["net"], detection="title = 3"))


@pytest.mark.parametrize(("kind", "name"), [("invoice", "invoice"), ("receipt", "receipt"), ("other", None)])
def test_generated_documents(kind, name):
    answers = [detect(Dossier(pages=generate(kind, seed).pages, schemas=find_schemas()))[0] for seed in range(60)]
    right = [name] if name else [None, *OWN_TYPES.values()]  # Orders, delivery notes and statements are among them.
    assert sum(answer in right for answer in answers) >= 54
