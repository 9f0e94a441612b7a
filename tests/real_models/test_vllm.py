"""A scanned invoice through two real models on a real vLLM. The chat model is too small to prove accuracy."""

from extraction.models import Record
from tests import scans
from tests.real_models import environments
from tests.real_models.conftest import CHAT_MODEL, THREADS
from tests.standin import free_port
from tests.support import eventually

SERVED = """
[appliances.granite_docling]
url = "{ocr}"
serve = {{ context = 4096, arguments = {cpu} }}

[appliances.llm]
url = "{llm}"
serve = {{ model = "{chat_model}", context = 8192, arguments = {cpu} }}
"""
CPU_ARGUMENTS = ["--dtype", "bfloat16", "--enforce-eager", "--max-num-seqs", "2"]
CPU_VARIABLES = {"VLLM_CPU_KVCACHE_SPACE": "1", "VLLM_CPU_OMP_THREADS_BIND": "nobind", "OMP_NUM_THREADS": THREADS}
# Three fields, because this chat model fills every list to its limit, which takes a CPU many minutes.
BILL = """
from pydantic import BaseModel

from prompts.fields import Amount, Date, Identifier

class Bill(BaseModel):
    invoice_number: Identifier | None = None
    issue_date: Date | None = None
    gross_total: Amount | None = None
"""


def test_a_scan_becomes_rows_with_both_model_ids_by_configuration_alone(docpipe, tmp_path):
    ocr, llm = (f"http://127.0.0.1:{free_port()}/v1" for _ in range(2))
    docpipe.configure(SERVED.format(ocr=ocr, llm=llm, chat_model=CHAT_MODEL, cpu=CPU_ARGUMENTS))
    servers = docpipe.start("models", "serve", "--vllm", environments.vllm(), **CPU_VARIABLES)
    eventually(lambda: servers.poll() is not None or "llm is ready" in docpipe.log.read_text(), patience=1800)
    assert servers.poll() is None, docpipe.log.read_text()[-3000:]

    (docpipe.home / "schemas/bill").mkdir(parents=True)
    (docpipe.home / "schemas/bill/schema.py").write_text(BILL)
    (docpipe.home / "schemas/bill/prompt.md").write_text("The document is an invoice.")
    scans.scan(tmp_path / "invoice.png", dpi=200)
    variables = {"DOCPIPE_OCR": "granite_docling", "DOCPIPE_OCR_URL": ocr, "DOCPIPE_LLM_URL": llm}
    [result] = docpipe.process(tmp_path / "invoice.png", "--schema", "bill", "--markdown", **variables)

    assert (result["ocr_model"], result["extraction_model"]) == ("ibm-granite/granite-docling-258M", CHAT_MODEL)
    assert {"Widgets", "2", "25.00", "47.40", "DE89"} <= set(result["markdown"].split())
    truth = {"invoice_number": "INV-0042", "issue_date": "2026-03-14", "gross_total": "47.40"}
    fields = result["fields"]
    assert all(fields[name]["value"] == value for name, value in truth.items() if fields[name]["accepted"])
    record = Record.objects.get()
    assert (record.ocr_model, record.extraction_model) == (result["ocr_model"], CHAT_MODEL)
