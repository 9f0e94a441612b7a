import json
import os
import subprocess
import sys
import zipfile

import pytest
from django.apps import apps
from django.core.management import call_command

from runtime.reasons import SENTENCES, Reason
from tests.support import ROOT


@pytest.mark.django_db
def test_no_migration_is_missing():
    call_command("makemigrations", "--check", "--dry-run")


@pytest.mark.django_db
def test_djangos_checks_find_nothing():
    call_command("check", "--fail-level", "WARNING", "--database", "default")


def test_the_wheel_has_the_command_and_every_file_of_the_packages(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        packed = set(wheel.namelist())
        entry_points = wheel.read(next(name for name in packed if name.endswith("entry_points.txt"))).decode()
    packages = [
        path.parent.name for path in ROOT.glob("*/__init__.py") if path.parent.name not in ("tests", "benchmarks")
    ]
    paths = (path for package in packages for path in (ROOT / package).rglob("*"))
    assert {str(path.relative_to(ROOT)) for path in paths if path.is_file() and path.suffix != ".pyc"} <= packed
    assert "docpipe = docpipe.cli:main" in entry_points


def test_a_command_starts_without_the_libraries_that_only_appliances_need():
    loaded = "import django, sys; django.setup(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", loaded], capture_output=True, text=True, check=True).stdout.split()
    assert "extraction.extract" in modules
    assert not {"numpy", "cv2", "openvino", "pymupdf"}.intersection(modules)


def test_process_starts_without_the_libraries_for_schedules_terminals_and_supplier_lists():
    loaded = "import django, sys; django.setup(); import extraction.management.commands.process; print(*sys.modules)"
    environment = os.environ | {"DOCPIPE_LOGINS": "no", "DJANGO_SETTINGS_MODULE": "docpipe.settings"}
    printed = subprocess.check_output([sys.executable, "-c", loaded], env=environment)
    assert not {"django_q", "rich", "charset_normalizer"}.intersection(printed.decode().split())


def test_a_command_that_only_shows_loads_no_extractor_and_has_every_sentence_and_model():
    script = """
import django, json, sys
django.setup()
from django.apps import apps
from runtime.reasons import Reason
loaded = list(sys.modules)
json.dump([loaded, [Reason(code) for code in sys.argv[1:]], [m._meta.label for m in apps.get_models()]], sys.stdout)
"""
    environment = os.environ | {"DOCPIPE_WIRING": "output", "DJANGO_SETTINGS_MODULE": "docpipe.settings"}
    printed = subprocess.check_output([sys.executable, "-c", script, *SENTENCES], env=environment)
    modules, sentences, models = json.loads(printed)
    assert not {"extraction.extract", "extraction.builtin", "extraction.parsing"}.intersection(modules)
    assert sentences == [Reason(code) for code in SENTENCES]
    assert set(models) == {model._meta.label for model in apps.get_models()}
