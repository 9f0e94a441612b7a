import os
from urllib.parse import quote

import psycopg
import pytest
from django.conf import settings as django_settings
from django.contrib.auth.models import Group
from django.db import connection
from hypothesis import settings as hypothesis_settings

from documents.jobs import appliance_pool
from documents.models import Collection
from tests.support import Docpipe

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    with django_settings.CLUSTER.in_use():
        with psycopg.connect(**connection.get_connection_params(), autocommit=True) as session:
            session.execute("ALTER SYSTEM SET fsync = off")  # Emptying the tables after each test is slow with it.
            session.execute("SELECT pg_reload_conf()")
        yield


@pytest.fixture(scope="session")
def loaded_appliances():
    """Appliances that tests start in this process stay loaded from one test to the next."""
    with appliance_pool.running():
        yield


@pytest.fixture
def home(tmp_path, settings, loaded_appliances):
    """An empty DOCPIPE_HOME that this process uses too."""
    home = tmp_path / "home"
    for name in ("files", "scratch"):
        (home / name).mkdir(parents=True)
    (home / "cache").symlink_to(settings.HOME / "cache")
    settings.HOME, settings.SCRATCH, settings.AUDIT_SHARE = home, home / "scratch", 0
    files = settings.STORAGES["default"] | {"OPTIONS": {"location": home / "files"}}
    settings.STORAGES = settings.STORAGES | {"default": files}
    return home


@pytest.fixture
def docpipe(transactional_db, home):
    """Runs real docpipe processes on the test database, which the test can query through the ORM."""
    database = connection.settings_dict
    url = f"postgres://{database['USER']}@{quote(database['HOST'], safe='')}/{database['NAME']}"
    environment = {"DATABASE_URL": url, "DOCPIPE_RETRY_SECONDS": "0.05", "DOCPIPE_AUDIT_SHARE": "0"}
    with Docpipe(home, os.environ | environment) as runner:
        yield runner


@pytest.fixture
def inbox(transactional_db, home):
    return Collection.objects.get(name="inbox")


@pytest.fixture
def member(transactional_db, django_user_model):
    """Makes a user with a role. Every role's group may see `inbox`."""

    def make(role, *other_groups, name=None):
        user = django_user_model.objects.create_user(name or role, password="secret", is_staff=True)
        user.groups.set(Group.objects.get_or_create(name=group)[0] for group in (role, *other_groups))
        return user

    return make
