import json
import os
import subprocess
import sys

SCRIPT = """
import logging, django
django.setup()
secret = "Quixot" + "zebra"
logging.getLogger("documents.jobs.worker").info("done", extra={"job": 7, "seconds": 0.5, "request": [secret]})
logging.getLogger("botocore").info(secret)
try:
    int(secret)
except ValueError:
    logging.getLogger("django.request").exception("two\\nlines")
"""


def test_json_lines_carry_plain_extras_and_no_content():
    environment = {
        "DJANGO_SETTINGS_MODULE": "docpipe.settings",
        "DOCPIPE_LOG_FORMAT": "json",
        "DOCPIPE_LOG_LEVEL": "info",
    }
    log = subprocess.run(
        [sys.executable, "-c", SCRIPT], env=os.environ | environment, capture_output=True, text=True
    ).stderr
    done, failed = map(json.loads, log.splitlines())
    assert (done["level"], done["message"], done["job"], done["seconds"]) == ("info", "done", 7, 0.5)
    assert "ValueError" in failed["error"]
    assert "Quixotzebra" not in log
