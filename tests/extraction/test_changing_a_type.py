"""Changing a type, which closes the views meanwhile, does not go through all stored values again and again."""

from extraction import schemas
from extraction.sql import retyped_fields
from extraction.stored_types import editing
from prompts.declared.definition import DeclaredField, Definition
from tests.booking.vouchers import another, rows
from tests.queries import queries_of


def test_a_new_field_copies_no_indexed_value_again(inbox):
    another(inbox)
    added = Definition(extends=True, fields=[DeclaredField(name="project", required=False)])
    with schemas.including_stored_types():
        assert not queries_of(lambda: editing.save("invoice", added, publish=True, user=None), "INTO headline_values")
        assert rows("seller_name, project") == [("Müller & Söhne GmbH", None)]


def test_a_schemas_values_are_read_once_to_find_those_that_no_longer_fit(inbox):
    another(inbox)
    found = []
    assert len(queries_of(lambda: found.extend(retyped_fields.complaints(schemas.named("invoice"))), "_values")) == 1
    assert found == []
