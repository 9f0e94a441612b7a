import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from documents.appliances.protocol import Failure, Request
from documents.appliances.served import fleet as fleets
from documents.appliances.served.fleet import Fleet, checked
from documents.appliances.served.server import Settings
from tests.standin import Drop, Hang, Says, StandIn, Status

BODY = {"messages": [{"role": "user", "content": "SECRET"}]}


def fleet_of(*servers, **settings):
    return Fleet(checked(Settings, {"urls": [server.url for server in servers], **settings}), BODY)


def ask(fleet, *paths):
    """The reply's text, or the kind of failure."""
    try:
        with fleet.connection(Request(paths=paths)) as connection:
            return connection.chat(BODY).text
    except Failure as failure:
        assert "SECRET" not in failure.message
        return failure.kind


@pytest.fixture
def one():
    with StandIn("one") as server:
        yield server


@pytest.fixture
def two():
    with StandIn("two") as server:
        yield server


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        *[(Status(code, "SECRET"), "unavailable") for code in (401, 404, 429, 500, 502, 503)],
        (Drop(), "unavailable"),
        (Says("half", "abort"), "unavailable"),
        (Status(400, "Input should be a string: SECRET"), "output"),
        (Status(400, "This model's maximum context length is 2048 tokens. SECRET"), "too_long"),
        (Status(400, "request (9000 tokens) exceeds the available context size (8192 tokens)"), "too_long"),
    ],
)
def test_a_fault_has_its_kind_quotes_nothing_and_is_not_retried(fault, kind, one):
    one.script(fault)
    fleet = fleet_of(one)
    assert (ask(fleet), len(one.requests)) == (kind, 1)
    assert ask(fleet) == "one"


def test_a_hang_ends_at_the_timeout(one):
    one.script(Hang())
    assert ask(fleet_of(one, timeout=2)) == "unavailable"


def test_a_restart_only_delays_and_a_new_model_is_noticed(one):
    fleet = fleet_of(one)
    one.stop()
    assert [ask(fleet) for _ in range(5)] == ["unavailable"] * 5
    one.model = "next year's"
    one.start()
    with fleet.connection(Request(paths=[])) as connection:
        assert connection.chat(BODY).model == "next year's"


def test_a_sick_server_is_never_the_documents_fault(one):
    fleet = fleet_of(one)
    one.sick = Status(500)
    assert [ask(fleet) for _ in range(8)] == ["unavailable"] * 8
    one.sick = None
    assert ask(fleet) == "one"


def test_overload_is_never_the_documents_fault(one):
    one.script(*[Status(429), Status(503)] * 4)
    fleet = fleet_of(one)
    assert [ask(fleet) for _ in range(9)] == ["unavailable"] * 8 + ["one"]


@pytest.mark.parametrize("fault", [Status(500), Drop()])
def test_a_poisonous_document_is_given_up_and_takes_no_other_with_it(fault, one, invoice):
    fleet = fleet_of(one)
    one.script(fault, fault, "other", fault)
    outcomes = [ask(fleet, invoice), ask(fleet, invoice), ask(fleet), ask(fleet, invoice)]
    assert outcomes == ["unavailable", "unavailable", "other", "output"]


def test_requests_are_spread_by_load(one, two):
    together = threading.Barrier(6, timeout=60)
    one.reply = two.reply = lambda _: str(together.wait())
    fleet = fleet_of(one, two)
    fleets.wait(fleet._tests.values())
    with ThreadPoolExecutor(6) as threads:
        list(threads.map(lambda _: ask(fleet), range(6)))
    assert (len(one.requests), len(two.requests)) == (3, 3)


def test_a_server_that_is_down_stops_no_other_and_is_taken_back(one, two, monkeypatch):
    monkeypatch.setattr(fleets, "REST_SECONDS", 0)
    one.stop()
    fleet = fleet_of(one, two)
    assert {ask(fleet) for _ in range(5)} == {"two"}
    one.start()
    assert any(ask(fleet) == "one" for _ in range(1000))


@pytest.mark.parametrize("flavour", ["vllm", "llamacpp", "ollama"])
def test_the_context_is_the_servers_own(flavour, one):
    one.flavour, one.context = flavour, 5000
    assert fleet_of(one).context == 5000


def test_a_prompt_that_ollama_cut_silently_is_too_long(one):
    one.flavour, one.context = "ollama", 2
    assert ask(fleet_of(one)) == "too_long"


@pytest.mark.parametrize(
    ("settings", "cause"), [({"api_key": "wrong"}, "api_key"), ({"api_key": "right", "model": "x"}, "but stand-in")]
)
def test_a_wrong_key_or_model_is_named_at_load_and_loses_no_work(settings, cause, one):
    one.api_key = "right"
    with pytest.raises(Failure, match=cause) as raised:
        fleet_of(one, **settings)
    assert raised.value.kind == "unavailable"


def test_a_misspelt_setting_is_named(one):
    with pytest.raises(Failure, match="`modle`"):
        fleet_of(one, modle="x")
