"""What the supplier list and our own details say about an invoice that is seen for the first time."""

from extraction.findings import KnownParty
from extraction.learning.selection import own_company
from tests.extraction.learning.teaching import BUYER, IBAN, SELLER, VAT_ID, faint, invoice, read, settled

SUPPLIER = KnownParty(is_issuer=True, names=[SELLER], vat_ids=[VAT_ID], ibans=[IBAN])
WE = KnownParty(is_issuer=False, names=[BUYER])
UNLABELLED = invoice(1).replace("# Harbour Tools Ltd", "Harbour Tools").replace("Bill to:", ".").replace(" Ltd", "")


def test_the_list_and_our_name_settle_names_that_nothing_else_does():
    parties = [
        SUPPLIER.model_copy(update={"names": ["Harbour Tools"]}),
        KnownParty(is_issuer=False, names=["Juniper Bakery"]),
    ]
    before, after = read(faint(UNLABELLED)), read(faint(UNLABELLED), parties=parties)
    assert not (before["seller_name"].accepted and before["buyer_name"].accepted)
    names = [(after[name].value, after[name].accepted) for name in ("seller_name", "buyer_name")]
    assert names == [("Harbour Tools", True), ("Juniper Bakery", True)]


def test_a_name_that_ocr_bent_is_repaired_though_the_reader_was_sure():
    seller = read(invoice(1).replace("Tools", "TooIs"), parties=[SUPPLIER])["seller_name"]
    assert (seller.value, seller.quote, seller.accepted) == (SELLER, "Harbour TooIs Ltd", True)


def test_a_name_keeps_the_legal_form_that_the_list_leaves_out():
    listed = SUPPLIER.model_copy(update={"names": ["Harbour Tools"]})
    assert read(invoice(1).replace("Tools", "TooIs"), parties=[listed])["seller_name"].value == SELLER


def test_a_misread_iban_is_not_repaired_from_the_list():
    iban = read(faint(invoice(1).replace("7654 32", "7654 82")), parties=[SUPPLIER])["iban"]
    assert (iban.value, iban.accepted) == ("GB82WEST12345698765482", False)


def test_an_invoice_to_another_company_keeps_its_buyer_though_it_names_us():
    text = invoice(1, foot=f"\nDelivered to {BUYER}").replace(f"{BUYER} |", "Moss Catering Ltd |")
    assert read(text, parties=[WE])["buyer_name"].value == "Moss Catering Ltd"


def test_our_own_vat_id_is_not_accepted_as_the_sellers():
    ours = KnownParty(is_issuer=False, vat_ids=[VAT_ID])
    vat_id = read(invoice(1), parties=[ours])["seller_vat_id"]
    assert vat_id.value is None or not vat_id.accepted


def test_we_are_whom_two_issuers_wrote_to():
    def parties(*sellers):
        return [settled(invoice(1).replace(SELLER, seller)).knowledge["parties"] for seller in sellers]

    assert own_company(parties(SELLER, SELLER)) == []
    assert own_company(parties(SELLER, "Moss Catering Ltd")) == [WE]
