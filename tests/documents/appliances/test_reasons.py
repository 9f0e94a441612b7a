"""A refusal keeps its code and parameters."""

import zipfile

import pymupdf
import pytest

from documents.appliances import limits
from documents.appliances.containers.pieces import Unpacked
from documents.appliances.containers.unpacking import Unpacking
from documents.appliances.originals import opened
from documents.appliances.protocol import Failure


def pdf(pages: int) -> bytes:
    with pymupdf.open() as document:
        for _ in range(pages):
            document.new_page()
        return document.tobytes()


def refusal_of(path):
    with pytest.raises(Failure) as raised, opened(path):
        pass
    return raised.value.message


def test_a_limit_is_a_parameter(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PAGES", 1)
    (path := tmp_path / "long.pdf").write_bytes(pdf(2))
    assert refusal_of(path).data() == {"code": "too_many_pages", "params": {"limit": 1}}


def test_a_pdf_without_a_catalog_is_refused_as_damaged(tmp_path):
    (path := tmp_path / "rootless.pdf").write_bytes(pdf(1).replace(b"/Root 1 0 R", b"/Root 9 0 R"))
    assert refusal_of(path).code == "pdf_damaged"


def test_the_refusal_of_a_zips_member_keeps_its_code_in_the_answer(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "packed.zip", "w", zipfile.ZIP_BZIP2) as archive:
        archive.writestr("a.pdf", pdf(1))
    answer = Unpacked.model_validate_json(Unpacking(tmp_path).run(path).model_dump_json())
    assert [piece.refusal.code for piece in answer.pieces] == ["zip_method_unsupported"]
