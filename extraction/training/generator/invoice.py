"""An invoice or one of its look-alikes, flowed over as many pages as it needs."""

from decimal import Decimal

from extraction.training.generator.blocks import CENTRE, LEFT, RIGHT, Block, decorated, spread, stack, text, within
from extraction.training.generator.head import Head
from extraction.training.generator.items import ItemTable, TypesetItems, open_items
from extraction.training.generator.paper import DrawnPage
from extraction.training.generator.parties import make_party
from extraction.training.generator.stationery import Pair
from extraction.training.generator.story import INVOICE_KINDS, Story
from extraction.training.generator.totals import Totals


class Pages:
    def __init__(self, story: Story, footer: Block) -> None:
        self.story, self.paper, self.footer = story, story.paper, footer
        self.top = story.dice.uniform(22, 70)
        self.bottom = self.paper.page_height - footer.height - story.dice.uniform(40, 65)
        self.sheets = [DrawnPage(self.paper.page_width, self.paper.page_height)]
        self.y = self.top

    def add(self, block: Block, gap: float | None = None) -> None:
        if not block.height:
            return
        if self.y + block.height > self.bottom and self.y > self.top:
            self.turn()
        self.sheets[-1].put(within(block, self.paper.width), self.paper.margin, self.y)
        self.y += block.height + (self.paper.gap * self.story.dice.uniform(0.6, 1.5) if gap is None else gap)

    def turn(self) -> None:
        story = self.story
        self.sheets.append(DrawnPage(self.paper.page_width, self.paper.page_height))
        self.y = self.top
        heading = story.voice.say("dated_heading", title=story.title, number=story.number, date=story.date)
        if story.voice.rate_places != 1:
            self.add(spread([text(line, self.paper.body) for line in (heading, story.seller_name)], self.paper.width))

    def add_table(self, table: TypesetItems) -> None:
        carries, repeats_header = self.story.dice.chance(0.55), self.story.dice.chance(0.8)
        self.add(table.header, 1)
        for index, row in enumerate(table.rows):
            if self.y + row.height + 20 > self.bottom:
                carry = self._carry(sum(table.amounts[:index], Decimal(0))) if carries and index else Block()
                self.add(carry, 0)
                self.turn()
                self.add(table.header if repeats_header else Block(), 1)
                self.add(carry, 2)
            self.add(row, 0)
        self.y += self.paper.gap * self.story.dice.uniform(0.1, 1.2)

    def _carry(self, amount: Decimal) -> Block:
        line = f"{self.story.voice.say('carry')}{' ' * 12}{self.story.amount(amount)}"
        return within(text(line, self.paper.body.bold()), self.paper.width, RIGHT)

    def finish(self) -> list[DrawnPage]:
        paper, dice = self.paper, self.story.dice
        numbered, align = len(self.sheets) > 1 or dice.chance(0.4), dice.choice([LEFT, CENTRE, RIGHT])
        for number, sheet in enumerate(self.sheets, 1):
            sheet.put(self.footer, paper.margin, self.bottom + 8)
            if numbered:
                line = text(self.story.voice.say("page_of", page=number, pages=len(self.sheets)), paper.small)
                sheet.put(within(line, paper.width, align), paper.margin, self.bottom + self.footer.height + 14)
        return self.sheets


def typeset_invoice(story: Story, plain: bool = False) -> list[DrawnPage]:
    dice, paper = story.dice, story.paper
    has_footer = dice.chance(0.65 if story.seller.iban else 0.4) and not plain
    places: dict[str, list[list[Pair]]] = {"head": [], "body": [], "footer": [], "": []}
    for group, weights in (
        (story.contacts(), {"head": 5, "footer": 5 * has_footer, "": 1}),
        (story.registration(), {"head": 4, "footer": 9 * has_footer, "body": 0.6}),
        (story.bank_account(), {"head": 0.8, "footer": 8 * has_footer, "body": 4, "": 3 if story.seller.iban else 8}),
    ):
        places[dice.weighted(weights)] += [group] if group else []
    named_below = has_footer and dice.chance(0.8)
    pages = Pages(story, _footer(story, places["footer"], named_below) if has_footer else Block())
    for band in Head(story, [pair for group in places["head"] for pair in group], named_below).bands(plain):
        pages.add(band)
    pages.add(_paragraph(story, _opening(story)))
    aside = stack([paper.pairs(group, 260) for group in places["body"]], paper.gap)
    beside_sums = dice.chance(0.3)
    _add_figures(story, pages, aside if beside_sums else Block())
    if story.kind == "invoice" and story.deal.prepaid == story.deal.gross and dice.chance(0.25):
        pages.add(_payments(story))
    pages.add(_paragraph(story, _closing(story)))
    pages.add(Block() if beside_sums else aside)
    if story.kind == "invoice" and story.deal.method == "transfer" and dice.chance(0.07):
        pages.add(_payment_slip(story))
    pages.add(_paragraph(story, [story.voice.any("closing", name=story.seller_name)] * dice.chance(0.55)))
    if dice.chance(0.3):
        small_print = " ".join(_small_print(story) for _ in range(dice.choice([1, 1, 2, 5])))
        pages.add(text(small_print, paper.small, wrap=paper.width))
    return pages.finish()


def _add_figures(story: Story, pages: Pages, aside: Block) -> None:
    if story.kind in ("reminder", "statement"):
        table = open_items(story)
        pages.add_table(table)
        total = (story.voice.say("balance"), story.amount(sum(table.amounts, Decimal(0))))
        pages.add(within(story.paper.columns([total]), story.paper.width, RIGHT))
    elif story.kind == "letter":
        pages.add(_paragraph(story, [_small_print(story) for _ in range(story.dice.randint(2, 7))]))
    elif story.kind == "delivery_note":
        pages.add_table(ItemTable(story).build())
    elif story.deal.trade == "utility" and story.dice.chance(0.5):  # A summary first, the details overleaf.
        pages.add(Totals(story).block(aside))
        pages.turn()
        pages.add_table(ItemTable(story).build())
    else:
        pages.add_table(ItemTable(story).build())
        if story.dice.chance(0.15):  # Forms keep their sums at the foot of the page.
            pages.y = max(pages.y, pages.bottom - 230)
        pages.add(Totals(story).block(aside))


def _paragraph(story: Story, sentences: list[str]) -> Block:
    return text(story.dice.choice("\n\n ").join(sentences), story.paper.body, wrap=story.paper.width)


def _small_print(story: Story) -> str:
    fee = story.amount(Decimal(story.dice.choice([5, 10, 25, 40])), signed=True)
    return story.voice.any("small_print", fee=fee, date=story.earlier(900), phone=story.seller.phone)


def _opening(story: Story) -> list[str]:
    voice, dice = story.voice, story.dice
    values = {
        "order": story.order_number,
        "earlier": story.earlier(),
        "preceding": story.preceding,
        "served": voice.date(story.deal.served, "service_date"),
        "due": voice.date(story.deal.due),
    }
    share = {"invoice": 0.3, "prepayment": 0.5}.get(story.kind, 0.75)
    if not dice.chance(share):
        return []
    return [voice.say("greeting", name=story.buyer.contact)] * dice.chance(0.6) + [
        voice.say(f"{story.kind}_opening", **values)
    ]


def _closing(story: Story) -> list[str]:
    voice, dice, deal = story.voice, story.dice, story.deal
    if story.kind not in INVOICE_KINDS and (story.kind not in ("proforma", "reminder") or dice.chance(0.4)):
        return []
    sentences = [_why_untaxed(story)] if deal.category not in ("standard", "none") else []
    if dice.chance(0.85 if deal.method != "transfer" else 0.7):
        values = {
            "amount": story.owed(True) if deal.method != "paid" else story.gross(True),
            "due": story.due_date,
            "days": story.days(),
            "number": story.number,
            "reference": story.reference,
            "iban": story.iban or story.code("account"),
            "date": voice.date(deal.issued),
            "card": dice.code("####"),
            "mandate": story.code("customer"),
            "creditor": dice.code(f"{voice.country['locale'][-2:]}##ZZZ0000#######"),
            "buyer_iban": make_party(dice, voice.country, 0).iban if deal.method == "direct_debit" else "",
        }
        key = "at_once" if deal.method == "transfer" and deal.due == deal.issued else deal.method
        if key == "transfer" and dice.chance(0.3):
            offer = voice.say("early_payment", **values, **story.early_payment()) if dice.chance(0.55) else ""
            sentences.append(offer or voice.say("payment_terms", **values))
        else:
            sentence = voice.say(key, **values)
            sentences.append(sentence if key in ("refund", "at_once") else voice.mark(sentence, "payment_method", key))
    if dice.chance(0.08):
        sentences.append(voice.say("service_note", served=voice.date(deal.served, "service_date")))
    return dice.sample(sentences, len(sentences))


def _why_untaxed(story: Story) -> str:
    mark, category = story.voice.mark, story.deal.category
    sentence = mark(story.voice.say(category), "tax_lines", category, 0, "category")
    return mark(mark(sentence, "tax_lines", 0, 0, "rate", derived=True), "tax_lines", "0.00", 0, "tax", derived=True)


def _payments(story: Story) -> Block:
    """The table of payments that a settled invoice may end with."""
    voice = story.voice
    method = voice.say(story.dice.choice(["by_card", "by_transfer"]))
    pairs = [(voice.say("line_date"), story.earlier(2)), (voice.say("method"), method)]
    pairs.append((voice.say("paid_amount", date=""), story.amount(story.deal.gross, "prepaid_amount")))
    return story.paper.grid(pairs, 3, story.paper.width)


def _payment_slip(story: Story) -> Block:
    say, paper = story.voice.say, story.paper
    pairs = [(say("number"), story.number), (say("due_date"), story.due_date), (say("due"), story.owed(True))]
    pairs += [(say("reference"), story.reference)] * story.dice.chance(0.6)
    payee = [paper.caption(say("remit_to")), story.iban, story.seller_name, *story.seller.address]
    payer = [paper.caption(say("bill_to")), story.buyer.name, *story.buyer.address]
    blocks = [text("\n".join(filter(None, lines)), paper.small) for lines in (payee, payer)]
    return decorated(spread([*blocks, paper.pairs(pairs, 200)], paper.width - 16), "over", 8)


def _footer(story: Story, groups: list[list[Pair]], names_seller: bool) -> Block:
    paper, dice = story.paper, story.dice
    imprint = story.voice.any("imprint", name=story.seller_name, city=story.seller.address[-1].split()[-1])
    seller = [imprint] if dice.chance(0.2) else [story.seller_name, *story.seller.address]
    columns = [seller] * names_seller + [paper.inline(g) for g in groups]
    if dice.chance(0.55) and len(columns) > 1:
        footer = spread([text("\n".join(lines), paper.small) for lines in columns], paper.width, least_gap=10)
    else:
        separator, align = dice.choice([" · ", " | ", " - ", ", ", "   "]), dice.choice([CENTRE, CENTRE, LEFT])
        lines = dice.choice(["\n", "\n", separator]).join(separator.join(lines) for lines in columns)
        footer = within(text(lines, paper.small, align, paper.width), paper.width, align)
    footer.decoration = dice.choice(["", "over"]) if footer.height else ""
    return footer
