import datetime

import pytest
from babel import Locale
from django.utils import translation
from hypothesis import given
from hypothesis import strategies as st

from prompts.catalog import FieldSpec
from prompts.fields import Kind
from review.notation import Notation

LOCALES = ["de", "de_CH", "de_AT", "en", "en_US", "en_GB", "en_IN", "en_CA", "en_ZA"]


def spec(kind):
    return FieldSpec("any", Kind(kind), "", blocking=True)


@pytest.mark.parametrize(
    ("locale", "kind", "typed", "meanings"),
    [
        ("de", "amount", "1.234,50 €", ["1234.50"]),
        ("de", "amount", "12.50", ["12.50"]),
        ("de", "amount", "1,234", ["1.234"]),
        ("de", "amount", "1.234", ["1234", "1.234"]),
        ("en", "amount", "1,234", ["1234", "1.234"]),
        ("en", "amount", "-$1,234.50", ["-1234.50"]),
        ("de_CH", "amount", "1'234.50", ["1234.50"]),
        ("de", "amount", "804,35 + 4,99", ["809.34"]),
        ("de", "amount", "1.234 + 1", []),
        ("de", "amount", "5+", []),
        ("en", "amount", "12o.50", []),
        ("en", "amount", "12 50", []),
        ("en", "amount", "1.2.3", []),
        ("en", "amount", "5k", []),
        ("en", "number", "19 %", ["19"]),
        ("de", "date", "3.4.26", ["2026-04-03"]),
        ("de", "date", "3. März 2026", ["2026-03-03"]),
        ("en_GB", "date", "3/4/2026", ["2026-04-03"]),
        ("en_US", "date", "3/4/2026", ["2026-03-04"]),
        ("en", "date", "3/4/2026", ["2026-04-03", "2026-03-04"]),
        ("en_US", "date", "2026-04-03", ["2026-04-03"]),
        ("de", "date", "31.2.2026", []),
        ("de", "date", "3.4.202", []),
        ("de", "currency", "eur", ["EUR"]),
        ("de", "currency", "money", []),
        ("de", "duration", "zwei Jahre", ["2 years"]),
        ("de", "iban", "de89 3704 0044 0532 0130 00", ["DE89370400440532013000"]),
        ("de", "identifier", " RE  7/26. ", ["RE 7/26."]),
    ],
)
def test_what_an_entry_means(locale, kind, typed, meanings):
    assert Notation(Locale.parse(locale)).meanings(spec(kind), typed) == meanings


@given(
    st.sampled_from(LOCALES),
    st.integers(0, 4).flatmap(lambda places: st.decimals(-(10**9), 10**9, places=places)).filter(bool),
    st.dates(datetime.date(1950, 1, 1), datetime.date(2099, 1, 1)),
)
def test_what_is_shown_reads_back_the_same(locale, amount, day):
    notation = Notation(Locale.parse(locale))
    for kind, value in [("amount", str(amount)), ("date", day.isoformat())]:
        assert notation.meanings(spec(kind), notation.show(spec(kind), value)) == [value]


@pytest.mark.parametrize(
    ("language", "header", "kind", "typed", "meanings"),
    [
        ("en", "fr-FR,fr,en-US,en", "date", "03/05/2015", ["2015-05-03"]),
        ("en", "nl,en-US;q=0.7", "date", "03-05-2015", ["2015-05-03"]),
        ("en", "en-US,en,fr", "date", "03/05/2015", ["2015-03-05"]),
        ("en", "ja,en-US", "date", "03/05/2015", ["2015-05-03", "2015-03-05"]),
        ("de", "en-US,de", "date", "03/05/2015", ["2015-05-03", "2015-03-05"]),
        ("de", "en-US,de", "date", "03.05.2015", ["2015-05-03"]),
        ("en", "es-ES,en-US", "amount", "1.234", ["1234", "1.234"]),
        ("en", "fr-FR,en-US", "amount", "1,234.50", ["1234.50"]),
        ("en", "*", "date", "03/05/2015", ["2015-05-03", "2015-03-05"]),
    ],
)
def test_a_clerk_whose_language_is_not_the_pages_is_not_misread(rf, language, header, kind, typed, meanings):
    with translation.override(language):
        notation = Notation.of(rf.get("/", headers={"Accept-Language": header}))
    assert notation.meanings(spec(kind), typed) == meanings


@pytest.mark.parametrize(
    ("language", "header", "tag"), [("en", "de-DE,en-GB;q=0.5", "en-GB"), ("de", "en-US", "de"), ("de", "de-zzz", "de")]
)
def test_the_browser_names_the_country(rf, language, header, tag):
    with translation.override(language):
        assert Notation.of(rf.get("/", headers={"Accept-Language": header})).tag == tag
