"""What `./run` installs, and how many cores docpipe takes."""

import pytest

from runtime import extras, prepare
from runtime.cores import usable_cores


def names(*chosen):
    return set(map(prepare.name_in, prepare.locked_requirements(list(chosen))))


def test_a_plain_start_installs_no_tools_no_extras_and_nothing_unused():
    assert {"django", "asgiref", "psycopg-binary", "openvino", "fido2"} <= names()
    assert not {"pytest", "mypy", "playwright", "matplotlib", "boto3", "faker", "onnxruntime", "protobuf"} & names()
    assert {"django-storages", "boto3", "botocore"} <= names("buckets") - names()


@pytest.mark.parametrize(
    ("arguments", "has_bucket", "needed"),
    [
        (["process", "train"], False, []),
        (["evaluate", "--plot=a.png"], True, ["plots", "buckets"]),
        (["train", "folder"], False, ["training"]),
    ],
)
def test_a_command_needs_only_its_extras(arguments, has_bucket, needed):
    assert extras.needed_by(arguments, has_bucket=has_bucket) == needed


def test_only_the_command_that_run_started_installs_an_extra(tmp_path, monkeypatch):
    (tmp_path / "installer.py").write_text("import sys; open(sys.argv[0] + '.log', 'a').write(' '.join(sys.argv[1:]))")
    monkeypatch.setitem(extras.MODULE_OF, "plots", "a_module_that_is_not_installed")
    monkeypatch.setenv(extras.INSTALLER_VARIABLE, str(tmp_path / "installer.py"))
    extras.provide(["plots"])
    with pytest.raises(extras.MissingExtra, match=r"pip install '\.\[plots\]'"):
        extras.provide(["plots"])
    assert (tmp_path / "installer.py.log").read_text() == "add plots"


@pytest.mark.parametrize(
    ("files", "cores"),
    [
        ({"cpu.max": "max 100000"}, 64),
        ({"cpu.max": "150000 100000"}, 2),
        ({"system.slice/cpu.max": "400000 100000", "system.slice/docpipe.service/cpu.max": "max 100000"}, 4),
        ({"cpu/cpu.cfs_quota_us": "50000", "cpu/cpu.cfs_period_us": "100000"}, 1),
        ({"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}, 64),
    ],
)
def test_cores_keep_to_a_containers_quota(files, cores, tmp_path, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": "0::/system.slice/docpipe.service\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores
