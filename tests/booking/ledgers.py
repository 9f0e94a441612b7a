"""A collection that codes its vouchers, and what DATEV would read from its booking batches."""

import csv
import io
import zipfile
from decimal import Decimal

from booking.coding import actions, current
from booking.coding.splits import Choice
from booking.handovers.package import Package
from booking.master_data import lists, policies
from tests.booking.vouchers import IBAN, OTHER_IBAN, another

SUPPLIERS = f"""Kreditor-Nr.;Name;USt-IdNr.;IBAN;Sachkonto;Kostenstelle;Zahlungsziel
70001;Müller & Söhne GmbH;DE136695976;{IBAN};6300;1900;30 Tage
70002;Lindenhof AG;;{OTHER_IBAN};;;
70003;Metalpol;PL7792458326;;5200;;
70004;Flowdesk;;;6837;;
70005;Rüegg AG;CHE114287630;;6600;;
"""
LINDENHOF = {"seller_name": "Lindenhof AG", "seller_vat_id": None, "iban": OTHER_IBAN}
POLISH = {"seller_name": "Metalpol", "seller_vat_id": "PL7792458326", "iban": None}
AMERICAN = {"seller_name": "Flowdesk", "seller_vat_id": None, "iban": None}
SWISS = {"seller_name": "Rüegg AG", "seller_vat_id": "CHE114287630", "iban": None}


def load(collection, name, text):
    return lists.LOADERS[name](collection, io.BytesIO(text.encode()))


def set_up(collection, suppliers=SUPPLIERS, **settings):
    load(collection, "suppliers", suppliers)
    policies.change(collection, {"chart": "SKR04", "consultant_number": 29098, "client_number": 55003} | settings)


def amounts(*rates, untaxed=0):
    """The fields of an invoice with these pairs of rate and net amount, which may have a category as a third."""
    lines = [
        {"rate": str(rate), "net": f"{net:.2f}", "tax": f"{Decimal(net) * Decimal(str(rate)) / 100:.2f}"}
        | {"category": category[0] if category else "standard"}
        for rate, net, *category in rates
    ]
    net = sum(Decimal(line["net"]) for line in lines) + untaxed
    tax = sum(Decimal(line["tax"]) for line in lines)
    return {"net_total": f"{net:.2f}", "tax_total": f"{tax:.2f}", "gross_total": f"{net + tax:.2f}", "tax_lines": lines}


def billed(collection, *rates, untaxed=0, lines=(), **fields):
    items = {"line_items": [{"description": text, "amount": f"{net:.2f}"} for text, net in lines]} if lines else {}
    return another(collection, **amounts(*rates or [(19, 100)], untaxed=untaxed) | items | fields)


def code(filing, clerk, *choices, **options):
    actions.code(filing, [Choice(**choice) for choice in choices], user=clerk, **options)


def coding(filing):
    return current.codings_of(filing.collection_id, [filing.pk])[filing.pk]


def booked(filing):
    """The code of what keeps it from being booked, or else each split's amount, account, cost centre and tax key."""
    found = coding(filing)
    if found.reason:
        return found.reason.code
    return [(f"{s.amount:.2f}", s.account, s.cost_centre, found.chart.tax_key(s.account, s.tax)) for s in found.splits]


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        return {name: package.read(name) for name in package.namelist()}


def extf(handover):
    return members(b"".join(Package(format="extf").chunks(handover)))


def records(files, prefix="EXTF_Buchungsstapel"):
    found = (content for name, content in files.items() if name.startswith(prefix))
    return [row for each in found for row in csv.DictReader(each.decode("cp1252").split("\r\n")[1:], delimiter=";")]


def owed(booking):
    amount = Decimal(booking["Umsatz (ohne Soll/Haben-Kz)"].replace(",", "."))
    return amount * {"H": 1, "S": -1}[booking["Soll/Haben-Kennzeichen"]]
