"""The pipeline's choice of the next step, and that `evaluate` makes the same one."""

import pytest

from documents.appliances.protocol import Failure
from documents.appliances.results import InspectedPage, Inspection, PageReading, Transcription
from documents.jobs import queue
from documents.models import Job, Page, Transcript
from documents.pipeline import inspection, steps, transcribe
from documents.pipeline.tasks import ExtractionTask, TranscriptionTask
from documents.specs import Route
from extraction.evaluation import dry_run
from tests.support import deliver, picture

CASCADE = Route(name="cascade", ocr="cheap", ocr_fallback="careful", extractor="builtin", extractor_fallback="llm")
READ, UNREADABLE = PageReading(status="ok", markdown="text"), PageReading(status="unreadable")


def test_a_page_that_was_unreadable_among_others_is_read_alone_before_the_fallback_gets_it():
    [alone] = steps.second_readings(TranscriptionTask(CASCADE, [1, 2]), [READ, UNREADABLE])
    assert (alone.pages, alone.reader) == ([2], "cheap")
    [last] = steps.second_readings(alone, [UNREADABLE])
    assert (last.pages, last.reader) == ([2], "careful")
    assert steps.second_readings(last, [UNREADABLE]) == []


def test_a_crash_is_left_to_the_queue_until_the_last_attempt():
    task, crash = TranscriptionTask(CASCADE, [1]), Failure("crash", "it died")
    with pytest.raises(Failure):
        steps.retries_after(crash, task, is_last_attempt=False)
    assert steps.retries_after(crash, task, is_last_attempt=True) == []


def test_only_a_doubtful_result_goes_to_the_second_extractor_and_only_once():
    first = steps.choose_extractor(CASCADE, final_extractor=None)
    assert steps.second_extraction(first, lambda: False) is None
    second = steps.second_extraction(first, lambda: True)
    assert second == ExtractionTask("llm", is_fallback=True)
    assert steps.choose_extractor(CASCADE, final_extractor=None, fallback=True) == second
    assert steps.second_extraction(second, lambda: True) is None


def test_an_e_invoice_goes_to_no_model():
    assert steps.choose_extractor(CASCADE, final_extractor="einvoice", fallback=True) == ExtractionTask("einvoice")


def test_evaluate_gives_the_fallback_a_page_that_crashes_the_first_reader(monkeypatch, tmp_path):
    asked = []

    def read(reader, *_):
        asked.append(reader)
        if reader == "cheap":
            raise Failure("crash", "it died")
        return Transcription(model=reader, pages=[READ])

    monkeypatch.setattr(transcribe, "read", read)
    assert dry_run._transcribe(CASCADE, "", "image/png", tmp_path, [InspectedPage(number=1)]) == [READ]
    assert asked == ["cheap", "careful"]


def test_jobs_that_the_release_queued_still_run(inbox, monkeypatch):
    document = deliver(picture(1), inbox).filing.document
    assert list(Job.objects.values_list("type", "payload")) == [("render", {"first": 1})]
    found = Inspection(model="parser", page_count=1, pages=[InspectedPage(number=1)])
    monkeypatch.setattr(inspection, "inspect", lambda *_: found)
    monkeypatch.setattr(transcribe, "read", lambda reader, *_: Transcription(model=reader, pages=[READ]))
    inspection.inspect_document(queue.claim(["render"], worker=0))
    Job.objects.filter(type="transcribe").update(payload={"route": "default", "pages": [1], "fallback": False})
    transcribe.transcribe(queue.claim(["transcribe"], worker=0))
    assert Transcript.objects.get(page=Page.objects.get(document=document)).markdown == "text"
    assert list(Job.objects.open().values_list("type", "payload")) == [("extract", {})]
