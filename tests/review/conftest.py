import uuid

import pytest

from review import decisions


@pytest.fixture
def clerk(member):
    return member("reviewer")


@pytest.fixture
def sit(member):
    """Seats one clerk, Kim, in front of a filing as it is now."""
    clerk = member("reviewer", name="kim")

    def at(filing):
        filing.refresh_from_db()
        return decisions.Sitting(filing, clerk, decisions.version_of(filing), uuid.uuid4(), seconds=12)

    return at
