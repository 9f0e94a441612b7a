"""Lists the queries that a call makes."""

from django.db import connection
from django.test.utils import CaptureQueriesContext


def queries_of(call, holding=""):
    with CaptureQueriesContext(connection) as captured:
        call()
    return [query["sql"] for query in captured if holding in query["sql"]]
