import json
import subprocess
import sys

from extraction.appliances import builtin
from extraction.findings import Dossier
from prompts.catalog import find_schemas
from tests.extraction.forms import GERMAN, pages_of


def test_it_answers_as_a_command(tmp_path):
    (dossier := tmp_path / "dossier.json").write_text(
        Dossier(pages=pages_of(GERMAN), schemas=find_schemas()).model_dump_json()
    )
    reply = subprocess.run([sys.executable, "-P", builtin.__file__, dossier], capture_output=True, check=True)
    result = json.loads(reply.stdout)["result"]
    values = {(one["field"], one["row"], one["column"]): one["value"] for one in result["findings"]}
    assert (result["schema_name"], result["model"][:8]) == ("invoice", "builtin-")
    assert (values["gross_total", None, ""], values["line_items", 1, "description"]) == ("1309.00", "Montage")


def test_a_document_that_fits_no_schema_has_no_findings():
    letter = pages_of("Dear Ada,\nThe garden is in bloom and we hope to see you in the summer.\nLove, Tom")
    extraction = builtin.BuiltIn({}).extract(Dossier(pages=letter, schemas=find_schemas()))
    assert (extraction.schema_name, extraction.findings) == (None, [])


def test_a_reading_of_only_the_figures_has_the_same_figures():
    appliance, dossier = builtin.BuiltIn({}), Dossier(pages=pages_of(GERMAN), schemas=find_schemas())
    whole, figures = (
        {
            one.place: one
            for one in appliance.extract(dossier.model_copy(update={"only_figures": only})).findings
            if one.value
        }
        for only in (False, True)
    )
    assert all(
        figures[name, None, ""] == whole[name, None, ""] for name in ("invoice_number", "issue_date", "gross_total")
    )
    assert {"seller_name", "line_items"} <= {name for name, _, _ in whole} - {name for name, _, _ in figures}
