"""One invoice as CII, as UBL and as a printed page. Each takes replacements for pieces of its text."""

import pymupdf

from extraction.appliances.einvoice import extract
from extraction.findings import Dossier
from prompts.catalog import find_schemas
from tests.extraction.typeset import typeset

IBAN, OTHER_IBAN = "DE02120300000000202051", "DE89370400440532013000"
VALUES = {
    "document_type": "invoice",
    "invoice_number": "RE-2026-118",
    "issue_date": "2026-05-04",
    "due_date": "2026-06-03",
    "currency": "EUR",
    "seller_name": "Weber Bürobedarf GmbH",
    "seller_vat_id": "DE136695976",
    "buyer_name": "Mühle & Söhne KG",
    "iban": IBAN,
    "net_total": "150.00",
    "tax_total": "22.50",
    "gross_total": "172.50",
    "amount_due": "152.50",
    "prepaid_amount": "20.00",
    "payment_method": "transfer",
    "payment_reference": "K8812-118",
    "discount_percent": "2",
    "discount_date": "2026-05-14",
    "service_date": "2026-04-28",
    "order_number": "B-7731",
    "preceding_invoice": None,
    "buyer_vat_id": "ATU13585627",
    "line_items": [
        {"description": "Kopierpapier A4", "quantity": "20", "unit_price": "5.00", "amount": "100.00"},
        {"description": "Fachbuch Buchhaltung", "quantity": "2", "unit_price": "25.00", "amount": "50.00"},
    ],
    "tax_lines": [
        {"rate": "19", "net": "100.00", "tax": "19.00", "category": "standard"},
        {"rate": "7", "net": "50.00", "tax": "3.50", "category": "standard"},
    ],
}
PAGE = """
Weber Bürobedarf GmbH | USt-IdNr. DE136695976
Rechnungsempfänger
Mühle & Söhne KG
Ihre USt-IdNr. ATU13585627

# Rechnung
Rechnungsnummer: RE-2026-118 | Rechnungsdatum: 04.05.2026
Bestellnummer: B-7731 | Lieferdatum: 28.04.2026
Bezeichnung | Menge | Einzelpreis | Betrag
Kopierpapier A4 | 20 | 5,00 | 100,00
Fachbuch Buchhaltung | 2 | 25,00 | 50,00
Nettobetrag | 150,00 €
USt. 19 % auf 100,00 | 19,00 €
USt. 7 % auf 50,00 | 3,50 €
Rechnungsbetrag | 172,50 €
Anzahlung | 20,00 €
Zahlbetrag | 152,50 €
Zahlbar bis 03.06.2026 per Überweisung. 2 % Skonto bis 14.05.2026.
IBAN: DE02 1203 0000 0000 2020 51 | Verwendungszweck: K8812-118
"""


def _each(template, rows):
    return "".join(template.format(**row) for row in rows)


def _day(name, value):
    return f'<{name}><DateTimeString format="102">{value}</DateTimeString></{name}>'


CII_LINE = """<IncludedSupplyChainTradeLineItem>
<SpecifiedTradeProduct><Name>{description}</Name></SpecifiedTradeProduct><SpecifiedLineTradeAgreement>
<NetPriceProductTradePrice><ChargeAmount>{unit_price}00</ChargeAmount></NetPriceProductTradePrice>
</SpecifiedLineTradeAgreement>
<SpecifiedLineTradeDelivery><BilledQuantity unitCode="H87">{quantity}.0000</BilledQuantity></SpecifiedLineTradeDelivery>
<SpecifiedLineTradeSettlement><SpecifiedTradeSettlementLineMonetarySummation><LineTotalAmount>{amount}</LineTotalAmount>
</SpecifiedTradeSettlementLineMonetarySummation></SpecifiedLineTradeSettlement></IncludedSupplyChainTradeLineItem>"""
CII_TAX = """<ApplicableTradeTax><CalculatedAmount>{tax}</CalculatedAmount><BasisAmount>{net}</BasisAmount>
<CategoryCode>S</CategoryCode><RateApplicablePercent>{rate}.00</RateApplicablePercent></ApplicableTradeTax>"""
CII = f"""<?xml version="1.0" encoding="UTF-8"?>
<r:CrossIndustryInvoice xmlns:r="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100" xmlns="urn:parts">
<r:ExchangedDocument><ID>RE-2026-118</ID><TypeCode>380</TypeCode>{_day("IssueDateTime", 20260504)}</r:ExchangedDocument>
<r:SupplyChainTradeTransaction>{_each(CII_LINE, VALUES["line_items"])}
<ApplicableHeaderTradeAgreement><SellerTradeParty><Name>Weber Bürobedarf GmbH</Name>
<SpecifiedTaxRegistration><ID schemeID="FC">201/113/40209</ID></SpecifiedTaxRegistration>
<SpecifiedTaxRegistration><ID schemeID="VA">DE 136 695 976</ID></SpecifiedTaxRegistration></SellerTradeParty>
<BuyerTradeParty><Name>Mühle &amp; Söhne KG</Name>
<SpecifiedTaxRegistration><ID schemeID="VA">ATU13585627</ID></SpecifiedTaxRegistration></BuyerTradeParty>
<BuyerOrderReferencedDocument><IssuerAssignedID>B-7731</IssuerAssignedID></BuyerOrderReferencedDocument>
</ApplicableHeaderTradeAgreement><ApplicableHeaderTradeDelivery>
<ActualDeliverySupplyChainEvent>{_day("OccurrenceDateTime", 20260428)}</ActualDeliverySupplyChainEvent>
</ApplicableHeaderTradeDelivery><ApplicableHeaderTradeSettlement>
<PaymentReference>K8812-118</PaymentReference><InvoiceCurrencyCode>EUR</InvoiceCurrencyCode>
<SpecifiedTradeSettlementPaymentMeans><TypeCode>58</TypeCode><PayeePartyCreditorFinancialAccount><IBANID>{IBAN}</IBANID>
</PayeePartyCreditorFinancialAccount></SpecifiedTradeSettlementPaymentMeans>{_each(CII_TAX, VALUES["tax_lines"])}
<SpecifiedTradePaymentTerms>{_day("DueDateDateTime", 20260514)}<ApplicableTradePaymentDiscountTerms>
<CalculationPercent>2.00</CalculationPercent></ApplicableTradePaymentDiscountTerms></SpecifiedTradePaymentTerms>
<SpecifiedTradePaymentTerms>{_day("DueDateDateTime", 20260603)}</SpecifiedTradePaymentTerms>
<SpecifiedTradeSettlementHeaderMonetarySummation><TaxBasisTotalAmount>150</TaxBasisTotalAmount>
<TaxTotalAmount currencyID="CHF">21.10</TaxTotalAmount><TaxTotalAmount currencyID="EUR">22.5</TaxTotalAmount>
<GrandTotalAmount>172.50</GrandTotalAmount><TotalPrepaidAmount>20.00</TotalPrepaidAmount>
<DuePayableAmount>152.50</DuePayableAmount></SpecifiedTradeSettlementHeaderMonetarySummation>
</ApplicableHeaderTradeSettlement></r:SupplyChainTradeTransaction></r:CrossIndustryInvoice>"""
TO_ZUGFERD_1 = {
    "urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100": "urn:ferd:CrossIndustryDocument:invoice:1p0",
    "CrossIndustryInvoice": "CrossIndustryDocument",
    "ExchangedDocument": "HeaderExchangedDocument",
    "SupplyChainTradeTransaction": "SpecifiedSupplyChainTradeTransaction",
    "HeaderTrade": "SupplyChainTrade",
    "LineTrade": "SupplyChainTrade",
    "HeaderMonetary": "Monetary",
    "LineMonetary": "Monetary",
    "RateApplicable": "Applicable",
    "IssuerAssignedID": "ID",
}

UBL_LINE = """<InvoiceLine><InvoicedQuantity unitCode="C62">{quantity}</InvoicedQuantity>
<LineExtensionAmount>{amount}</LineExtensionAmount><Item><Name>{description}</Name></Item>
<Price><PriceAmount>{unit_price}</PriceAmount></Price></InvoiceLine>"""
UBL_TAX = """<TaxSubtotal><TaxableAmount>{net}</TaxableAmount><TaxAmount>{tax}</TaxAmount>
<TaxCategory><ID>S</ID><Percent>{rate}</Percent></TaxCategory></TaxSubtotal>"""
UBL = f"""<u:Invoice xmlns:u="urn:oasis:names:specification:ubl:schema:xsd:Invoice-2" xmlns="urn:parts">
<ID>RE-2026-118</ID><IssueDate>2026-05-04</IssueDate><DueDate>2026-06-03+02:00</DueDate>
<InvoiceTypeCode>380</InvoiceTypeCode><DocumentCurrencyCode>EUR</DocumentCurrencyCode>
<OrderReference><ID>B-7731</ID></OrderReference><AccountingSupplierParty><Party><PartyName><Name>Weber</Name></PartyName>
<PartyTaxScheme><CompanyID>DE136695976</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme>
<PartyLegalEntity><RegistrationName>Weber Bürobedarf GmbH</RegistrationName></PartyLegalEntity>
</Party></AccountingSupplierParty>
<AccountingCustomerParty><Party><PartyName><Name>Mühle &amp; Söhne KG</Name></PartyName>
<PartyTaxScheme><CompanyID>ATU13585627</CompanyID><TaxScheme><ID>VAT</ID></TaxScheme></PartyTaxScheme>
</Party></AccountingCustomerParty><Delivery><ActualDeliveryDate>2026-04-28</ActualDeliveryDate></Delivery>
<PaymentMeans><PaymentMeansCode>58</PaymentMeansCode><PaymentID>K8812-118</PaymentID>
<PayeeFinancialAccount><ID>{IBAN}</ID></PayeeFinancialAccount></PaymentMeans>
<PaymentTerms><Note>#SKONTO#TAGE=10#PROZENT=2.00#</Note></PaymentTerms>
<TaxTotal><TaxAmount currencyID="CHF">21.10</TaxAmount></TaxTotal>
<TaxTotal><TaxAmount currencyID="EUR">22.50</TaxAmount>{_each(UBL_TAX, VALUES["tax_lines"])}</TaxTotal>
<LegalMonetaryTotal><TaxExclusiveAmount>150.00</TaxExclusiveAmount><TaxInclusiveAmount>172.50</TaxInclusiveAmount>
<PrepaidAmount>20.00</PrepaidAmount><PayableAmount>152.50</PayableAmount></LegalMonetaryTotal>
{_each(UBL_LINE, VALUES["line_items"])}</u:Invoice>"""


def changed(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text


def hybrid(folder, *attachments):
    """A PDF that carries these. Its pages are given apart, as pass 1 would read them."""
    with pymupdf.open() as document:
        document.new_page()
        for index, content in enumerate(attachments):
            document.embfile_add(f"file{index}", content.encode())
        document.save(folder / "original")
    return folder / "original"


def extracted(original, page=PAGE, **dossier):
    pages = typeset(page) if isinstance(page, str) else page
    return extract(Dossier(pages=pages, schemas=find_schemas(), **dossier), original)


def values_of(extraction):
    values = {}
    for finding in extraction.findings:
        if finding.row is None:
            values[finding.field] = finding.value
        else:
            rows = values.setdefault(finding.field, [])
            rows += [{} for _ in range(finding.row + 1 - len(rows))]
            rows[finding.row][finding.column] = finding.value
    return values


def doubted(extraction):
    return {finding.field: finding for finding in extraction.findings if finding.doubt}
