"""What pass 1's appliances answer. A box is left, top, right, bottom as fractions of the upright page."""

import re
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, BeforeValidator, Field, SerializationInfo, field_serializer, field_validator

from runtime.reasons import ReasonOrEmpty, as_reason

FOR_THE_WORKER = "for the worker"  # The context in which an appliance's answer is serialised.
DISPUTED = 0.5  # The confidence of a word on which two networks were both sure, and disagreed.
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def storable(text: str) -> str:
    """Replace NUL and lone surrogates, which PostgreSQL does not take."""
    return _UNSTORABLE.sub("\ufffd", text)


Text = Annotated[str, BeforeValidator(lambda text: storable(text) if isinstance(text, str) else text)]
Box = tuple[float, float, float, float]
Point = tuple[float, float]


class Word(NamedTuple):
    text: str
    box: Box
    confidence: float | None = None  # None where the reader gives none.


class Mark(NamedTuple):
    """Something on a page that is not its plain text.

    - `struck`: text with a line through it, which is left out of the page's words and markdown
    - `stamp`: text that is laid over the page, at a slant or as an annotation
    - `picture`: a drawing that may be a stamp, with its lines of text once it has been read
    - `misspelt`: a word with letters or accents that the reader may have got wrong, however sure it was
    - `code`: a QR code that asks for a payment, with its content
    - `overruled`: a word of the text layer that the pixels do not bear out, and that OCR has read in its stead
    - `logo`: a small picture beside a text layer, whose words OCR has added to the page's
    """

    kind: Literal["struck", "stamp", "picture", "misspelt", "code", "overruled", "logo"]
    box: Box
    text: Text = ""


class Outline(NamedTuple):
    """The part of a photo that is pulled flat, to stand for the page."""

    corners: tuple[Point, Point, Point, Point]  # Clockwise from the top left, as fractions of the photo.
    size: tuple[int, int]  # The flat picture's width and height in pixels.


class PageReading(BaseModel):
    """One reading of one page."""

    status: Literal["ok", "blank", "unreadable"]
    reason: ReasonOrEmpty = ""  # Why it is unreadable. It quotes nothing from the page.
    source: Literal["ocr", "text_layer"] = "ocr"
    markdown: Text = ""
    words: list[Word] = []  # In reading order.
    marks: list[Mark] = []
    aspect: float = 0.707  # Width over height of the upright page.
    rotation: float = 0  # Degrees counter-clockwise that turn the rendered page upright, on a canvas grown to fit.
    outline: Outline | None = None  # In a photo, what was flattened and rendered as the page.
    needs_proofreading: bool = False  # No value is accepted until the proofreader's network has read it too.

    @field_serializer("reason")
    def _code_or_sentence(self, reason: str, info: SerializationInfo) -> Any:
        """Give the worker the reason's code. An appliance that is sent this page gets a plain sentence."""
        return as_reason(reason).data() if reason and info.context == FOR_THE_WORKER else str(reason)

    @field_validator("words")
    @classmethod
    def _storable(cls, words: list[Word]) -> list[Word]:
        """Make the words storable. The page is checked as a whole, which is much faster than word by word."""
        is_storable = not _UNSTORABLE.search("".join([word[0] for word in words]))
        return words if is_storable else [word._replace(text=storable(word.text)) for word in words]


class Transcription(BaseModel):
    """An OCR appliance's answer: one reading for each page image, in the order sent."""

    model: str
    pages: list[PageReading]


class Region(NamedTuple):
    """A place that a page's text layer does not cover."""

    box: Box
    place: Box  # In the collage.


class Collage(BaseModel):
    """One picture of the regions of a page that OCR must read, and what the text layer says of the rest."""

    layer: PageReading  # With no markdown yet, and its words in the order in which they are drawn.
    regions: list[Region]
    garbled: list[Word] = []  # Words that have U+FFFD for each glyph without a name, and their neighbours.
    letters: int = 0  # About how many the layer lacks. It is 0 where that is no more than a logo.
    picture: Any = Field(None, exclude=True)  # Its grey pixels, until they are written to a file.
    path: str = ""  # Of the picture.


class InspectedPage(BaseModel):
    number: int
    reading: PageReading | None = None  # From the text layer. None when the page needs OCR.
    collage: Collage | None = None  # Given when OCR of some regions is enough.
    ocr_model: str = ""  # The model that has added words to the text layer.
    dpi: int | None = None  # A scan's own resolution, where it is known.
    starts_section: bool = False  # An outline entry or a heading opens this page.
    continues_table: bool = False  # A table runs on from the page before.


class Inspection(BaseModel):
    """The parser's answer to `inspect`: the file as a whole, and the pages asked for."""

    model: str
    page_count: int
    has_attachments: bool = False
    pages: list[InspectedPage]


class Written(BaseModel):
    """The answer to a request that makes files."""

    paths: list[str]


class Rendered(Written):
    """The parser's answer to `render`."""

    outlines: dict[int, Outline] = {}  # Of the photos that were flattened, by page number.


class Spot(BaseModel, frozen=True):
    """A place on a page to read again."""

    page: int
    box: Box
    rotation: float = 0  # That of the reading the box comes from.
    outline: Outline | None = None  # Likewise.
    is_picture: bool = False  # Read what is drawn there, at any angle and without the page's own text.
    stated: str = ""  # What the reading has there. The proofreader takes more care before it answers anything else.
    lines: tuple[Box, ...] = ()  # The box of each of its lines, if OCR found them.

    @classmethod
    def on(cls, number: int, reading: PageReading, box: Box, *, is_picture: bool = False) -> Self:
        """Return the spot of a box in this reading of page `number`."""
        return cls(page=number, box=box, rotation=reading.rotation, outline=reading.outline, is_picture=is_picture)


class SpotReading(BaseModel):
    text: Text
    confidence: float
    is_read_twice: bool = False  # It is not what OCR's words state, and both networks now read these letters.


class Proofreading(BaseModel):
    """The proofreader's answer: what the pixels say at each spot, in the order sent."""

    readings: list[SpotReading]
