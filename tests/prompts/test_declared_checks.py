import pytest

from extraction.checks import failed_checks
from extraction.findings import Finding
from prompts.catalog import SchemaError, load_schema
from prompts.declared.definition import Definition

AMOUNTS = [{"name": name, "kind": "amount"} for name in "abc"]
FIELDS = [
    *AMOUNTS,
    {"name": "start", "kind": "date"},
    {"name": "end", "kind": "date"},
    {"name": "t", "columns": AMOUNTS},
]


def checked_by(tmp_path, kind, operands):
    (tmp_path / "paper").mkdir()
    definition = Definition(fields=FIELDS, checks=[{"kind": kind, "operands": list(operands)}])
    (tmp_path / "paper" / "type.json").write_text(definition.as_file())
    return load_schema(tmp_path / "paper")


def findings(places, values):
    cells = ((*place.partition(".")[::2], value) for place, value in zip(places, values, strict=True))
    return [
        Finding(field=field, column=column, row=0 if column else None, value=value) for field, column, value in cells
    ]


@pytest.mark.parametrize(
    ("kind", "operands", "right", "wrong", "sentence"),
    [
        ("sum", "abc", "1.10 2.00 3.10", "3.11", "“a” plus “b” is not “c”"),
        ("difference", "abc", "1.10 2.00 -0.90", "0.90", "“a” minus “b” is not “c”"),
        ("percentage", "abc", "19 10.05 1.91", "1.93", "“a” percent of “b” is not “c”"),
        ("product", ["t.a", "t.b", "t.c"], "1.5 0.33 0.50", "0.52", "“a” times “b” is not “c”"),
        ("sum_of_rows", ["t.a", "b"], "4.00 4", "4.01", "the column “a” does not add up to “b”"),
        ("date_order", ["start", "end"], "2026-01-02 2026-01-02", "2026-01-01", "“start” is after “end”"),
    ],
)
def test_a_check_from_the_menu_fails_only_on_a_wrong_value(tmp_path, kind, operands, right, wrong, sentence):
    schema, values = checked_by(tmp_path, kind, operands), right.split()
    assert failed_checks(schema, findings(operands, values)) == []
    assert [check.message for check in failed_checks(schema, findings(operands, [*values[:-1], wrong]))] == [sentence]


@pytest.mark.parametrize("operands", [["a", "b"], ["a", "b", "end"], ["a", "b", "t.c"], ["a", "b", "a + b"]])
def test_a_check_with_the_wrong_operands_names_its_file(tmp_path, operands):
    with pytest.raises(SchemaError, match=r"type\.json: the check sum cannot be made"):
        checked_by(tmp_path, "sum", operands)
