"""Acts outlive their documents, so their collection stays too."""

from django.urls import reverse

from documents.models import Act, Collection
from privacy import erasure
from tests.filed import filed


def delete_in_the_admin(client, collection):
    client.post(reverse("admin:documents_collection_delete", args=[collection.pk]), {"post": "yes"})


def test_an_emptied_collection_that_has_acts_cannot_be_deleted(admin_client, transactional_db):
    used, unused = (Collection.objects.create(name=name) for name in ("used", "unused"))
    sha256 = filed(used).document_id
    erasure.erase(sha256, "asked")
    assert not used.filings.exists() and not used.arrivals.exists()

    delete_in_the_admin(admin_client, used)
    delete_in_the_admin(admin_client, unused)

    assert list(Collection.objects.filter(name__endswith="used")) == [used]
    assert list(Act.objects.values_list("kind", "sha256")) == [("erased", sha256)]
