"""`serve` behind a real nginx that ends TLS, with logins through a real OpenID provider."""

import html
import re
from contextlib import contextmanager

import httpx
import pymupdf
import pytest
from django.contrib.auth.models import Group, User

from api import tokens
from documents.roles import Role
from tests.accounts.test_two_factor import code
from tests.glewlwyd import CLIENT_ID, CLIENT_SECRET, PERSON, Glewlwyd
from tests.nginx import Proxy
from tests.support import PATIENCE, eventually, text_pdf


@pytest.fixture
def proxy(tmp_path):
    return Proxy(tmp_path)


@contextmanager
def browser_on(docpipe, proxy):
    docpipe.start("serve", "--port", proxy.upstream_port, DOCPIPE_PUBLIC_URL=proxy.url, DOCPIPE_CORES="1")
    eventually(lambda: "docpipe is at" in docpipe.log.read_text())
    options = {"verify": proxy.trust, "follow_redirects": True, "timeout": PATIENCE, "trust_env": False}
    with proxy.running(), httpx.Client(base_url=proxy.url, headers={"Origin": proxy.url}, **options) as browser:
        assert browser.get("/healthz").status_code == 200
        yield browser


def submit(browser, page, **fields):
    return browser.post(page.url, data={**fields, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})


def test_people_and_programs_work_through_the_documented_proxy(docpipe, inbox, proxy):
    with browser_on(docpipe, proxy) as browser:
        link = re.search(r"http\S+/welcome/\S+", docpipe.log.read_text())[0]
        passwords = dict.fromkeys(("new_password1", "new_password2"), PERSON["password"])
        home = submit(browser, browser.get(link), **passwords)
        assert str(home.url) == f"{proxy.url}/review/"
        assert "max-age=31536000" in home.headers["Strict-Transport-Security"]
        assert {cookie.name for cookie in browser.cookies.jar if cookie.secure} == {"csrftoken", "sessionid"}
        assert browser.get("/static/docpipe/app.css").status_code == 200

        plain = f"http://127.0.0.1:{proxy.plain_port}"
        for headers in ({}, {"X-Forwarded-Proto": "https"}):
            answer = browser.get(f"{plain}/search/?q=a", headers=headers, follow_redirects=False)
            assert answer.headers["Location"] == f"{proxy.url}/search/?q=a"
        assert browser.get(f"{plain}/healthz", follow_redirects=False).status_code == 200

        with pymupdf.open(stream=text_pdf("A note about the Quixotzebra party.")) as pdf:
            pdf.update_stream(pdf[0].get_contents()[0], pdf[0].read_contents() + b" " * 3 * 2**20, compress=False)
            content = pdf.tobytes()  # Past the size that nginx takes by default.
        bearer = {"Authorization": f"Bearer {tokens.issue('erp', Role.REVIEWER)[1]}"}
        sent = browser.post("/api/v1/documents?wait=120", files={"file": ("note.pdf", content)}, headers=bearer)
        assert sent.json()["status"] == "accepted"
        assert browser.get(f"/api/v1/documents/{sent.json()['sha256']}/original", headers=bearer).content == content
        assert "note.pdf" in browser.get("/search/?q=Quixotzebra").text
        assert "note.pdf" in browser.get("/export/?kind=csv&download=1").text
    assert "Quixotzebra" not in (proxy.folder / "access.log").read_text()


@pytest.fixture
def provider(docpipe, tmp_path):
    provider = Glewlwyd(tmp_path)
    client = f'client_id = "{CLIENT_ID}"\nclient_secret = "{CLIENT_SECRET}"\ntoken_auth_method = "client_secret_basic"'
    docpipe.configure(f'require_two_factor = true\n[oidc]\nname = "Staff"\nurl = "{provider.issuer}/"\n{client}')
    docpipe.environment["NO_PROXY"] = "127.0.0.1"
    yield provider
    docpipe.run("migrate", "socialaccount", "zero")  # This process could not empty the database around its tables.


def test_a_person_logs_in_through_a_real_provider_and_sets_up_the_second_factor(docpipe, inbox, proxy, provider):
    def go_to_provider():
        link = re.search(r'href="([^"]+)">Log in with Staff', browser.get("/documents/").text)[1]
        return browser.get(html.unescape(link))

    with browser_on(docpipe, proxy) as browser:
        with provider.running(f"{proxy.url}/account/oidc/callback/"):
            page = provider.log_in(browser, go_to_provider())
            assert (page.url.path, page.status_code) == ("/account/2fa/totp/activate/", 200), docpipe.log.read_text()
            secret = re.search(r'value="([A-Z2-7]{32})"', page.text)[1]
            page = submit(browser, submit(browser, page, **code(secret)), **code(secret, 1))
            assert page.url.path == "/account/2fa/recovery-codes/"
            recovery_code = re.search(r"<textarea[^>]*>\s*(\S+)", page.text)[1]
            assert browser.get("/documents/").status_code == 403

            person = User.objects.get(email=PERSON["email"])
            person.groups.add(Group.objects.get(name="auditor"))
            browser.cookies.clear()
            page = submit(browser, provider.log_in(browser, go_to_provider()), code=recovery_code)
            assert (page.url.path, page.status_code, person.username in page.text) == ("/documents/", 200, True)

        browser.cookies.clear()
        without_provider = go_to_provider()
        assert (without_provider.url.path, "cannot be reached" in without_provider.text) == ("/login/", True)
