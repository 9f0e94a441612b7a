"""Runs inside a new network namespace, and prints how often anything found no route or sent a datagram.

A connection to another host finds no route. A name look-up does too, or is a datagram to a resolver on loopback.
"""

import contextlib
import fcntl
import json
import os
import re
import socket
import struct
import sys
from collections import Counter
from pathlib import Path

import django
import httpx

SET_INTERFACE_FLAGS, UP = 0x8914, 1


def counters():
    lines = [line.split() for line in Path("/proc/net/snmp").read_text().splitlines()]
    found = Counter()
    for names, numbers in zip(lines[::2], lines[1::2], strict=False):
        found.update({names[0][:-1] + name: int(number) for name, number in zip(names[1:], numbers[1:], strict=True)})
    with contextlib.suppress(FileNotFoundError):
        found.update({name: int(n) for name, n in map(str.split, Path("/proc/net/snmp6").read_text().splitlines())})
    return {
        "unroutable": found["IpOutNoRoutes"] + found["Ip6OutNoRoutes"],
        "datagrams": found["UdpOutDatagrams"] + found["Udp6OutDatagrams"],
    }


def raise_loopback():
    """A datagram to itself, before and after, shows that both counters count."""
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("", 0))
        itself = ("127.0.0.1", own.getsockname()[1])
        with contextlib.suppress(OSError):
            own.sendto(b"no route yet", itself)
        fcntl.ioctl(own, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
        own.sendto(b"a datagram", itself)


def flow(inputs):
    from tests.support import Docpipe, eventually, text_pdf

    with Docpipe(Path(os.environ["DOCPIPE_HOME"]), os.environ) as docpipe:
        *_, scan = docpipe.process(inputs, "--markdown")
        assert "119.00" in scan["markdown"], scan
        headers = {"Authorization": f"Bearer {docpipe.run('token', 'erp', '--role', 'admin').stdout.strip()}"}
        docpipe.start("serve", "--port", "0")
        welcome = eventually(lambda: re.search(r"(http\S+)/welcome/\S+", docpipe.log.read_text()))
        with httpx.Client(
            base_url=welcome[1], headers=headers, follow_redirects=True, timeout=200, trust_env=False
        ) as web:
            form = web.get(welcome[0])
            passwords = dict.fromkeys(("new_password1", "new_password2"), "a long way from home")
            web.post(form.url, data={**passwords, "csrfmiddlewaretoken": web.cookies["csrftoken"]})
            sent = web.post("/api/v1/documents?wait=150", files={"file": text_pdf("A note about figs")})
            assert sent.json()["status"] == "accepted"
            one = f"/api/v1/documents/{scan['sha256']}"
            for path in ("/review/", "/search/?q=figs", "/api/v1/export?format=xlsx", f"{one}/pages/1", f"{one}/pdf"):
                assert (path, web.get(path, follow_redirects=False).status_code) == (path, 200)
            assert web.delete(one).status_code == 204
        docpipe.run("backup", inputs / "backup")


if __name__ == "__main__":
    raise_loopback()
    os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
    control = counters()
    django.setup()
    flow(Path(sys.argv[1]))
    print(json.dumps({"control": control, "flow": {name: n - control[name] for name, n in counters().items()}}))
