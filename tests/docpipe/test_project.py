import subprocess
import sys
import zipfile

import pytest
from django.core.management import call_command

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
