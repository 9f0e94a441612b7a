"""Seeded walks through all features at once. DOCPIPE_TEST_WALKS=80 makes 10,000 steps."""

import os

import pytest

from privacy.models import Retention
from tests.stateful import invariants
from tests.stateful.office import Office

STEPS = 125
WEIGHTS = {
    "upload": 16,
    "work": 16,
    "correct": 18,
    "reject": 4,
    "undo": 8,
    "reopen": 3,
    "retype": 4,
    "reprocess": 3,
    "lift_a_hold": 10,
    "split": 8,
    "hand_over": 9,
    "restrict": 6,
    "erase": 2,
    "back_up": 2,
    "restore": 2,
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("DOCPIPE_TEST_WALKS", 3))))
def test_the_invariants_hold_after_each_step(seed, inbox, member, tmp_path):
    for name, role in {"anna": "reviewer", "ben": "reviewer", "uploader": "uploader", "officer": "privacy"}.items():
        member(role, name=name)
    Retention.objects.create(collection=inbox)  # With this decision, vouchers can be erased after their hand-over.
    office, taken = Office(seed, tmp_path / "backup.zip"), 0
    while taken < STEPS:
        [step] = office.dice.choices(list(WEIGHTS), list(WEIGHTS.values()))
        if (outcome := getattr(office, step)()) is False:
            continue
        taken += 1
        print(taken, step)  # Shown when the test fails.
        for invariant in invariants.ALWAYS:
            invariant(office)
        if step == "hand_over":
            invariants.accounting_agrees_with_the_views(office, outcome)
        if step in ("erase", "restore"):
            office.work()
            invariants.only_stored_documents_leave_traces(office)
