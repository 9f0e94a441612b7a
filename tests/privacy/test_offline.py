"""The default flow in a network namespace with only loopback. The kernel's counters show any attempt to leave it."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.packing import mail_of, word_file, word_paragraph
from tests.privacy.test_erasure import INVOICE, PEARS
from tests.support import ROOT, scan_of, text_pdf


def namespace():
    for flags in ("--net", "--net --map-root-user") if shutil.which("unshare") else ():
        if not subprocess.run(["unshare", *flags.split(), "true"], capture_output=True).returncode:
            return ["unshare", *flags.split()]
    pytest.skip("this machine lets no network namespace be made")


def test_the_default_flow_attempts_no_connection_and_no_name_lookup(docpipe, tmp_path):
    inputs = tmp_path / "inputs"
    inputs.mkdir()
    (inputs / "scan.png").write_bytes(scan_of(text_pdf(INVOICE)))
    mail = mail_of(attachments={"a.pdf": PEARS, "b.docx": word_file(word_paragraph("A letter about plums"))})
    (inputs / "mail.eml").write_bytes(mail.as_bytes())
    command = [*namespace(), sys.executable, "-m", "tests.privacy.offline_flow", inputs]
    done = subprocess.run(command, cwd=ROOT, env=docpipe.environment, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    counted = json.loads(done.stdout)
    if not all(counted["control"].values()):
        pytest.skip("this kernel does not count what a namespace tries to send")
    assert counted["flow"] == {"unroutable": 0, "datagrams": 0}
