"""What the unpacker answers, and the limits of one container. See docs/intake.md."""

from pathlib import Path

from pydantic import BaseModel

from documents.appliances.results import Text

MAX_NESTING = 8
MAX_MEMBERS = 10_000
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_MAIL_BYTES = 200 * 2**20


class Piece(BaseModel):
    """A file that was cut from a container, or the reason why it could not be."""

    name: Text
    path: Path | None = None
    refusal: str = ""
    sender: Text = ""
    is_enclosure: bool = False  # Standard terms, sent along with the mail's real document.


class Unpacked(BaseModel):
    """With no pieces, the file is a document itself."""

    media_type: str
    pieces: list[Piece] = []
    also_holds: list[str] = []  # The hashes of what gives no piece: logos, and containers within it.
    sender: Text = ""
    subject: Text = ""


class Probe(BaseModel):
    problem: str = ""  # Why the file does not open. One that is still being written has one too.


class Separators(BaseModel):
    pages: list[int]
