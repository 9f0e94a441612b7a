"""German pages have German words and German numbers."""

import pytest
from django.utils import translation

from documents.appliances.reasons import TOO_MANY_PAGES
from documents.models import Arrival
from documents.pipeline.reasons import TOO_LARGE
from documents.reasons import JOB_FAILED
from review.models import Outcome
from review.sentences import explained
from tests.filed import filed

GERMAN = {"Accept-Language": "de-DE"}


@pytest.mark.parametrize(
    ("reason", "german"),
    [
        (TOO_LARGE.format(megabytes=0.5), "0,5 MB"),
        (TOO_MANY_PAGES.format(limit=5000), "5.000 Seiten"),
        (JOB_FAILED.format(job="extract", attempts=4, cause="timeout"), "Das Auslesen ist 4-mal gescheitert"),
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
