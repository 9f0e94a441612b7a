"""FatturaPA and KSeF, and the e-invoices that need a person whatever their syntax."""

import base64

import pytest

from extraction import doubts as value_doubts
from extraction.einvoice import reader, reasons
from extraction.einvoice.statement import statement_of
from tests.extraction.einvoice.samples import CII, TO_ZUGFERD_1, UBL, changed, extracted, hybrid
from tests.packing import text_of, unpacked
from tests.support import corpus, text_pdf
from tests.wrapping import signed

IBAN = "IT60X0542811101000000123456"
PAYMENT = f"""<DettaglioPagamento><ModalitaPagamento>MP05</ModalitaPagamento>
<DataScadenzaPagamento>2026-04-09</DataScadenzaPagamento><ImportoPagamento>294.00</ImportoPagamento><IBAN>{IBAN}</IBAN>
</DettaglioPagamento>"""
TOTAL = "<ImportoTotaleDocumento>294.00</ImportoTotaleDocumento>"
BODY = f"""<FatturaElettronicaBody><DatiGenerali><DatiGeneraliDocumento><TipoDocumento>TD01</TipoDocumento>
<Divisa>EUR</Divisa><Data>2026-03-10</Data><Numero>41/A</Numero>{TOTAL}</DatiGeneraliDocumento></DatiGenerali>
<DatiBeniServizi><DettaglioLinee><Descrizione>Consulenza</Descrizione><Quantita>2.00</Quantita>
<PrezzoUnitario>100.00</PrezzoUnitario><PrezzoTotale>200.00</PrezzoTotale></DettaglioLinee>
<DettaglioLinee><Descrizione>Pulizie</Descrizione><PrezzoUnitario>50.00</PrezzoUnitario>
<PrezzoTotale>50.00</PrezzoTotale></DettaglioLinee>
<DatiRiepilogo><AliquotaIVA>22.00</AliquotaIVA><ImponibileImporto>200.00</ImponibileImporto><Imposta>44.00</Imposta>
<EsigibilitaIVA>I</EsigibilitaIVA></DatiRiepilogo><DatiRiepilogo><AliquotaIVA>0.00</AliquotaIVA><Natura>N6.7</Natura>
<ImponibileImporto>50.00</ImponibileImporto><Imposta>0.00</Imposta></DatiRiepilogo></DatiBeniServizi>
<DatiPagamento>{PAYMENT}</DatiPagamento></FatturaElettronicaBody>"""
ITALIAN = f"""<?xml version="1.0"?>
<n:FatturaElettronica xmlns:n="http://ivaservizi.agenziaentrate.gov.it/docs/xsd/fatture/v1.2"><FatturaElettronicaHeader>
<CedentePrestatore><DatiAnagrafici><IdFiscaleIVA><IdPaese>IT</IdPaese><IdCodice>00743110157</IdCodice></IdFiscaleIVA>
<Anagrafica><Nome>Niccolò</Nome><Cognome>Ferri</Cognome></Anagrafica></DatiAnagrafici></CedentePrestatore>
<CessionarioCommittente><DatiAnagrafici><Anagrafica><Denominazione>Molino Alto S.p.A.</Denominazione></Anagrafica>
</DatiAnagrafici></CessionarioCommittente></FatturaElettronicaHeader>{BODY}</n:FatturaElettronica>"""
IN_ITALIAN = {
    "document_type": "invoice", "invoice_number": "41/A", "issue_date": "2026-03-10", "due_date": "2026-04-09",
    "currency": "EUR", "seller_name": "Niccolò Ferri", "seller_vat_id": "IT00743110157", "iban": IBAN,
    "buyer_name": "Molino Alto S.p.A.", "net_total": "250.00", "tax_total": "44.00", "gross_total": "294.00",
    "amount_due": "294.00", "payment_method": "transfer",
}  # fmt: skip
NO_PAYMENT = {PAYMENT: ""}
WITHOUT_PAYMENT = {"due_date": None, "iban": None, "payment_method": None}

ACCOUNT, FACTOR = "61109010140000071219812874", "PL27114020040000300201355387"
BANDS = "<P_13_1>100</P_13_1><P_14_1>23</P_14_1><P_13_2>50.00</P_13_2><P_14_2>4.00</P_14_2><P_13_7>10</P_13_7>"
POLISH = f"""<Faktura xmlns="http://crd.gov.pl/wzor/2025/06/25/13775/"><Podmiot1><DaneIdentyfikacyjne><NIP>8567346215</NIP>
<Nazwa>Młyn Żuraw sp. z o.o.</Nazwa></DaneIdentyfikacyjne></Podmiot1><Podmiot2><DaneIdentyfikacyjne><KodUE>DE</KodUE>
<NrVatUE>136695976</NrVatUE><Nazwa>Weber GmbH</Nazwa></DaneIdentyfikacyjne></Podmiot2><Fa><KodWaluty>PLN</KodWaluty>
<P_1>2026-02-15</P_1><P_2>FV/2026/02/150</P_2>{BANDS}<P_15>187</P_15><Adnotacje><P_17>2</P_17></Adnotacje>
<RodzajFaktury>VAT</RodzajFaktury><FaWiersz><P_7>Mąka</P_7><P_8B>4</P_8B><P_9A>40</P_9A><P_11>160</P_11></FaWiersz>
<Platnosc><TerminPlatnosci><Termin>2026-03-01</Termin></TerminPlatnosci><FormaPlatnosci>6</FormaPlatnosci>
<RachunekBankowy><NrRB>{ACCOUNT}</NrRB></RachunekBankowy></Platnosc></Fa></Faktura>"""
IN_POLISH = {
    "document_type": "invoice", "invoice_number": "FV/2026/02/150", "issue_date": "2026-02-15", "currency": "PLN",
    "due_date": "2026-03-01", "seller_name": "Młyn Żuraw sp. z o.o.", "seller_vat_id": "PL8567346215",
    "buyer_name": "Weber GmbH", "buyer_vat_id": "DE136695976", "iban": f"PL{ACCOUNT}", "net_total": "160.00",
    "tax_total": "27.00", "gross_total": "187.00", "amount_due": "187.00", "payment_method": "transfer",
}  # fmt: skip


def said(xml, changes):
    return statement_of(reader.read_xml(changed(xml, changes).encode()))


def header_of(statement):
    return {name: value for (name, row, _), value in statement.values.items() if row is None}


def given(values):
    return {name: value for name, value in values.items() if value}


@pytest.mark.parametrize(
    ("changes", "differences"),
    [
        ({}, {}),
        ({TOTAL: ""}, {}),
        ({"ivaservizi.agenziaentrate.gov.it/docs/xsd/fatture/v1.2": "www.fatturapa.gov.it/sdi/fatturapa/v1.1"}, {}),
        ({"DataScadenzaPagamento": "GiorniTerminiPagamento", "2026-04-09": "30"}, {}),
        ({"TD01": "TD24"}, {}),
        ({"TD01": "TD02"}, {"document_type": "prepayment"}),
        (
            {"TD01": "TD04", "</DatiGenerali>": "<DatiFattureCollegate><IdDocumento>7/A</IdDocumento>"
             "</DatiFattureCollegate></DatiGenerali>"},
            {"document_type": "credit_note", "preceding_invoice": "7/A"},
        ),
        ({"MP05": "MP12"}, {"iban": None, "payment_method": "direct_debit"}),
        (NO_PAYMENT | {">I<": ">S<"}, WITHOUT_PAYMENT | {"amount_due": "250.00"}),
        (
            NO_PAYMENT | {TOTAL: f"<DatiRitenuta><ImportoRitenuta>40.00</ImportoRitenuta></DatiRitenuta>{TOTAL}"},
            WITHOUT_PAYMENT | {"amount_due": "254.00"},
        ),
    ],
)  # fmt: skip
def test_fatturapa_is_read(changes, differences):
    statement = said(ITALIAN, changes)
    assert (header_of(statement), statement.doubts, statement.problems) == (given(IN_ITALIAN | differences), {}, [])
    assert [line["category"] for line in statement.rows("tax_lines")] == ["standard", "reverse_charge"]
    assert [line["amount"] for line in statement.rows("line_items")] == ["200.00", "50.00"]


def test_instalments_add_up_and_leave_the_due_date_to_a_person():
    half = PAYMENT.replace("294.00", "147.00")
    statement = said(ITALIAN, {PAYMENT: half + half.replace("04-09", "05-09")})
    assert (statement.get("amount_due"), statement.get("due_date")) == ("294.00", "2026-04-09")
    assert statement.doubts == {("due_date", None, ""): value_doubts.SEVERAL_VALUES}


def test_a_total_that_follows_from_something_unreadable_is_doubted():
    assert said(ITALIAN, {">44.00<": ">44,00<"}).doubts["tax_total", None, ""] == value_doubts.UNPARSABLE


CORRECTED = "<DaneFaKorygowanej><NrFaKorygowanej>FV/1</NrFaKorygowanej></DaneFaKorygowanej>"
PART_PAID = "<ZaplataCzesciowa><KwotaZaplatyCzesciowej>40</KwotaZaplatyCzesciowej></ZaplataCzesciowa>"


@pytest.mark.parametrize(
    ("changes", "differences"),
    [
        ({}, {}),
        ({"2025/06/25/13775": "2023/06/29/12648"}, {}),
        ({"<P_13_2>": "<P_14_1W>99.13</P_14_1W><P_13_2>", "PLN": "EUR"}, {"currency": "EUR"}),
        ({">VAT<": ">ZAL<"}, {"document_type": "prepayment"}),
        ({">VAT<": ">ROZ<"}, {}),
        ({"<P_17>2": "<P_17>1"}, {"document_type": "self_billed"}),
        ({BANDS: "", ">VAT<": ">UPR<"}, {"net_total": None, "tax_total": None}),
        (
            {">VAT<": ">KOR<", "<FaWiersz>": f"{CORRECTED}<FaWiersz>", ">187<": ">-123<",
             BANDS: "<P_13_1>-100</P_13_1><P_14_1>-23</P_14_1>"},
            {"document_type": "corrective", "preceding_invoice": "FV/1", "net_total": "-100.00", "tax_total": "-23.00",
             "gross_total": "-123.00", "amount_due": "-123.00"},
        ),
        (
            {"</Platnosc>": f"<RachunekBankowyFaktora><NrRB>{FACTOR}</NrRB></RachunekBankowyFaktora></Platnosc>"},
            {"iban": FACTOR},
        ),
        ({"<Platnosc>": f"<Platnosc>{PART_PAID * 2}"}, {"prepaid_amount": "80.00", "amount_due": "107.00"}),
        (
            {"<Platnosc>": "<Platnosc><Zaplacono>1</Zaplacono>"},
            {"prepaid_amount": "187.00", "amount_due": "0.00", "payment_method": "paid"},
        ),
        ({"<Platnosc>": "<Rozliczenie><DoZaplaty>150</DoZaplaty></Rozliczenie><Platnosc>"}, {"amount_due": "150.00"}),
    ],
)  # fmt: skip
def test_ksef_is_read(changes, differences):
    statement = said(POLISH, changes)
    assert (header_of(statement), statement.doubts, statement.problems) == (given(IN_POLISH | differences), {}, [])


def test_ksef_gives_a_tax_line_for_each_band_and_takes_back_a_corrected_line():
    statement = said(POLISH, {"</FaWiersz>": "<StanPrzed>1</StanPrzed></FaWiersz>"})
    assert [list(line.values()) for line in statement.rows("tax_lines")] == [
        ["23", "100.00", "23.00", "standard"],
        ["8", "50.00", "4.00", "standard"],
        ["0", "10.00", "0.00", "exempt"],
    ]
    assert list(statement.rows("line_items")[0].values()) == ["Mąka", "-4", "40.00", "-160.00"]


def marked_as_test(value):
    mark = f"<TestIndicator><Indicator>{value}</Indicator></TestIndicator>"
    return {
        "<r:ExchangedDocument>": f"<r:ExchangedDocumentContext>{mark}</r:ExchangedDocumentContext><r:ExchangedDocument>"
    }


IN_ZUGFERD_1 = TO_ZUGFERD_1 | {"HeaderExchangedDocumentContext": "SpecifiedExchangedDocumentContext"}


@pytest.mark.parametrize(
    ("xml", "changes", "problems"),
    [
        (CII, marked_as_test("true"), [reasons.IS_A_TEST]),
        (CII, marked_as_test("1") | IN_ZUGFERD_1, [reasons.IS_A_TEST]),
        (CII, marked_as_test("false"), []),
        (CII, {">380<": ">381<", ">172.50<": ">-172.50<"}, [reasons.NEGATIVE_CREDIT]),
        (UBL, {">380<": ">381<", ">172.50<": ">-172.50<"}, [reasons.NEGATIVE_CREDIT]),
        (UBL, {">380<": ">381<"}, []),
        (ITALIAN, {"TD01": "TD04", "294.00": "-294.00"}, [reasons.NEGATIVE_CREDIT]),
        (ITALIAN, {"TD01": "TD17"}, [reasons.ONLY_FOR_TAX]),
        (ITALIAN, {BODY: BODY * 2}, [reasons.HOLDS_MORE]),
        (POLISH, {">VAT<": ">NOWA<"}, [reasons.UNKNOWN_TYPE]),
    ],
    ids=range(10),
)
def test_an_e_invoice_that_may_not_be_owed_as_it_stands_is_held(tmp_path, xml, changes, problems):
    assert extracted(hybrid(tmp_path, changed(xml, changes))).problems == problems


@pytest.mark.parametrize(
    ("xml", "changes", "percent"),
    [
        (UBL, {"2.00#": "2.00#BASISBETRAG=59.50#"}, None),
        (UBL, {"2.00#": "2.00#BASISBETRAG=172.5#"}, "2"),
        (CII, {"<CalculationPercent>": "<BasisAmount>59.50</BasisAmount><CalculationPercent>"}, None),
        (CII, {"<CalculationPercent>": "<BasisAmount>152.50</BasisAmount><CalculationPercent>"}, "2"),
    ],
    ids=range(4),
)
def test_a_discount_on_a_part_is_not_stored_as_one_on_the_whole(xml, changes, percent):
    statement = said(xml, changes)
    assert (statement.get("discount_percent"), statement.get("due_date")) == (percent, "2026-06-03")
    assert statement.partial_discount == ("" if percent else "2.00 % of 59.50 until 2026-05-14")


def value(arrival, name):
    return arrival.filing.records.get(is_current=True).values.get(field=name).value


def test_each_invoice_and_attachment_of_a_signed_italian_file_is_a_document(inbox):
    sheet = base64.encodebytes(text_pdf("Ore lavorate a marzo")).decode()
    attached = f"<Allegati><NomeAttachment>ore.pdf</NomeAttachment><Attachment>{sheet}</Attachment></Allegati>"
    second = changed(
        BODY, {"41/A": "42/A", "2026-03-10": "2026-03-20", "</DatiPagamento>": f"</DatiPagamento>{attached}"}
    )
    lot = changed(ITALIAN, {BODY: BODY + second}).encode()
    for content in (lot, signed(lot, chunk=1000, streamed=True)):
        first, second, hours = unpacked(content, inbox).values()
        assert [(value(each, "invoice_number"), each.filing.status) for each in (first, second)] == [
            ("41/A", "accepted"),
            ("42/A", "accepted"),
        ]
        assert (hours.file_name, "Ore lavorate" in text_of(hours)) == ("ore.pdf", True)


def test_a_polish_invoice_is_accepted_with_pages_that_show_it(inbox):
    [outcome] = unpacked(POLISH.encode(), inbox).values()
    assert (outcome.filing.status, value(outcome, "gross_total")) == ("accepted", "187.00")
    assert "Młyn Żuraw" in text_of(outcome)


def test_the_italian_specimens_are_read():
    statement = statement_of(reader.read_xml((corpus("wrappers") / "IT01234567890_FPA02.xml").read_bytes()))
    assert [statement.get(name) for name in ("net_total", "tax_total", "gross_total")] == ["36.08", "7.94", "44.02"]
