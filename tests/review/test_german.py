"""German pages have German words and German numbers."""

import pytest
from django.utils import translation

from documents.models import Arrival
from review.models import Outcome
from review.sentences import explained
from tests.filed import filed

GERMAN = {"Accept-Language": "de-DE"}


@pytest.mark.parametrize(
    ("reason", "german"),
    [
        ("it is larger than the limit of 1,024.5 MB", "1.024,5 MB"),
        ("extract failed 4 times, and an operator can retry it: timeout", "Das Auslesen ist 4-mal gescheitert"),
    ],
)
def test_a_reason_with_a_number_is_german(reason, german):
    with translation.override("de"):
        assert german in explained(reason)


def test_channels_and_the_page_for_a_new_account_are_german(inbox, admin_client):
    filing = filed(inbox)
    Arrival.objects.update(channel="folder")
    Outcome.objects.update(source="folder · cellar")
    for path in (f"/documents/{filing.pk}/", "/dashboard/"):
        assert "überwachter Ordner" in admin_client.get(path, headers=GERMAN).text
    page = admin_client.get("/admin/auth/user/add/", headers=GERMAN).text
    assert [text for text in ("After you", "Password-based", "Whether the user") if text in page] == []
