"""One issuer's typography, and the ways it sets labelled values."""

from collections.abc import Sequence
from dataclasses import replace

from extraction.training.generator.blocks import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    Style,
    decorated,
    spread,
    stack,
    table_rows,
    text,
    within,
)
from extraction.training.generator.voice import Dice

Pair = tuple[str, str]  # A label and its value.
ACCENTS = [(0, 0, 0), (0, 0, 0), (0.1, 0.25, 0.55), (0.55, 0.1, 0.1), (0.1, 0.4, 0.35), (0.35, 0.35, 0.35)]


class Stationery:
    def __init__(self, dice: Dice, letter_size: bool, language: str) -> None:
        self.dice = dice
        self.page_width, self.page_height = (612, 792) if letter_size else (595, 842)
        self.margin = dice.uniform(24, 70)
        self.width = self.page_width - self.margin - dice.uniform(24, self.margin)
        font = dice.weighted({"helv": 16, "tiro": 3, "cour": 1})
        self.body = Style(font, dice.uniform(7.5, 9 if font == "cour" else 11), dice.uniform(1.15, 1.55))
        self.small = self.body.times(dice.uniform(0.68, 0.9))
        self.accent = replace(self.body.bold(), colour=dice.choice(ACCENTS))
        self.label_style = dice.choice([self.body, self.body, self.accent, self.small])
        self.colon = dice.weighted({":": 5, "": 4, " :": 5 if language == "fr" else 0.6})
        self.capitals = dice.chance(0.17)
        self.gap = dice.uniform(7, 26)

    def caption(self, label: str, colon: bool = True) -> str:
        label = label.upper() if self.capitals else label
        return label + self.colon if colon and label else label

    def inline(self, pairs: Sequence[Pair]) -> list[str]:
        return [f"{label}{self.colon} {value}" if label else value for label, value in pairs]

    def pairs(self, pairs: Sequence[Pair], width: float) -> Block:
        """Labelled values, in one of the ways that fit a part of the page's width."""
        if not pairs:
            return Block()
        way = self.dice.weighted({"columns": 12, "inline": 4, "above": 3 if len(pairs) < 6 else 0, "grid": 2})
        if way == "inline":
            lines = self.inline([(self.caption(label, colon=False), value) for label, value in pairs])
            return text("\n".join(lines), self.body, self.dice.choice([LEFT, LEFT, RIGHT]), width)
        if way == "above":
            align = self.dice.choice([LEFT, LEFT, RIGHT])
            return stack([self._above(pair, align) for pair in pairs], self.dice.uniform(2, 9), align)
        if way == "grid":
            return self.grid(pairs, 2)
        block = self.columns(pairs)
        return decorated(block, self.dice.weighted({"": 8, "frame": 1, "shade": 1}))

    def columns(self, pairs: Sequence[Pair], style: Style | None = None) -> Block:
        aligns = self.dice.choice([(LEFT, LEFT), (LEFT, LEFT), (LEFT, RIGHT), (RIGHT, RIGHT), (RIGHT, LEFT)])
        label_style = style or self.label_style
        cells = [[text(self.caption(label), label_style), text(value, style or self.body)] for label, value in pairs]
        rows = table_rows(cells, aligns, self.dice.uniform(5, 45), drop=0.7)
        return stack(rows, self.dice.choice([0, 0, 2, 4]))

    def grid(self, pairs: Sequence[Pair], across: int, width: float = 0) -> Block:
        """Labels over their values, several to a row."""
        align = self.dice.choice([LEFT, LEFT, CENTRE])
        cells = [self._above(pair, align) for pair in pairs]
        rows = [cells[start : start + across] for start in range(0, len(cells), across)]
        if len(rows) == 1 and width:
            return spread(cells, width, self.dice.uniform(0.5, 1))
        rows[-1] += [Block()] * (across - len(rows[-1]))
        gap = max(14, (width - across * max(cell.width for cell in cells)) / across)
        block = stack(table_rows(rows, [align] * across, gap), self.dice.uniform(3, 10))
        return within(block, width) if width else block

    def _above(self, pair: Pair, align: float) -> Block:
        return stack([text(self.caption(pair[0]), self.label_style), text(pair[1], self.body)], 1, align)
