"""Makes up one invoice of a supplier: its labels, and its pages as a PDF or a scan."""

import datetime
import io
from decimal import ROUND_HALF_UP, Decimal
from random import Random
from typing import Any

import numpy as np
import pymupdf
from PIL import Image, ImageDraw, ImageFilter

from benchmarks.streams.suppliers import COLUMNS, WORDING, SupplierHabits

BUYER = ("Weidner Anlagenbau GmbH", "Industriestraße 40", "90441 Nürnberg")
BUYER_VAT_ID = "DE136695976"
LEFT, RIGHT, LAST_ROW, FOOT = 50, 550, 720, 785  # In points.
WIDTHS = {"article_number": 55, "quantity": 48, "unit": 36, "unit_price": 66, "discount": 46, "tax_rate": 36}
WIDTHS |= {"amount": 76}
FLUSH_LEFT = ("article_number", "description", "unit")
SCAN_DPI = 170


def cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


class DrawnInvoice:
    """The supplier's invoice with this serial number, counted from 0."""

    def __init__(self, supplier: SupplierHabits, serial: int, random: Random) -> None:
        self.supplier, self.words, self.random = supplier, supplier.words, random
        self.date = datetime.date(2025, 9, 1) + datetime.timedelta(31 * serial + random.randrange(25))
        running = supplier.first_number + 140 * serial + random.randrange(130)
        self.number = supplier.number_form.format(n=running, year=self.date.year)
        self.due = self.date + datetime.timedelta(supplier.days)
        self.rows = [self._row() for _ in range(random.randint(1, supplier.most_rows))]
        nets = {rate: sum(row["amount"] for row in self.rows if row["tax_rate"] == rate) for rate in supplier.rates}
        self.by_rate = [(rate, net, cents(net * rate / 100)) for rate, net in nets.items() if net]
        self.net, self.tax = (sum((line[at] for line in self.by_rate), Decimal(0)) for at in (1, 2))
        self.font, self.leading = pymupdf.Font(supplier.font), supplier.size * 1.55
        self.writers: list[pymupdf.TextWriter] = []

    def labels(self) -> dict[str, Any]:
        supplier = self.supplier
        return {
            "document_type": "invoice",
            "invoice_number": self.number,
            "issue_date": self.date.isoformat(),
            "due_date": None if supplier.states_due == "never" else self.due.isoformat(),
            "currency": supplier.currency,
            "seller_name": supplier.name,
            "seller_vat_id": supplier.vat_id,
            "buyer_name": BUYER[0],
            "iban": supplier.iban,
            "net_total": str(self.net),
            "tax_total": str(self.tax),
            "gross_total": str(self.net + self.tax),
            "line_items": [{key: str(row[key]) for key in supplier.columns if row[key]} for row in self.rows],
        }

    def file(self) -> bytes:
        self._new_page()
        self._closing(self._table(self._head()))
        with pymupdf.open() as document:
            for writer in self.writers:
                writer.write_text(document.new_page())
            if self.supplier.is_scanned:
                return _scan(document, self.random)
            document.subset_fonts()
            return bytes(document.tobytes(garbage=3, deflate=True, no_new_id=True))

    def _row(self) -> dict[str, Any]:
        random, wording = self.random, WORDING[self.supplier.language]
        quantity, price = random.choice([1, 1, 2, 3, 5, 12, 40]), Decimal(random.randrange(45, 24000)).scaleb(-2)
        discount = random.choice([0, 0, 5, 10]) if "discount" in self.supplier.columns else 0
        lines = [random.choice(wording["goods"].split("|"))]
        if self.supplier.wraps and random.random() < 0.4:
            lines.append(random.choice(wording["more"].split("|")))
        return {
            "article_number": f"{random.randrange(10, 99)}-{random.randrange(1000, 9999)}",
            "lines": lines,
            "description": " ".join(lines),
            "quantity": quantity,
            "unit": random.choice(wording["units"].split("|")),
            "unit_price": price,
            "discount": discount,
            "tax_rate": random.choice(self.supplier.rates),
            "amount": cents(quantity * price * (100 - discount) / 100),
        }

    def _put(self, x: float, y: float, text: str, *, ends_there: bool = False, scale: float = 1) -> None:
        size = self.supplier.size * scale * (0.85 if self.supplier.font == "cour" else 1)
        start = x - self.font.text_length(text, size) if ends_there else x
        self.writers[-1].append((start, y), text, font=self.font, fontsize=size)

    def _money(self, amount: Decimal) -> str:
        text = f"{amount:,.2f}"
        marks = {"en": ",.", "fr": " ,", "pl": " ,", "fi": " ,"}.get(self.supplier.language, ".,")
        return text.translate(str.maketrans(",.", marks))

    def _day(self, date: datetime.date) -> str:
        return date.strftime(self.supplier.date_form)

    def _new_page(self) -> None:
        supplier = self.supplier
        self.writers.append(pymupdf.TextWriter(pymupdf.paper_rect("a4")))
        if supplier.is_name_at_the_foot:
            self._put(RIGHT, 60, supplier.name.split()[0].upper(), ends_there=True, scale=2.4)
        else:
            self._put(LEFT, 60, supplier.name, scale=1.7)
            self._put(LEFT, 76, self.words["streets"])
        self._put(LEFT, FOOT, f"{supplier.name} · {self.words['streets']}", scale=0.9)
        self._put(LEFT, FOOT + 11, f"{self.words['vat_id']} {supplier.vat_id}", scale=0.9)
        self._put(RIGHT, FOOT, f"{self.words['page']} {len(self.writers)}", ends_there=True, scale=0.9)
        if supplier.iban:
            groups = " ".join(supplier.iban[at : at + 4] for at in range(0, len(supplier.iban), 4))
            self._put(260, FOOT + 11, f"IBAN {groups}", scale=0.9)

    def _head(self) -> float:
        """Print the address and the numbers, some of which come and go. Return where the table begins."""
        supplier, words, random = self.supplier, self.words, self.random
        address = [*BUYER, BUYER_VAT_ID] if supplier.language != "de" else BUYER
        for at, line in enumerate(address):
            self._put(LEFT, 135 + at * self.leading, line)
        pairs = [(words["customer"], supplier.customer_number)]
        if random.random() < 0.6:
            pairs.append((words["order"], f"45{random.randrange(10**5, 10**6)}"))
        pairs += [(words["number"], self.number), (words["date"], self._day(self.date))]
        pairs.append((words["delivered"], self._day(self.date - datetime.timedelta(random.randrange(6)))))
        if supplier.states_due == "date":
            pairs.append((words["due"], self._day(self.due)))
        self._put(LEFT, 235, words["title"], scale=1.8)
        for at, (caption, value) in enumerate(pairs):
            if supplier.head == "beside":
                self._put(350, 135 + at * self.leading, caption)
                self._put(RIGHT, 135 + at * self.leading, value, ends_there=True)
            elif supplier.head == "over":
                self._put(LEFT + at * 86, 260, caption, scale=0.85)
                self._put(LEFT + at * 86, 260 + self.leading, value)
            else:
                self._put(LEFT + at % 3 * 170, 260 + at // 3 * self.leading, f"{caption}: {value}")
        return 310

    def _line(self, y: float, texts: dict[str, str]) -> None:
        columns, x = self.supplier.columns, float(LEFT)
        for column in columns:
            width = WIDTHS.get(column) or RIGHT - LEFT - sum(WIDTHS.get(other, 0) for other in columns)
            if text := texts.get(column):
                is_left = column in FLUSH_LEFT
                self._put(x + 10 * (column == "unit") if is_left else x + width, y, text, ends_there=not is_left)
            x += width

    def _table(self, y: float) -> float:
        headings, carried = dict(zip(COLUMNS, self.words["columns"].split(","), strict=True)), Decimal(0)
        self._line(y, headings)
        y += 1.5 * self.leading
        for row in self.rows:
            if y > LAST_ROW:
                carry = {"description": self.words["carried"], "amount": self._money(carried)}
                self._line(y + 5, carry)
                self._new_page()
                self._line(120, headings)
                self._line(120 + 1.5 * self.leading, carry)
                y = 120 + 3 * self.leading
            texts = {key: str(row[key]) for key in ("article_number", "quantity", "unit")}
            texts |= {key: self._money(row[key]) for key in ("unit_price", "amount")}
            texts |= {key: f"{row[key]}%" for key in ("discount", "tax_rate") if row[key]}
            for at, line in enumerate(row["lines"]):
                self._line(y, ({} if at else texts) | {"description": line})
                y += self.leading
            carried += row["amount"]
        return y + self.leading

    def _closing(self, y: float) -> None:
        supplier, words, money = self.supplier, self.words, self._money
        if y > LAST_ROW - 5 * self.leading:
            self._new_page()
            y = 130
        gross = f"{money(self.net + self.tax)} {supplier.currency}"
        lines: list[tuple[str, ...]]
        if supplier.totals == "row":
            lines = [(words["net"], f"{words['tax']} {supplier.rates[0]}%", words["gross"])]
            lines.append((money(self.net), money(self.tax), gross))
        elif supplier.totals == "summary":
            lines = [("%", words["net"], words["tax"])]
            lines += [(f"{rate}%", money(net), money(tax)) for rate, net, tax in self.by_rate]
            lines.append((words["gross"], "", gross))
        else:
            lines = [(words["net"], money(self.net))]
            lines += [(f"{words['tax']} {rate}%", money(tax)) for rate, _, tax in self.by_rate]
            lines.append((words["gross"], gross))
        for texts in lines:
            for at, text in enumerate(reversed(texts)):
                self._put(RIGHT - 115 * at, y, text, ends_there=True)
            y += self.leading
        if supplier.states_due == "terms":
            self._put(LEFT, y + self.leading, words["terms"].format(supplier.days))


def _scan(document: pymupdf.Document, random: Random) -> bytes:
    """Return the pages as an office scanner leaves them: askew, shifted, soft, grainy, punched and compressed."""
    images = []
    for page in document:
        image = page.get_pixmap(dpi=SCAN_DPI).pil_image().convert("L")
        for y in (0.36, 0.63):
            ImageDraw.Draw(image).circle((image.width * 0.045, image.height * y), SCAN_DPI / 9, fill=40)
        shift = random.randint(-25, 25), random.randint(-30, 30)
        image = image.rotate(random.uniform(-1.2, 1.2), Image.Resampling.BICUBIC, translate=shift, fillcolor=255)
        pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 1.0))), dtype=np.float32)
        grain = np.random.default_rng(random.getrandbits(32)).normal(0, random.uniform(4, 11), pixels.shape)
        faded = random.uniform(20, 75) + pixels * random.uniform(0.62, 0.72) + grain
        images.append(Image.fromarray(faded.clip(0, 255).astype(np.uint8)))
    file, undated = io.BytesIO(), {"creationDate": None, "modDate": None}
    images[0].save(file, "PDF", save_all=True, append_images=images[1:], resolution=SCAN_DPI, quality=45, **undated)
    return file.getvalue()
