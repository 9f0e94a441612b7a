"""The upload, split and unlock pages."""

import os

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from playwright.sync_api import expect

from documents.models import Arrival, Collection, Filing
from documents.pipeline import parts
from tests.browser import browse, chromium, serious_faults  # noqa: F401
from tests.packing import joined, locked, zip_of
from tests.support import processed, text_pdf, work

APPLES, PEARS = text_pdf("A letter about apples"), text_pdf("A letter about pears")
DROP = """() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["plain words"], "<img src=x>.txt"));
    document.dispatchEvent(new DragEvent("drop", {dataTransfer}));
}"""


def post(client, content=APPLES, **fields):
    return client.post("/upload/", {"collection": "inbox", "file": SimpleUploadedFile("a.pdf", content)} | fields)


def test_a_folder_is_uploaded_and_each_file_shows_its_outcome(browse, member, inbox, tmp_path):  # noqa: F811
    contents = {"a.pdf": APPLES, "in/b.zip": zip_of({"pears.pdf": PEARS, "empty": b""}), "pay.pdf": locked(APPLES, "x")}
    (tmp_path / "post/in").mkdir(parents=True)
    for name, content in (contents | {".DS_Store": b"x"}).items():
        (tmp_path / "post" / name).write_bytes(content)
    page = browse(member("reviewer"), "/upload/")
    page.set_input_files("#folder", tmp_path / "post")
    page.evaluate(DROP)
    expect(page.locator("[data-state=reading]")).to_have_count(3)
    work()
    expect(page.get_by_role("status")).to_have_text("Done: 4 of 4")
    for name, outcome in {"post/a.pdf": "accepted", "empty": "file is empty", "<img src=x>.txt": "not a PDF"}.items():
        expect(page.get_by_role("row").filter(has_text=name)).to_contain_text(outcome)
    assert serious_faults(page) == []

    page.get_by_role("link", name="Enter the password").click()
    page.get_by_label("password").fill("x")
    assert serious_faults(page) == []
    with page.expect_navigation():
        page.keyboard.press("Enter")
    work()
    page.goto("/upload/")
    expect(page.get_by_role("row").filter(has_text="pay · unlocked.pdf")).to_contain_text("accepted")


def test_a_clerk_splits_a_document(browse, member, inbox):  # noqa: F811
    filing = processed(joined(APPLES, APPLES, PEARS), inbox, "in/scan.pdf")
    page = browse(member("reviewer"), f"/documents/{filing.pk}/split/")
    assert page.locator("h1").inner_text() == "Split scan.pdf"
    page.get_by_label("Page 3").check()
    assert serious_faults(page) == []
    with page.expect_navigation():
        page.get_by_role("button", name="Split").click()
    work()
    page.reload()
    assert [part.document.page_count for part in parts.filings_in(filing)] == [2, 1]


def test_an_uploader_reaches_only_their_collections_and_their_own_deliveries(client, member, inbox):
    Collection.objects.create(name="board")
    client.force_login(member("uploader"))
    assert [post(client, collection=name).status_code for name in ("board", "inbox")] == [400, 200]
    own = f"/upload/{Arrival.objects.get().pk}/"
    assert client.get(own).status_code == 200
    client.force_login(member("uploader", name="another"))
    assert client.get(own).status_code == 404
    assert b"a.pdf" not in client.get("/upload/").content
    client.force_login(member("auditor"))
    assert post(client).status_code == 403


@pytest.mark.parametrize("action", ["split", "unlock"])
def test_only_a_reviewer_of_its_collection_may_split_or_unlock(client, member, inbox, action):
    content = joined(APPLES, PEARS) if action == "split" else locked(APPLES, "x")
    own, foreign = processed(content, inbox), processed(content, Collection.objects.create(name="board"))
    right, wrong = {"start": 2, "password": "x"}, {"start": "two", "password": "y"}
    client.force_login(member("auditor"))
    assert client.post(f"/documents/{own.pk}/{action}/", right).status_code == 403
    client.force_login(member("reviewer"))
    assert client.post(f"/documents/{foreign.pk}/{action}/", right).status_code == 404
    answers = [client.post(f"/documents/{own.pk}/{action}/", form).status_code for form in (wrong, right, right)]
    assert answers == [400, 302, 400]
    work()
    assert list(Filing.objects.filter(status="split")) == [own]


def test_a_large_upload_is_whole_and_one_past_the_limit_is_refused(client, member, inbox, settings):
    settings.MAX_FILE_BYTES = 3 * 2**20
    client.force_login(member("uploader"))
    for size in (3 * 2**20, 3 * 2**20 + 1):
        post(client, APPLES + os.urandom(size - len(APPLES)))
    assert list(Arrival.objects.order_by("pk").values_list("filing__document__size", "refusal")) == [
        (3 * 2**20, ""),
        (None, "it is larger than the limit of 3 MB"),
    ]
