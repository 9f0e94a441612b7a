"""What a rendition is made of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paragraph:
    text: str  # May hold line breaks and tabs.
    is_heading: bool = False


@dataclass(frozen=True)
class GridCell:
    text: str
    span: int = 1


@dataclass(frozen=True)
class Grid:
    rows: list[list[GridCell]]


@dataclass(frozen=True)
class PictureBlock:
    content: bytes


Block = Paragraph | Grid | PictureBlock
