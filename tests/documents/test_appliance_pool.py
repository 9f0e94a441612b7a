"""A further process of an appliance starts when a core would otherwise rest, and not before."""

import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from documents.jobs import appliance_pool, spare_time
from documents.specs import ApplianceSpec

SLEEPER = """
import json, os, sys, time
print(json.dumps({"protocol": 1, "model": "sleeper"}), flush=True)
for request in map(json.loads, sys.stdin):
    time.sleep(request["seconds"])
    print(json.dumps({"id": request["id"], "result": os.getpid()}), flush=True)
"""


@pytest.fixture
def sleeper(settings, monkeypatch):
    settings.CORES = 2
    pool = appliance_pool.Pool("sleeper", ApplianceSpec([sys.executable, "-c", SLEEPER], 60, {}))
    monkeypatch.setattr(appliance_pool, "_pools", {"sleeper": pool})
    yield pool
    pool.close()


def processes_that_answer(pool, *seconds):
    with ThreadPoolExecutor(3) as threads:
        return len(set(threads.map(lambda each: pool.ask({"seconds": each}), seconds)))


def test_an_appliance_that_holds_up_the_work_gets_a_process_for_each_core(sleeper, monkeypatch):
    monkeypatch.setattr(spare_time, "LONGEST_WAIT", 60)
    assert processes_that_answer(sleeper, *[0.1] * 12) == 2


def test_no_second_process_is_loaded_while_other_appliances_keep_the_cores_busy(sleeper, monkeypatch):
    monkeypatch.setattr(spare_time, "LONGEST_WAIT", 60)
    monkeypatch.setattr(appliance_pool, "_busy_processes", lambda: 2)
    assert processes_that_answer(sleeper, *[0.1] * 8) == 1


def test_one_slow_request_does_not_hold_up_the_others_even_then(sleeper, monkeypatch):
    monkeypatch.setattr(spare_time, "LONGEST_WAIT", 0.2)
    monkeypatch.setattr(appliance_pool, "_busy_processes", lambda: 2)
    assert processes_that_answer(sleeper, 0.7, 0.7) == 2


def test_processes_that_are_known_to_be_needed_load_at_once_up_to_one_per_core(sleeper, monkeypatch):
    monkeypatch.setattr(spare_time, "LONGEST_WAIT", 60)
    monkeypatch.setattr(appliance_pool, "_busy_processes", lambda: 2)
    appliance_pool.warm_up("sleeper", processes=5)
    assert processes_that_answer(sleeper, *[0.1] * 6) == 2
