"""What a rendition is made of."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Paragraph:
    text: str  # May hold line breaks and tabs.
    is_heading: bool = False


@dataclass(frozen=True)
class Cell:
    text: str
    span: int = 1


@dataclass(frozen=True)
class Table:
    rows: list[list[Cell]]


@dataclass(frozen=True)
class Picture:
    content: bytes


Block = Paragraph | Table | Picture
