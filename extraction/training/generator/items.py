"""The table of what was sold."""

import datetime
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

from extraction.training.generator.blocks import CENTRE, LEFT, RIGHT, Block, Decoration, stack, table_rows, text, within
from extraction.training.generator.deal import Item
from extraction.training.generator.story import Story
from extraction.training.generator.voice import cents

TEXT_COLUMNS = ("position", "code", "line_date", "description", "unit")


@dataclass
class TypesetItems:
    header: Block
    rows: list[Block]
    amounts: list[Decimal]  # Of each row, for the sum that is carried over a page break.


class ItemTable:
    def __init__(self, story: Story) -> None:
        self.story, self.voice, self.paper, self.deal = story, story.voice, story.paper, story.deal
        self.dice = dice = story.dice
        self.columns = self._columns()
        self.signs_prices = dice.chance(0.42)
        self.quantity_places = dice.weighted({0: 14, 1: 1, 2: 4, 3: 1})
        self.price_places = dice.weighted({2: 24, 3: 1, 4: 1})
        self.unit_with_quantity = "unit" not in self.columns and dice.chance(0.22)
        self.rates_in_percent = dice.chance(0.75)
        self.position_form = dice.weighted({"{}": 8, "{}.": 2, "{}0": 1, "{:03}": 1, "1.{}": 0.5})
        self.code_form = dice.one_of(self.voice.words["article"])
        self.code_leads = "code" not in self.columns and self.deal.trade == "goods" and dice.chance(0.08)
        self.tax_letter = dice.choice([" A", " B", " S", " *", " T"]) if dice.chance(0.05) else ""
        self.price_per_unit = dice.chance(0.04)
        self.discounts_in_money = dice.chance(0.25)
        self.style = self.paper.body.times(dice.uniform(0.85, 1) if len(self.columns) < 8 else 0.8)
        self.detail_style = self.style.times(dice.choice([1, 0.85]))

    def _columns(self) -> list[str]:
        chance, items = self.dice.chance, self.deal.items
        single = all(abs(item.quantity) == 1 and not item.discount for item in items)
        counted = not chance(0.45 if single else 0.02)
        wanted = {
            "position": chance(0.4),
            "code": chance(0.45 if self.deal.trade == "goods" else 0.08),
            "line_date": chance(0.6 if self.deal.trade == "hotel" else 0.07),
            "description": True,
            "quantity": counted,
            "unit": counted and chance(0.25),
            "unit_price": chance(0.95 if counted else 0.15),
            "discount": any(item.discount for item in items) or chance(0.04),
            "rate": self.deal.category != "none" and chance(0.75 if len(self.deal.tax_lines) > 1 else 0.25),
            "line_tax": self.deal.category == "standard" and not self.deal.gross_prices and chance(0.1),
            "amount": True,
        }
        columns = [name for name, shown in wanted.items() if shown]
        counting = [name for name in ("quantity", "unit") if name in columns]
        if counted and chance(0.3):
            columns = [name for name in columns if name not in counting]
            before = self.dice.choice(["description", "description", columns[wanted["position"]], "amount"])
            columns[columns.index(before) : columns.index(before)] = counting
        for name in ("rate", "line_tax"):
            if name in columns and chance(0.3):
                columns.remove(name)
                before_price = name == "rate" and "unit_price" in columns and chance(0.4)
                columns.insert(columns.index("unit_price") if before_price else len(columns), name)
        if "line_tax" in columns and chance(0.4):
            columns.append("gross_amount")
        if self.story.kind == "delivery_note":
            return list(dict.fromkeys([*(name for name in columns if name in TEXT_COLUMNS), "quantity"]))
        return columns

    def build(self) -> TypesetItems:
        dice, paper, at = self.dice, self.paper, self.columns.index("description")
        number_align = dice.weighted({RIGHT: 8, CENTRE: 1, LEFT: 1})
        aligns = [LEFT if name in TEXT_COLUMNS else number_align for name in self.columns]
        header_wrap = dice.choice([45, 70, 200, 200])
        header = [
            text(self._label(name), self.style.bold(paper.label_style != paper.body), align, header_wrap)
            for name, align in zip(self.columns, aligns, strict=True)
        ]
        rows = [[text(self._cell(name, item, row), self.style) for name in self.columns] for row, item in self._items()]
        widths = [max(cell.width for cell in column) for column in zip(header, *rows, strict=True)]
        spare = paper.width - sum(widths) + widths[at]
        gap = max(7, spare * dice.uniform(0.15, 0.55) / len(widths))
        widths[at] = max(120, spare - gap * (len(widths) - 1))
        for (row, item), cells in zip(self._items(), rows, strict=True):
            cells[at] = self._description(item, row, widths[at])
            widths[at] = max(widths[at], cells[at].width)
        drop = dice.weighted({0.0: 16, 0.5: 3, 1.0: 1})
        padding, rule = dice.choice([0.5, 1.5, 3, 5, 8]), dice.weighted({"": 5, "under": 4, "frame": 1})
        blocks = [self._ruled(block, rule, padding) for block in table_rows(rows, aligns, gap, widths, drop)]  # type: ignore[arg-type]
        top = table_rows([header], aligns, gap, widths, dice.choice([0, 0.5, 1]))[0]
        top = self._ruled(top, dice.choice(["under", "shade", "frame"]), 3) if dice.chance(0.96) else Block()
        amounts = [item.amount for item in self.deal.items]
        if len(blocks) > 3 and dice.chance(0.18):
            self._divide(blocks, amounts, sums=self.columns[-1] == "amount" and dice.chance(0.5))
        if len(blocks) < 6 and self.columns[-1] == "amount" and dice.chance(0.03):  # A spreadsheet's unused rows.
            blank = within(text(self._money(self.voice.number(Decimal("0.00"))), self.style), paper.width, RIGHT)
            blocks[-1] = stack([blocks[-1], *[blank] * dice.randint(1, 5)], 2 * padding)
        return TypesetItems(top, blocks, amounts)

    def _divide(self, blocks: list[Block], amounts: list[Decimal], sums: bool) -> None:
        """Two sections, each with a title and perhaps its own sum."""
        for start, end in pairwise([0, len(blocks) // 2, len(blocks)]):
            blocks[start] = stack([text(self.voice.any("section"), self.style.bold()), blocks[start]], 2)
            if sums:
                written = self._money(self.voice.number(sum(amounts[start:end], Decimal(0))))
                line = text(f"{self.voice.say('subtotal')}{' ' * 14}{written}", self.style.bold())
                blocks[end - 1] = stack([blocks[end - 1], within(line, self.paper.width, RIGHT)], 2)

    def _items(self) -> "enumerate[Item]":
        return enumerate(self.deal.items)

    def _ruled(self, row: Block, decoration: Decoration, padding: float) -> Block:
        padded = Block(row.width, row.height + 2 * padding, children=[(0, padding, row)], decoration=decoration)
        return within(padded, self.paper.width)

    def _label(self, name: str) -> str:
        label = self.paper.caption(self.voice.label(name), colon=False)
        if (
            name in ("unit_price", "amount")
            and not self.signs_prices
            and self.voice.names_currency
            and self.dice.chance(0.25)
        ):
            return self.voice.say("in_currency", label=label, sign=self.voice.currency_sign())
        return label

    def _description(self, item: Item, row: int, width: float) -> Block:
        name = self.voice.mark(item.name, "line_items", item.name, row, "description")
        code = text(self.dice.code(self.code_form), self.style) if self.code_leads else Block()
        details = text("\n".join(item.details), self.detail_style, wrap=width)
        return stack([code, text(name, self.style, wrap=width), details])

    def _cell(self, name: str, item: Item, row: int) -> str:
        voice, tax = self.voice, cents(item.amount * item.rate / 100)
        match name:
            case "position":
                return self.position_form.format(row + 1)
            case "code":
                return self.dice.code(self.code_form)
            case "line_date":
                return voice.date(self.deal.served - datetime.timedelta(len(self.deal.items) - row))
            case "quantity":
                written = self._marked(item.quantity, self.quantity_places, row, name)
                return f"{written} {item.unit}" if self.unit_with_quantity else written
            case "unit":
                return item.unit
            case "unit_price":
                written = self._money(self._marked(item.price, self.price_places, row, name))
                return f"{written} / {item.unit}" if self.price_per_unit else written
            case "amount":
                return self._money(self._marked(item.amount, 2, row, name)) + self.tax_letter
            case "discount" if self.discounts_in_money:
                return self._money(voice.number(cents(item.quantity * item.price) - item.amount))
            case "discount":
                shown = item.discount or voice.rate_places
                return voice.percent(voice.number(item.discount, voice.rate_places)) if shown else ""
            case "rate":
                written = voice.number(item.rate, voice.rate_places)
                return voice.percent(written) if self.rates_in_percent else written
            case "line_tax" | "gross_amount":
                return self._money(voice.number(tax if name == "line_tax" else item.amount + tax))
        return ""

    def _marked(self, value: Decimal, places: int, row: int, column: str) -> str:
        return self.voice.mark(self.voice.number(value, places), "line_items", value, row, column)

    def _money(self, written: str) -> str:
        return self.voice.money(written) if self.signs_prices else written


def open_items(story: Story) -> TypesetItems:
    """The unpaid invoices that a reminder or a statement lists."""
    voice, paper = story.voice, story.paper
    header = [text(voice.say(key), paper.accent) for key in ("number", "date", "due_date", "amount")]
    amounts = [abs(item.amount) for item in story.deal.items[:12]]
    rows = [
        [text(cell, paper.body) for cell in (story.code("invoice_number"), story.earlier(90), story.earlier(30), owed)]
        for owed in map(story.amount, amounts)
    ]
    top, *blocks = table_rows([header, *rows], [LEFT, LEFT, LEFT, RIGHT], story.dice.uniform(20, 60))
    return TypesetItems(within(top, paper.width), [within(block, paper.width) for block in blocks], amounts)
