"""Configures `scripted_ocr.py` as an appliance, and reads its diary."""

import json
import shlex
import sys

from tests.support import ROOT


def appliance(docpipe, name="scripted", **behaviour):
    command = shlex.join([sys.executable, "-IS", str(ROOT / "tests" / "scripted_ocr.py")])
    table = {"command": command, "name": name, "diary": str(docpipe.home.parent / "diary"), **behaviour}
    return "\n".join([f"\n[appliances.{name}]", *(f"{key} = {json.dumps(value)}" for key, value in table.items()), ""])


def use(docpipe, settings="", **behaviour):
    docpipe.configure(f'ocr = "scripted"\n{settings}\n{appliance(docpipe, **behaviour)}')


def diary(docpipe, event=None):
    path = docpipe.home.parent / "diary"
    entries = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    return [entry for entry in entries if event in (None, entry["event"])]
