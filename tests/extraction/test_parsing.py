import datetime

import pytest
from babel.dates import format_date
from babel.numbers import format_decimal
from hypothesis import given, settings
from hypothesis import strategies as st

from extraction.parsing import Conventions, check_digits_hold, conventions_of, find_all, parse
from prompts.fields import Kind
from tests.extraction.typeset import typeset

LANGUAGES = ["en", "de", "fr", "nl", "es", "it"]


@pytest.mark.parametrize(
    ("kind", "quote", "values"),
    [
        (Kind.AMOUNT, "1.234,56 €", ["1234.56"]),
        (Kind.AMOUNT, "$1,234.56", ["1234.56"]),
        (Kind.AMOUNT, "1,23,456.00", ["123456.00"]),
        (Kind.AMOUNT, "CHF 1'234.50", ["1234.50"]),
        (Kind.AMOUNT, "12,-", ["12.00"]),
        (Kind.AMOUNT, "12.50-", ["-12.50"]),
        (Kind.AMOUNT, "(12.50)", ["-12.50"]),
        (Kind.AMOUNT, "-$5.00", ["-5.00"]),
        (Kind.AMOUNT, "VAT 19% 3,80", ["3.80"]),
        (Kind.AMOUNT, "1.234", ["1234", "1.234"]),
        (Kind.AMOUNT, "12.03.2020", []),
        (Kind.DATE, "03/04/2026", ["2026-04-03", "2026-03-04"]),
        (Kind.DATE, "03.04.26", ["2026-04-03"]),
        (Kind.DATE, "04/13/2026", ["2026-04-13"]),
        (Kind.DATE, "25/12/20188:13", ["2018-12-25"]),
        (Kind.DATE, "the 3rd day of April, 2026", ["2026-04-03"]),
        (Kind.DATE, "12-JAN-19", ["2019-01-12"]),
        (Kind.DATE, "31.02.2026", []),
        (Kind.DURATION, "two (2) years", ["2 years"]),
        (Kind.DURATION, "twenty-four months", ["24 months"]),
        (Kind.DURATION, "vingt-quatre mois", ["24 months"]),
        (Kind.DURATION, "één jaar", ["1 year"]),
        (Kind.DURATION, "the 9th day of August", []),
        (Kind.CURRENCY, "RM9.00", ["MYR"]),
        (Kind.CURRENCY, "ALL ITEMS", []),
        (Kind.IBAN, "IBAN: DE89 3704 0044 0532 0130 00 BIC COBADEFF", ["DE89370400440532013000"]),
        (Kind.VAT_ID, "USt-IdNr. DE 136 695 976", ["DE136695976"]),
        (Kind.VAT_ID, "51 824 753 556", ["51824753556"]),
        (Kind.IDENTIFIER, "# INV-7/a.", ["INV-7/a"]),
    ],
)
def test_what_a_quote_can_mean(kind, quote, values):
    assert parse(kind, quote, Conventions()) == values


@settings(max_examples=60)
@given(st.decimals("-99999999", "99999999", places=2).filter(bool), st.sampled_from([*LANGUAGES, "de_CH"]))
def test_an_amount_is_read_back_in_any_locale(amount, locale):
    assert parse(Kind.AMOUNT, format_decimal(amount, "#,##0.00", locale), Conventions()) == [str(amount)]


@settings(max_examples=60)
@given(st.dates(datetime.date(1990, 1, 1), datetime.date(2050, 1, 1)), st.sampled_from(LANGUAGES), st.booleans())
def test_a_date_is_read_back_in_any_language(date, language, long):
    printed = format_date(date, "long" if long else "d MMM y", language)
    assert parse(Kind.DATE, printed, Conventions(language)) == [date.isoformat()]


@settings(max_examples=100)
@given(st.text("0123456789 .,-/()%$€ABDEFNLR:'²٣İſ", max_size=30), st.sampled_from(Kind))
def test_spans_are_in_order_and_have_a_value(text, kind):
    end = 0
    for span in find_all(kind, text, Conventions()):
        assert end <= span.start < span.end <= len(text) and span.values
        end = span.end


def test_a_vat_id_is_not_an_iban_nor_the_other_way_round():
    text = "BTW NL810433941B01 IBAN DE89 3704 0044 0532 0130 00"
    assert [span.values for span in find_all(Kind.IBAN, text, Conventions())] == [["DE89370400440532013000"]]
    assert [span.values for span in find_all(Kind.VAT_ID, text, Conventions())] == [["NL810433941B01"]]


@pytest.mark.parametrize(
    ("kind", "value", "holds"),
    [
        (Kind.IBAN, "DE89370400440532013000", True),
        (Kind.IBAN, "DE89370400440532013001", False),
        (Kind.VAT_ID, "DE136695976", True),
        (Kind.VAT_ID, "DE136695975", False),
        (Kind.VAT_ID, "CHE116281710MWST", True),
        (Kind.VAT_ID, "27AAPFU0939F1ZV", True),
        (Kind.VAT_ID, "51824753556", None),
    ],
)
def test_check_digits(kind, value, holds):
    assert check_digits_hold(kind, value) is holds


@pytest.mark.parametrize(
    ("beside", "day_first"),
    [
        ("Total 100.00", None),
        ("Total $100.00", None),
        ("Due 25/04/2026", True),
        ("Due 04/25/2026", False),
        ("Printed 25.04.26", None),
        ("Ordered 25/03/2026, due 04/25/2026", None),
        ("Due 05/06/2026, terms net 30", None),
        ("Due 03/05/2026, terms net 30", True),
        ("Delivered on March 4, 2026", False),
        ("Springfield, IL 62701 Total $100.00", False),
        ("London SW1A 1AA Total £100.00", True),
        ("London SW1A 1AA, United Kingdom and Springfield, IL 62701 Total $100.00", None),
        ("Rechnung, Betrag bitte bis Montag", True),
    ],
)
def test_the_order_of_day_and_month_is_settled_by_the_document(beside, day_first):
    assert conventions_of(typeset(f"Date 03/04/2026\n{beside}")).day_first is day_first


def test_other_amounts_settle_a_separator():
    assert parse(Kind.AMOUNT, "1.234", conventions_of(typeset("Fee 12,50 and 1.234"))) == ["1234"]
    assert parse(Kind.AMOUNT, "1.234", conventions_of(typeset("Fee 12.50 and 1.234"))) == ["1.234"]
