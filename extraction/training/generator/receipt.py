"""A till receipt."""

import datetime
from collections import ChainMap
from decimal import Decimal

from extraction.training.generator.blocks import (
    CENTRE,
    LEFT,
    RIGHT,
    Block,
    Style,
    spread,
    stack,
    table_rows,
    text,
    within,
)
from extraction.training.generator.paper import DrawnPage
from extraction.training.generator.parties import coined_word, faker_for, make_address, make_city
from extraction.training.generator.stationery import Pair
from extraction.training.generator.voice import Dice, Voice, cents, wording


def till_voice(dice: Dice) -> Voice:
    countries, tills = wording("countries"), wording("tills")
    code = dice.weighted(tills["weights"])
    country = {**countries["invoicing"].get(code, {}), **tills["countries"].get(code, {})}
    words = ChainMap(country.get("till_words", {}), tills[country["language"]], tills["en"])
    return Voice(dice, country, words, country["language"])


class Till:
    def __init__(self, voice: Voice) -> None:
        self.voice, self.say, self.country = voice, voice.say, voice.country
        self.dice = dice = voice.dice
        self.faker = faker_for(voice.country, dice)
        self.style = Style(dice.choice(["cour", "cour", "helv"]), 9, dice.uniform(1.1, 1.5))
        self.width = dice.uniform(195, 250)
        self.capitals, self.colon = dice.chance(0.45), dice.choice(["", "", ":", " :"])
        self.day = datetime.date(2012, 1, 1) + datetime.timedelta(dice.randrange(5600))
        self.rate = Decimal(dice.one_of(self.country["rates"]))
        self.rule = dice.choice(["-", "-", "=", "*", "", "", ""])
        self.signs = dice.chance(0.25)
        self.sums_indent = dice.choice([0, 0, 0.25, 0.4]) * self.width
        self.label_align = dice.choice([LEFT, LEFT, RIGHT])
        voice.separators = voice.separators[-1] if dice.chance(0.7) else voice.separators
        self.amounts: list[Decimal] = []

    def typeset(self) -> list[DrawnPage]:
        dice = self.dice
        head, tail = self._merchant()
        facts, late = self._facts(), dice.chance(0.25)
        parts = [head, Block() if late else facts, self._items(), *self._sums(), facts if late else Block(), tail]
        slip = stack([piece for part in parts if part.height for piece in (part, self._divider())][:-1])
        on_a4 = dice.chance(0.1) and slip.height < 740
        left, top = (
            (dice.uniform(20, 320), dice.uniform(20, 90)) if on_a4 else (dice.uniform(5, 25), dice.uniform(28, 70))
        )
        sheet = (
            DrawnPage(595, 842) if on_a4 else DrawnPage(self.width + 2 * left, slip.height + top + dice.uniform(15, 70))
        )
        sheet.put(slip, left, top)
        if dice.chance(0.2):  # Whoever claims the expense writes on the slip.
            note = dice.choice([self.faker.first_name().lower(), self.faker.name(), dice.code("#-######|##/#|!#.##")])
            sheet.put(within(text(note, Style("heit", 14)), self.width, dice.random()), left, top - 24)
        return [sheet]

    def _lines(self, lines: list[str], align: float = CENTRE, style: Style | None = None) -> Block:
        content = "\n".join(filter(None, lines))
        content = content.upper() if self.capitals else content
        return within(text(content, style or self.style, align, self.width), self.width, align)

    def _divider(self) -> Block:
        if not self.rule:
            return Block(self.width, self.dice.uniform(2, 14))
        return text(self.rule * int(self.width / self.style.width(self.rule)), self.style)

    def _merchant(self) -> tuple[Block, Block]:
        """The top of the slip and its foot, which may be where the company's name is."""
        dice, voice, faker = self.dice, self.voice, self.faker

        def trading_name() -> str:
            name = dice.choice(
                [faker.last_name, faker.first_name, lambda: coined_word(dice), lambda: dice.code("???")]
            )()
            name = voice.any("own_names") if "own_names" in voice.words and dice.chance(0.55) else name
            return voice.any("shops", name=name)

        brand = trading_name()
        incorporated = dice.chance(self.country.get("incorporated", 0.45))
        has_brand = incorporated and dice.chance(0.3)
        name = trading_name() if has_brand and dice.chance(0.6) else brand
        name = f"{name} {dice.one_of(self.country['legal_forms'])}".replace(" ,", ",") if incorporated else name
        name = name.upper() if self.capitals or dice.chance(0.4) else name
        marked = voice.mark(name, "merchant_name", name)
        registration = voice.any("registration") if dice.chance(self.country.get("registered", 0.1)) else ""
        if registration.startswith("(") and dice.chance(0.4):
            marked, registration = f"{marked} {registration}", ""
        at_foot, align = has_brand and dice.chance(0.2), dice.weighted({CENTRE: 9, LEFT: 1})
        large = self.style.bold().times(dice.uniform(1.3, 2.3))
        owner = voice.say("operated_by", name=marked) if has_brand and dice.chance(0.25) else marked
        contacts = self._contacts()
        cut = dice.chance(0.1)
        top = [
            self._lines([voice.any("welcome")] * dice.chance(0.12), align),
            self._lines([brand] * has_brand, align, large),
            self._lines([owner] * (not at_foot), align, dice.choice([self.style, self.style.bold().times(1.15)])),
            self._lines([registration, *contacts[:cut], self._address(), *contacts[cut:]], align),
            self._lines([voice.say("title")] * dice.chance(0.55), CENTRE, self.style.bold()),
        ]
        later = voice.date(self.day + datetime.timedelta(dice.choice([7, 14, 30, 90])))
        values = {"date": later, "brand": brand, "amount": voice.number(Decimal(dice.randint(50, 9000)) / 100)}
        farewells = [voice.any("farewell", **values) for _ in range(dice.randint(1, 4))]
        return stack(top, dice.choice([0, 0, 4])), self._lines([*dict.fromkeys(farewells), *[owner] * at_foot])

    def _address(self) -> str:
        lines = make_address(self.dice, self.country, self.faker)
        if self.dice.chance(0.04):
            return ""
        written = self.dice.weighted({"\n": 8, ", ": 1, " ": 1}).join(lines).replace(",,", ",")
        written = written.upper() if self.capitals else written
        return self.voice.mark(written, "merchant_address", " ".join(written.split()))

    def _contacts(self) -> list[str]:
        dice, phone = self.dice, self.dice.code(self.country["phone"])
        lines = {
            self.say("phone", phone=phone, fax=phone[:-2] + dice.code("##")): 0.75,
            self.voice.any("tax_id"): 0.6,
            f"www.{coined_word(dice).lower()}.com": 0.15,
            self.voice.any("branch", city=make_city(dice, self.country, self.faker)): 0.15,
        }
        shown = [line for line, share in lines.items() if dice.chance(share)]
        return dice.sample(shown, len(shown))

    def _moment(self) -> tuple[str, str]:
        hour, minute = self.dice.randint(7, 22), self.dice.randrange(60)
        twelve = f"{hour % 12 or 12}:{minute:02}{self.dice.choice(['', ':17'])} {'PM' if hour > 11 else 'AM'}"
        clock = twelve if self.voice.language == "en" and self.dice.chance(0.4) else f"{hour:02}:{minute:02}"
        return self.voice.date(self.day, "date"), clock + (
            f":{self.dice.randrange(60):02}" * (len(clock) == 5 and minute % 2)
        )

    def _facts(self) -> Block:
        dice, (date, clock) = self.dice, self._moment()
        facts = [self.voice.any("facts", name=self.faker.first_name()) for _ in range(dice.randint(1, 6))]
        facts = [fact.replace("=", f"{self.colon} ") for fact in dict.fromkeys(facts)]
        label = f"{self.say('date')}{self.colon} " if dice.chance(0.55) else ""
        stamp = [f"{label}{date}", f"{self.say('time')}{self.colon} {clock}"] if dice.chance(0.25) else []
        at = dice.randint(0, len(facts))
        facts[at:at] = stamp or [label + dice.weighted({f"{date} {clock}": 8, f"{clock} {date}": 1, date: 1})]
        across = dice.choice([1, 2])
        cells = [text(fact.upper() if self.capitals else fact, self.style) for fact in facts]
        rows = [spread(cells[at : at + across], self.width, least_gap=8) for at in range(0, len(cells), across)]
        if self.country.get("registered") and dice.chance(0.08):
            customer = [self.say("customer"), f"{coined_word(dice)} {dice.one_of(self.country['legal_forms'])}"]
            rows.append(self._lines(customer + make_address(dice, self.country, self.faker), LEFT))
        return stack(rows)

    def _items(self) -> Block:
        dice, voice, number = self.dice, self.voice, self.voice.number
        way, dearest = dice.choice(["plain", "counted", "two_lines", "columns"]), dice.uniform(2.6, 4.2)
        tax_code = dice.one_of(voice.words["tax_codes"]).replace("_", " ") if dice.chance(0.5) else ""
        rows = []
        for _ in range(dice.weighted({1: 5, 2: 4, 3: 3, 4: 2, 6: 2, 9: 1, 16: 0.5})):
            count, price = dice.choice([1, 1, 1, 1, 2, 2, 3, 6]), Decimal(int(10 ** dice.uniform(1.9, dearest)))
            price = cents((price // 10 * 10 if dice.chance(0.6) else price) / 100)
            self.amounts.append(count * price)
            name, amount = voice.any("wares"), self._money(count * price) + tax_code
            name = name.upper() if self.capitals else name
            if way in ("plain", "counted"):
                rows.append(self._ends(f"{count} {name}" if way == "counted" else name, amount))
                rows += [text(f"  {count} x {number(price)}", self.style)] * (way == "plain" and count > 1)
            elif way == "two_lines":
                cells = [dice.code("!############|!#####"), str(count), number(price), amount]
                rows += [text(name, self.style, wrap=self.width), self._spread(cells)][:: 1 if self.capitals else -1]
            else:
                rows.append(self._ends(name, f"{count}  {number(price):>7}  {amount:>8}"))
        header = self._spread(self.say("columns").split("+")) if way in ("two_lines", "columns") else Block()
        return stack([header, *rows])

    def _spread(self, cells: list[str]) -> Block:
        return spread([text(cell, self.style) for cell in cells], self.width, least_gap=6)

    def _ends(self, label: str, value: str) -> Block:
        right = text(value, self.style)
        return spread([text(label, self.style, wrap=self.width - right.width - 8), right], self.width, least_gap=6)

    def _money(self, amount: Decimal, is_total: bool = False) -> str:
        written = self.voice.number(amount)
        written = self.voice.mark(written, "total", amount) if is_total else written
        return self.voice.money(written) if self.signs or (is_total and self.dice.chance(0.2)) else written

    def _sums(self) -> list[Block]:
        dice, say, rate = self.dice, self.say, self.voice.percent(self.voice.number(self.rate, self.voice.rate_places))
        total = sum(self.amounts, Decimal(0))
        added = dice.chance(self.country.get("tax_added", 0.05))
        lines = [(say("subtotal"), total)] * (added or dice.chance(0.3))
        for key, share, percent in (("rebate", 0.14, -dice.choice([5, 10, 20])), ("service", 0.1 * added, 10)):
            if dice.chance(share):
                lines.append((say(key), cents(total * percent / 100)))
                total += lines[-1][1]
        tax = cents(total * self.rate / (100 if added else 100 + self.rate))
        if added:
            lines.append((say("tax", rate=rate), tax))
            total += tax
        net = total - tax
        if dice.chance(self.country.get("rounds", 0)):
            rounded = cents(round(total * 20) / Decimal(20))
            lines += [(say("unrounded"), total)] * dice.chance(0.8) + [(say("rounding"), rounded - total)]
            total, label = rounded, say("rounded")
        elif dice.chance(self.country.get("tips", 0.03)):
            tip = cents(total * dice.randint(8, 22) / 100)
            lines += [(say("unrounded"), total), (say("tip"), tip)]
            total, label = total + tip, say("total")
        else:
            label = say("total")
        pairs = [(name, self._money(amount)) for name, amount in lines]
        pairs = [(say("count"), str(len(self.amounts)))] * dice.chance(0.25) + pairs
        payment, card_slip = self._payment(total)
        included = [(say("included_tax", rate=rate), self._money(tax))] * (not added and dice.chance(0.3))
        blocks = [self._sum_line(pair, self.style) for pair in pairs]
        emphasis = self.style.bold(dice.chance(0.6)).times(dice.choice([1, 1, 1.2, 1.6]))
        blocks.append(self._sum_line((label, self._money(total, True)), emphasis))
        blocks += [self._sum_line(pair, self.style) for pair in payment + included]
        return [stack(blocks), *dice.sample([card_slip, self._tax_summary(rate, net, tax)], 2)]

    def _sum_line(self, pair: Pair, style: Style) -> Block:
        label = (pair[0].upper() if self.capitals else pair[0]) + self.colon
        left, right = text(label, style), text(pair[1], style)
        value_width = max(right.width, 58)
        label_width = max(left.width, self.width - self.sums_indent - value_width - 6)
        row = table_rows([[left, right]], [self.label_align, RIGHT], 6, [label_width, value_width])[0]
        return within(row, self.width, RIGHT)

    def _payment(self, total: Decimal) -> tuple[list[Pair], Block]:
        dice, say = self.dice, self.say
        if dice.chance(0.08):
            return [], Block()
        if dice.chance(0.6):
            note = dice.choice([0, 1, 5, 10, 10, 50, 50, 100])
            given = cents((total // note + 1) * note) if note else total
            pairs = [(say("cash"), self._money(-given if dice.chance(0.06) else given))]
            return pairs + [(say("change"), self._money(given - total))] * (given > total or dice.chance(0.7)), Block()
        date, clock = self._moment()
        values = {"amount": self._money(total, True), "date": date, "time": clock}
        slip = [self.voice.any("card_slip", **values) for _ in range(dice.choice([0, 3, 6, 9]))]
        return [(say("card"), self._money(total))], self._lines(list(dict.fromkeys(slip)), LEFT)

    def _tax_summary(self, rate: str, net: Decimal, tax: Decimal) -> Block:
        if not self.dice.chance(0.1 if self.country.get("tips") else 0.65):
            return Block()
        header = self.say("tax_summary").split("+")
        values = [self.say("tax_class", rate=rate), *map(self.voice.number, (net, tax, net + tax))][: len(header)]
        rows = [header, values] + [[self.say("sum"), *values[1:]]] * self.dice.chance(0.3)
        cells = [[text(cell, self.style) for cell in row] for row in rows]
        return within(stack(table_rows(cells, [LEFT, RIGHT, RIGHT, RIGHT][: len(header)], 14)), self.width)
