import pytest
from django.db import connection

from extraction import schemas
from extraction.sql import sql_views


@pytest.fixture(autouse=True)
def stored_types(inbox):
    """Stored types count during the test, as in any command. Their views are gone after it."""
    with schemas.including_stored_types():
        yield
    sql_views.rebuild()
    with connection.cursor() as cursor:
        cursor.execute("SELECT relname FROM pg_class WHERE obj_description(oid, 'pg_class') = %s", [sql_views.DORMANT])
        for (name,) in cursor.fetchall():
            cursor.execute(f'DROP VIEW "{name}"')


@pytest.fixture
def admin(member):
    return member("admin")
