"""Each parser, given bytes. It may return or raise its documented error, and nothing else."""

import io
import signal
from contextlib import contextmanager, suppress
from functools import cache

import httpx
import numpy as np
from babel import Locale
from pydantic import ValidationError

from booking.master_data import supplier_list
from documents.appliances import media
from documents.appliances.containers import cutting
from documents.appliances.containers.unpacking import Unpacking, problem_of
from documents.appliances.granite_docling import GraniteDocling
from documents.appliances.office import Office
from documents.appliances.originals import opened
from documents.appliances.paddleocr_vl import PaddleOcrVl
from documents.appliances.protocol import Failure, Hello, Request
from documents.appliances.results import PageReading, Transcription
from documents.appliances.served import guards
from documents.appliances.served.page_image import PageImage
from documents.appliances.served.server import Server, Settings
from documents.appliances.unlimited_ocr import UnlimitedOcr
from extraction import labels, parsing
from extraction.appliances.einvoice import EInvoices, extract
from extraction.findings import Dossier, Extraction
from extraction.llm import assembly, form
from extraction.llm.grounding import Grounder
from prompts.catalog import FieldSpec, find_schemas, load_schema
from prompts.fields import Kind
from review.notation import Notation
from tests.extraction.einvoice.samples import PAGE
from tests.extraction.typeset import typeset
from tests.fuzzing import samples

MOST_CPU_SECONDS = 10  # For one input of at most a few hundred kilobytes.
SCHEMAS = {name: load_schema(folder) for name, folder in find_schemas().items()}
PAGES = typeset(PAGE)
TARGETS = {}


class Hang(BaseException):
    pass


def target(make_samples):
    def register(function):
        TARGETS[function.__name__] = function, cache(make_samples)
        return function

    return register


def run(name, content, folder):
    """By CPU time, which a busy machine does not stretch."""

    def give_up(*_):
        raise Hang

    (path := folder / "truth.jsonl").write_bytes(content)
    signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, MOST_CPU_SECONDS)
    try:
        TARGETS[name][0](path)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


@contextmanager
def may_fail(*kinds):
    try:
        yield
    except Failure as failure:
        assert failure.kind in kinds


def text_in(path):
    return path.read_bytes().decode(errors="replace")


def as_the_worker_gets_it(answer):
    return type(answer).model_validate_json(answer.model_dump_json())


@target(samples.printed)
def printed_values(path):
    text = text_in(path)
    conventions = parsing.conventions_of([PageReading(status="ok", markdown=text)])
    for kind in Kind:
        assert all(0 <= span.start < span.end <= len(text) for span in parsing.find_all(kind, text, conventions))
        assert all(parsing.parse(kind, text, conventions))


@target(samples.typed)
def typed_values(path):
    for notation in (Notation(Locale.parse(tag)) for tag in ("de", "en_US")):
        for spec in (FieldSpec("any", kind, "", blocking=True) for kind in Kind):
            for value in notation.meanings(spec, text_in(path)):
                notation.show(spec, value)


@target(samples.einvoices)
def einvoices(path):
    with may_fail("input"):
        as_the_worker_gets_it(extract(Dossier(pages=PAGES, schemas=find_schemas()), path))
        EInvoices({})(Request(paths=[path], options={"action": "convert", "folder": str(path.parent)}))


@target(lambda: samples.mails() + samples.zips())
def containers(path):
    if media.of_file(path) in media.PACKED:
        problem_of(path)
        with may_fail("input"):
            as_the_worker_gets_it(Unpacking(path.parent).run(path))


@target(samples.office_files)
def renditions(path):
    with may_fail("input"):
        Office()(Request(paths=[path], options={"folder": str(path.parent)}))


@target(samples.tiffs)
def tiffs(path):
    with may_fail("input"), opened(path) as original:
        pages = list(range(1, original.page_count + 1))[:3]
        for number in pages:
            original.page(number).draw(np.eye(2, 3), (8, 8))
        cutting.cut(path, [pages], path.parent, drop_blanks=False)


@target(samples.heads)
def media_types(path):
    assert "/" in (media.of_file(path) or "/")


@cache
def _sheet():
    grey = np.full((280, 200), 255, np.uint8)
    grey[20:200:9, 20:180:3] = 0
    return PageImage(grey)


@target(samples.ocr_answers)
def ocr_answers(path):
    for kind in (GraniteDocling, PaddleOcrVl, UnlimitedOcr):
        reader = kind.__new__(kind)  # Without its server.
        with may_fail("output"):
            for blocks in reader.parse(text_in(path)):
                with may_fail("output"):
                    guards.check_page(blocks, _sheet())
                as_the_worker_gets_it(reader.reading([block for block in blocks if block.content], _sheet()))


@target(samples.completions)
def server_replies(path):
    server = Server("http://model.invalid/v1", Settings(urls=["unused"]))
    answer = httpx.MockTransport(lambda _: httpx.Response(200, content=path.read_bytes()))
    server._http = httpx.Client(transport=answer, trust_env=False)
    with may_fail("unavailable", "too_long"):
        server.probe()
        assert isinstance(server.context, int) and server.context > 0
        as_the_worker_gets_it(Hello(model=server.model))
        server.count("text")
        reply = server.chat({}, 1)
        as_the_worker_gets_it(Transcription(model=reply.model, pages=[PageReading(status="ok", markdown=reply.text)]))


@target(lambda: samples.forms(form.json_schema(SCHEMAS["invoice"], None)))
def filled_forms(path):
    try:
        answers = form.read(SCHEMAS["invoice"], text_in(path))
    except ValidationError:
        return
    form.type_errors(SCHEMAS["invoice"], answers)
    findings = assembly.findings(SCHEMAS["invoice"], [assembly.Answered(range(1, 2), answers)], Grounder(PAGES))
    as_the_worker_gets_it(Extraction(model="m", schema_name="invoice", findings=list(findings)))


@target(samples.supplier_lists)
def supplier_lists(path):
    with suppress(supplier_list.ListError):
        assert supplier_list.read(io.BytesIO(path.read_bytes()))


@target(samples.truths)
def labelled_folders(path):
    with suppress(labels.LabelError):
        for line in labels.read_truth(path.parent, SCHEMAS):
            for kind, label in ((kind, label) for kind in Kind for label in line.fields.values()):
                labels.same_value(kind, "1.50", label)
