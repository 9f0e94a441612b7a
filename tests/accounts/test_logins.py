import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.core.cache import cache
from django.test import Client

from tests.docpipe.test_serve import serve


@pytest.fixture
def kim(member):
    yield member("reviewer", name="kim")
    cache.clear()


def log_in(client, password="secret", name="kim"):
    return client.post("/login/", {"username": name, "password": password, "next": "/review/"})


def is_in(client):
    return client.get("/review/").status_code == 200


def test_five_wrong_passwords_shut_that_account_for_a_while(kim, member, client):
    for _ in range(5):
        log_in(client, "wrong")
    assert "Too many failed login attempts" in log_in(client).text
    assert not is_in(client)
    assert log_in(client, name=member("auditor").username).url == "/review/"


def test_with_a_second_factor_the_password_is_not_enough(kim, client):
    assert log_in(client).url == "/review/"
    client.post("/account/reauthenticate/", {"password": "secret"})
    page = client.get("/account/2fa/totp/activate/")
    assert "img-src 'self' data:" in page["Content-Security-Policy"]

    def code(steps=0):
        return {"code": format_hotp_value(hotp_value(page.context["form"].secret, int(time.time()) // 30 + steps))}

    assert client.post("/account/2fa/totp/activate/", code(), follow=True).status_code == 200
    step = log_in(later := Client()).url
    later.post(step, {"code": "000000"})
    assert (later.get(step).status_code, is_in(later), later.get("/admin/").status_code) == (200, False, 302)
    assert later.post(step, code(1)).url == "/review/"
    assert is_in(later)


def test_nobody_signs_up(db, client):
    assert [client.get(f"/{prefix}signup/").status_code for prefix in ("", "account/", "accounts/")] == [404] * 3


class Provider(BaseHTTPRequestHandler):
    """A stand-in for an identity provider, which vouches for someone who has the name of a local account."""

    def do_GET(self):
        root = f"http://127.0.0.1:{self.server.server_port}"
        endpoints = {f"{name}_endpoint": f"{root}/{name}" for name in ("authorization", "token", "userinfo")}
        answer = {
            "/.well-known/openid-configuration": {"issuer": root, "jwks_uri": f"{root}/keys", **endpoints},
            "/token": {"access_token": "granted", "token_type": "Bearer"},
            "/userinfo": {"sub": "1234", "preferred_username": "kim", "email": "kim@example.org"},
        }[self.path]
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_POST = do_GET


@pytest.fixture
def provider():
    with HTTPServer(("127.0.0.1", 0), Provider) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_openid_connect_gives_a_new_account_with_no_role_and_never_an_existing_one(docpipe, kim, provider):
    docpipe.configure(f'[oidc]\nname = "Staff"\nurl = "{provider}"\nclient_id = "docpipe"\nclient_secret = "hush"')
    docpipe.environment["NO_PROXY"] = "127.0.0.1"
    try:
        with httpx.Client(base_url=serve(docpipe)[1], timeout=120, trust_env=False) as browser:
            link = re.search(r'href="([^"]+)">Log in with Staff', browser.get("/login/").text)[1]
            asked = parse_qs(urlsplit(browser.get(link).headers["Location"]).query)
            assert asked["code_challenge"]
            assert browser.get(asked["redirect_uri"][0], params={"code": "c", "state": "stale"}).status_code == 401
            browser.get(asked["redirect_uri"][0], params={"code": "c", "state": asked["state"][0]})
            assert browser.get("/review/").status_code == 403
        newcomer = type(kim).objects.get(email="kim@example.org")
        assert (newcomer == kim, newcomer.groups.exists(), newcomer.has_usable_password()) == (False, False, False)
    finally:  # This process does not know the provider's tables, and could not empty the database around them.
        docpipe.run("migrate", "socialaccount", "zero")


def test_the_deployment_checks_pass_under_a_public_name(docpipe):
    docpipe.run("check", "--deploy", "--fail-level=WARNING", DOCPIPE_PUBLIC_URL="https://docpipe.example.org")
