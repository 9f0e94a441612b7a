"""The examples in the manual, against a real server."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

from extraction.training.generator.sample import sample_invoice
from tests.support import PATIENCE, ROOT, eventually, sha256


def examples(page, language):
    return re.findall(
        rf"^```{language}\n(.*?)^```", (ROOT / "docs/integrators" / page).read_text(), re.MULTILINE | re.DOTALL
    )


@pytest.mark.skipif(not all(map(shutil.which, ["curl", "openssl"])), reason="curl or openssl is not installed")
def test_the_examples_for_the_api_and_exports_run_as_written(docpipe, tmp_path):
    docpipe.start("serve", "--port", "0")
    url = eventually(lambda: re.search(r"docpipe is at (\S+)/", docpipe.log.read_text()))[1]
    environment = docpipe.environment | {"PATH": f"{Path(sys.executable).parent}:{docpipe.environment['PATH']}"}
    environment |= {"no_proxy": "127.0.0.1", "NO_PROXY": "127.0.0.1"}
    (tmp_path / "invoice.pdf").write_bytes(content := sample_invoice())

    def run(*command):
        done = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, timeout=4 * PATIENCE)
        assert done.returncode == 0, done
        return done.stdout.decode()

    set_up = examples("api.md", "console")[0]
    commands = re.sub(r"(?m)^\$ ", "", set_up).replace("http://127.0.0.1:8000", url)
    environment["TOKEN"], environment["API"] = run("sh", "-ec", f"{commands}echo $TOKEN $API").split()
    upload, others = examples("api.md", "sh")
    eventually(lambda: json.loads(run("sh", "-ec", upload))["schema"] == "invoice", 3 * PATIENCE)
    assert '{"text": "0042", "match": true}' in run("sh", "-ec", others)
    assert openpyxl.load_workbook(tmp_path / "invoices.xlsx").sheetnames[0] == "invoice_rows"

    [follower] = examples("api.md", "python")
    assert f"store {sha256(content)}" in run(sys.executable, "-c", follower)
    assert run(sys.executable, "-c", follower) == ""

    run("sh", "-ec", *examples("../clerks/exports.md", "sh"))
    assert json.loads((tmp_path / "everything.jsonl").read_text())["fields"]["order_number"]["value"] == "PO-0042"
