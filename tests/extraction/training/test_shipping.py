from pathlib import Path

from extraction.training.examples import Example
from extraction.training.shipping import in_folders_of_prose
from prompts.catalog import BUILT_IN, load_schema


def test_a_contract_among_invoices_does_not_replace_the_shipped_calibration():
    filed = [("invoice", "mixed/a.pdf"), ("contract", "mixed/b.pdf"), ("contract", "leases/c.pdf")]
    examples = [Example(load_schema(BUILT_IN / name), [], {}, path=Path(path)) for name, path in filed]
    assert [example.path.name for example in in_folders_of_prose(examples)] == ["c.pdf"]
