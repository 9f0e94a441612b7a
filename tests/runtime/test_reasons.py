"""A reason keeps its code wherever it goes, and every reason that docpipe ships has one."""

import ast
import copy
import json

import pytest
from django.conf import settings
from pydantic_core import to_json

from documents.appliances.reasons import NEEDS_PASSWORD
from documents.appliances.results import FOR_THE_WORKER, PageReading
from documents.reasons import JOB_FAILED
from extraction import doubts
from extraction.findings import Dossier, Extraction, Finding
from runtime.reasons import as_reason, define
from tests.support import ROOT

SOURCES = [
    path
    for package in (*settings.OWN_APPS, "prompts")
    for path in (ROOT / package).rglob("*.py")
    if not {"migrations", "training"} & set(path.parts)
]
# These answer a request that was made wrongly or too early. They never become a document's reason.
NOT_REASONS = ("The action must be", "the first path must be", "Its pages have not been read")


def test_a_reason_reads_as_english_and_has_its_cause_as_a_reason():
    reason = JOB_FAILED.format(job="extract", attempts=4, cause="out of {memory}")
    assert reason == "extract failed 4 times, and an operator can retry it: out of {memory}"
    cause = {"code": "text", "params": {"text": "out of {memory}"}}
    assert reason.data() == {"code": "job_failed", "params": {"job": "extract", "attempts": 4, "cause": cause}}
    assert as_reason(reason.data()).key == copy.deepcopy(reason).key == reason.key


def test_codes_and_plain_sentences_cross_the_appliance_boundary():
    sent = Extraction(model="m", schema_name=None, findings=[Finding(field="a", doubt=doubts.UNSURE)], problems=["Odd"])
    got = Extraction.model_validate_json(sent.model_dump_json())
    assert (got.findings[0].doubt.code, got.problems[0].code, got.problems[0]) == ("unsure", "text", "Odd")


def test_the_worker_gets_a_pages_code_and_an_extractor_its_sentence():
    page = PageReading(status="unreadable", reason=NEEDS_PASSWORD)
    assert json.loads(to_json({"result": page}, context=FOR_THE_WORKER))["result"]["reason"]["code"] == "needs_password"
    assert json.loads(Dossier(pages=[page], schemas={}).model_dump_json())["pages"][0]["reason"] == NEEDS_PASSWORD


def test_two_reasons_cannot_share_a_code():
    with pytest.raises(ValueError, match="unsure"):
        define("unsure", "something else")


def test_every_shipped_reason_has_a_code():
    plain = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in SOURCES
        for node in plain_sentences(ast.parse(path.read_text("utf-8")))
        if not any(words in ast.unparse(node) for words in NOT_REASONS)
    ]
    assert plain == [], "define these in a reasons.py"


def test_a_plain_sentence_would_be_noticed():
    source = """
NO_GOOD = gettext_noop("no good")
refuse(refusal=NO_GOOD if bad else "")
raise Failure("input", f"over {limit}")
problems.append("it is odd")
finding.model_copy(update={"doubt": doubts.UNSURE})
"""
    assert sorted(node.lineno for node in plain_sentences(ast.parse(source))) == [2, 4, 5]


def plain_sentences(module):
    """Yield the literal sentences that are given where a reason belongs, directly or through a constant."""
    constants = {ast.unparse(node.targets[0]): node.value for node in module.body if isinstance(node, ast.Assign)}
    for given in (given for node in ast.walk(module) for given in given_as_reasons(node)):
        names = [constants[node.id] for node in ast.walk(given) if isinstance(node, ast.Name) and node.id in constants]
        for value in (given, *names):
            literals = [node for node in ast.walk(value) if isinstance(node, ast.Constant)]
            is_coded = ast.unparse(value).startswith("define(") or ".format(" in ast.unparse(value)
            yield from (node for node in literals if " " in str(node.value) and not is_coded)


def given_as_reasons(node):
    if isinstance(node, ast.keyword) and node.arg in ("doubt", "problems", "refusal", "subject"):
        yield node.value
    elif isinstance(node, ast.Dict):
        pairs = zip(node.keys, node.values, strict=True)
        yield from (value for key, value in pairs if key and ast.unparse(key) in ("'doubt'", "'problems'"))
    elif isinstance(node, ast.Call):
        name = ast.unparse(node.func)
        if name == "Failure" and ast.unparse(node.args[0]) == "'input'":
            yield from node.args[1:]
        elif name in ("check", "problems.append"):
            yield from node.args[:1]
        elif name == "set_status":
            yield from node.args[2:]
        elif name == "PageReading":
            yield from (keyword.value for keyword in node.keywords if keyword.arg == "reason")
