"""A fault in an operator's schema or settings stops the commands that read documents, and is named."""

import pytest

from documents.specs import Route
from extraction import schema_check
from prompts.catalog import find_schemas
from tests.filed import filed
from tests.support import text_pdf

TICKET = """
from pydantic import BaseModel
from prompts.fields import Amount

class Leg(BaseModel):
    fare: Amount | None = None

class Ticket(BaseModel):
    price: {} | None = None
    legs: list[Leg] = []
"""


def write_ticket(root, price="str", **files):
    (folder := root / "ticket").mkdir(parents=True, exist_ok=True)
    (folder / "prompt.md").write_text("A ticket.")
    (folder / "schema.py").write_text(TICKET.format(price))
    for name, text in files.items():
        (folder / f"{name}.toml").write_bytes(text if isinstance(text, bytes) else text.encode())


def faults():
    return [*schema_check.folder_faults(), *schema_check.naming_faults()]


@pytest.mark.parametrize(
    ("file", "text", "key"),
    [
        ("detection", 'titles = "ticket"', "titles"),
        ("labels", "[fields.prize]", "prize"),
        ("columns", "[legs]\nlabels.fair = 'fare'", "fair"),
        ("booking", "[parts]\ntotal = 'price'", "date"),
        ("prose", "[fields.price.cues]\nnear = { weight = 1, before = ['('] }", "unterminated"),
        ("prose", "[fields.price]\nvalues = 'missing.toml'", "missing.toml"),
        ("labels", "others = 'Gebühr'".encode("cp1252"), "utf-8"),
    ],
)
def test_a_broken_file_is_named_with_its_key(file, text, key, tmp_path, settings):
    write_ticket(tmp_path, **{file: text})
    settings.SCHEMAS = find_schemas([tmp_path])
    [fault] = schema_check.folder_faults()
    assert key in fault.replace(str(tmp_path), "")
    assert f"{file}.toml" in fault or key.endswith(".toml")


def test_a_misspelt_name_in_the_settings_is_named(tmp_path, settings):
    assert not faults()
    settings.TOLERATED_ERROR = {"gross_totl": 0.001, "iban": 0.001}
    settings.ROUTES = {"default": Route(name="gpu", schemas=["invoices"], ocr="rapid", extractor="builtin")}
    settings.SCHEMA_FOLDERS = [tmp_path / "unmounted"]
    folder, route, field = faults()
    assert "unmounted is not there" in folder
    assert route == "route 'gpu': there is no schema 'invoices'. Did you mean 'invoice'?"
    assert field == "tolerated_error: no schema has the field 'gross_totl'. Did you mean 'gross_total'?"


def test_commands_stop_before_a_document_fails_and_doctor_is_red(docpipe, tmp_path):
    write_ticket(docpipe.home / "schemas", detection='titles = "ticket"')
    (tmp_path / "a.pdf").write_bytes(text_pdf("A note."))
    assert "detection.toml: titles:" in docpipe.run("process", tmp_path / "a.pdf", status=1).stderr
    assert "detection.toml: titles:" in docpipe.run("serve", status=1).stderr
    assert "FAULT  schemas" in docpipe.run("doctor", status=1).stdout


def test_a_field_that_changes_its_type_is_announced_until_its_documents_are_read_again(docpipe, inbox, settings):
    write_ticket(docpipe.home / "schemas")
    settings.SCHEMAS = find_schemas([docpipe.home / "schemas"])
    filing = filed(inbox, schema="ticket", price="twelve")
    docpipe.run("show", filing.document_id)
    write_ticket(docpipe.home / "schemas", price="Amount")
    assert "ticket.price has changed its type" in docpipe.run("show", filing.document_id).stderr
    assert "reprocess --schema ticket" in docpipe.run("doctor", status=1).stdout
    docpipe.run("reprocess", "--schema", "ticket")
    assert "FAULT  schemas" not in docpipe.run("doctor", status=None).stdout
