"""The journal, and DATEV's booking batch."""

import datetime
import random
import re
from collections import Counter
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from booking.handovers import document_package, making
from booking.handovers.package import Package, Unpackable, notes_on
from booking.handovers.plans import HandoverPlan
from booking.handovers.statement import HandoverStatement
from booking.master_data import policies
from booking.models import Handover, JournalLine
from booking.rules import actions
from booking.rules.actions import Refused
from documents.models import Document
from extraction.findings import Finding
from extraction.records import corrections
from privacy import erasure, restrictions
from privacy.models import Retention
from tests.booking.ledgers import POLISH, SUPPLIERS, amounts, billed, code, extf, load, members, owed, records, set_up
from tests.booking.vouchers import correct, reject, rows, state

RATES = "Währung;Gültig ab;Kurs\nUSD;01.03.2026;1,0835\nCZK;01.03.2026;24,350\n"
# From DATEV's description of the format, by the field's number.
PATTERNS = {
    1: r"(?!0+,00)\d{1,10},\d\d",
    2: '"[SH]"',
    3: '"[A-Z]{3}"',
    4: r"(\d{1,4},\d{2,6})?",
    5: r"(\d{1,10},\d\d)?",
    7: r"\d{5}",
    8: r"\d{1,4}",
    9: r'"\d{0,4}"',
    10: r"\d{4}",
    11: r'"[\w$&%*+\-/]{1,36}"',
    14: '"([^"]|""){0,60}"',
    20: r'"BEDI ""[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"""',
    37: r'"[\w ]{0,36}"',
    40: '".{0,15}"',
    43: r"\d{0,3}",
    114: "0",
    117: r"(\d{8})?",
}


def journal(columns):
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {columns} FROM journal ORDER BY id")
        return cursor.fetchall()


def test_every_field_is_as_datev_describes_it(inbox):
    set_up(inbox)
    load(inbox, "exchange_rates", RATES)
    billed(inbox, (19, 100), (7, 10), invoice_number="RÄ 2026.01_7", seller_name='=Müller "&" Őrs\n漢' + "x" * 70)
    billed(inbox, (0, 100, "reverse_charge"), currency="USD", document_type="credit_note", **POLISH)
    files = extf(making.hand_over(inbox))
    header, headings, *lines, end = files["EXTF_Buchungsstapel_2026_0001.csv"].decode("cp1252").split("\r\n")
    assert re.sub(r"\d{17}", "NOW", header) == (
        '"EXTF";700;21;"Buchungsstapel";13;NOW;;"RE";"docpipe";"";29098;55003;20260101;4;20260301;20260331;'
        '"Rechnungseingang 0001";"";1;0;0;"EUR";;"";;;"04";;;"";""'
    )
    assert (len(header.split(";")), len(headings.split(";")), len(lines), end) == (31, 125, 3, "")
    for cells in (line.split(";") for line in lines):
        assert len(cells) == 125
        assert not [n for n, pattern in PATTERNS.items() if not re.fullmatch(pattern, cells[n - 1], re.ASCII)]
    invoice, _reduced, credit = ([value for value in row.values() if value] for row in records(files))
    assert invoice[:8] == ["119,00", "H", "EUR", "70001", "6300", "9", "1603", "RAe2026-01-7"]
    assert (invoice[8][:17], invoice[-3:]) == ('Müller "&" Ors ?x', ["1900", "0", "15042026"])
    assert credit[:9] == ["100,00", "S", "USD", "1,083500", "92,29", "EUR", "70003", "5200", "94"]
    assert credit[-3:] == ["PL7792458326", "7", "0"]
    index = members(files["Belege_0001.zip"])["document.xml"].decode()
    assert 'version="6.0"' in index
    assert f'guid={invoice[9].removeprefix("BEDI ")} type="1" processID="2"' in index


def test_batches_are_cut_at_the_fiscal_year_and_closed_periods_roll_forward(inbox):
    set_up(inbox, fiscal_year_start=7, closed_until=datetime.date(2026, 4, 30))
    for day in ("2025-02-10", "2026-06-30", "2026-07-01"):
        billed(inbox, issue_date=day)
    files = extf(making.hand_over(inbox))
    periods = {name: content.split(b";")[12:16] for name, content in files.items() if name.startswith("EXTF")}
    assert periods == {
        "EXTF_Buchungsstapel_2025_0001.csv": [b"20250701", b"4", b"20260501", b"20260630"],
        "EXTF_Buchungsstapel_2026_0001.csv": [b"20260701", b"4", b"20260701", b"20260731"],
    }
    assert [row["Belegdatum"] for row in records(files)] == ["0105", "3006", "0107"]


def test_amendments_become_reversals_and_new_bookings(inbox, clerk):
    set_up(inbox)
    filing = billed(inbox)
    first = making.hand_over(inbox)
    before = records(extf(first))
    load(inbox, "suppliers", SUPPLIERS.replace("6300", "6400"))
    correct(filing, clerk, buyer_name="Harbourlight AG")
    actions.amend(filing, "Misread.", user=clerk)
    assert HandoverStatement(making.hand_over(inbox)).bookings == []

    with pytest.raises(Refused, match="why"):
        code(filing, clerk, {"account": "6815"})
    code(filing, clerk, {"account": "6815"}, note="Stationery.")
    policies.change(inbox, {"closed_until": datetime.date(2026, 3, 31)})
    making.hand_over(inbox)
    reject(filing, clerk)
    making.hand_over(inbox)
    assert journal("handover_number, is_reversal, debit_account, credit_account, amount, booking_date::text") == [
        (1, False, "6300", "70001", 119, "2026-03-16"),
        (3, True, "70001", "6300", -119, "2026-04-01"),
        (3, False, "6815", "70001", 119, "2026-04-01"),
        (4, True, "70001", "6815", -119, "2026-04-01"),
    ]
    assert records(extf(first)) == before


def test_what_left_without_bookings_is_not_amended_or_booked_again(inbox, clerk):
    load(inbox, "suppliers", SUPPLIERS)
    filing = billed(inbox)
    first = making.hand_over(inbox)
    set_up(inbox)
    assert (state(filing), making.hand_over(inbox)) == ("accepted", None)
    with pytest.raises(Unpackable, match="no bookings"):
        extf(first)
    correct(filing, clerk, issue_date="2026-03-17")
    actions.amend(filing, "Misread.", user=clerk)
    amending = HandoverStatement(making.hand_over(inbox))
    assert (amending.bookings, rows("voucher_id")[0] in notes_on(amending)[0]) == ([], True)
    assert list(map(owed, records(extf(making.hand_over(inbox, "datev"))))) == [119]


def test_restricted_and_erased_vouchers_leave_the_journal(inbox, clerk):
    set_up(inbox)
    restricted, erased, _kept = (billed(inbox, (19, net)) for net in (1, 2, 100))
    made = making.hand_over(inbox)
    restrictions.set_restricted(restricted, True, user=clerk)
    Retention.objects.create(collection=inbox, months=96)
    erasure.erase(erased.document_id, "asked")
    assert (journal("amount"), list(map(owed, records(extf(made)))), JournalLine.objects.count()) == (
        [(119,)],
        [119],
        2,
    )


def test_a_voucher_whose_bookings_are_lost_is_not_booked_a_second_time(inbox, clerk):
    set_up(inbox)
    filing = billed(inbox)
    making.hand_over(inbox)
    for lost in (filing.journal_lines, filing.versions):  # As after an erasure or a restore, and the same bytes again.
        lost.all().delete()
    correct(filing, clerk, issue_date="2026-03-17")
    actions.amend(filing, "Misread.", user=clerk)
    amending = HandoverStatement(making.hand_over(inbox))
    assert (amending.bookings, len(amending.unbooked)) == ([], 1)


def test_packages_keep_to_datevs_sizes(inbox):
    set_up(inbox)
    sizes = [document_package.LARGEST_FILE + 1, 1000, document_package.LARGEST_PACKAGE - 10**7]
    for number, size in enumerate(sizes, 1):
        Document.objects.filter(pk=billed(inbox, (19, number)).document_id).update(size=size)
    assert HandoverPlan(inbox).postponed == 1
    files, (large, small, _later) = extf(making.hand_over(inbox)), rows("voucher_id")
    assert list(members(files["Belege_0001.zip"])) == ["document.xml", f"{small}.pdf"]
    assert (f"originals/{large}.pdf" in files, large.encode() in files["notes.txt"]) == (True, True)


def test_the_command_freezes_nothing_before_it_is_set_up(inbox, tmp_path, capsys):
    billed(inbox), billed(inbox, (19, 5), document_type="prepayment")
    with pytest.raises(CommandError, match="consultant number"):
        call_command("handover", tmp_path, "--format", "extf")
    assert not Handover.objects.exists()
    set_up(inbox)
    call_command("handover", tmp_path, "--format", "extf")
    assert list(map(owed, records(members((tmp_path / "inbox-accounting-0001-extf.zip").read_bytes())))) == [119]
    assert "Left out, because a person codes prepayments" in capsys.readouterr().err
    plain = members(b"".join(Package(format="csv").chunks(Handover.objects.get())))["journal.csv"].decode()
    assert ",70001,6300,1900,vat_19,9,119.00,19.00,EUR,,119.00,6300,70001," in plain


@pytest.mark.parametrize("seed", range(3))
def test_bookings_balance_and_equal_the_views_for_any_mix(inbox, clerk, seed):
    draw, standing = random.Random(seed), []
    set_up(inbox)
    load(inbox, "exchange_rates", RATES)

    def some_amounts():
        rates = [
            (rate, Decimal(draw.randint(100, 10**7)) / 100) for rate in draw.sample([19, 7, 0], draw.randint(1, 3))
        ]
        return amounts(*rates, untaxed=draw.choice([0, Decimal("48.31")]))

    def some_coding(filing):
        total = Decimal(filing.records.get().current_values.get(field="gross_total").value)
        parts = [
            {"account": "6600", "amount": round(total * draw.randint(1, 33) / 101, 2)}
            for _ in range(draw.randint(0, 2))
        ]
        code(filing, clerk, *parts, {"account": draw.choice(["6815", "6310"])}, note="Recoded.")

    for step in draw.choices(["new", "amend", "code", "withdraw", "send"], [5, 3, 4, 1, 4], k=22):
        if step == "new" or not standing:
            kind, currency = draw.choice(["invoice", "credit_note"]), draw.choice(["EUR", "USD", "CZK"])
            standing.append(billed(inbox, document_type=kind, currency=currency, **some_amounts()))
        elif step == "amend":
            filing, changed = draw.choice(standing), some_amounts() | {"currency": draw.choice(["EUR", "USD"])}
            cells = [
                (n, name, value) for n, line in enumerate(changed.pop("tax_lines")) for name, value in line.items()
            ]
            values = [Finding(field="tax_lines", row=n, column=name, value=value) for n, name, value in cells]
            corrections.correct(filing, values + [Finding(field=f, value=v) for f, v in changed.items()], user=clerk)
            if filing.versions.exists():
                actions.amend(filing, "Misread.", user=clerk)
        elif step == "code":
            some_coding(draw.choice(standing))
        elif step == "withdraw":
            reject(standing.pop(draw.randrange(len(standing))), clerk)
        else:
            making.hand_over(inbox, draw.choice(["a", "b"]))
    for filing in standing:
        if any(filing.pk in HandoverPlan(inbox, destination).barred for destination in "ab"):
            some_coding(filing)

    in_views = {
        (voucher, currency): total for voucher, currency, total in rows("voucher_id, currency, signed_gross_total")
    }
    assert len(in_views) == len(standing)
    for destination in "ab":
        making.hand_over(inbox, destination)
        in_batches, in_journal, euros, vat = Counter(), Counter(), Counter(), Counter()
        for made in Handover.objects.filter(destination=destination):
            for booking in records(extf(made)):
                in_batches[booking["Beleginfo - Inhalt 1"], booking["WKZ Umsatz"]] += owed(booking)
        lines = journal("destination, voucher_id, currency, amount, amount_in_euros, input_vat")
        for _destination, voucher, currency, amount, in_euros, tax in (
            line for line in lines if line[0] == destination
        ):
            in_journal[voucher, currency] += amount
            euros[voucher] += in_euros
            vat[voucher] += tax
        assert in_batches == in_journal == Counter(in_views)
        rates = {"EUR": 1, "USD": Decimal("1.0835"), "CZK": Decimal("24.35")}
        assert euros == Counter({voucher: round(total / rates[unit], 2) for (voucher, unit), total in in_views.items()})
        assert all(abs(vat[voucher] - tax) <= Decimal("0.04") for voucher, tax in rows("voucher_id, signed_tax_total"))
