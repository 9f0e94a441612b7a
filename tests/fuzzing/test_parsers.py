"""A quick, seeded share of what `python -m benchmarks.fuzz` does at length."""

from random import Random

import pytest
from hypothesis import Phase, given, note, settings
from hypothesis import strategies as st

from tests.fuzzing import targets
from tests.fuzzing.mutation import mutated


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", targets.TARGETS)
@settings(max_examples=50, phases=[Phase.generate])
@given(seed=st.integers(0, 2**32))
def test_damaged_input_is_read_or_refused(folder, name, seed):
    content = mutated(targets.TARGETS[name][1](), Random(seed))
    note(content[:2000])
    targets.run(name, content, folder)
