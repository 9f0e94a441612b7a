import importlib.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from documents.appliances.ocr.training import paper
from tests.documents.appliances.drawing import encoded, invoice, scan
from tests.support import ROOT


@pytest.fixture
def folder(tmp_path):
    issuers = ["Harbour", "Quay", "Bristol", "Oak", "Brass", "Hinge"]
    seen, aside = (next(name for name in issuers if paper.is_set_aside(name) == wanted) for wanted in (False, True))
    (tmp_path / "scan.png").write_bytes(encoded(scan()))
    invoice().save(tmp_path / "digital.pdf")
    truths = [("scan.png", seen), ("digital.pdf", seen), ("never-opened.png", aside)]
    (tmp_path / "truth.jsonl").write_text("\n".join(json.dumps({"file": f, "group": g}) for f, g in truths))
    return tmp_path


def test_training_learns_from_scans_and_text_but_not_from_issuers_that_are_set_aside(folder):
    real = paper.read_paper(paper.files_to_learn_from([folder]))
    assert len(real.pages) == 2
    assert "Harbour Joinery Limited" in [line.text for line in real.lines]
    assert any("Oak shelf" in sentence for sentence in real.sentences)


@pytest.mark.skipif(
    not (importlib.util.find_spec("torch") and Path("/usr/share/hunspell/el_GR.dic").exists()),
    reason="needs PyTorch, and the fonts and dictionaries in docs/architecture/ocr.md",
)
def test_the_command_writes_networks_that_rapid_runs(folder):
    for package in ("documents", "runtime"):
        shutil.copytree(ROOT / package, folder / package)
    models = folder / "documents/appliances/ocr/models"
    before = {path: path.read_bytes() for path in models.iterdir()}
    command = [sys.executable, "-m", "documents.appliances.ocr.training", folder]
    subprocess.run([*command, "--recogniser", "0.02", "--detector", "0.02"], cwd=folder, check=True)
    assert all(path.read_bytes() != content for path, content in before.items())
    command = [sys.executable, "-m", "documents.appliances.rapid", "scan.png"]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True)
    assert len(json.loads(done.stdout)["result"]["pages"]) == 1
