"""The sums under the table, and the tax summary."""

from decimal import Decimal

from extraction.training.generator.blocks import LEFT, RIGHT, Block, decorated, spread, stack, table_rows, text, within
from extraction.training.generator.deal import TaxLine
from extraction.training.generator.stationery import Pair
from extraction.training.generator.story import Story
from extraction.training.generator.voice import cents


class Totals:
    def __init__(self, story: Story) -> None:
        self.story, self.voice, self.deal, self.paper = story, story.voice, story.deal, story.paper
        self.dice, self.say = story.dice, story.voice.label
        self.several = len(self.deal.tax_lines) > 1
        self.taxed = self.deal.category == "standard" or (self.deal.category != "none" and self.dice.chance(0.6))
        self.has_summary = self.taxed and (story.is_listing or self.dice.chance(0.45 if self.several else 0.14))

    def block(self, aside: Block) -> Block:
        """`aside` may stand to the left of the sums."""
        paper, dice = self.paper, self.dice
        if self.deal.category == "standard" and self.deal.net + self.deal.tax == self.deal.owed and dice.chance(0.06):
            return stack([self._across(), within(aside, paper.width)], paper.gap)
        pairs, main = self._pairs()
        summary = self._summary() if self.has_summary else Block()
        if 2 < len(pairs) < 7 and dice.chance(0.1):
            return stack([summary, paper.grid(pairs, len(pairs), paper.width), aside], paper.gap)
        large = paper.body.bold().times(dice.choice([1, 1, 1.15, 1.4]))
        styles = [large if index == main else paper.body for index in range(len(pairs))]
        cells = [
            [text(paper.caption(label), style), text(value, style)]
            for (label, value), style in zip(pairs, styles, strict=True)
        ]
        natural = sum(max(cell.width for cell in column) for column in zip(*cells, strict=True))
        gap = max(12, paper.width - natural) if dice.chance(0.17) else dice.uniform(12, 90)
        rows = table_rows(cells, [dice.choice([LEFT, RIGHT]), RIGHT], gap)
        rows[main].decoration = dice.choice(["", "over", "shade"])
        sums = stack(rows, dice.choice([0, 2, 4, 8]))
        left = stack([summary, aside], paper.gap)
        if left.height and left.width + sums.width + 20 < paper.width and dice.chance(0.7):
            return spread([left, sums], paper.width)
        parts = [within(sums, paper.width, RIGHT), within(summary, paper.width, dice.choice([LEFT, RIGHT]))]
        return stack([*dice.sample(parts, 2), within(aside, paper.width)], paper.gap)

    def _across(self) -> Block:
        """One line of sums, under the headings of its columns."""
        story, say, paper = self.story, self.say, self.paper
        tax = self._tax(0, self.deal.tax_lines[0]) if not self.several else self.voice.number(self.deal.tax)
        rows = [
            ["", say("base"), say("summary_tax"), say(self.dice.choice(["gross_amount", "sum"]))],
            [say("sum"), self._net(), self._signed(self.voice.mark(tax, "tax_total", self.deal.tax)), story.gross()],
        ]
        cells = [[text(cell, paper.body) for cell in row] for row in rows]
        return within(stack(table_rows(cells, [RIGHT] * 4, self.dice.uniform(15, 50)), 4), paper.width, RIGHT)

    def _pairs(self) -> tuple[list[Pair], int]:
        """The lines, and which of them is the grand total."""
        story, deal, say, chance = self.story, self.deal, self.say, self.dice.chance
        pairs = self._adjustments()
        net = [(say("net" if pairs or chance(0.55) else "subtotal"), self._net())]
        if deal.gross_prices and chance(0.7):
            main = len(pairs)
            included = self._taxes("included_tax")
            gross = story.gross(chance(0.9))
            if len(included) == 1 and chance(0.2):
                pairs.append((say("gross"), f"{gross} ({' '.join(included[0][:: self.dice.choice([1, -1])])})"))
            else:
                pairs += [(say("gross"), gross), *(included + net if chance(0.5) else included)]
        else:
            if self.taxed:
                pairs += net if not pairs or story.is_listing or chance(0.7) else []
                pairs += self._taxes("tax")
            elif not pairs and chance(0.6):
                pairs += [(say("subtotal"), self._net())]
            pairs += self._after_tax()
            main = len(pairs)
            owed_is_gross = deal.owed == deal.gross and deal.method not in ("paid", "refund")
            label = say("due" if owed_is_gross and chance(0.25) else "gross")
            label = say("net_due") if deal.has_commission else label
            signed = story.signs_totals or chance(0.6)
            if not pairs and not self.taxed and chance(0.1):  # Without tax, the net total may be the only one.
                both = self.voice.mark(story.gross(signed), "net_total", deal.net)
                return [(say("net"), both), *self._settlement()], 0
            if not signed and self.voice.names_currency and chance(0.7):
                label = say("in_currency", label=label, sign=self.voice.currency_sign())
            pairs.append((label, story.gross(signed)))
        return pairs + self._settlement(), main

    def _after_tax(self) -> list[Pair]:
        story, deal, voice = self.story, self.deal, self.voice
        pairs = [(self.say("shipping"), story.amount(deal.late_shipping))] if deal.late_shipping else []
        if deal.tax and self.dice.chance(0.03):  # The tax again, in the currency of the seller's books.
            other = "GBP" if voice.currency == "EUR" else "EUR"
            converted = voice.number(cents(deal.tax * self.dice.randint(70, 130) / 100))
            pairs.append((self.say("in_currency", label=self.say("tax_total"), sign=other), converted))
        return pairs + ([(self.say("rounding"), story.amount(deal.rounding))] if deal.rounding else [])

    def _adjustments(self) -> list[Pair]:
        story, deal, say = self.story, self.deal, self.say
        pairs = []
        if deal.has_commission and not deal.shipping:  # "Gross" is then the amount before it, and no total.
            commission = say("commission", rate=self.voice.percent(str(deal.rebate_percent)))
            rebate = deal.rebate * self.dice.choice([-1, 1])
            return [(say("before_commission"), story.amount(deal.subtotal)), (commission, story.amount(rebate))]
        if story.is_listing:
            pairs = [(say("charges"), story.amount(deal.shipping)), (say("allowances"), story.amount(-deal.rebate))]
            return [(say("subtotal"), story.amount(deal.subtotal)), *pairs]
        if deal.rebate:
            label = say("rebate", rate=self.voice.percent(str(deal.rebate_percent)))
            pairs.append((label, story.amount(deal.rebate * self.dice.choice([-1, -1, 1]))))
        if deal.shipping or self.dice.chance(0.06):
            pairs.append((say("shipping" if deal.trade == "goods" else "fee"), story.amount(deal.shipping)))
        if not pairs:
            return []
        is_net = deal.subtotal == deal.net
        return [(say("subtotal"), self._net() if is_net else story.amount(deal.subtotal)), *pairs]

    def _settlement(self) -> list[Pair]:
        story, deal, say = self.story, self.deal, self.say
        pairs = []
        if deal.prepaid:
            sign = self.dice.choice([1, -1])
            written = self.voice.mark(self.voice.number(deal.prepaid * sign), "prepaid_amount", deal.prepaid)
            label = say("paid_amount" if deal.method == "paid" else "prepaid", date=story.earlier(9))
            label = self.voice.mark(label, "payment_method", "paid") if deal.method == "paid" else label
            pairs.append((label, self.voice.money(written) if story.signs_totals else written))
        if deal.old_balance:
            pairs.append((say("old_balance"), story.amount(deal.old_balance)))
        if pairs or (deal.method not in ("paid", "refund") and (story.is_listing or self.dice.chance(0.15))):
            if not pairs and self.dice.chance(0.4):
                pairs.append((say("paid_amount", date=story.date), story.amount(Decimal("0.00"), "prepaid_amount")))
            pairs.append((say("balance"), story.owed()))
        return pairs

    def _taxes(self, key: str) -> list[Pair]:
        story, deal, say, chance = self.story, self.deal, self.say, self.dice.chance
        total = (say("tax_total"), story.amount(deal.tax, "tax_total"))
        if self.has_summary and chance(0.8):
            return [total]
        if not self.several and chance(0.18):
            return [(say("tax_total"), self._signed(self._unstated_rate(deal.tax_lines[0])))]
        if "split_tax" in self.voice.words and not self.several and deal.tax * 100 % 2 == 0 and chance(0.6):
            return self._halves(deal.tax_lines[0]) + [total] * chance(0.4)
        key = "tax_on" if key == "tax" and chance(0.6 if self.several else 0.12) else key
        pairs = [
            (
                say(key, rate=self.voice.percent(self._rate(row, line)), base=self._signed(self._base(row, line))),
                self._signed(self._tax(row, line)),
            )
            for row, line in enumerate(deal.tax_lines)
        ]
        return pairs + [total] * (self.several and chance(0.35))

    def _unstated_rate(self, line: TaxLine) -> str:
        """The tax, from which a round rate follows."""
        written = self._tax(0, line)
        if line.rate and line.rate == int(line.rate):
            written = self.voice.mark(written, "tax_lines", line.rate, 0, "rate", derived=True)
            written = self.voice.mark(written, "tax_lines", "standard", 0, "category", derived=True)
        return written

    def _halves(self, line: TaxLine) -> list[Pair]:
        """India's central and state tax."""
        mark, number = self.voice.mark, self.voice.number
        half = mark(number(cents(line.tax / 2)), "tax_total", line.tax, derived=True)
        half = mark(half, "tax_lines", line.tax, 0, "tax", derived=True)
        rate = mark(number(line.rate / 2, 0), "tax_lines", line.rate, 0, "rate", derived=True)
        rate = mark(rate, "tax_lines", "standard", 0, "category", derived=True)
        return [(label, self._signed(half)) for label in self.say("split_tax", rate=rate).split("+")]

    def _summary(self) -> Block:
        paper, dice, voice, deal = self.paper, self.dice, self.voice, self.deal
        keys = [*dice.choice([["rate", "base"], ["rate", "base"], ["base", "rate"]]), "summary_tax"]
        keys += ["gross_amount"] * dice.chance(0.35)
        in_percent = dice.chance(0.75)
        rows = [[voice.say(key) for key in keys]]
        for row, line in enumerate(deal.tax_lines):
            cells = {
                "rate": voice.percent(self._rate(row, line)) if in_percent else self._rate(row, line),
                "base": self._base(row, line),
                "summary_tax": self._tax(row, line),
                "gross_amount": voice.number(line.net + line.tax),
            }
            rows.append([cells[key] for key in keys])
        if self.several and dice.chance(0.5):
            sums = {"base": self.story.amount(deal.net, "net_total", signed=False), "rate": self.say("sum")}
            sums |= {"summary_tax": self.story.amount(deal.tax, "tax_total", signed=False)}
            rows.append([sums.get(key) or self.story.gross(False) for key in keys])
        style = dice.choice([paper.body, paper.small])
        blocks = [[text(cell, style.bold(index == 0)) for cell in row] for index, row in enumerate(rows)]
        summary = stack(table_rows(blocks, [RIGHT] * len(keys), dice.uniform(10, 40)), 2)
        return decorated(summary, dice.choice(["", "frame"]))

    def _signed(self, written: str) -> str:
        return self.voice.money(written) if self.story.signs_totals else written

    def _net(self) -> str:
        if self.deal.category != "none" and not self.several:
            return self._signed(self._base(0, self.deal.tax_lines[0]))
        return self.story.amount(self.deal.net, "net_total")

    def _rate(self, row: int, line: TaxLine) -> str:
        written = self.voice.mark(
            self.voice.number(line.rate, self.voice.rate_places), "tax_lines", line.rate, row, "rate"
        )
        return (
            self.voice.mark(written, "tax_lines", "standard", row, "category", derived=True) if line.rate else written
        )

    def _base(self, row: int, line: TaxLine) -> str:
        written = self.voice.mark(self.voice.number(line.net), "tax_lines", line.net, row, "net")
        return written if self.several else self.voice.mark(written, "net_total", line.net)

    def _tax(self, row: int, line: TaxLine) -> str:
        written = self.voice.mark(self.voice.number(line.tax), "tax_lines", line.tax, row, "tax")
        return self.voice.mark(written, "tax_total", self.deal.tax, derived=self.several)
