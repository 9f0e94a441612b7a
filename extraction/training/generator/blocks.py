"""A small typesetter: blocks of text that stack, stand side by side and form tables. Lengths are in points."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from typing import Literal, NamedTuple

import pymupdf

from extraction.training.generator.marks import plain

Align = float  # 0 is flush left, 0.5 centred, 1 flush right.
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
BOLD = {"helv": "hebo", "tiro": "tibo", "cour": "cobo"}
Colour = tuple[float, float, float]
Decoration = Literal["", "over", "under", "frame", "shade"]


@cache
def font(name: str) -> pymupdf.Font:
    return pymupdf.Font(name)


@cache
def _advance(name: str, character: str) -> float:
    return font(name).glyph_advance(ord(character))


@lru_cache(maxsize=100_000)
def _length(name: str, word: str) -> float:
    return sum([_advance(name, character) for character in plain(word)])


@dataclass(frozen=True)
class Style:
    font: str = "helv"
    size: float = 9.5
    leading: float = 1.3
    colour: Colour = (0, 0, 0)

    def bold(self, wanted: bool = True) -> "Style":
        return replace(self, font=BOLD.get(self.font, self.font)) if wanted else self

    def times(self, factor: float) -> "Style":
        return replace(self, size=self.size * factor)

    def width(self, word: str) -> float:
        return _length(self.font, word) * self.size


class Run(NamedTuple):
    """One word, with its marks."""

    text: str
    left: float
    baseline: float
    width: float
    size: float
    style: Style


class Shape(NamedTuple):
    decoration: Decoration
    box: tuple[float, float, float, float]


@dataclass
class Block:
    width: float = 0
    height: float = 0
    runs: list[Run] = field(default_factory=list)
    children: list[tuple[float, float, "Block"]] = field(default_factory=list)
    scale: float = 1  # Of the content; width and height are already scaled.
    decoration: Decoration = ""

    def flatten(self, x: float = 0, y: float = 0, scale: float = 1) -> Iterator[Run | Shape]:
        if self.decoration:
            yield Shape(self.decoration, (x, y, x + self.width * scale, y + self.height * scale))
        scale *= self.scale
        for word, left, baseline, width, size, style in self.runs:
            yield Run(word, x + left * scale, y + baseline * scale, width * scale, size * scale, style)
        for left, top, child in self.children:
            yield from child.flatten(x + left * scale, y + top * scale, scale)


def text(content: str, style: Style, align: Align = LEFT, wrap: float = 1e6) -> Block:
    """Lines of text, broken at line feeds and wherever they would grow wider than `wrap`."""
    space = style.width(" ")
    lines: list[tuple[list[tuple[str, float, float]], float]] = []
    for paragraph in content.split("\n") if content else []:
        words: list[tuple[str, float, float]] = []
        x = 0.0
        for word in paragraph.split(" "):
            width = style.width(word)
            if words and x + width > wrap:
                lines.append((words, x - space))
                words, x = [], 0.0
            if word:
                words.append((word, x, width))
            x += width + space
        lines.append((words, x - space))
    block = Block(max((width for _, width in lines), default=0), len(lines) * style.size * style.leading)
    for number, (words, line_width) in enumerate(lines):
        indent, baseline = (block.width - line_width) * align, (number * style.leading + 0.95) * style.size
        block.runs += [Run(word, indent + x, baseline, width, style.size, style) for word, x, width in words]
    return block


def stack(blocks: Iterable[Block], gap: float = 0, align: Align = LEFT) -> Block:
    blocks = [block for block in blocks if block.height]
    whole = Block(max((block.width for block in blocks), default=0))
    for block in blocks:
        top = whole.height + gap if whole.children else 0
        whole.children.append(((whole.width - block.width) * align, top, block))
        whole.height = top + block.height
    return whole


def within(block: Block, width: float, align: Align = LEFT) -> Block:
    """The block in a space of this width, shrunk if it does not fit."""
    if block.width > width:
        scale = width / block.width
        return Block(width, block.height * scale, children=[(0, 0, block)], scale=scale)
    return Block(width, block.height, children=[((width - block.width) * align, 0, block)])


def spread(blocks: Sequence[Block], width: float, slack: float = 1, least_gap: float = 16) -> Block:
    """Blocks side by side. `slack` is the share of the spare width that goes between them."""
    blocks = [block for block in blocks if block.height]
    spare = width - sum(block.width for block in blocks)
    gap = max(least_gap, spare * slack / max(1, len(blocks) - 1))
    band, x = Block(), 0.0
    for block in blocks:
        band.children.append((x, 0, block))
        band.width, band.height = x + block.width, max(band.height, block.height)
        x = band.width + gap
    return within(band, width)


def decorated(block: Block, decoration: Decoration, padding: float = 3) -> Block:
    if not block.height:
        return block
    width, height = block.width + 2 * padding, block.height + 2 * padding
    return Block(width, height, children=[(padding, padding, block)], decoration=decoration)


def table_rows(
    rows: Sequence[Sequence[Block]],
    aligns: Sequence[Align],
    gap: float,
    widths: Sequence[float] | None = None,
    drop: float = 0,
) -> list[Block]:
    """Rows whose cells line up. `drop` places a short cell at the top (0), middle (0.5) or bottom (1) of its row."""
    widths = widths or [max(cell.width for cell in column) for column in zip(*rows, strict=True)]
    blocks = []
    for cells in rows:
        row, x = Block(sum(widths) + gap * (len(widths) - 1), max(cell.height for cell in cells)), 0.0
        for cell, width, align in zip(cells, widths, aligns, strict=True):
            row.children.append((x + (width - cell.width) * align, (row.height - cell.height) * drop, cell))
            x += width + gap
        blocks.append(row)
    return blocks
