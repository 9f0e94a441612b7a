"""The top of an invoice: letterhead, addresses, title and the labelled facts, in a random arrangement."""

import datetime
from dataclasses import replace

from extraction.training.generator.blocks import CENTRE, LEFT, RIGHT, Block, decorated, spread, stack, text, within
from extraction.training.generator.parties import make_party
from extraction.training.generator.stationery import Pair
from extraction.training.generator.story import INVOICE_KINDS, Story


class Head:
    """`seller_facts` are the lines about the seller that the letterhead shows, and the footer therefore need not."""

    def __init__(self, story: Story, seller_facts: list[Pair], named_below: bool) -> None:
        self.story, self.seller_facts = story, seller_facts
        logo_share = 0 if seller_facts or story.kind == "self_billed" else 0.5 if named_below else 0.15
        self.has_only_logo = story.dice.chance(logo_share)
        self.named_below = named_below
        self.dice, self.paper, self.say = story.dice, story.paper, story.voice.label
        self.heading_form = self.dice.weighted({"title": 58, "numbered": 28, "dated": 10, "none": 4})
        if story.kind != "invoice" and self.heading_form == "none":
            self.heading_form = "title"
        has_vat_id = story.buyer.vat_id and not story.buyer.is_person
        shown = has_vat_id and self.dice.chance(0.95 if story.deal.category in ("reverse_charge", "intra_eu") else 0.3)
        self.buyer_vat_id_place = self.dice.choice(["address", "address", "facts"]) if shown else ""

    def bands(self, plain: bool = False) -> list[Block]:
        arrangements = {self._letter: 30, self._modern: 30, self._form: 14, self._shuffled: 16, self._facing: 10}
        arrange = self._listing if self.story.is_listing else self.dice.weighted(arrangements)
        arrange = self._plain if plain else arrange
        bands = arrange(self._facts(date_share=0.75 if arrange == self._letter else 0.985))
        story, width = self.story, self.paper.width
        if story.deal.trade == "software" and self.dice.chance(0.15):  # Printed from a browser.
            printed = story.voice.date(story.deal.issued + datetime.timedelta(self.dice.randint(1, 90)))
            corners = [f"{printed}, {self.dice.code('1#:4#')}", f"{self.say(story.kind)} | {story.seller.brand}"]
            bands.insert(0, spread([text(corner, self.paper.small) for corner in corners], width, 0.6))
        if story.kind == "invoice" and story.deal.method != "paid" and self.dice.chance(0.1):
            banner = self.say("due_banner", amount=story.owed(True), due=story.due_date)
            bands.append(within(text(banner, self.paper.accent.times(1.4)), width))
        if not plain and self.dice.chance(0.15):
            bands.insert(self.dice.randint(1, len(bands)), within(self._notice(), width, self.dice.random()))
        return bands

    def _notice(self) -> Block:
        """A headed box of words that say nothing about the deal."""
        voice = self.story.voice
        heading = voice.any(self.dice.choice(["section", "slogan", "contact", "services", "software"]))
        body = voice.any("small_print", fee="10", date=self.story.earlier(900), phone=self.story.seller.phone)
        return stack([text(heading, self.paper.accent), text(body, self.paper.body, wrap=200)], 2)

    def _band(self, *blocks: Block, mirror: float = 0) -> Block:
        shown = [block for block in blocks if block.height]
        if len(shown) == 1:
            return within(shown[0], self.paper.width, float(self.dice.chance(mirror) != (shown[0] is not blocks[0])))
        shown = shown[::-1] if self.dice.chance(mirror) else shown
        return spread(shown, self.paper.width, self.dice.choice([1, 1, 1, 0.75, 0.5]))

    def _letter(self, facts: list[Pair]) -> list[Block]:
        """A business letter with a window address."""
        story, paper, dice = self.story, self.paper, self.dice
        separator = dice.choice([" · ", " - ", ", ", " | ", " • "])
        sender = text(separator.join([story.seller_name, *story.seller.address]), paper.small.times(0.9))
        sender = decorated(sender, dice.choice(["", "under"]), 1) if dice.chance(0.6) else Block()
        window = stack([sender, self._buyer(captioned=dice.chance(0.1))], dice.uniform(4, 14))
        align = dice.choice([LEFT, RIGHT, RIGHT, CENTRE])
        top = self._logo() if sender.height and not self.seller_facts else self._seller(align)
        mirror = 0.7 if story.voice.language == "fr" else 0.08
        where = dice.weighted({"beside": 5, "below": 2, "split": 2})
        cut = {"beside": len(facts), "below": 0, "split": len(facts) // 2}[where]
        bands = [within(top, paper.width, align), self._band(window, paper.pairs(facts[:cut], 240), mirror=mirror)]
        if self.heading_form != "dated" and not any(story.date in value for _, value in facts):
            dateline = self.say("dateline", city=story.seller.address[-1].split()[-1], date=story.date)
            bands.append(within(text(dateline, paper.body), paper.width, dice.choice([RIGHT, RIGHT, LEFT])))
        return [*bands, self._band(self._heading()), self._wide(facts[cut:])]

    def _modern(self, facts: list[Pair]) -> list[Block]:
        """A web shop's or an accounting program's template."""
        paper, dice, buyer, delivery = self.paper, self.dice, self._buyer(self.dice.chance(0.75)), self._delivery()
        way = dice.randrange(4)
        if way == 0:
            top = stack([self._heading(), paper.pairs(facts, 300)], paper.gap)
            return [
                self._band(top, self._logo()),
                self._band(self._seller(captioned=dice.chance(0.3)), buyer, delivery),
            ]
        if way == 1:
            corner = stack([self._heading(), paper.pairs(facts, 240)], paper.gap / 2, RIGHT)
            return [self._band(self._seller(), corner, mirror=0.15), self._band(buyer, delivery)]
        top = self._band(self._seller(), self._heading(), mirror=0.35)
        if way == 2:
            return [top, self._band(buyer, delivery, paper.pairs(facts, 220), mirror=0.15)]
        return [top, *dice.sample([self._band(buyer, delivery), self._wide(facts)], 2)]

    def _facing(self, facts: list[Pair]) -> list[Block]:
        """The parties side by side, under a title. Without captions the seller is the one at the left."""
        dice = self.dice
        captioned = dice.chance(0.7)
        parties = [self._seller(captioned=captioned and dice.chance(0.7)), self._buyer(captioned)]
        top = self._band(self._heading(), self.paper.pairs(facts, 240), mirror=0.15)
        logo = within(self._logo(), self.paper.width) if dice.chance(0.4) else Block()
        return [logo, top, self._band(*parties, mirror=0.35 if captioned else 0.25)]

    def _form(self, facts: list[Pair]) -> list[Block]:
        """Captioned boxes, as ERP systems print them."""
        paper, dice = self.paper, self.dice
        frame = dice.choice(["frame", "frame", ""])
        parties = [self._seller(captioned=dice.chance(0.65)), self._buyer(True), self._delivery()]
        parties = [decorated(block, frame) for block in parties]  # type: ignore[arg-type]
        heading = within(self._heading(), paper.width, dice.choice([LEFT, CENTRE]))
        way = dice.randrange(3)
        if way == 0:
            return [heading, self._band(stack(parties, 6), paper.grid(facts, 2) if facts else Block())]
        if way == 1:
            return [heading, self._band(paper.pairs(facts, 400)), self._band(stack(parties, paper.gap))]
        return [heading, *dice.sample([self._wide(facts), self._band(*parties, mirror=0.15)], 2)]

    def _listing(self, facts: list[Pair]) -> list[Block]:
        """Everything has a label, the parties' names too."""
        story, paper, dice, say = self.story, self.paper, self.dice, self.say
        sections = []
        for key, party, name in (
            ("seller", story.seller, story.seller_name),
            ("bill_to", story.buyer, story.buyer_name),
        ):
            street, *rest = story.address(party)
            pairs = [(say("party_number"), story.code("customer"))] * dice.chance(0.5)
            pairs += [(say("party_name") if self.heading_form != "dated" else "", name), (say("party_address"), street)]
            pairs += [("", line) for line in rest] + [(say("contact"), party.contact)] * dice.chance(0.4)
            if party is story.seller:
                pairs += self.seller_facts
            elif self.buyer_vat_id_place == "address":
                pairs.append((say("vat_id"), story.vat_id(party)))
            sections.append(stack([text(paper.caption(say(key)), paper.accent), paper.columns(pairs)], 3))
        sections = sections[::-1] if dice.chance(0.25) else sections
        parties = [self._band(*sections)] if dice.chance(0.4) else sections
        facts_block = [paper.columns(facts)] if facts else []
        return [self._heading(), *(facts_block + parties if dice.chance(0.7) else parties + facts_block)]

    def _plain(self, facts: list[Pair]) -> list[Block]:
        """One column, with each party's name behind its label and often nothing more about them."""
        story, paper, dice = self.story, self.paper, self.dice
        seller = [(self.say("seller") if dice.chance(0.4) else "", story.seller_name)]
        seller += [("", line) for line in story.address(story.seller)] * dice.chance(0.55)
        seller += [pair for pair in self.seller_facts if dice.chance(0.5)]
        buyer = [(self.say("bill_to"), story.buyer_name)]
        buyer += [("", line) for line in story.address(story.buyer)] * dice.chance(0.4)
        groups = dice.choice([[seller, facts, buyer], [seller, buyer, facts], [facts, seller, buyer]])
        if not seller[0][0]:
            groups.sort(key=lambda group: group is not seller)
        blocks = [text("\n".join(paper.inline(group)), paper.body) for group in groups if group]
        blocks.insert(dice.choice([0, 0, 1]), self._heading())
        return [stack(blocks, dice.choice([0, 0, 4, 12]))]

    def _shuffled(self, facts: list[Pair]) -> list[Block]:
        """Any order at all, so that a model cannot lean on position alone."""
        paper, dice = self.paper, self.dice
        cut = dice.choice([len(facts), len(facts) // 2])
        blocks = [self._heading(), self._buyer(dice.chance(0.8)), self._delivery()]
        blocks += [paper.pairs(facts[:cut], 220), paper.pairs(facts[cut:], 220)]
        dice.shuffle(blocks)
        blocks.insert(dice.choice([0, 0, 1, 1, 2]), self._seller(dice.choice([LEFT, RIGHT]), dice.chance(0.35)))
        blocks = [block for block in blocks if block.height]
        return [self._band(*blocks[start : start + 2], mirror=0.3) for start in range(0, len(blocks), 2)]

    def _wide(self, facts: list[Pair]) -> Block:
        paper, way = self.paper, self.dice.random()
        if facts and way < 0.5:
            return paper.grid(facts, min(len(facts), 6 if len(facts) < 7 else 4), paper.width)
        if len(facts) > 3 and way < 0.8:
            half = (len(facts) + 1) // 2
            return self._band(paper.columns(facts[:half]), paper.columns(facts[half:]))
        return self._band(paper.pairs(facts, paper.width))

    def _heading(self) -> Block:
        story, dice = self.story, self.dice
        if self.heading_form == "none":
            return Block()
        title = story.title.upper() if dice.chance(0.4) else story.title
        size = dice.uniform(1.3, 2.8) if self.heading_form == "title" else dice.uniform(1, 1.7)
        if self.heading_form == "title" and dice.chance(0.04):
            title = story.voice.mark(" ".join(story.voice.say(story.kind).upper()), "document_type", story.kind)
        if self.heading_form != "title":
            title = self.say(f"{self.heading_form}_heading", title=title, number=story.number, date=story.date)
        return text(title, self.paper.accent.times(size))

    def _logo(self) -> Block:
        story, dice = self.story, self.dice
        if dice.chance(0.3):
            return Block(90, dice.uniform(20, 60))
        brand = story.seller_name if story.seller.brand == story.seller.name else story.seller.brand
        word = text(dice.choice([brand, brand, brand.upper(), brand.split()[0]]), self.paper.accent.times(2), wrap=260)
        return stack([word, text(story.voice.any("slogan"), self.paper.small) if dice.chance(0.3) else Block()])

    def _seller(self, align: float = LEFT, captioned: bool = False) -> Block:
        story, paper, dice = self.story, self.paper, self.dice
        if self.has_only_logo:
            return self._logo() if self.named_below else Block(90, 40)
        captioned = captioned or story.kind == "self_billed"
        address, facts = story.address(story.seller), paper.inline(self.seller_facts)
        lines = [", ".join(address), " · ".join(facts)] if align == CENTRE or dice.chance(0.12) else address + facts
        byline = dice.choice([story.seller.contact, story.voice.any("slogan"), story.voice.any("occupation")])
        byline = story.voice.any("occupation") if story.seller.is_person else byline
        name_style = paper.body if dice.chance(0.35) else paper.accent.times(dice.choice([1, 1, 1.2, 1.5, 1.9]))
        align = LEFT if align == RIGHT and dice.chance(0.5) else align
        blocks = [
            self._logo() if not captioned and name_style.size < 12 and dice.chance(0.25) else Block(),
            text(paper.caption(self.say("seller")), paper.label_style) if captioned else Block(),
            text(story.seller_name, name_style, align, 330),
            text(byline, paper.body) if dice.chance(0.22) else Block(),
            text("\n".join(lines), dice.choice([paper.body, paper.small]), align, 420 if align == CENTRE else 260),
        ]
        return stack(blocks, dice.choice([0, 0, 3]), align)

    def _buyer(self, captioned: bool) -> Block:
        story, paper, dice, buyer = self.story, self.paper, self.dice, self.story.buyer
        if dice.chance(0.02):
            return Block()
        lines = [story.buyer_name, *story.address(buyer)]
        if not buyer.is_person and dice.chance(0.4):
            lines.insert(
                dice.choice([1, 1, 0]), dice.choice([self.say("attention", name=buyer.contact), buyer.contact])
            )
            lines[2:2] = [story.voice.any("occupation")] * dice.chance(0.1)
        elif not captioned and dice.chance(0.2):
            lines.insert(0, self.say("to_person" if buyer.is_person else "to_company"))
        elif buyer.is_person and dice.chance(0.25):
            lines[0] = f"{self.say('to_person')} {lines[0]}"
        extras = [(self.say("phone"), buyer.phone)] * dice.chance(0.15)
        extras += [("", f"ap@{buyer.domain}")] * dice.chance(0.2)
        extras += [(self.say("customer_number"), story.code("customer"))] * dice.chance(0.08)
        if self.buyer_vat_id_place == "address":
            extras.append((self.say("vat_id"), story.vat_id(buyer)))
        first = text(lines[0], paper.body.bold(dice.chance(0.35)), wrap=240)
        block = stack([first, text("\n".join(lines[1:] + paper.inline(extras)), paper.body, wrap=240)])
        return self._captioned("bill_to", block) if captioned or story.kind == "self_billed" else block

    def _delivery(self) -> Block:
        story, dice = self.story, self.dice
        if story.deal.trade != "goods" and not story.buyer.is_person and dice.chance(0.08):
            lines = [story.buyer.contact, story.buyer_name, f"it@{story.buyer.domain}"]
            return self._captioned("contact", text("\n".join(lines), self.paper.body))
        if not dice.chance(0.4 if story.deal.trade == "goods" else 0.12):
            return Block()
        if dice.chance(0.15):
            lines = [story.seller_name, dice.code(story.voice.words["post_box"]), story.seller.address[-1]]
            return self._captioned("remit_to", text("\n".join(lines), self.paper.body))
        receiver = story.buyer if dice.chance(0.5) else make_party(dice, story.buyer_country, 0.4)
        return self._captioned(
            "ship_to", text("\n".join([receiver.name, *receiver.address]), self.paper.body, wrap=200)
        )

    def _captioned(self, key: str, block: Block) -> Block:
        style = replace(self.paper.label_style, leading=1.4)
        caption = text(self.paper.caption(self.say(key)), style)
        if self.dice.chance(0.12):
            return spread([caption, block], caption.width + block.width + 10, least_gap=10)
        return stack([caption, block], self.dice.choice([0, 2, 6]))

    def _facts(self, date_share: float) -> list[Pair]:
        story, dice, say = self.story, self.dice, self.say
        main = []
        if dice.chance(0.98 if self.heading_form in ("title", "none") else 0.25):
            label = {"invoice": "number", "credit_note": "credit_number"}.get(story.kind, "other_number")
            main.append((say(label, title=say(story.kind)), story.number))
        if dice.chance(0.3 if self.heading_form == "dated" else date_share):
            main.append((say("date" if story.kind == "invoice" else "other_date"), story.date))
        if len(main) == 2 and dice.chance(0.04):  # Two values under one label.
            main = [(f"{main[0][0]}/{story.voice.say('line_date')}", f"{story.number} / {story.date}")]
        elif main and dice.chance(0.06):
            main[-1] = ("", main[-1][1])
        if story.kind in INVOICE_KINDS and story.deal.method != "refund" and dice.chance(0.45):
            main.append((say("due_date"), story.due_date))
        if story.kind == "quote":
            main.append((say("valid_until"), story.due_date))
        if dice.chance(0.2):
            main[:2] = main[1::-1]
        for pair in self._side_facts():
            main.insert(dice.choice([len(main), len(main), dice.randint(0, len(main))]), pair)
        return main

    def _side_facts(self) -> list[Pair]:
        story, dice, voice, deal = self.story, self.dice, self.story.voice, self.story.deal
        month = f"{voice.date(deal.served - datetime.timedelta(30))} {dice.choice('-–')} {voice.date(deal.served)}"
        payable = story.kind in INVOICE_KINDS and deal.method not in ("refund", "paid")
        method = voice.mark(self.say(f"by_{deal.method}"), "payment_method", deal.method) if payable else ""
        facts = {
            "customer_number": (0.5, story.code("customer")),
            "order_number": (0.33, story.order_number),
            "order_date": (0.12, story.earlier()),
            "delivery_number": (0.1, story.code("order_code")),
            "contact": (0.15, story.seller.contact),
            "page": (0.1, "1"),
            "bill_to": (0.06, story.buyer_name),
            "currency": (0.08 + 0.7 * story.is_listing, voice.mark(voice.currency, "currency", voice.currency)),
            "reference": (0.08 * payable, story.reference),
            "method": (0.12 * payable, method),
            "terms": (0.15 * payable * (deal.due > deal.issued), self.say("net_days", days=story.days())),
            "due": (0.1 * payable, story.owed(True)),
            "preceding": (0.5 * (story.kind in ("credit_note", "corrective")), story.preceding),
            "buyer_vat_id": (3 * (self.buyer_vat_id_place == "facts"), story.vat_id(story.buyer)),
        }
        facts |= dice.choice(
            [{"service_date": (0.5, voice.date(deal.served, "service_date"))}] * 2 + [{"period": (0.4, month)}]
        )
        plenty = dice.choice([0.4, 1, 1, 1.6])
        pairs = [(self.say(key), value) for key, (share, value) in facts.items() if dice.chance(share * plenty)]
        for key in ("side_facts", f"{deal.trade}_facts"):
            for _ in range(2):
                if key in voice.words and dice.chance(0.3 * plenty):
                    label, value = voice.any(key, date=story.earlier(20), name=story.buyer.contact).split("=")
                    pairs.append((label, value))
        if dice.chance(0.12):  # A form keeps the labels that it has no values for.
            blanks = [self.say(key) for key in ("order_number", "delivery_number", "terms", "service_date", "contact")]
            pairs = [(label, "") for label in dice.sample(blanks, 3)] + pairs
        dice.shuffle(pairs)
        return list(dict(pairs).items())
