import io
import json
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection

from api import uploading
from documents.jobs import queue
from documents.models import Arrival, Document, Filing, Job
from tests.filed import filed
from tests.support import eventually, sha256, text_pdf, work

NOTE = text_pdf("A note about the garden party.")


def test_an_upload_becomes_the_object_that_the_command_prints(caller, capsys):
    api, url = caller("reviewer"), f"/documents/{sha256(NOTE)}"
    first = api.upload(NOTE, "Grüße.pdf")
    assert (first.status_code, first.json()["status"], first.json()["sha256"]) == (202, "processing", sha256(NOTE))
    work()
    call_command("show", sha256(NOTE), "--json", "--markdown")
    shown = json.loads(capsys.readouterr().out)
    assert api.get(f"{url}?markdown=true").json() == shown
    assert (shown["file"], shown["pages"], "garden" in shown["markdown"]) == ("Grüße.pdf", 1, True)

    again = api.upload(NOTE, "again.pdf")
    assert (again.status_code, again.json()["file"], Filing.objects.count()) == (200, "again.pdf", 1)
    assert not Job.objects.for_machines().open().exists()
    assert api.get(f"{url}/original").getvalue() == NOTE
    assert api.get(f"{url}/markdown").text == shown["markdown"]
    assert api.get(f"{url}/pages/1?size=thumb").getvalue().startswith(b"\xff\xd8")
    assert api.get(f"{url}/pages/2").json()["code"] == "not_found"
    assert api.get(f"{url}/pdf").getvalue().startswith(b"%PDF")


def test_a_refused_file_says_why_and_can_be_looked_up_and_erased(caller):
    api, url = caller("admin"), f"/documents/{sha256(b'junk')}"
    answer = api.upload(b"junk").json()
    assert (answer["status"], "not a PDF" in answer["reason"]) == ("refused", True)
    assert api.get(url).json() == answer
    assert (api.delete(url).status_code, api.get(url).status_code, Arrival.objects.count()) == (204, 404, 0)


def test_a_zip_answers_with_its_parts(caller):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("note.pdf", NOTE)
        archive.writestr("broken.pdf", b"%PDF-1.7\nbroken")
    api = caller("uploader")
    url = f"/documents/{api.upload(packed.getvalue(), 'both.zip').json()['sha256']}"
    work()
    answer = api.get(url).json()
    assert (answer["status"], {part["file"] for part in answer["parts"]}) == ("refused", {"both.zip"})
    assert sha256(NOTE) in [part["sha256"] for part in answer["parts"]]
    assert len(caller("auditor").get("/documents").json()["items"]) == 2


def test_waiting_uploads_go_first_hold_no_connection_and_leave_threads_free(caller, monkeypatch):
    waiting = connection.pool.max_size + 2
    monkeypatch.setattr(uploading, "_places", threading.BoundedSemaphore(waiting))
    callers = [caller("uploader") for _ in range(waiting)]

    def wait(api):
        try:
            return api.upload(NOTE, query="wait=200")
        finally:
            connection.close()

    with ThreadPoolExecutor(waiting) as threads:
        answers = threads.map(wait, callers)
        eventually(lambda: Arrival.objects.count() == waiting)
        assert Job.objects.get().priority == queue.URGENT
        assert caller("uploader").upload(NOTE, query="wait=200").status_code == 202  # No place is left to wait in.
        work()
        assert {(answer.status_code, answer.json()["pages"]) for answer in answers} == {(200, 1)}


def test_a_wait_that_runs_out_answers_202(caller):
    assert caller("uploader").upload(NOTE, query="wait=0.1").status_code == 202


def test_a_correction_settles_a_review_and_a_confirmation_keeps_its_place(caller, inbox):
    filing, api = filed(inbox, gross_total="191.00", currency="EUR", doubted={"gross_total"}), caller("reviewer")
    assert [item["sha256"] for item in api.get("/review").json()["items"]] == [filing.document_id]
    rows = [{"description": "Nails", "amount": "100.00"}]
    answer = api.correct(filing, gross_total="119.00", currency="EUR", line_items=rows, due_date=None).json()
    assert (answer["status"], answer["fields"]["gross_total"]["value"]) == ("accepted", "119.00")
    assert answer["fields"]["currency"]["box"] == [0.1, 0.1, 0.2, 0.2]
    assert [row["description"]["value"] for row in answer["fields"]["line_items"]] == ["Nails"]
    assert api.correct(filing, line_items=[]).json()["fields"]["line_items"] == []
    assert api.get("/review").json() == {"items": [], "next": None}


def test_a_correction_that_does_not_fit_is_refused_whole_and_not_quoted(caller, inbox):
    filing, api = filed(inbox, gross_total="119.00"), caller("reviewer")
    misfits = {"gross_total": "1,5", "issue_date": "16.3.2026", "Secret": "x", "line_items": "x", "iban": ["x"]}
    for field, value in [*misfits.items(), ("line_items", [{"Secret": "x"}]), ("gross_total", 1.5)]:
        answer = api.correct(filing, **{"currency": "EUR", field: value})
        assert (answer.status_code, "Secret" in answer.text) == (422, False), field
    assert not filing.corrections.exists()


def test_reprocessing_queues_the_pass_asked_for(caller, inbox):
    url = f"/documents/{filed(inbox).document_id}/reprocess"
    assert caller("admin").post(f"{url}?pass=both").status_code == 202
    assert [job.type for job in Job.objects.for_machines().open()] == ["render"]


def test_a_list_is_filtered_and_paged_without_gaps_while_documents_arrive(caller, inbox):
    for number in range(5):
        filed(inbox, file_name=f"{number}.pdf", issue_date=f"2026-0{number + 1}-01", due_date="2026-12-01")
    filed(inbox, file_name="slip.pdf", schema="receipt", total="1.00", date="2026-02-15", doubted={"total"})
    api = caller("auditor")

    def names(**query):
        page = api.get("/documents", query).json()
        return [item["file"].removesuffix(".pdf") for item in page["items"]], page["next"]

    first, cursor = names(limit=4)
    filed(inbox, file_name="late.pdf")
    assert (first, names(limit=4, cursor=cursor)) == (["slip", "4", "3", "2"], (["1", "0"], None))
    assert names(status="review")[0] == names(schema="receipt")[0] == names(q="slip")[0] == ["slip"]
    assert names(dated_from="2026-02-01", dated_to="2026-03-01")[0] == ["slip", "2", "1"]
    assert names(arrived_to="2001-01-01")[0] == names(collection="other")[0] == []
    assert len(names(arrived_from="0001-01-01", arrived_to="9999-12-31")[0]) == 7


@pytest.mark.parametrize(
    ("method", "path", "status"),
    [
        ("get", "/nowhere", 404),
        ("put", "/documents", 405),
        ("get", "/documents/1", 422),
        ("post", "/documents", 422),
        ("get", "/export?colection=inbox", 422),
        ("get", "/documents?dated_to=0", 422),
    ],
)
def test_errors_have_one_shape(caller, method, path, status):
    answer = getattr(caller("admin"), method)(path)
    assert (answer.status_code, list(answer.json())) == (status, ["code", "detail"])


def test_a_file_past_the_limit_is_refused_unread(caller, settings):
    settings.MAX_FILE_BYTES = 2**20
    answer = caller("uploader").upload(NOTE + bytes(2**21))
    assert (answer.status_code, answer.json()["code"], Document.objects.count()) == (413, "too_large", 0)
