import shutil

import pytest

from booking.rules import actions
from prompts.booking import rules_of
from prompts.catalog import BUILT_IN, SchemaError, load_schema
from tests.booking.vouchers import another, rows


def test_a_credit_note_is_negative_however_it_is_printed(inbox, clerk):
    for kind, sign in [("invoice", 1), ("credit_note", 1), ("credit_note", -1), ("corrective", -1), ("self_billed", 1)]:
        items = [{"amount": str(110 * sign)}, {"amount": str(-10 * sign)}]
        values = {"gross_total": str(119 * sign), "amount_due": "119", "line_items": items}
        filing = another(inbox, document_type=kind, preceding_invoice="1", **values)
        if kind == "corrective":
            actions.relate(filing, filing, {}, user=clerk)
    assert rows("gross_total, signed_gross_total") == [(119, 119), (119, -119), (-119, -119), (-119, -119), (119, 119)]
    assert rows("signed_amount_due")[:3] == [119, -119, -119]
    lines = rows("signed_amount", "(SELECT * FROM invoice_line_items WHERE position = 2) discounts")
    assert lines == [-10, 10, 10, 10, -10]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('total = "gross_total"', 'total = "seller_name"', "no amount 'seller_name'"),
        ('iban = "iban"', 'iban = "account"', "no single field 'account'"),
        ('["credit_note"]', '["refund"]', "no choice 'refund'"),
        ('tax_lines = "rate"', 'tax_lines = "net"', "no number 'tax_lines.net'"),
        ("derivable", "derived", "derived: Extra inputs"),
        ("[parts]", "[parts", "line 10"),
    ],
)
def test_rules_that_do_not_fit_their_schema(tmp_path, old, new, complaint):
    rules = shutil.copytree(BUILT_IN / "invoice", tmp_path / "bill") / "booking.toml"
    rules.write_text(rules.read_text().replace(old, new))
    with pytest.raises(SchemaError, match=complaint):
        rules_of(load_schema(rules.parent))
