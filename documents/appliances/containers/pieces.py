"""What the unpacker answers, and the limits of one container. See docs/operators/containers.md."""

import re
from pathlib import Path

from pydantic import BaseModel

from documents.appliances import reasons
from documents.appliances.results import Text
from runtime.reasons import ReasonOrEmpty

MAX_NESTING = 8
MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_MAIL_BYTES = 200 * 2**20
MAX_NOTE_CHARACTERS = 200_000
TOO_DEEP = reasons.PACKED_TOO_DEEP.format(limit=MAX_NESTING)


class Note(BaseModel):
    """What a mail says beside its attachments. That of an e-invoice with attachments is empty."""

    sender: Text = ""
    subject: Text = ""
    text: Text = ""


class Piece(BaseModel):
    """A file that was cut from a container, or the reason why it could not be."""

    name: Text  # Empty for a container's main content, which is named after it.
    path: Path | None = None
    refusal: ReasonOrEmpty = ""
    sender: Text = ""
    is_enclosure: bool = False  # Standard terms, sent along with the mail's real document.
    notes: list[int] = []  # The places, among the container's notes, of those that it came with.
    is_secondary: bool = False  # A mail's text, or an attachment of an e-invoice. It may only repeat an invoice.

    def name_within(self, container: str) -> str:
        return "/".join(filter(None, [container, self.name])) if self.name else re.sub(r"(?i)\.p7m$", "", container)


class Unpacked(BaseModel):
    """What a container holds. If there are no pieces, the file is a document itself."""

    media_type: str
    pieces: list[Piece] = []
    notes: list[Note] = []
    also_holds: list[str] = []  # The hashes of what gives no piece: logos, and containers within it.
    sender: Text = ""
    subject: Text = ""


class Probe(BaseModel):
    problem: ReasonOrEmpty = ""  # Why the file does not open. One that is still being written has one too.


class Separators(BaseModel):
    pages: list[int]
