"""Takes the content out of a signature envelope (.p7m). The signature itself is not checked."""

import base64
import re
from collections.abc import Iterator

from asn1crypto import cms, parser

from documents.appliances import reasons
from documents.appliances.protocol import Failure

_ARMOUR = re.compile(rb"-----(BEGIN|END) [A-Z0-9 ]+-----")


def content_of(envelope: bytes) -> bytes:
    """Return the signed bytes of an envelope in DER, BER, Base64 or PEM."""
    try:
        if not envelope.startswith(b"\x30"):
            envelope = base64.b64decode(_ARMOUR.sub(b"", envelope) + b"==")
        info = cms.ContentInfo.load(envelope)
        if info["content_type"].native != "signed_data":
            raise Failure("input", reasons.FILE_ENCRYPTED)
        _type, *content = _elements(info["content"]["encap_content_info"].contents)
        if not content:
            raise Failure("input", reasons.ONLY_A_SIGNATURE)
        return _joined(*content[0])
    except (ValueError, TypeError, KeyError, RecursionError):
        raise Failure("input", reasons.FILE_DAMAGED) from None


def _joined(has_chunks: bool, contents: bytes) -> bytes:
    """Join the chunks of an ASN.1 string.

    asn1crypto does so only if their whole has no stated length, and in quadratic time.
    """
    return b"".join(_joined(*chunk) for chunk in _elements(contents)) if has_chunks else contents


def _elements(encoded: bytes) -> Iterator[tuple[bool, bytes]]:
    position = 0
    while position < len(encoded):
        (_class, is_constructed, _tag, _header, contents, _end), position = parser._parse(
            encoded, len(encoded), position
        )
        yield bool(is_constructed), contents
