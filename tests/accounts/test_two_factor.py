import time

import pytest
from allauth.mfa.models import Authenticator
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.test import Client

from tests.accounts.test_logins import (
    is_in,
    kim,  # noqa: F401
    log_in,
)

pytestmark = pytest.mark.usefixtures("kim")
ACTIVATE = "/account/2fa/totp/activate/"


def code(secret, steps=0):
    return {"code": format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps))}


def set_up(client):
    """Connect an authenticator app. Return its secret and the code that was typed."""
    client.post("/account/reauthenticate/", {"password": "secret"})
    secret = client.get(ACTIVATE).context["form"].secret
    typed = code(secret)
    assert client.post(ACTIVATE, typed, follow=True).status_code == 200
    return secret, typed


def test_the_code_that_connected_the_app_does_not_log_in(client):
    log_in(client)
    _, typed = set_up(client)
    later = Client()
    later.post(log_in(later).url, typed)
    assert not is_in(later)


def test_the_admin_shows_no_secret_and_deletes_a_lost_factor(client, admin_client):
    log_in(client)
    secret, _ = set_up(client)
    seed = Authenticator.objects.get(type="recovery_codes").data["seed"]
    assert admin_client.get("/admin/mfa/authenticator/add/").status_code == 403
    for factor in Authenticator.objects.all():
        url = f"/admin/mfa/authenticator/{factor.pk}"
        shown = admin_client.get(f"{url}/change/").text
        assert ("kim" in shown, secret in shown, seed in shown) == (True, False, False)
        admin_client.post(f"{url}/delete/", {"post": "yes"})
    assert not Authenticator.objects.exists()


def test_where_it_is_required_nothing_opens_without_a_second_factor(client, settings):
    log_in(left_open := Client())
    settings.REQUIRE_TWO_FACTOR = True
    log_in(client)
    assert [client.get(path).url for path in ("/review/", "/admin/", "/export/?download=1")] == [ACTIVATE] * 3
    secret, _ = set_up(client)
    assert is_in(client)
    assert left_open.get("/review/").url == "/login/?next=/review/"
    left_open.post(log_in(left_open).url, code(secret, 1))
    assert is_in(left_open)
