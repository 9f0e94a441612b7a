"""An operator's OCR command that keeps a diary of its requests and misbehaves on demand. It imports no docpipe.

Settings: `diary` (a file), `seconds`, `confidence`, `name`, `in_flight`, and `hang`, `crash`, `exit`, `garble` or
`unavailable`, each a list of the hashes to do that on. While the file `gate` exists, every request waits.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

settings = json.loads(os.environ["APPLIANCE_SETTINGS"])
name = settings.get("name", "scripted")
printing = threading.Lock()


def say(message):
    with printing:
        print(json.dumps(message), flush=True)


def note(event, sha256):
    with Path(settings["diary"]).open("a") as diary:
        diary.write(json.dumps({"event": event, "sha256": sha256, "pid": os.getpid(), "name": name}) + "\n")


def answer(request):
    sha256 = Path(request["paths"][0]).parent.name[:64]
    note("start", sha256)
    time.sleep(3600 if sha256 in settings.get("hang", []) else settings.get("seconds", 0))
    while Path(settings.get("gate", "/nonexistent")).exists():
        time.sleep(0.02)
    if sha256 in settings.get("exit", []):
        os._exit(3)
    note("end", sha256)
    for fault, kind in {"crash": "crash", "garble": "output", "unavailable": "unavailable"}.items():
        if sha256 in settings.get(fault, []):
            return say({"id": request["id"], "error": {"kind": kind, "message": f"scripted {fault}"}})
    words = [[name, [0.1, 0.1, 0.3, 0.2], settings.get("confidence", 0.99)]]
    pages = [{"status": "ok", "markdown": f"read by {name}", "words": words} for _ in request["paths"]]
    return say({"id": request["id"], "result": {"model": name, "pages": pages}})


say({"protocol": 1, "model": name, "max_in_flight": settings.get("in_flight", 1)})
for line in sys.stdin:
    threading.Thread(target=answer, args=[json.loads(line)], daemon=True).start()
