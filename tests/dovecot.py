"""A real IMAP server on loopback, with a certificate of its own and an OAuth2 provider that knows one token."""

import grp
import imaplib
import json
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from tests.support import eventually

PASSWORD, CLIENT_SECRET, TOKEN = "open-sesame", "client-secret", "access-token"
CONFIGURATION = """
base_dir = {folder}/run
state_dir = {folder}/state
log_path = {folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{folder}/cert.pem
ssl_key = <{folder}/key.pem
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
default_login_user = {login}
default_internal_user = {internal}
default_internal_group = {group}
first_valid_uid = 1
mail_location = maildir:{folder}/mail/%u
passdb {{
  driver = oauth2
  mechanisms = xoauth2
  args = {folder}/oauth.conf
}}
passdb {{
  driver = static
  mechanisms = plain
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={internal} gid={group} home={folder}/mail/%u
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
"""


class Provider(BaseHTTPRequestHandler):
    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        if self.path == "/introspect":
            status, answer = 200, {"active": str(form["token"] == TOKEN).lower(), "username": "oauth"}
        else:
            self.server.grants.append(form["grant_type"])
            status, answer = (200, {"access_token": TOKEN}) if form["client_secret"] == CLIENT_SECRET else (401, {})
        body = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Dovecot:
    def __init__(self, folder, provider):
        self.folder, self.provider = folder, provider
        self.ca_file = folder / "cert.pem"
        self.provider_url = f"http://127.0.0.1:{provider.server_port}"
        with socket.create_server(("127.0.0.1", 0)) as plain, socket.create_server(("127.0.0.1", 0)) as tls:
            self.port, self.tls_port = plain.getsockname()[1], tls.getsockname()[1]

    def client(self, user):
        client = imaplib.IMAP4("127.0.0.1", self.port)
        client.login(user, PASSWORD)
        return client

    def configure(self):
        me = pwd.getpwuid(os.geteuid())
        login, internal = (me, me) if me.pw_uid else (pwd.getpwnam("dovenull"), pwd.getpwnam("dovecot"))
        self.folder.chmod(0o755)
        (self.folder / "mail").mkdir()
        os.chown(self.folder / "mail", internal.pw_uid, internal.pw_gid)
        request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out cert.pem"
        names = "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run(["openssl", *request.split(), *names.split()], cwd=self.folder, check=True, capture_output=True)
        (self.folder / "oauth.conf").write_text(
            f"introspection_url = {self.provider_url}/introspect\nintrospection_mode = post\n"
            "username_attribute = username\nactive_attribute = active\nactive_value = true\n"
        )
        accounts = {
            "login": login.pw_name,
            "internal": internal.pw_name,
            "group": grp.getgrgid(internal.pw_gid).gr_name,
        }
        (self.folder / "dovecot.conf").write_text(CONFIGURATION.format(password=PASSWORD, **accounts, **vars(self)))
        return self.folder / "dovecot.conf"

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@contextmanager
def running():
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program or not subprocess.check_output([program, "--version"]).startswith(b"2.3"):
        pytest.skip("Dovecot 2.3 is not installed (Debian 12: dovecot-imapd)")
    with tempfile.TemporaryDirectory() as folder, HTTPServer(("127.0.0.1", 0), Provider) as provider:
        provider.grants = []
        threading.Thread(target=provider.serve_forever, daemon=True).start()
        server = Dovecot(Path(folder), provider)
        process = subprocess.Popen([program, "-F", "-c", server.configure()], start_new_session=True)
        try:
            eventually(lambda: server.listens() or process.poll() is not None)
            assert process.poll() is None
            yield server
        finally:
            process.terminate()
            process.wait()
            provider.shutdown()
