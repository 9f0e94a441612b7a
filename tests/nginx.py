"""A real nginx on loopback, configured by the block in docs/operators/deployment.md."""

import re
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack, contextmanager

import pytest

from tests.support import ROOT, eventually

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
FRAME = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http { client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi;
       scgi_temp_path scgi; access_log access.log; %s }"""
CERTIFY = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=docpipe"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def listening(command, port, **options):
    """Run a server until the block ends."""

    def answers():
        assert process.poll() is None, f"{command[0]} has ended"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen(command, **options) as process:
        try:
            eventually(answers)
            yield process
        finally:
            process.kill()


class Proxy:
    def __init__(self, folder):
        if not NGINX:
            pytest.skip("nginx is not installed; .ci/run installs it")
        self.folder = folder
        self.port, self.plain_port, self.upstream_port = free_ports(3)
        self.url = f"https://127.0.0.1:{self.port}"
        files = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "docpipe.key", "-out", "docpipe.pem"]
        subprocess.run([*CERTIFY.split(), *files], cwd=folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=folder / "docpipe.pem")

    def running(self):
        server = re.search(r"```nginx\n(.*?)```", (ROOT / "docs/operators/deployment.md").read_text(), re.DOTALL)[1]
        local = {
            "listen 80;": f"listen 127.0.0.1:{self.plain_port};",
            "listen 443 ": f"listen 127.0.0.1:{self.port} ",
            "127.0.0.1:8000": f"127.0.0.1:{self.upstream_port}",
            "/etc/ssl/docpipe": str(self.folder),
        }
        for documented, here in local.items():
            assert documented in server
            server = server.replace(documented, here)
        assert server.count("listen ") == server.count("listen 127.0.0.1:")
        (self.folder / "nginx.conf").write_text(FRAME % server)
        return listening([NGINX, "-p", self.folder, "-c", "nginx.conf", "-e", "stderr"], self.port)
