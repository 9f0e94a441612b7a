"""The views around migrations and schema changes. Each test is one transaction, which is rolled back."""

import pytest
from django.core.management import call_command
from django.db import DatabaseError, connection, transaction

from extraction.sql import sql_views
from prompts.catalog import SchemaError, find_schemas

pytestmark = pytest.mark.django_db
MIGRATION = """
from django.db import migrations
class Migration(migrations.Migration):
    operations = [migrations.RunSQL('''ALTER TABLE record_values ALTER column_name TYPE text;
                                       ALTER TABLE records ALTER prompt_version TYPE text''')]
"""


def query(sql):
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture
def define(tmp_path, settings):
    def define_schema(*fields):
        folder = tmp_path / str(len(list(tmp_path.iterdir()))) / "ticket"
        folder.mkdir(parents=True)
        (folder / "prompt.md").write_text("A ticket.")
        lines = ["from pydantic import BaseModel", "class Row(BaseModel):\n    a: str", "class Ticket(BaseModel):"]
        (folder / "schema.py").write_text("\n".join([*lines, *(f"    {field}" for field in fields)]))
        settings.SCHEMAS = find_schemas([folder.parent])
        sql_views.rebuild()

    return define_schema


def test_a_migration_can_alter_what_the_views_read_and_grants_and_own_views_stay(tmp_path, settings, monkeypatch):
    query("""CREATE ROLE books; CREATE ROLE "Sales team";
             GRANT SELECT ON invoice_rows, current_values TO books;
             GRANT SELECT (gross_total) ON invoice_rows TO "Sales team";
             CREATE VIEW spend WITH (security_barrier) AS SELECT sum(gross_total) FROM invoice_rows""")
    (tmp_path / "later_migrations").mkdir()
    (tmp_path / "later_migrations" / "__init__.py").touch()
    (tmp_path / "later_migrations" / "0001_widen.py").write_text(MIGRATION)
    monkeypatch.syspath_prepend(tmp_path)
    settings.MIGRATION_MODULES = {"messages": "later_migrations"}
    call_command("migrate", verbosity=0)

    assert sql_views.are_current()
    assert query("SELECT pg_typeof(max(prompt_version))::text, (TABLE spend) FROM invoice_rows") == [("text", None)]
    assert query("SELECT reloptions FROM pg_class WHERE relname ~ '^spend|_former_'") == [(["security_barrier=true"],)]
    assert query("SET LOCAL ROLE books; SELECT FROM invoice_rows, current_values") is None
    assert query("""SELECT has_column_privilege('Sales team', 'invoice_rows', name, 'SELECT')
                    FROM unnest(ARRAY['gross_total', 'iban']) name""") == [(True,), (False,)]


def test_while_a_migration_runs_or_after_it_died_a_view_is_an_error_and_not_empty():
    sql_views.close()
    with pytest.raises(DatabaseError, match="being migrated"):
        query("SELECT sum(gross_total) FROM invoice_rows")
    assert not sql_views.are_current()
    sql_views.rebuild()
    assert query("TABLE invoice_rows") == []


def test_an_own_view_that_reads_a_removed_field_is_named_and_holds_nothing_up(define, caplog):
    define("seat: str", "price: int")
    query("CREATE VIEW seats AS SELECT seat FROM ticket_rows; CREATE VIEW prices AS SELECT price FROM ticket_rows")
    define("gate: str", "price: int")
    assert query("SELECT gate FROM ticket_rows") == query("TABLE prices") == []
    assert "Create seats again" in caplog.text
    with pytest.raises(DatabaseError, match="former"):
        query("TABLE seats")


@pytest.mark.parametrize("field", ["sha256: str", "rows: list[Row]"])
def test_a_field_whose_name_the_views_need_is_named(define, field):
    with pytest.raises(SchemaError, match=f"rename the field {field.split(':')[0]}"):
        define(field)


def test_a_schema_that_is_away_for_a_moment_keeps_its_grants_and_the_views_built_on_it(define, settings):
    define("seat: str", "legs: list[Row]")
    query("""CREATE ROLE travel; GRANT SELECT ON ticket_rows, ticket_legs TO travel;
             CREATE VIEW seats AS SELECT seat FROM ticket_rows""")
    settings.SCHEMAS = find_schemas()
    sql_views.rebuild()
    assert sql_views.are_current()
    with pytest.raises(DatabaseError, match="schema is gone"):
        query("TABLE ticket_rows")
    define("seat: str", "legs: list[Row]")
    assert query("TABLE seats") == []
    assert query("SET LOCAL ROLE travel; SELECT FROM ticket_rows, ticket_legs") is None
