import pytest


@pytest.fixture
def clerk(member):
    return member("reviewer")
