import json
import uuid

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from api import tokens
from api.models import Token
from api.urls import router
from documents.models import Document, Filing
from documents.roles import ALLOWED, Role
from extraction.findings import Finding
from extraction.records.corrections import correct
from tests.filed import filed
from tests.support import processed, text_pdf, work

SECRET = "Quixotzebra"
BODIES = {"corrections": {"fields": {"currency": "EUR"}}}
BODIES["amendments"] = BODIES["corrections"] | {"reason": "a typing error"}
BODIES |= {
    "rejection": {"reason": "rescan"},
    "waivers": {"reasons": [{"code": "above_limit"}]},
    "schema": {"schema": "receipt"},
    "text": {"text": "typed"},
    "split": {"starts": [2]},
    "password": {"password": "secret"},
    "iban": {"iban": "DE89370400440532013000", "note": "by phone"},
    "duplicate": {"other": "0" * 64, "keep": "both"},
    "earlier": {"earlier": {}},
    "reading": {"keep": "old", "seen": ""},
    "release": {"seen": "", "reason": "agreed"},
    "approval": {"agrees": True, "seen": ""},
}
OPERATIONS = [
    (operation.methods[0], path, operation)
    for path, view in router.path_operations.items()
    for operation in view.operations
]


def call(client, method, path, filing):
    url = path.format(sha256=filing.document_id, number=1, id=1, name=filing.collection.name)
    body = json.dumps(BODIES.get(path.rpartition("/")[2], {}))
    return client.generic(method, f"{url}?q=Quixot" if path == "/search" else url, body, "application/json")


def test_every_operation_has_a_rule_and_keeps_it(caller, staff_files):
    filing, callers = filed(staff_files, SECRET, seller_name=SECRET), {role: caller(role, "staff") for role in Role}
    assert len(OPERATIONS) > 10
    for method, path, operation in sorted(OPERATIONS, key=lambda each: each[0] == "DELETE"):
        [rule] = operation.auth_callbacks
        assert rule.actions, path
        assert call(Client(), method, f"/api/v1{path}", filing).status_code == 401
        for role, api in callers.items():
            is_forbidden = call(api, method, path, filing).status_code == 403
            assert is_forbidden == ALLOWED[role].isdisjoint(rule.actions), (role, method, path)


def test_no_operation_shows_or_changes_another_collection(caller, staff_files):
    filing = filed(staff_files, SECRET, file_name=f"{SECRET}.pdf", seller_name=SECRET, doubted={"seller_name"})
    Filing.objects.update(status="accepted")  # In the review queue and in exports at once.
    for api in [caller(role) for role in Role if role != Role.ADMIN]:
        for method, path, _ in OPERATIONS:
            answer = call(api, method, path, filing)
            assert answer.status_code in (403, 404) or "{sha256}" not in path, path
            told = answer.getvalue().decode()
            assert not any(fact in told for fact in (SECRET, filing.document_id, staff_files.name)), path
    assert Filing.objects.filter(pk=filing.pk, corrections=None).exists()
    insider = caller("auditor", "staff")
    assert all(
        filing.document_id in insider.get(path).getvalue().decode() for path in ("/review", "/export", "/events")
    )


def test_sending_the_bytes_of_another_collection_reveals_nothing_of_it(caller, staff_files, member):
    known, unknown = (text_pdf(f"Corner Shop\nTotal {total} EUR") for total in ("1.00", "2.00"))
    theirs = processed(known, staff_files, f"{SECRET}.pdf", schema="receipt")
    correct(theirs, [Finding(field="merchant_name", value=SECRET)], user=member("admin"))
    api = caller("reviewer")
    answers = [api.upload(content, query="markdown=true", schema="receipt") for content in (known, unknown)]
    assert len({(answer.status_code, str(answer.json() | {"sha256": ""})) for answer in answers}) == 1
    work()
    assert SECRET not in api.get(f"/documents/{theirs.document_id}?markdown=true").text
    assert api.get("/search", {"q": SECRET}).json()["items"] == []
    assert api.upload(known, collection=staff_files.name).text == api.upload(known, collection="none").text


def test_deleting_takes_only_the_callers_filing_and_the_bytes_with_the_last(caller, inbox, staff_files, home):
    theirs = filed(staff_files)
    url, outsider, insider = f"/documents/{theirs.document_id}", caller("privacy"), caller("privacy", "staff")
    caller("uploader").upload(next(home.rglob("original")).read_bytes())
    assert (insider.get(url).status_code, insider.delete(url).status_code) == (409, 409)
    assert insider.get(f"{url}?collection=inbox").json()["collection"] == "inbox"
    assert (outsider.delete(url).status_code, outsider.delete(url).status_code) == (204, 404)
    assert list(Filing.objects.all()) == [theirs]
    assert insider.delete(url).status_code == 204
    assert (Document.objects.count(), list(home.rglob("original"))) == (0, [])


def test_an_uploader_sees_only_their_own_deliveries_under_their_own_names(caller):
    first, second, content = caller("uploader", name="first"), caller("uploader", name="second"), text_pdf("A note")
    url = f"/documents/{first.upload(content, f'{SECRET}.pdf').json()['sha256']}"
    assert second.get(url).status_code == 404
    second.upload(content, "mine.pdf")
    assert second.get(url).json()["file"] == "mine.pdf"


def test_the_command_prints_a_token_alone_and_stores_only_its_hash(inbox, capsys, client):
    call_command("token", "erp", "--role", "auditor")
    [secret] = capsys.readouterr().out.split()
    assert secret[12:] not in str(Token.objects.values().get())
    assert not Token.objects.get().user.has_usable_password()
    assert client.get("/api/v1/documents", headers={"Authorization": f"Bearer {secret}"}).status_code == 200
    call_command("token", "erp", "--revoke")
    assert client.get("/api/v1/documents", headers={"Authorization": f"Bearer {secret}"}).status_code == 401
    with pytest.raises(CommandError, match="letters"):
        call_command("token", "two words", "--role", "auditor")


def test_a_token_has_its_own_role_only_and_ends_with_the_accounts(caller, django_user_model):
    django_user_model.objects.create_superuser("boss")
    api = caller("auditor", name="boss")
    assert (api.get("/documents").status_code, api.upload(text_pdf("A note")).status_code) == (200, 403)
    django_user_model.objects.update(is_active=False)
    assert tokens.bearer_of(api.secret) is None
    django_user_model.objects.update(is_active=True)
    django_user_model.objects.update(is_superuser=False)
    assert api.get("/documents").status_code == 401


def test_a_login_does_not_open_the_api(inbox, member, client):
    client.force_login(member("admin"))
    assert client.get("/api/v1/documents").status_code == 401


def test_an_administrator_issues_a_token_that_is_shown_once_and_revokes_it(inbox, member, client):
    url, form = "/admin/api/token/", {"account": "erp", "role": "auditor", "key": uuid.uuid4()}
    client.force_login(member("reviewer"))
    assert (client.get(url).status_code, client.post(f"{url}add/", form).status_code) == (403, 403)
    client.force_login(member("admin"))
    secret = client.post(f"{url}add/", form).context["secret"]
    assert tokens.bearer_of(secret).username == "erp"
    assert secret not in client.get(url).text + client.get(f"{url}{Token.objects.get().pk}/change/").text
    client.post(url, {"action": "revoke", "_selected_action": [Token.objects.get().pk]})
    assert tokens.bearer_of(secret) is None
