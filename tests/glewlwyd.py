"""Debian's Glewlwyd on loopback: a real OpenID provider, with one client and one person."""

import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.nginx import free_ports, listening

GLEWLWYD = shutil.which("glewlwyd")
TABLES = Path("/usr/share/dbconfig-common/data/glewlwyd/install/sqlite3")
CLIENT_ID, CLIENT_SECRET = "docpipe", "sesame-51c0de"
SCOPES = ["openid", "profile", "email"]
PERSON = {"username": "kim", "password": "a long way from home", "email": "kim@example.org", "name": "Kim Lee"}
SETTINGS = """
port={port}; bind_address="127.0.0.1"; external_url="{url}"; login_url="login.html"; api_prefix="api";
log_mode="console"; log_level="WARNING"; cookie_secure=0; admin_scope="g_admin"; profile_scope="g_profile";
user_module_path="{modules}/user"; client_module_path="{modules}/client"; plugin_module_path="{modules}/plugin";
user_auth_scheme_module_path="{modules}/scheme"; user_middleware_module_path="{folder}/none";
database={{type="sqlite3"; path="{folder}/glewlwyd.db";}};
"""


class Glewlwyd:
    def __init__(self, folder):
        if not GLEWLWYD:
            pytest.skip("Glewlwyd is not installed; .ci/run installs it")
        self.folder, [self.port] = folder, free_ports(1)
        self.url = f"http://127.0.0.1:{self.port}"
        self.issuer = f"{self.url}/api/oidc"

    @contextmanager
    def running(self, redirect_uri):
        with closing(sqlite3.connect(self.folder / "glewlwyd.db")) as database:
            database.executescript(f"PRAGMA synchronous = OFF; {TABLES.read_text()}")
        (self.folder / "none").mkdir()
        (settings := self.folder / "glewlwyd.conf").write_text(
            SETTINGS.format(**vars(self), modules="/usr/lib/glewlwyd")
        )
        with listening([GLEWLWYD, "--config-file", settings], self.port):
            self._set_up(redirect_uri)
            yield

    def log_in(self, browser, asking):
        """Do what the provider's login page does, and return the answer with which docpipe is reached again."""
        browser.post(f"{self.url}/api/auth/", json=PERSON).raise_for_status()
        browser.put(f"{self.url}/api/auth/grant/{CLIENT_ID}", json={"scope": " ".join(SCOPES)}).raise_for_status()
        return browser.get(parse_qs(urlsplit(str(asking.url)).query)["callback_url"][0] + "&g_continue")

    def _set_up(self, redirect_uri):
        client = {"client_id": CLIENT_ID, "name": "docpipe", "confidential": True, "password": CLIENT_SECRET}
        client |= {"redirect_uri": [redirect_uri], "authorization_type": ["code"], "scope": []}
        client |= {
            "token_endpoint_auth_method": ["client_secret_basic"]
        }  # What the standard gives a client by default.
        additions = [
            ("auth/", {"username": "admin", "password": "password"}),  # The account that its empty database has.
            *(("scope/", {"name": name, "password_required": True, "scheme": {}}) for name in SCOPES[1:]),
            ("mod/plugin/", {"module": "oidc", "name": "oidc", "display_name": "", "parameters": self._parameters()}),
            ("client/", client),
            ("user/", PERSON | {"scope": [*SCOPES, "g_profile"]}),
        ]
        with httpx.Client(base_url=f"{self.url}/api/", trust_env=False, timeout=120) as admin:
            for path, body in additions:
                answer = admin.post(path, json=body)
                assert answer.is_success, (path, answer.text)

    def _parameters(self):
        key, pem = rsa.generate_private_key(65537, 2048), serialization.Encoding.PEM
        return {
            "iss": self.issuer,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()).decode(),
            "cert": key.public_key().public_bytes(pem, serialization.PublicFormat.SubjectPublicKeyInfo).decode(),
            "access-token-duration": 600,
            "refresh-token-duration": 600,
            "code-duration": 600,
            "auth-type-code-enabled": True,
            "pkce-allowed": True,
            "pkce-required": True,
            "allowed-scope": SCOPES,
            "email-claim": "mandatory",
            "name-claim": "mandatory",
        }
