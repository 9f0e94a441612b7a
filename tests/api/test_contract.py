"""schemathesis against the OpenAPI description. DOCPIPE_TEST_EXAMPLES=200 makes a longer run of it."""

import os

import pytest
import schemathesis
from django.core.wsgi import get_wsgi_application
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode, checks

from tests.filed import filed
from tests.support import text_pdf

checks.load_all_checks()
# Some requests that fit the description name a collection, schema or field that does not exist, and get a 422.
EXCLUDED = checks.CHECKS.get_by_names(["positive_data_acceptance"])


@pytest.mark.parametrize("mode", GenerationMode)
def test_no_request_brings_a_server_error_or_an_answer_that_breaks_the_description(caller, inbox, mode):
    items = [{"description": "Nails", "amount": "100.00"}]
    invoice = filed(inbox, "Invoice 发票 0", gross_total="119.00", issue_date="2026-03-16", line_items=items)
    contract = filed(inbox, schema="contract", parties=["A Ltd", "B AG"], doubted={"parties"})
    api = caller("admin")
    stored = [invoice.document_id, contract.document_id, api.upload(text_pdf("Unread")).json()["sha256"]]
    stored.append(api.upload(b"junk").json()["sha256"])
    description = schemathesis.openapi.from_wsgi("/api/v1/openapi.json", get_wsgi_application())
    operations = [operation.ok() for operation in description.get_all_operations()]
    succeeded = set()

    for operation in sorted(operations, key=lambda operation: operation.method == "delete"):

        @settings(max_examples=int(os.environ.get("DOCPIPE_TEST_EXAMPLES", 6)), suppress_health_check=list(HealthCheck))
        @given(operation.as_strategy(generation_mode=mode), st.sampled_from([*stored, None]), st.booleans())
        def check(case, sha256, keeps_collection):
            if sha256 and mode == GenerationMode.POSITIVE and "sha256" in case.path_parameters:
                case.path_parameters["sha256"] = sha256
                if not keeps_collection:
                    case.query.pop("collection", None)
            if isinstance(case.query.get("wait"), int | float) and 0 < case.query["wait"] <= 300:
                case.query["wait"] = 0.01
            answer = case.call_and_validate(headers={"Authorization": f"Bearer {api.secret}"}, excluded_checks=EXCLUDED)
            if answer.status_code < 300:
                succeeded.add(case.operation.label)

        check()
    assert len(succeeded) > 10 or mode == GenerationMode.NEGATIVE
