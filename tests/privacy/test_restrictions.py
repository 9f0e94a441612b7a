"""A restricted document cannot be had through a container."""

from documents.models import Filing
from privacy import restrictions
from tests.packing import barcode_sheet, joined, mail_of, unpacked, zip_of
from tests.privacy.test_erasure import LETTER, PEARS
from tests.support import deliver, processed, sha256, work


def test_a_zip_that_arrives_later_cannot_be_downloaded_before_or_after_it_is_opened(inbox, member, client):
    restrictions.set_restricted(restricted := processed(LETTER, inbox), True, user=None)
    client.force_login(member("reviewer"))
    url = f"/documents/{deliver(zip_of({'a': LETTER, 'b': PEARS}), inbox).filing.pk}/original/"
    assert client.get(url).status_code == 409
    work()
    assert (client.get(url).status_code, Filing.objects.in_use().get().document_id) == (404, sha256(PEARS))
    restrictions.set_restricted(restricted, False, user=None)
    assert client.get(url).getvalue().startswith(b"PK")


def test_every_later_container_is_restricted_however_deep_the_document_lies(inbox):
    batch = joined(LETTER, barcode_sheet(), PEARS)
    first, second = unpacked(batch, inbox).values()
    restrictions.set_restricted(first.filing, True, user=None)
    unpacked(mail_of(attachments={"a.zip": zip_of({"batch.pdf": batch})}), inbox)
    assert list(Filing.objects.in_use()) == [second.filing]


def test_lifting_a_parts_restriction_leaves_its_containers_own(inbox):
    part = unpacked(content := zip_of({"a": LETTER}), inbox)["a"].filing
    container = Filing.objects.get(document=sha256(content))
    for filing, is_restricted in [(part, True), (container, True), (part, False)]:
        restrictions.set_restricted(filing, is_restricted, user=None)
    assert list(Filing.objects.restricted()) == [container]


def test_lifting_a_containers_own_restriction_leaves_that_through_its_part(inbox):
    part = unpacked(content := zip_of({"a": LETTER}), inbox)["a"].filing
    container = Filing.objects.get(document=sha256(content))
    for filing, is_restricted in [(container, True), (part, True), (container, False)]:
        restrictions.set_restricted(filing, is_restricted, user=None)
    assert not Filing.objects.in_use().exists()
