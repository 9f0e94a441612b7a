"""Our command lines and forms against the pinned vLLM's own parser, loader and grammar compiler. It needs no GPU."""

import json
import os
import subprocess

import pytest

from docpipe.config import Config
from documents.appliance_settings import SERVED
from extraction.llm import form
from operations.model_servers import launches
from prompts.catalog import find_schemas, load_schema
from tests.real_models import environments

# A GPU machine takes the V2 runner unless the variable says otherwise.
LOAD = """
import sys
from types import SimpleNamespace
from vllm import envs, platforms
from vllm.platforms.cpu import CpuPlatform
platforms._current_platform = CpuPlatform()
from vllm.entrypoints.cli.serve import ServeSubcommand
from vllm.utils.argparse_utils import FlexibleArgumentParser
from vllm.v1.engine.input_processor import InputProcessor

parser, serve = FlexibleArgumentParser(), ServeSubcommand()
serve.subparser_init(parser.add_subparsers(dest="subparser"))
serve.validate(arguments := parser.parse_args(sys.argv[1:]))
engine = SimpleNamespace(use_v2_model_runner=envs.VLLM_USE_V2_MODEL_RUNNER is not False)
model = SimpleNamespace(logits_processors=arguments.logits_processors, runner_type="generate")
processor = SimpleNamespace(model_config=model, vllm_config=engine)
validate = InputProcessor._build_logits_processors_params_validator(processor)
from vllm import SamplingParams
validate(SamplingParams(extra_args={"ngram_size": 35, "window_size": 128}))
print("revision", arguments.revision)
"""
MATCH = """
import json, sys, xgrammar
from xgrammar.testing import _is_grammar_accept_string as accepts
schema, reply = json.load(sys.stdin)
print(accepts(xgrammar.Grammar.from_json_schema(json.dumps(schema), any_whitespace=False), json.dumps(reply)))
"""


def launch_of(kind):
    appliance = {"url": "http://127.0.0.1:8001/v1", "serve": {}}
    config = Config(home="home", appliances={kind: appliance})
    [launch] = launches.plan(config.appliances, config.home, [80])
    return launch


def load(arguments, environment):
    command = [environments.pinned_vllm_python(), "-I", "-c", LOAD, *arguments]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)


@pytest.mark.parametrize("kind", SERVED)
def test_it_takes_our_flags_and_loads_our_processors(kind):
    launch = launch_of(kind)
    loaded = load(launch.arguments, launch.environment)
    assert f"revision {launch.arguments[launch.arguments.index('--revision') + 1]}" in loaded.stdout, loaded.stderr


def test_its_default_runner_would_refuse_the_guard_against_loops():
    refused = load(launch_of("unlimited_ocr").arguments, launches.ENVIRONMENT)
    assert refused.returncode and "NGramPerReqLogitsProcessor" in refused.stderr.strip().splitlines()[-1]


def test_the_grammar_lets_a_value_hold_quotation_marks_backslashes_and_line_breaks():
    schema = load_schema(find_schemas()["receipt"])
    text = 'Monitor 27" IPS\nA\\B'
    reply = {name: {"quote": text, "value": text, "confidence": 99} for name in schema.fields}
    given = json.dumps([form.json_schema(schema, None), reply])
    assert environments.run(environments.pinned_vllm_python(), "-I", "-c", MATCH, input=given).split()[-1] == "True"
