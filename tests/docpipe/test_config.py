import pytest

from docpipe import config
from runtime.errors import ConfigError


@pytest.fixture
def load(tmp_path, monkeypatch):
    def load(toml="", **environment):
        (tmp_path / "docpipe.toml").write_bytes(toml if isinstance(toml, bytes) else toml.encode())
        for name, value in {"DOCPIPE_HOME": str(tmp_path), **environment}.items():
            monkeypatch.setenv(name, value)
        loaded = config.load()
        loaded.appliance_specs()
        loaded.watch_folders()
        loaded.job_types({"transcribe": "", "extract": ""})
        return loaded

    return load


def test_the_environment_overrides_the_file(load):
    loaded = load(
        "port = 1\ncores = 3\n[appliances.rapid]\ntimeout = 9", DOCPIPE_PORT="2", DOCPIPE_APPLIANCES__RAPID__MODELS="m"
    )
    spec = loaded.appliance_specs()["rapid"]
    assert (loaded.port, loaded.cores, spec.timeout, spec.settings["models"]) == (2, 3, 9, "m")


def test_a_file_saved_by_notepad_loads(load):
    assert load(b"\xef\xbb\xbfport = 9\r\ncores = 3\r\n").port == 9


def test_two_variables_choose_the_ocr_server_and_one_the_llm(load):
    urls = {
        "DOCPIPE_OCR_URL": "http://127.0.0.1:1/v1,http://127.0.0.1:2/v1",
        "DOCPIPE_LLM_URL": "http://127.0.0.1:3/v1",
    }
    loaded = load(DOCPIPE_OCR="granite-docling", **urls)
    route, specs = loaded.checked_routes()["default"], loaded.appliance_specs()
    assert specs[route.ocr].command[-1] == "documents.appliances.granite_docling"
    assert specs[route.ocr].settings["max_in_flight"] == 64
    assert specs[route.extractor].settings["urls"] == ["http://127.0.0.1:3/v1"]


def test_a_command_that_ends_in_a_python_file_is_a_command(load, tmp_path):
    def command(ocr):
        loaded = load(DOCPIPE_OCR=ocr)
        return loaded.appliance_specs()[loaded.ocr].command

    (tmp_path / "my ocr.py").touch()
    assert command("python3 /opt/read.py") == ["python3", "/opt/read.py"]
    assert command("my ocr.py")[1:] == ["-P", str(tmp_path / "my ocr.py")]


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ("prot = 1", "prot: there is no such setting"),
        ("port = \n", "line 1"),
        ("[store]\nurl = 'http://127.0.0.1:1'", "either a folder, or a url and a bucket"),
        ("[store]\nfolder = 'inbox/store'", "overlaps"),
        ("metrics_token = 'short'", "metrics_token"),
        ("cores = 0", "cores: Input should be greater than 0"),
        ("port = 1".encode("utf-16"), "not UTF-8"),
        ("time_zone = 'Berlin'", "time_zone"),
        ("[[watch]]\npath = '..'", "overlaps"),
        ("[[watch]]\npath = 'files'", "overlaps"),
        ("[[watch]]\npath = 'inbox/scans'", "overlaps"),
        ("[mailboxes.a]\nhost = 'mail.example.org'\nuser = 'a'", "mailboxes.a: .*password or oauth"),
        ("[mailboxes.a]\nhost = 'mail.example.org'\nuser = 'a'\npassword = 'b'\nsecurity = 'none'", "this machine"),
        ("database_url = 'mysql://x/y'", "database_url"),
        ("caps = {ocr = 1}", "no job type 'ocr'"),
        ("[appliances.gpu]\nkind = 'paddle'", "no appliance of the kind 'paddle'"),
        ("ocr = 'paddle'", "settings: ocr is 'paddle', which is no appliance"),
        ("ocr = 'absent.py'", "no Python file in the home"),
        ("ocr = 'read \"fast'", "appliances.ocr.command: No closing quotation"),
        ("ocr = 'paddleocr_vl'", "appliances.paddleocr_vl: its server is not named"),
        ("routes = [{name = 'a', extractor = 'big'}]\n[appliances.big]\nkind = 'llm'", "big: its server is not named"),
        ("[[routes]]\nname = 'a'\nocr = 'gpu'", r"no \[appliances.gpu\]"),
        ("[[routes]]\nname = 'a'\ntrial = 'b'", "its trial must name another route"),
        ("[[routes]]\nname = 'a'\n[[routes]]\nname = 'a'", "two are named 'a'"),
        ("[[routes]]\nname = 'a'\nmaxpages = 3", "routes.maxpages: there is no such setting"),
    ],
)
def test_a_bad_setting_is_named(load, toml, cause):
    with pytest.raises(ConfigError, match=cause):
        load(toml)
