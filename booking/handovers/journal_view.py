"""Defines the SQL view `journal`."""

from booking import keys

STATED = """is_reversal booking_date voucher_date due_date voucher_number seller_name seller_vat_id creditor_number
    account cost_centre tax tax_key amount input_vat currency exchange_rate amount_in_euros""".split()  # noqa: SIM905
VIEW = (
    "journal",
    f"""SELECT j.id, c.name AS collection, h.destination, h.number AS handover_number, f.id AS filing_id,
               {keys.VOUCHER_ID_IN_SQL} AS voucher_id, {", ".join(f"j.{name}" for name in STATED)},
               CASE WHEN j.amount > 0 THEN j.account ELSE j.creditor_number END AS debit_account,
               CASE WHEN j.amount > 0 THEN j.creditor_number ELSE j.account END AS credit_account, f.sha256
        FROM journal_lines j JOIN filings f ON f.id = j.filing_id JOIN collections c ON c.id = f.collection_id
        JOIN handover_items i ON i.id = j.item_id JOIN handovers h ON h.id = i.handover_id
        WHERE NOT f.is_restricted""",
)
