"""A short soak, and the proof that its checks can fail."""

import io
import os
import re
import subprocess
import sys
from copy import deepcopy

import pytest
from django.conf import settings

from benchmarks.soak import checks, papers
from benchmarks.soak.__main__ import report
from documents.models import Filing, Job
from documents.storage import files
from extraction.models import Record
from extraction.records import results
from tests.support import ROOT, deliver, processed

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="the soak adopts orphans by prctl")


@linux_only
@pytest.mark.skipif(not os.access("/usr/sbin/dovecot", os.X_OK), reason="Dovecot is not installed")
def test_nothing_is_lost_in_a_short_soak():
    sizes = "--documents 27 --rounds 1 --workers 1 --lease 2 --outage 1"
    command = [sys.executable, "-m", "benchmarks.soak", *sizes.split(), "--cache", settings.HOME / "cache"]
    done = subprocess.run(command, cwd=ROOT, env=os.environ | {"DOCPIPE_CORES": "1"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(re.findall("^ok ", done.stdout, re.M)) == 13


def test_each_check_of_the_home_fails_when_it_should(inbox, tmp_path):
    paper, lost = papers.draw(tmp_path / "papers", 2, seed=1)
    filing = processed(content := paper.path.read_bytes(), inbox)
    undisturbed = {paper.sha256: results.of_filing(filing)}
    known = set()

    def newly_broken(fed=(paper,), expected=undisturbed):
        found = checks.of_the_home(fed, expected)
        broken = {name for name in found if found[name]} - known
        known.update(broken)
        assert report(found) == (not known)
        return " & ".join(broken)

    assert not newly_broken()
    assert newly_broken(fed=[paper, lost]) == "acknowledged documents without a filing"
    other = deepcopy(undisturbed)
    other[paper.sha256]["fields"]["gross_total"]["value"] = "0.01"
    assert newly_broken(expected=other) == "filings whose values differ from the undisturbed run's"
    deliver(content, inbox)
    assert newly_broken() == "files or mails that arrived twice"
    second = Record.objects.get()
    second.pk, second.is_current, second._state.adding = None, False, True
    second.save()
    assert newly_broken() == "filings without exactly one record, which is current"
    Job.objects.filter(type="render").update(status="running")
    assert newly_broken() == "stuck or dead jobs"
    Filing.objects.update(status="failed")
    assert newly_broken() == "failed, refused or unfinished filings"
    files.store(lost.sha256, files.ORIGINAL, io.BytesIO(b"no row"))
    assert newly_broken() == "orphan, missing or corrupt files in the store"
    (settings.SCRATCH / "left").touch()
    assert newly_broken() == "files left in the inbox or in scratch"
    assert known == set(checks.of_the_home([paper], undisturbed))


@linux_only
def test_a_stray_whose_parent_is_gone_is_found_and_a_stranger_is_never_signalled(tmp_path):
    script = f"""
import os, signal, subprocess, django, psutil
django.setup()
from benchmarks.soak import family, site
family.adopt_orphans()
subprocess.run("sleep 600 &", shell=True)
strays = site.Site(None, 0).stop(seconds=1)
print([stray.name() for stray in strays], family.send(signal.SIGKILL, strays))
print(family.send(signal.SIGCONT, [psutil.Process({os.getpid()})]))
"""
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "docpipe.settings"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment, text=True)
    assert printed == "['sleep'] True\nFalse\n"
