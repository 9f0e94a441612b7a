"""A type is learned from its settled examples, whoever issued them."""

import pytest

from documents.models import Collection
from extraction.acceptance.confidence import judge
from extraction.appliances.builtin import BuiltIn
from extraction.findings import Dossier, Finding
from extraction.learning import store
from extraction.learning.issuer_keys import Stationery
from extraction.learning.lessons import learn
from extraction.records import results
from extraction.records.corrections import correct
from privacy import erasure, restrictions
from prompts.catalog import find_schemas, load_schema
from tests.extraction.forms import ENGLISH, GERMAN, pages_of
from tests.support import processed, text_pdf

SOURCE = '''
from pydantic import BaseModel
from prompts.fields import Amount, Date, Identifier, Name


class Mooring(BaseModel):
    """An invoice, receipt or contract for a berth."""

    customer_number: Identifier | None = None
    skipper: Name | None = None
    arrival_date: Date | None = None
    fee: Amount | None = None
'''
HARBOURS = ["Saltmarsh Quay", "Gullhaven Marina", "Port Ember", "Northwick Basin", "Tern Point", "Oyster Reach"]
SKIPPERS = ["Ada Lindqvist", "Bram Okafor", "Cleo Varga", "Dmitri Shaw", "Esme Tanaka", "Finn Moreau"]
RECEIPT = "# Harbour Kiosk\n12 Quay Street\nReceipt\n14 March 2026 12:41\nTea | 2.50\nTotal | £2.50\nCash | £2.50"
CONTRACT = (
    "# Mutual Non-Disclosure Agreement\nThis Agreement is made on 3 March 2026 by and between Alder Ltd and Birch Ltd "
    "(the parties). Whereas the parties wish to exchange confidential information, now they agree as follows. "
    "This Agreement shall be governed by the laws of England. In witness whereof the parties have signed it."
)


@pytest.fixture
def mooring(tmp_path):
    folder = tmp_path / "schemas" / "mooring"
    folder.mkdir(parents=True)
    (folder / "schema.py").write_text(SOURCE)
    (folder / "prompt.md").write_text("A berth.")
    return load_schema(folder)


def slip(at, title="Pontoon docket"):
    """No caption says what a field's name does, and each value has a rival. Its dates are month first."""
    return f"""
# {HARBOURS[at]}
# {title}
Gate code: {9100 + 7 * at} | Logbook: LB-{310 + 13 * at}
Warden: {SKIPPERS[at - 2]} | Helm: {SKIPPERS[at]}
Cast off: 0{at + 2}/11/2026 | Tied up: 0{at + 1}/09/2026
Shore power: {at + 70}.25 | Dues: {at + 31}.50
Keep the fairway clear and fenders out while alongside.
"""


def labels(at):
    number, day = f"LB-{310 + 13 * at}", f"2026-0{at + 1}-09"
    return {"customer_number": number, "skipper": SKIPPERS[at], "arrival_date": day, "fee": f"{at + 31}.50"}


def findings(values):
    return [Finding(field=name, value=value) for name, value in values.items()]


def taught(schema, count, **options):
    return [learn(schema, pages_of(slip(at, **options)), findings(labels(at))) for at in range(count)]


def extracted(schema, text, examples=(), **options):
    schemas = find_schemas([schema.folder.parent])
    return BuiltIn({}).extract(Dossier(pages=pages_of(text), schemas=schemas, examples=list(examples), **options))


def judged(schema, text, examples=(), **options):
    values = judge(schema, extracted(schema, text, examples, **options), pages_of(text), pixel_readings={}).values
    return {value.field: value for value in values}


def test_other_issuers_examples_teach_the_type_its_captions_and_its_date_order(mooring):
    examples = taught(mooring, 4)
    extraction, values = extracted(mooring, slip(5), examples), judged(mooring, slip(5), examples)
    assert extracted(mooring, slip(5)).schema_name != "mooring"
    assert (extraction.schema_name, extraction.schema_confidence > 0.9) == ("mooring", True)
    assert {name: value.value for name, value in values.items() if value.accepted} == labels(5)


def test_one_example_only_suggests_the_type(mooring):
    extraction = extracted(mooring, slip(5), taught(mooring, 1))
    assert (extraction.schema_name, extraction.schema_confidence) == ("mooring", 0.5)


def test_a_taught_caption_is_found_in_another_layout(mooring):
    text = "# Visitors\nDues: 12.00\nShore power: 80.00\nHelm: Gil Arden\nWarden: Ines Roth\nLogbook: LB-77"
    values = judged(mooring, text, taught(mooring, 4), schema_name="mooring")
    assert [values[name].value for name in ("fee", "skipper", "customer_number")] == ["12.00", "Gil Arden", "LB-77"]


def test_examples_that_contradict_each_other_get_nothing_accepted(mooring):
    fees = [f"{at + 31}.50" if at % 2 else f"{at + 70}.25" for at in range(4)]
    examples = [learn(mooring, pages_of(slip(at)), findings(labels(at) | {"fee": fees[at]})) for at in range(4)]
    values = judged(mooring, slip(5), examples)
    assert (values["fee"].accepted, values["skipper"].accepted) == (False, True)


@pytest.mark.parametrize("count", [0, 5])
@pytest.mark.parametrize(
    ("text", "right"), [(ENGLISH, "invoice"), (GERMAN, "invoice"), (RECEIPT, "receipt"), (CONTRACT, "contract")]
)
def test_a_new_type_takes_nothing_from_a_shipped_one(mooring, text, right, count):
    assert extracted(mooring, text, taught(mooring, count, title="Invoice")).schema_name == right


def test_an_invoice_on_a_taught_types_stationery_stays_an_invoice(mooring):
    dockets = [ENGLISH.replace("# Invoice", "# Pontoon docket").replace("Invoice", "Docket")] * 2
    examples = [learn(mooring, pages_of(text), []) for text in dockets]
    assert [extracted(mooring, text, examples).schema_name for text in (dockets[0], ENGLISH)] == ["mooring", "invoice"]


def test_an_absence_is_learned_but_not_accepted_beside_a_new_caption(mooring):
    examples = [learn(mooring, pages_of(slip(at)), findings(labels(at) | {"fee": None})) for at in range(3)]
    as_before, changed = (judged(mooring, slip(5) + more, examples)["fee"] for more in ("", "Levy: 19.00"))
    assert (as_before.value, as_before.accepted, changed.accepted) == (None, True, False)


def test_a_taught_layout_takes_what_would_be_an_invoice(mooring):
    examples = [learn(mooring, pages_of(ENGLISH.replace("2041", number)), []) for number in ("2039", "2040")]
    assert [extracted(mooring, text, examples).schema_name for text in (ENGLISH, GERMAN)] == ["mooring", "invoice"]


@pytest.mark.parametrize(
    "text",
    [
        "Beleg: 5521\nKundennummer: 80417\nDruck: 01.03.2026\nAnreisedatum: 14.03.2026",
        "Pièce : 5521\nNuméro de client : 80417\nImprimé : 01.03.2026\nDate d'arrivée : 14.03.2026",
    ],
)
def test_with_no_example_a_fields_name_is_looked_for_in_other_languages(mooring, text):
    values = judged(mooring, text, schema_name="mooring")
    assert (values["customer_number"].value, values["arrival_date"].value) == ("80417", "2026-03-14")


def test_corrections_teach_at_once_within_their_collection_until_restricted_or_erased(mooring, inbox, member, settings):
    settings.SCHEMAS = find_schemas([mooring.folder.parent])
    clerk = member("reviewer")

    def file(at, collection=inbox, **options):
        return processed(text_pdf(slip(at).replace("# ", "").replace(" | ", "\n")), collection, **options)

    def count_examples(filing):
        return len(store.examples_for(filing, Stationery(store.pages_of(filing)), ["mooring"]))

    first, second = file(0, schema="mooring"), file(1, schema="mooring")
    for at, filing in enumerate((first, second)):
        correct(filing, findings(labels(at)), user=clerk)
    third, elsewhere = file(2), file(3, Collection.objects.create(name="other"))
    assert {name: leaf["value"] for name, leaf in results.of_filing(third)["fields"].items()} == labels(2)
    assert (count_examples(third), count_examples(elsewhere)) == (2, 0)
    restrictions.set_restricted(first, True, user=None)
    assert count_examples(third) == 1
    erasure.erase(second.document_id, "asked")
    assert count_examples(third) == 0


def test_where_memory_and_the_examples_differ_a_person_decides(mooring):
    def text(at):
        return slip(at).replace(HARBOURS[at], HARBOURS[0])

    examples = [learn(mooring, pages_of(text(at)), findings(labels(at))) for at in range(5)]
    misled = [learn(mooring, pages_of(text(0)), findings(labels(0) | {"fee": "70.25"}))] * 3
    fee = judged(mooring, text(5), examples, lessons=misled, schema_name="mooring")["fee"]
    assert (fee.value, fee.accepted, fee.alternatives[0].value) == ("36.50", False, "75.25")
