"""Lists as people save them load the same, or are refused with the cause."""

import datetime
import io
from decimal import Decimal

import openpyxl
import pytest

from booking.master_data import coding_lists, supplier_list
from booking.master_data.table_files import ListError


def workbook(*rows):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(content)
    return content.getvalue()


def opened(content):
    return io.BytesIO(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(
    "content",
    [
        "Creditor number,Name,IBAN,Account,Cost centre,Payment terms\n70001,Adler,,6300,1900,net 30\n",
        "Kreditoren\n\nKreditor-Nr.;Name;IBAN;Sachkonto;Kostenstelle;Zahlungsziel\n70.001;Adler;;6.300;1.900;30,00",
        'Konto|Name|IBAN|Sachkonto|KST|Zahlungsziel\n"70,001.00"|Adler||6 300|1900.0|14 Tage 2,5 %, 30 Tage netto',
        workbook(
            ["Kreditor", "Name", "IBAN", "Sachkonto", "Kostenstelle", "Zahlungsziel"],
            [70001, "Adler", "", 6300, 1900, 30],
        ),
    ],
    ids=["plain", "german", "other marks", "workbook"],
)
def test_supplier_defaults(content):
    listed = supplier_list.Listed({"adler"}, account="6300", cost_centre="1900", payment_days=30)
    assert supplier_list.read(opened(content)) == {"70001": listed}


@pytest.mark.parametrize(
    "content",
    [
        "Currency,Date,Rate\nCZK,2026-03-01,24.350\nUSD,2026-03-13,1.0835\n",
        "Kurse\nWährung;Gültig ab;Kurs\nczk;03/2026;24,350\nUSD;13.03.2026;1,0835\nStand: März",
        "Currency\tDate\tRate\nCZK\t3/1/2026\t24.35\nUSD\t3/13/2026\t1.083500\n",
        workbook(["WKZ", "Datum", "Kurs"], ["CZK", datetime.date(2026, 3, 1), 24.35], ["USD", "13.03.26", 1.0835]),
    ],
    ids=["plain", "german", "american", "workbook"],
)
def test_exchange_rates(content):
    rates = [(r.currency, str(r.valid_from), r.rate) for r in coding_lists.read_exchange_rates(opened(content))]
    assert rates == [("CZK", "2026-03-01", Decimal("24.35")), ("USD", "2026-03-13", Decimal("1.0835"))]


def test_a_chart_with_subheadings_and_automatic_accounts():
    chart = "SKR04\nKonto;Beschriftung;Automatik\nKlasse 0\n0420;Anlagen;\n5.401;Waren;19\n4400;Erlöse;AM\n"
    accounts = [(each.number, each.automatic_tax) for each in coding_lists.read_accounts(opened(chart))]
    assert accounts == [("420", ""), ("5401", "vat_19"), ("4400", "unknown")]


@pytest.mark.parametrize(
    ("read", "content", "complaint"),
    [
        (coding_lists.read_exchange_rates, "Currency;Date;Rate\nIDR;2026-03-01;17.123", "Row 2 has a number whose"),
        (coding_lists.read_exchange_rates, "Currency;Date;Rate\nUSD;01/02/2026;1.1", "Row 2 has a date"),
        (coding_lists.read_exchange_rates, "Currency;Date;Rate\nUSD;2026-03-01;0", "above zero"),
        (coding_lists.read_exchange_rates, "Currency;Date;Rate\nUSD;2026-03;1.1\nUSD;2026-03-01;1.2", "Row 3 gives"),
        (supplier_list.read, "Kreditor;IBAN\n#DIV/0!;DE89370400440532013000", "Row 2 has no creditor number"),
        (coding_lists.read_accounts, "Account,Name\n63OO,Other", "Row 2 has an account"),
        (coding_lists.read_cost_centres, "Cost centre,Name\nBüro/1,Office", "Row 2 has a cost centre"),
        (coding_lists.read_cost_centres, "Cost centre,Name\n", "no rows"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(read, content, complaint):
    with pytest.raises(ListError, match=complaint):
        read(opened(content))


def test_one_faulty_file_on_the_settings_page_changes_nothing(inbox, member, client):
    client.force_login(member("admin"))
    files = {"accounts": opened("Account,Name\n6300,Other"), "cost_centres": opened("nothing")}
    assert "No row has the headings" in client.post("/handovers/settings/inbox/", {"chart": "SKR03", **files}).text
    assert (inbox.ledger_accounts.count(), hasattr(inbox, "policy")) == (0, False)
