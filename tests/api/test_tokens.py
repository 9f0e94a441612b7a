"""What a token does to its account, and what the admin does with tokens."""

import re
from importlib import import_module

import pytest
from django.contrib.auth.models import User
from django.db import connection

from api import tokens
from api.models import Token
from documents.roles import Role, roles_of
from tests.support import text_pdf

ADD = "/admin/api/token/add/"


def test_a_token_for_a_person_has_its_role_and_leaves_her_login_as_it_was(caller, member):
    member("auditor", name="kim")
    api = caller("reviewer", name="kim")
    assert api.upload(text_pdf("A note")).status_code == 202
    assert roles_of(User.objects.get(username="kim")) == {Role.AUDITOR}


def test_a_superusers_token_sees_the_collections_of_its_role_and_no_others(caller, admin_user, staff_files):
    api = caller("auditor", name=admin_user.username)
    assert [each["name"] for each in api.get("/collections").json()] == ["inbox"]
    assert not admin_user.groups.exists()


@pytest.mark.parametrize("role", ["auditor", "admin"])
def test_a_token_ends_when_its_person_loses_her_role(caller, member, role):
    kim = member("auditor", name="kim")
    api = caller(role, name="kim")
    assert api.get("/documents").status_code == 200
    kim.groups.clear()
    assert api.get("/documents").status_code == 401


def test_a_released_token_works_for_as_long_as_its_account_has_the_role(caller):
    api = caller("reviewer")
    Token.objects.update(rests_on=[])
    with connection.cursor() as cursor:
        cursor.execute(import_module("docpipe.migrations.0002_tokens_to_api").REST_ON_OWN_ROLE)
    assert api.get("/documents").status_code == 200
    api.user.groups.clear()
    assert api.get("/documents").status_code == 401


def test_reloading_the_new_token_issues_no_other(inbox, admin_client):
    def form_on(page):
        return {"account": "erp", "role": "auditor", "key": re.search(r'name="key" value="([^"]+)"', page.text)[1]}

    form = form_on(admin_client.get(ADD))
    secret = admin_client.post(ADD, form).context["secret"]
    reloaded = admin_client.post(ADD, form)
    assert ("issued already" in reloaded.text, secret in reloaded.text, Token.objects.count()) == (True, False, 1)
    assert admin_client.post(ADD, form_on(reloaded)).context["secret"] != secret


def test_an_account_with_tokens_can_be_deleted(inbox, admin_client):
    token, secret = tokens.issue("erp", Role.AUDITOR)
    admin_client.post(f"/admin/auth/user/{token.user_id}/delete/", {"post": "yes"})
    assert (User.objects.filter(username="erp").exists(), tokens.bearer_of(secret)) == (False, None)
