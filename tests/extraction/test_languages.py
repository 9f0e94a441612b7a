import pytest

from documents.jobs import queue
from documents.pipeline import tasks
from extraction.assessment import LETTER_NEEDS_ACTION, MAY_NEED_ACTION, UNSURE_OF_SCHEMA
from extraction.models import Ruling
from tests.extraction.concluding import concluded
from tests.extraction.forms import ENGLISH
from tests.support import processed, text_pdf, work

BESIDE = """
# {seller}
{street}

# {title}

{to} | {number}: 2026-0417
{buyer} | {date}: 14.05.2026
{street} | {due}: 28.05.2026

{columns}
Sensor S9 | 4 | 150,00 | 600,00
Panel P7 | 5 | 130,00 | 650,00

. | . | {net} | 1 250,00
. | . | {tax} 20% | 250,00
. | . | {gross} | 1 500,00 {sign}

IBAN: DE89 3704 0044 0532 0130 00
"""
ABOVE = """
# {title}

{number} | {date} | {due}
2026-0417 | 14.05.2026 | 28.05.2026

{by} | {to}
{seller} | {buyer}
{street} | {street}

{columns}
Sensor S9 | 4 | 150,00 | 600,00
Panel P7 | 5 | 130,00 | 650,00

{net}: | 1 250,00 {sign}
{tax} (20%): | 250,00 {sign}
{gross}: | 1 500,00 {sign}

IBAN DE89370400440532013000
"""
KEYS = ("title", "number", "date", "due", "by", "to", "columns", "net", "tax", "gross", "seller", "buyer", "street")
WORDS = {
    "fi": "LASKU; Laskunumero; Laskun päiväys; Eräpäivä; Myyjä; Ostaja; Kuvaus,Määrä,Hinta,Yhteensä; Yhteensä veroton; "
    "ALV; Laskun loppusumma; Kuusela Oy; Rantala Oy; Puistokatu 4, 33100 Tampere",
    "et": "Arve; Arve nr; Kuupäev; Maksetähtaeg; Müüja; Maksja; Nimetus,Kogus,Hind,Summa; Summa käibemaksuta; "
    "Käibemaks; Tasuda; Tammiku OÜ; Kasesalu OÜ; Pikk 12, 10123 Tallinn",
    "lv": "Rēķins; Rēķina Nr.; Datums; Apmaksāt līdz; Piegādātājs; Saņēmējs; Nosaukums,Daudzums,Cena,Summa; "
    "Kopā bez PVN; PVN; Kopā apmaksai; SIA Ozolkalns; SIA Liepzari; Brīvības iela 5, Rīga, LV-1010",
    "lt": "PVM sąskaita faktūra; Sąskaitos Nr.; Išrašymo data; Apmokėti iki; Pardavėjas; Pirkėjas; "
    "Pavadinimas,Kiekis,Kaina,Suma; Suma be PVM; PVM; Iš viso su PVM; UAB Ąžuolynas; UAB Liepynė; Upės g. 7, Vilnius",
    "el": "ΤΙΜΟΛΟΓΙΟ; Αριθμός τιμολογίου; Ημερομηνία; Ημερομηνία λήξης; Εκδότης; Πελάτης; "
    "Περιγραφή,Ποσότητα,Τιμή,Αξία; Καθαρή αξία; ΦΠΑ; Γενικό σύνολο; Ελαία Τεχνική Α.Ε.; Κύμα Τροφίμων Ε.Π.Ε.; "
    "Ερμού 15, 10563 Αθήνα",
    "bg": "Фактура; Номер на фактура; Дата на издаване; Срок за плащане; Доставчик; Получател; "
    "Описание,Количество,Цена,Стойност; Данъчна основа; ДДС; Сума за плащане; Витоша Техник ООД; Марица Храни ЕООД; "
    "ул. Шипка 8, 1504 София",
    "hu": "Számla; Számla sorszáma; Számla kelte; Fizetési határidő; Eladó; Vevő; Megnevezés,Mennyiség,Egységár,Érték; "
    "Nettó összesen; ÁFA; Fizetendő; Tölgyfa Kft.; Hársliget Kft.; Váci utca 3, 1052 Budapest",
    "ro": "Factură; Număr factură; Data emiterii; Scadența; Furnizor; Cumpărător; Denumire,Cantitate,Preț,Valoare; "
    "Total fără TVA; TVA; Total de plată; Stejarul SRL; Teiul Verde SRL; Strada Morii 9, 400001 Cluj",
    "sl": "Račun; Številka računa; Datum izdaje; Rok plačila; Izdajatelj; Kupec; Naziv,Količina,Cena,Znesek; "
    "Skupaj brez DDV; DDV; Za plačilo; Hrastnik d.o.o.; Lipovec d.o.o.; Trg 2, 1000 Ljubljana",
    "da": "Faktura; Fakturanr.; Fakturadato; Forfaldsdato; Sælger; Køber; Beskrivelse,Antal,Pris,Beløb; "
    "I alt ekskl. moms; Moms; I alt inkl. moms; Egelund ApS; Lindholm A/S; Havnegade 6, 8000 Aarhus",
}
HEADER = {
    "invoice_number": "2026-0417",
    "issue_date": "2026-05-14",
    "due_date": "2026-05-28",
    "currency": "EUR",
    "iban": "DE89370400440532013000",
    "net_total": "1250.00",
    "tax_total": "250.00",
    "gross_total": "1500.00",
}


def words_of(language, **changes):
    words = dict(zip(KEYS, WORDS[language].split("; "), strict=True))
    return words | {"columns": words["columns"].replace(",", " | "), "sign": "€"} | changes


@pytest.mark.parametrize("layout", [BESIDE, ABOVE], ids=["beside", "above"])
@pytest.mark.parametrize("language", WORDS)
def test_an_invoice_in_another_language_is_read(language, layout):
    words = words_of(language)
    result = concluded(layout.format(**words))
    expected = HEADER | {"seller_name": words["seller"], "buyer_name": words["buyer"]}
    assert result.schema == "invoice"
    assert {name: result.fields[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("language", "title"),
    [("fi", "Hyvityslasku"), ("et", "Kreeditarve"), ("el", "ΠΙΣΤΩΤΙΚΟ ΤΙΜΟΛΟΓΙΟ"), ("bg", "Кредитно известие")],
)
def test_a_credit_note_in_another_language_is_no_debt(language, title):
    assert concluded(BESIDE.format(**words_of(language, title=title))).fields["document_type"] == "credit_note"


@pytest.mark.parametrize(
    ("language", "title"),
    [("fi", "Maksumuistutus"), ("lt", "Išankstinė sąskaita"), ("bg", "Проформа фактура"), ("hu", "Díjbekérő")],
)
def test_a_look_alike_in_another_language_is_not_booked_and_not_lost(language, title):
    result = concluded(BESIDE.format(**words_of(language, title=title)))
    assert result.schema is None and result.reasons


def test_a_bill_in_a_language_with_no_captions_is_known_by_its_sums():
    words = "ანგარიში; ნომერი; თარიღი; ვადა; გამყიდველი; მყიდველი; აღწერა | რაოდენობა | ფასი | თანხა; ჯამი; დღგ; სულ; "
    words = dict(zip(KEYS, (words + "შპს მუხა; შპს ცაცხვი; თბილისი").split("; "), strict=True))
    result = concluded(BESIDE.format(**words, sign=""))
    assert result.schema == "invoice" and UNSURE_OF_SCHEMA in result.reasons


@pytest.mark.parametrize("title", ["", "# Statement", "# Monthly Statement"])
def test_a_bill_without_its_title_is_read_as_an_invoice(title):
    result = concluded(ENGLISH.replace("# Invoice", title).replace("Invoice ", "Our "))
    assert (result.schema, result.fields["gross_total"]) == ("invoice", "120.00")
    assert result.reasons or not title


@pytest.mark.parametrize(
    "text",
    [
        "# Final demand\nOur invoice 118 of 3 March 2026 remains unpaid. Pay £412.80 at once.",
        "# Grundsteuerbescheid\nDer Jahresbetrag wird auf 1.284,00 festgesetzt.",
        "# Veropäätös\nJäännösvero 812,40 €",
        "# Повідомлення\nБорг становить 4200 грн",
        "# 納税通知書\n税額 48,000円",
        "# Taarifa\nKodi | 12,500\nAdhabu | 1,250\nJumla | 13,750",
        "# Anhörung\nBitte äußern Sie sich innerhalb von zwei Wochen.",
        "# Κλήση\nΗ προθεσμία λήγει στις 30.06.2026.",
        "Dar es Salaam, 02.06.2026\nTafadhali wasilisha nyaraka zako zote kabla ya 30.06.2026.",
    ],
    ids=lambda text: text[:18],
)
def test_an_unknown_document_with_money_or_a_deadline_goes_to_a_person(text):
    assert {MAY_NEED_ACTION, LETTER_NEEDS_ACTION, UNSURE_OF_SCHEMA} & set(concluded(text).reasons)


@pytest.mark.parametrize(
    "text",
    [
        "# Operating manual\nConnect the pump to a supply of 230 V. The total flow must stay under 4.50 l a minute.",
        "# Stock list\nDate: 4 May 2026\nBearing 6205-2RS | 200\nIBAN GB82 WEST 1234 5698 7654 32",
        "Liebe Kundin,\nwir danken für die gute Zusammenarbeit und wünschen frohe Feiertage.",
    ],
    ids=lambda text: text[:18],
)
def test_an_unknown_document_with_neither_needs_nobody(text):
    result = concluded(text)
    assert (result.schema, result.reasons) == ("letter" if text.startswith("Liebe") else None, [])


def test_such_a_document_waits_in_review_until_a_clerk_says_that_it_has_no_type(inbox):
    filing = processed(text_pdf("Notice of assessment\nThe sum of 4,275.00 EUR falls due on 23 December 2026."), inbox)
    assert (filing.status, filing.reason) == ("review", LETTER_NEEDS_ACTION)
    filing.rulings.create(kind=Ruling.Kind.NO_SCHEMA)
    queue.enqueue(tasks.extract_job(filing, priority=queue.NORMAL))
    work()
    filing.refresh_from_db()
    assert (filing.status, filing.reason) == ("accepted", "")
