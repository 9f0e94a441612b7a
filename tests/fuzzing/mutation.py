"""Damages well-formed samples in the ways that tend to break parsers."""

import io
import re
import zipfile

from tests.packing import zip_of

NUMBERS = re.findall(r"\S+", "0 -1 00 0.0 1e999 1E-999 NaN Infinity -0 ٣ ² ① 1_0 .5 5. 1,5 65536 2147483648 0x10 13 32")
NUMBERS += ["", "9" * 30, "9" * 5000, f"0.{'0' * 40}1"]
TEXTS = [
    *"\0\r\n\t\"'<>&;,.:/\\%+-()[]{}=İıſßǅ\u212a\xa0\u202e\ufeff\U0001f600",
    "null",
    "true",
    "[]",
    "{}",
    "&#0;",
    "",
]
_TOKEN = re.compile(rb"\w+|.", re.S)
_NUMBER = re.compile(rb"\d+(?:\.\d+)?")
_VALUE = re.compile(rb'(?<=>)[^<>]+(?=<)|(?<=")[^"\n]*(?=")')
_PIECE = re.compile(rb"<(\w+)[ >][^\0]{0,400}?</\1>|<[^<>]+>|[^\n]*\n")


def mutated(samples, random):
    content = random.choice(samples)
    if content.startswith(b"PK") and random.random() < 0.7:  # Checksums would hide damage from the parsers inside.
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {name: archive.read(name) for name in archive.namelist()}
        name = random.choice(list(members))
        members[name] = mutated([members[name]], random)
        return zip_of({key: member for key, member in members.items() if key != name or random.random() < 0.95})
    is_binary = b"\0" in content
    for _ in range(random.choice([1, 1, 2, 3, 6])):
        content = (_overwrite if random.random() < (0.9 if is_binary else 0.05) else _edit)(content, samples, random)
    return content


def _overwrite(content, _, random):
    noise = random.choice(
        [random.randbytes(1), bytes([random.randrange(20)]), b"\xff\xff\xff\x7f", b"\xff\xff", b"\0\0"]
    )
    at = random.randint(0, len(content))
    return content[:at] + noise + content[at + len(noise) :]


def _edit(content, samples, random):
    pattern = random.choice([_TOKEN, _NUMBER, _VALUE, _PIECE])
    start, end = random.choice([match.span() for match in pattern.finditer(content[:20_000])] or [(0, 0)])
    own = content[start:end]
    others = [match[0] for match in pattern.finditer(random.choice(samples))] or [b""]
    nasty = random.choice(NUMBERS if pattern is _NUMBER else TEXTS + NUMBERS).encode()
    many = own * min(random.choice([2, 50, 3000]), 30_000 // (len(own) + 1))
    if random.random() < 0.03:  # Long enough to show a cost that grows with the square of it.
        many = nasty = random.choice([own[:2], nasty[:2], b" "]) * 50_000
    new = random.choice(
        [nasty, nasty, own + nasty, nasty + own, random.choice(others), random.choice(others), b"", many]
    )
    return content[:start] + new + (content[end:] if random.random() < 0.98 else b"")
