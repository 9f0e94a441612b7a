import pytest

from tests import scans
from tests.standin import StandIn, ocr


@pytest.fixture(scope="package")
def invoice(tmp_path_factory):
    path = tmp_path_factory.mktemp("scan") / "invoice.png"
    scans.scan(path)
    return path


@pytest.fixture
def server():
    with StandIn(ocr(*scans.blocks())) as standin:
        yield standin
