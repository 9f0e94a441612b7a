"""Writes bookings and new creditors in DATEV's format: EXTF 700, Buchungsstapel 13 and Debitoren/Kreditoren 5."""

import calendar
import datetime
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from django.utils import timezone

from booking import keys
from booking.coding.charts import BASE_CURRENCY, HOME_COUNTRY, TAXES
from booking.coding.tax_shares import EU
from booking.handovers import document_package
from booking.models import Handover, JournalLine, Policy

ENCODING = "cp1252"
MOST_BOOKINGS = 99_999  # In one file.
LARGEST_RATE = 10_000  # A larger one does not fit its field, and follows from the two amounts.
_SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"})
_WITHOUT_STROKE = str.maketrans("łŁđĐı−‑", "lLdDi--")
Fields = Mapping[str, object]


class Layout:
    """The columns of one kind of file. DATEV wants text in quotes, even where it is empty, and all else bare."""

    def __init__(self, category: int, name: str, version: int, columns: str, text_columns: list[list[int]]) -> None:
        self.identity = [str(category), f'"{name}"', str(version)]
        self.columns = [column.strip() for column in re.split("[;\n]", columns.strip())]
        self._is_text = [
            any(first <= n <= last for first, last in text_columns) for n in range(1, len(self.columns) + 1)
        ]

    def row(self, fields: Fields) -> str:
        cells = (
            (str(fields.get(column) or ""), is_text)
            for column, is_text in zip(self.columns, self._is_text, strict=True)
        )
        return ";".join(_quoted(cell) if is_text else cell for cell, is_text in cells)


_LAYOUTS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
BOOKINGS, CREDITORS = Layout(**_LAYOUTS["bookings"]), Layout(**_LAYOUTS["creditors"])


def files(handover: Handover, policy: Policy, lines: Sequence[JournalLine]) -> Iterator[tuple[str, bytes]]:
    """Yield each file's name and bytes. A booking's date has no year, so each fiscal year gets a batch of its own."""
    by_year = defaultdict(list)
    for line in lines:
        by_year[_fiscal_year(line.booking_date, policy)].append(line)
    for year, its_lines in sorted(by_year.items()):
        for part, start in enumerate(range(0, len(its_lines), MOST_BOOKINGS), 1):
            batch = its_lines[start : start + MOST_BOOKINGS]
            header = _header(BOOKINGS, handover, policy, year, [line.booking_date for line in batch])
            name = f"EXTF_Buchungsstapel_{year:%Y}_{handover.number:04}{f'_{part}' if part > 1 else ''}.csv"
            yield name, _file(BOOKINGS, header, list(map(_booking, batch)))
    if creditors := [_creditor(line) for line in lines if line.new_creditor]:
        header = _header(CREDITORS, handover, policy, max(by_year), [])
        yield f"EXTF_Kreditoren_{handover.number:04}.csv", _file(CREDITORS, header, creditors)


def _fiscal_year(day: datetime.date, policy: Policy) -> datetime.date:
    return datetime.date(day.year - (day.month < policy.fiscal_year_start), policy.fiscal_year_start, 1)


def _file(layout: Layout, header: str, rows: list[Fields]) -> bytes:
    return "".join(f"{row}\r\n" for row in [header, ";".join(layout.columns), *map(layout.row, rows)]).encode(ENCODING)


def _header(layout: Layout, handover: Handover, policy: Policy, year: datetime.date, days: list[datetime.date]) -> str:
    """Return the first line's 31 fields. The batch is not locked, so that accounting can still correct it."""
    made = timezone.localtime(handover.created_at)
    origin = ['"EXTF"', "700", *layout.identity, f"{made:%Y%m%d%H%M%S%f}"[:17], "", '"RE"', '"docpipe"', '""']
    client = [policy.consultant_number, policy.client_number, f"{year:%Y%m%d}", policy.account_length]
    batch = ["", "", '""', '""', "", "", "", '""']
    if days:
        last = max(days).replace(day=calendar.monthrange(max(days).year, max(days).month)[1])
        label = _quoted(f"Rechnungseingang {handover.number:04}")
        batch = [f"{min(days):%Y%m}01", f"{last:%Y%m%d}", label, '""', "1", "0", "0", _quoted(BASE_CURRENCY)]
    chart = ["", '""', "", "", _quoted(policy.chart[-2:]), "", "", '""', '""']
    return ";".join(map(str, [*origin, *client, *batch, *chart]))


def _booking(line: JournalLine) -> Fields:
    """Return a booking's fields. The creditor is its account, so an invoice is a credit and a credit note a debit."""
    sha256 = line.item.sha256
    voucher_id = keys.voucher_id(sha256)
    fields: dict[str, object] = {
        "Umsatz (ohne Soll/Haben-Kz)": _amount(line.amount),
        "Soll/Haben-Kennzeichen": "H" if line.amount > 0 else "S",
        "WKZ Umsatz": line.currency,
        "Konto": int(line.creditor_number),
        "Gegenkonto (ohne BU-Schlüssel)": int(line.account),
        "BU-Schlüssel": line.tax_key,
        "Belegdatum": f"{line.booking_date:%d%m}",
        "Belegfeld 1": _voucher_number(line.voucher_number) or voucher_id,
        "Buchungstext": _text(f"Storno {line.seller_name}" if line.is_reversal else line.seller_name, 60),
        "Beleglink": f'BEDI "{document_package.guid(sha256)}"',
        "Beleginfo - Art 1": "docpipe",
        "Beleginfo - Inhalt 1": voucher_id,
        "Beleginfo - Art 2": "Rechnungsdatum",
        "Beleginfo - Inhalt 2": f"{line.voucher_date:%d.%m.%Y}",
        "KOST1 - Kostenstelle": line.cost_centre,
        "Sachverhalt L+L": TAXES[line.tax].case if line.tax_key else None,
        "Festschreibung": "0",
        "Fälligkeit": f"{line.due_date:%d%m%Y}" if line.due_date else None,
    }
    if line.seller_vat_id[:2] in EU and line.tax.startswith(("intra_eu", "reverse_charge")):
        fields["EU-Land u. UStID (Bestimmung)"] = _text(line.seller_vat_id, 15)
    if rate := line.exchange_rate:
        fields["Kurs"] = f"{rate:.6f}".replace(".", ",") if rate < LARGEST_RATE else None
        fields["Basis-Umsatz"], fields["WKZ Basis-Umsatz"] = _amount(line.amount_in_euros), BASE_CURRENCY
    return fields


def _creditor(line: JournalLine) -> Fields:
    creditor = line.new_creditor or {}
    vat_id, iban = creditor["vat_id"], _text(creditor["iban"], 34)
    is_in_eu = vat_id[:2] in {HOME_COUNTRY, *EU}
    return {
        "Konto": int(line.creditor_number),
        "Name (Adressattyp Unternehmen)": _text(creditor["name"], 50),
        "Adressattyp": "2",
        "EU-Land": vat_id[:2] if is_in_eu else None,
        "EU-UStID": _text(vat_id[2:], 13) if is_in_eu else None,
        "Länderkennzeichen 1": iban[:2],
        "IBAN-Nr. 1": iban,
        "Kennz. Hauptbankverb. 1": "1" if iban else None,
    }


def _amount(amount: Decimal) -> str:
    return f"{abs(amount):.2f}".replace(".", ",")


def _voucher_number(number: str) -> str:
    """Return an invoice number in the characters that DATEV allows. A long one keeps its end, which tells it apart."""
    plain = unicodedata.normalize("NFKD", number.translate(_SPELT_OUT).translate(_WITHOUT_STROKE))
    return re.sub(r"[^A-Za-z0-9$&%*+/-]", "", re.sub(r"[.,:;_\\–]", "-", plain)).lstrip("+-")[-36:].lstrip("+-")


def _text(text: str, longest: int) -> str:
    """Return text in Windows-1252's characters, on one line, and with no start that a spreadsheet would compute."""
    letters = []
    for letter in " ".join(unicodedata.normalize("NFC", text).translate(_WITHOUT_STROKE).split()):
        bare = letter.encode(ENCODING, "ignore") or unicodedata.normalize("NFKD", letter).encode(ENCODING, "ignore")
        letters.append((bare.decode(ENCODING) or "?") if letter.isprintable() else "")
    return "".join(letters).lstrip("=+-@,; ")[:longest]


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
