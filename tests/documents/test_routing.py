"""Routes, fallbacks, trials and reprocessing, with an operator's own commands as the appliances."""

import pytest

from documents.models import Collection, Filing, Job, Transcript
from extraction.models import Record
from extraction.training.generator.sample import sample_invoice
from tests import scripts
from tests.support import eventually, picture, scan_of, sha256, text_pdf

EXTRACTOR = """
from documents.appliances.protocol import Hello, serve
from extraction.findings import Extraction, Finding

class Own:
    hello = Hello(model="own")

    def __init__(self, settings):
        self.total = settings["total"]

    def __call__(self, request):
        return Extraction(model="own", schema_name="receipt", findings=[Finding(field="total", value=self.total)])

serve(Own)
"""


@pytest.fixture
def write(tmp_path):
    (tmp_path / "in").mkdir()

    def write(**contents):
        for name, content in contents.items():
            (tmp_path / "in" / name).write_bytes(content)
        return tmp_path / "in"

    return write


def own_extractor(docpipe, total="4.20"):
    (docpipe.home / "own.py").write_text(EXTRACTOR)
    return f'\n[appliances.own]\nkind = "own.py"\ntotal = "{total}"\n'


def test_routes_choose_by_collection_and_page_count(docpipe, write):
    Collection.objects.create(name="legal")
    routes = """routes = [{name = "legal", collections = ["legal"], ocr = "careful", text_layer = false},
                          {name = "long", min_pages = 2, ocr = "long"}]"""
    scripts.use(docpipe, routes + scripts.appliance(docpipe, "careful") + scripts.appliance(docpipe, "long"))
    folder = write(a=picture(1), b=scan_of(text_pdf("one", "two"), "TIFF", dpi=30))
    assert [result["ocr_model"] for result in docpipe.process(folder)] == ["scripted", "long"]
    digital = write(c=text_pdf("A note about the garden party.")) / "c"
    assert docpipe.process(digital, "--collection", "legal")[0]["ocr_model"] == "careful"


@pytest.mark.parametrize(("confidence", "first_model"), [(0.99, "scripted"), (0.6, "gpu")])
def test_only_doubtful_and_failed_pages_reach_the_fallback(docpipe, write, confidence, first_model):
    garbled, crashing, hopeless = ([sha256(picture(number))] for number in (2, 3, 4))
    settings = 'routes = [{name = "cascade", ocr_fallback = "gpu"}]' + scripts.appliance(
        docpipe, "gpu", garble=hopeless
    )
    scripts.use(docpipe, settings, confidence=confidence, garble=garbled + hopeless, crash=crashing)
    results = docpipe.process(write(**{str(number): picture(number) for number in (1, 2, 3, 4)}))
    assert [result["ocr_model"] for result in results[:3]] == [first_model, "gpu", "gpu"]
    assert (results[3]["status"], results[3]["reason"]) == ("review", "page 1 could not be read: scripted garble")


def test_a_fallback_that_fails_leaves_the_doubtful_reading(docpipe, write):
    gpu = scripts.appliance(docpipe, "gpu", garble=[sha256(picture(1))])
    scripts.use(docpipe, 'routes = [{name = "cascade", ocr_fallback = "gpu"}]' + gpu, confidence=0.6)
    assert docpipe.process(write(a=picture(1)), "--markdown")[0]["markdown"] == "read by scripted"


def test_only_doubtful_documents_of_the_routes_schema_reach_the_second_extractor(docpipe, write):
    routes = 'routes = [{name = "cascade", schemas = ["invoice"], extractor_fallback = "own"}]'
    docpipe.configure(routes + own_extractor(docpipe))
    heading = "Quay Trading Ltd\nInvoice\nInvoice number: 17\nBill to: Orchard Ltd\nDue date: 3 May 2026\n"
    doubtful = text_pdf(heading + "Payment terms: 30 days\nNet total 10.00\nVAT 1.90\nTotal due 15.00")
    results = docpipe.process(write(a=sample_invoice(), b=doubtful, c=text_pdf("A note about the garden party.")))
    assert [result["extraction_model"] == "own" for result in results] == [False, True, False]
    assert results[1]["fields"]["total"]["accepted"] is False  # It is not on the page.


def test_an_extractors_ill_typed_answer_goes_to_review(docpipe, write):
    docpipe.configure('routes = [{name = "own", extractor = "own"}]' + own_extractor(docpipe, total="NaN"))
    [result] = docpipe.process(write(a=sample_invoice()))
    assert result["status"] == "review"
    assert "does not fit the schema" in result["reason"]


def test_a_trial_reads_its_share_and_touches_no_current_record(docpipe, write):
    routes = 'routes = [{name = "b", ocr = "new"}, {name = "a", trial = "b", trial_share = 0.5}]'
    scripts.use(docpipe, routes + scripts.appliance(docpipe, "new"))
    results = docpipe.process(write(**{str(number): picture(number) for number in range(12)}), "--markdown")
    assert {(result["ocr_model"], result["markdown"]) for result in results} == {("scripted", "read by scripted")}
    trials = Record.objects.filter(is_trial=True)
    assert set(trials.values_list("route", "ocr_model", "is_current")) == {("b", "new", False)}
    drawn = set(trials.values_list("filing", flat=True))
    assert 0 < len(drawn) < 12
    docpipe.run("reprocess", "--all")
    assert set(trials.values_list("filing", flat=True)) == drawn


def test_a_trial_that_crashes_fails_no_filing(docpipe, write):
    routes = 'routes = [{name = "a", trial = "b", trial_share = 1}, {name = "b", ocr = "new"}]'
    scripts.use(docpipe, routes + scripts.appliance(docpipe, "new", crash=[sha256(picture(1))]))
    assert docpipe.process(write(a=picture(1)))[0]["status"] != "failed"
    assert Job.objects.dead().get().trial == "b"


def test_reprocess_reruns_either_pass_alone(docpipe, write):
    scripts.use(docpipe)
    first, _ = docpipe.process(write(a=picture(1), b=picture(2)))
    docpipe.configure('ocr = "new"' + scripts.appliance(docpipe, "new"))

    def after(*arguments):
        docpipe.run("reprocess", *arguments)
        current = Record.objects.filter(is_current=True).order_by("filing").values_list("ocr_model", flat=True)
        return Transcript.objects.count(), Record.objects.count(), list(current)

    assert after("--collection", "inbox") == (2, 4, ["scripted", "scripted"])
    assert after(first["sha256"], "--pass", "1") == (3, 4, ["scripted", "scripted"])
    assert after(first["sha256"], "--pass", "2") == (3, 5, ["new", "scripted"])
    assert after("--model", "scripted", "--pass", "both") == (4, 6, ["new", "new"])
    before = list(Filing.objects.order_by("pk").values_list("status"))
    docpipe.run("reprocess", "--all", "--no-wait")
    assert list(Filing.objects.order_by("pk").values_list("status")) == before


def test_jobs_for_a_server_that_is_no_longer_configured_are_routed_again(docpipe, write):
    scripts.use(docpipe, url="http://127.0.0.1:1/v1", unavailable=[sha256(picture(1))])
    waiting = docpipe.start("process", write(a=picture(1)))
    eventually(lambda: "is waiting: scripted unavailable" in docpipe.log.read_text())
    waiting.terminate()
    waiting.wait()
    scripts.use(docpipe)
    assert docpipe.process(write())[0]["ocr_model"] == "scripted"
