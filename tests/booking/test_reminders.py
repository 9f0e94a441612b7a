"""A reminder and its invoice link to each other."""

from booking import reminders
from documents.models import Filing
from tests.booking.vouchers import invoice
from tests.filed import filed


def reminder(collection, sender="MUELLER & SÖHNE GmbH"):
    text = f"{sender}\nMahnung zur Rechnung RE 2026/0142"
    return filed(collection, text, schema="letter", kind="reminder", invoice_reference="RE 2026/0142")


def links(letter, bill):
    visible = Filing.objects.in_use()
    return reminders.invoices_reminded_by(letter.records.get(), visible), reminders.reminders_of(bill, visible)


def test_they_link_whichever_came_first(inbox):
    letter, bill = reminder(inbox), invoice(inbox)
    assert links(letter, bill) == ([bill], [letter])


def test_another_sellers_invoice_with_that_number_is_not_linked(inbox):
    assert links(reminder(inbox, "Schulz AG"), invoice(inbox)) == ([], [])


def test_a_restricted_invoice_is_not_shown(inbox):
    letter, bill = reminder(inbox), invoice(inbox)
    Filing.objects.filter(pk=bill.pk).update(is_restricted=True)
    assert links(letter, bill) == ([], [])


def test_each_page_links_to_the_other(inbox, member, client):
    letter, bill = reminder(inbox), invoice(inbox)
    client.force_login(member("reviewer"))
    assert f'href="/documents/{bill.pk}/"' in client.get(f"/documents/{letter.pk}/").text
    assert f'href="/documents/{letter.pk}/"' in client.get(f"/documents/{bill.pk}/").text
