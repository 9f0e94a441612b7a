"""Erasure from a real S3-compatible server."""

import pytest

from documents.pipeline import page_images
from documents.storage import files
from documents.storage.settings import Store
from tests.packing import unpacked, zip_of
from tests.privacy.officer import Officer
from tests.privacy.test_erasure import MARKER, PEARS, places_with
from tests.seaweed import Seaweed
from tests.support import sha256, text_pdf


@pytest.fixture(scope="module")
def seaweed(tmp_path_factory):
    with Seaweed(tmp_path_factory.mktemp("seaweed")) as server:
        server.wait()
        yield server


@pytest.mark.parametrize("versioning", ["off", "on", "suspended"])
def test_a_request_leaves_no_object_and_no_version(seaweed, inbox, home, member, client, settings, versioning):
    def set_versioning(status):
        seaweed.client.put_bucket_versioning(Bucket=bucket, VersioningConfiguration={"Status": status})

    def hashes_in_any_version():
        listed = seaweed.client.list_object_versions(Bucket=bucket)
        keys = [each["Key"] for kind in ("Versions", "DeleteMarkers") for each in listed.get(kind, [])]
        return {key.split("/")[2] for key in keys if key.split("/")[1] in files.BEGINNINGS}

    seaweed.client.create_bucket(Bucket=(bucket := f"versioning-{versioning}"))
    if versioning != "off":
        set_versioning("Enabled")
    store = Store(**seaweed.store("docpipe") | {"bucket": bucket})
    settings.STORAGES = settings.STORAGES | {"default": store.for_django(home)}
    letter = unpacked(zip_of({"a": text_pdf(f"Dear {MARKER}"), "b": PEARS}), inbox)["a"].filing
    page_images.open_image(letter.document, 1, rotation=0, width=400).close()
    assert len(hashes_in_any_version()) == 3
    if versioning == "suspended":
        set_versioning("Suspended")

    officer = Officer(client, member("privacy"), MARKER)
    officer.erase()
    officer.close()
    assert (hashes_in_any_version(), places_with(MARKER, [home])) == ({sha256(PEARS)}, set())
