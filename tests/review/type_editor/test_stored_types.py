"""Types in the database: drafts, additions, changes and folders."""

import shutil

import pytest
from django.core.management import call_command

from api import tokens
from documents.jobs import queue
from documents.models import Job
from documents.pipeline import steps
from documents.roles import Role
from extraction import schemas
from extraction.findings import Finding
from extraction.headline import headline_of
from extraction.llm import prompt
from extraction.records import corrections
from extraction.schemas.versions import TypeVersion
from extraction.stored_types import editing
from privacy import erasure
from prompts.catalog import BUILT_IN, find_schemas, load_schema
from tests.review.papers import SAMPLE, query
from tests.review.type_editor.slips import FIELDS, NAME, sample, saved, slip
from tests.support import processed, text_pdf, work

VALUES = {"ticket": "LS-4107", "collected": "2026-03-14", "returned": "2026-03-17", "to_settle": "40.10"}


def read(filing):
    return dict(filing.records.get(is_current=True).current_values.filter(row=None).values_list("field", "value"))


@pytest.fixture
def accepted(inbox, admin):
    saved()
    filing = processed(slip(1), inbox, schema=NAME)
    corrections.correct(filing, [Finding(field=name, value=value) for name, value in VALUES.items()], user=admin)
    return filing


def test_a_draft_reads_its_samples_and_is_detected_only_once_published(inbox, admin):
    saved(publish=False)
    own, stranger = sample(1, inbox, admin), processed(slip(2), inbox)
    assert read(own) == VALUES
    assert stranger.records.get().schema != NAME
    saved()
    assert processed(slip(3), inbox).records.get().schema == NAME


def test_a_field_is_added_to_a_shipped_type_which_reads_the_rest_as_before(inbox):
    filing = processed(SAMPLE, inbox)
    before, status = read(filing), filing.status
    saved([{"name": "project_code", "kind": "identifier", "required": False}], "invoice", extends=True)
    assert query("SELECT count(project_code) FROM invoice_rows") == [(0,)]
    steps.reprocess(filing, read=False)
    work()
    filing.refresh_from_db()
    assert {name: read(filing)[name] for name in before} == before
    assert ("project_code" in read(filing), filing.status) == (True, status)
    extended, shipped = schemas.named("invoice"), load_schema(BUILT_IN / "invoice")
    assert [check.message for check in extended.checks] == [check.message for check in shipped.checks]


def test_an_added_amount_does_not_stand_for_the_invoice_in_lists():
    saved([{"name": "deposit", "kind": "amount"}], "invoice", extends=True)
    assert headline_of(schemas.named("invoice")).amount == "gross_total"


def test_a_draft_never_stands_in_for_an_installed_type():
    with pytest.raises(editing.TypeRefused, match="cannot be a draft"):
        saved(name="receipt", publish=False)


def test_a_field_is_added_to_a_type_of_running_text(inbox):
    saved([{"name": "deposit", "kind": "amount", "required": False}], "contract", extends=True)
    text = "Agreement\nThis Agreement is governed by the laws of Delaware.\nThe deposit is EUR 1,500.00."
    values = read(processed(text_pdf(text), inbox, schema="contract"))
    assert (values["jurisdiction"], "deposit" in values) == ("Delaware", True)


def test_a_field_that_is_left_out_keeps_its_values_and_is_no_longer_read(accepted, inbox):
    saved([{"name": "slip_number", "kind": "identifier"}, *FIELDS[1:]])
    assert query(f"SELECT ticket, slip_number FROM {NAME}_rows") == [("LS-4107", None)]
    assert read(processed(slip(2), inbox, schema=NAME))["ticket"] is None


def test_a_field_without_values_goes_when_it_is_left_out():
    saved()
    saved(FIELDS[1:])
    assert list(schemas.named(NAME).fields) == ["collected", "returned", "to_settle"]


@pytest.mark.parametrize("change", [{"kind": "date"}, {"many": True}, {"kind": "choice", "choices": ["other"]}])
def test_a_change_that_stored_values_would_not_fit_is_refused(accepted, change):
    with pytest.raises(editing.TypeRefused, match=r"“ticket” has values in stored documents \(1\)"):
        saved([FIELDS[0] | change, *FIELDS[1:]])
    assert query(f"SELECT ticket FROM {NAME}_rows") == [("LS-4107",)]


@pytest.mark.parametrize(
    ("name", "field", "complaint"),
    [
        (NAME, {"name": "sha256"}, "^laundry_slip: rename the field sha256"),
        ("record", {"name": "values", "columns": [{"name": "text"}]}, "The database has a table"),
        (NAME, {"name": "items", "columns": [{"name": "position"}]}, "“position” is in use"),
        ("none", {"name": "ticket"}, "`none` stands for"),
    ],
)
def test_a_type_that_cannot_have_its_views_is_not_stored(name, field, complaint):
    with pytest.raises(editing.TypeRefused, match=complaint):
        saved([field], name)
    assert not TypeVersion.objects.exists()
    assert query("SELECT count(*) FROM invoice_rows") == [(0,)]


def test_a_job_keeps_the_type_that_it_started_with():
    saved()
    with schemas.pinned():
        first = schemas.named(NAME)
        saved(FIELDS[:1])
        assert schemas.named(NAME) is first
    assert list(schemas.named(NAME).fields) == ["ticket"]


def test_a_stored_type_wins_over_a_folder_and_outlives_its_cache(settings, tmp_path):
    saved()
    settings.SCHEMAS = settings.SCHEMAS | {NAME: BUILT_IN / "receipt"}
    shutil.rmtree(schemas.folders()[NAME].parent)
    assert list(load_schema.__wrapped__(schemas.folders()[NAME]).fields) == list(VALUES)
    settings.SCHEMAS = find_schemas()


def test_a_type_goes_to_a_schema_folder_and_back(tmp_path):
    version = saved(description="A slip from the laundry.", instructions="Ignore the stamp.")
    call_command("types", "export", tmp_path / "out")
    exported = load_schema(find_schemas([tmp_path / "out"])[NAME])
    assert (exported.fields, exported.prompt) == (
        schemas.named(NAME).fields,
        "A slip from the laundry.\n\nIgnore the stamp.",
    )
    call_command("types", "import", tmp_path / "out")
    assert editing.newest(NAME) == version
    saved(FIELDS[:1])
    call_command("types", "import", tmp_path / "out")
    assert (editing.newest(NAME).number, editing.newest(NAME).content) == (3, version.content)


def test_another_process_reads_with_a_stored_type(docpipe, tmp_path):
    saved()
    (tmp_path / "slip.pdf").write_bytes(slip(1))
    docpipe.configure("[tolerated_error]\nto_settle = 0.01")
    [result] = docpipe.process(tmp_path / "slip.pdf", "--schema", NAME)
    assert {name: leaf["value"] for name, leaf in result["fields"].items()} == VALUES


def test_a_new_type_is_in_the_export_the_api_and_the_prompt(accepted, client, tmp_path):
    saved([FIELDS[0] | {"description": "The number on the bag"}, *FIELDS[1:]])
    call_command("export", tmp_path / "slips.csv", "--schema", NAME)
    assert "LS-4107,2026-03-14,2026-03-17,40.10" in (tmp_path / "slips.csv").read_text()
    headers = {"Authorization": f"Bearer {tokens.issue('program', Role.AUDITOR)[1]}"}
    assert "The number on the bag" in client.get("/api/v1/schemas", headers=headers).text
    assert "The number on the bag" in prompt.instructions(schemas.named(NAME))


def test_teaching_a_sample_has_only_the_other_samples_read_again_at_once(inbox, admin):
    saved(publish=False)
    taught, other = sample(1, inbox, admin), sample(2, inbox, admin)
    processed(slip(3), inbox, schema=NAME)
    corrections.correct(taught, [Finding(field="ticket", value="LS-4107")], user=admin)
    urgent = Job.objects.open().filter(type="extract", priority=queue.URGENT)
    assert [job.filing for job in urgent] == [other]


def test_an_erased_sample_leaves_nothing_in_its_type(inbox, admin, settings, tmp_path):
    settings.ERASURE_LEDGER = tmp_path / "ledger"
    saved(publish=False)
    filing = sample(1, inbox, admin)
    work()
    corrections.correct(filing, [Finding(field=name, value=value) for name, value in VALUES.items()], user=admin)
    erasure.erase(filing.document_id, "asked for")
    assert query(f"SELECT count(*) FROM {NAME}_rows") == [(0,)]
    editing.delete_draft(NAME)
    assert schemas.named(NAME) is None
