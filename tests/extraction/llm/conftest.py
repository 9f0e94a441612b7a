import pytest

from documents.appliances.protocol import Request
from extraction.appliances.llm import LanguageModel
from extraction.findings import Dossier
from prompts.catalog import find_schemas
from tests.standin import StandIn, form


@pytest.fixture
def server():
    with StandIn(form()) as standin:
        yield standin


@pytest.fixture
def extract(server, tmp_path):
    def run(*pages, schema="invoice"):
        path = tmp_path / "dossier.json"
        path.write_text(Dossier(pages=pages, schemas=find_schemas(), schema_name=schema).model_dump_json())
        return LanguageModel({"urls": [server.url]})(Request(paths=[path]))

    return run
