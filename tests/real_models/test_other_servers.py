"""The language model appliance against real llama.cpp and Ollama. A model this small proves the protocol only."""

import re

import pytest
from huggingface_hub import snapshot_download

from documents.appliances.protocol import Failure, Request
from documents.appliances.served.fleet import Fleet
from documents.appliances.served.server import Settings
from extraction.appliances.llm import LanguageModel
from extraction.findings import Dossier
from prompts.catalog import find_schemas
from tests.extraction.test_evidence import page
from tests.real_models import environments
from tests.real_models.conftest import CHAT_MODEL, THREADS, running
from tests.standin import free_port

CONTEXT = 2048
RECEIPT = page("Harbour Cafe", "12 Quay Street, Bristol", "14 March 2026", "Total 47.40")


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    """Its URL, and the GGUF file that it has made of the model."""
    folder, program, host = tmp_path_factory.mktemp("ollama"), environments.ollama(), f"127.0.0.1:{free_port()}"
    weights = snapshot_download(CHAT_MODEL, allow_patterns=["*.json", "*.safetensors"], local_dir=folder / "weights")
    (folder / "Modelfile").write_text(f"FROM {weights}\nPARAMETER num_thread {THREADS}\n")
    variables = {
        "HOME": str(folder),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": str(CONTEXT),
    }
    with running([program, "serve"], f"http://{host}/api/version", **variables):
        environments.run(program, "create", "small", "-f", folder / "Modelfile", env=variables)
        made = environments.run(program, "show", "small", "--modelfile", env=variables)
        yield f"http://{host}/v1", re.search(r"^FROM (.+)", made, re.MULTILINE)[1]


@pytest.fixture(scope="module", params=["llama.cpp", "ollama"])
def url(request, ollama):
    if request.param == "ollama":
        yield ollama[0]
        return
    port = free_port()
    options = f"--host 127.0.0.1 --port {port} --ctx-size {CONTEXT} --parallel 1 --threads {THREADS} --alias small"
    with running([environments.llama_cpp(), "--model", ollama[1], *options.split()], f"http://127.0.0.1:{port}/health"):
        yield f"http://127.0.0.1:{port}/v1"


def test_the_form_comes_back_and_no_invented_value_goes_undoubted(url, tmp_path):
    path = tmp_path / "dossier.json"
    path.write_text(Dossier(pages=[RECEIPT], schemas=find_schemas(), schema_name="receipt").model_dump_json())
    extraction = LanguageModel({"urls": [url]})(Request(paths=[path], options={"cache_salt": "inbox"}))
    assert extraction.model.startswith("small")
    assert [finding.field for finding in extraction.findings][:2] == ["merchant_name", "merchant_address"]
    printed = " ".join(word.text for word in RECEIPT.words)
    assert all(f.value is None or f.doubt or f.quote in printed for f in extraction.findings)


def test_the_context_is_known_and_overflow_is_noticed(url):
    fleet = Fleet(Settings(urls=[url]), harmless={})
    assert fleet.context == CONTEXT
    with pytest.raises(Failure) as raised, fleet.connection(Request(paths=[])) as connection:
        connection.chat({"messages": [{"role": "user", "content": "7" * 2 * CONTEXT}], "max_tokens": 5})
    assert raised.value.kind == "too_long"
