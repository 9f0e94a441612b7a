"""Measures how tables of unshipped types are learned: `python -m benchmarks.tables [SEED]`.

Each issuer has its own columns, notation and habits. Its first two documents are corrected, and the next four are
scored. The words are set directly, so no OCR is run: a third of the issuers only have a scan's shift and jitter.
"""

import datetime
import sys
import tempfile
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from random import Random

from documents.appliances.results import PageReading, Word
from extraction.acceptance.confidence import DEFAULT_TOLERANCE, TOLERANCES
from extraction.builtin.tables import read_rows
from extraction.builtin.tables.knowledge import TableKnowledge
from extraction.builtin.tables.learning import learn_table
from extraction.findings import Finding
from extraction.labels import same_value
from extraction.parsing import conventions_of
from prompts.catalog import Schema, load_schema

ISSUERS, EXAMPLES, DOCUMENTS = 15, 2, 6
TYPES = {
    "ledger": {"day": "Date", "text": "str", "change": "Amount"},
    "account": {"day": "Date", "text": "str", "debit": "Amount", "credit": "Amount", "balance": "Amount"},
    "packing": {"code": "Identifier", "text": "str", "count": "Number"},
    "hours": {"day": "Date", "person": "Name", "text": "str", "count": "Number"},
    "roster": {"person": "Name", "code": "Identifier", "day": "Date"},
    "meters": {"code": "Identifier", "old": "Number", "new": "Number", "count": "Number"},
}
THINGS = "Steel bolt,Pump seal kit,Monthly rent,Cable tray 200 mm,Transfer,Service visit,Oil 20 l,Card fee,Valve DN 50"
TAILS = ",,,for the north hall as agreed by phone,ref 20931 second part of the order,Müller and Sons Trading Company"
PEOPLE = "Anna Berg,Tomas Novak,Li Wei,Maria de la Cruz,Jon Ek,Fatima El Amrani"
CAPTIONS = "Kolom,Rubrik,Angabe,Posten,Feld,Marke,Notiz,Stand,Folge,Größe,Ziffer,Eintrag"
LETTER, LINE, FOOT = 0.0072, 0.0135, 0.86

Row = dict[str, str]


@dataclass
class Issuer:
    kind: str
    dice: Random
    printed: list[str] = field(init=False)

    def __post_init__(self) -> None:
        pick = self.dice.choice
        self.has_commas, self.is_scanned, self.repeats_header = pick([0, 1]), pick([0, 0, 1]), pick([0, 1, 1])
        self.dates = pick(["%d.%m.", "%d.%m.%Y", "%d %b", "%m/%d", "%Y-%m-%d", "%b %d", "%d/%m/%y"])
        self.signs = pick(["minus", "trailing", "S H", "DR CR", "columns", "columns", "apart"])
        self.anchor, self.padding = pick(["top", "top", "top", "middle", "foot"]), pick([0.004, 0.007, 0])
        self.padding = self.padding or 0.006 * (self.anchor == "middle")
        self.dates_once, self.has_sum, self.right_aligned = pick([0, 0, 0, 1]), pick([0, 1]), pick([0, 1, 1, 1])
        self.printed = list(TYPES[self.kind])
        if self.kind == "ledger":
            self.printed[2:] = {"columns": ["debit", "credit"], "apart": ["side", "change"]}.get(self.signs, ["change"])
            self.printed += pick([[], ["balance"]])
            self.printed[1:1] = pick([[], ["value day"]])
        elif self.kind != "account":
            self.printed += pick([[], ["note"]]) + (["ordered"] if self.kind == "packing" else [])
            self.dice.shuffle(self.printed)
            self.printed[:0] = pick([[], ["number"]])
        self.captions = dict(zip(self.printed, self.dice.sample(CAPTIONS.split(","), len(self.printed)), strict=True))

    def figure(self, value: Decimal) -> str:
        text = f"{abs(value):,}"
        return text.translate(str.maketrans(",.", ".,")) if self.has_commas else text

    def signed(self, value: Decimal) -> str:
        if self.signs in ("S H", "DR CR"):
            return f"{self.figure(value)} {self.signs.split()[value >= 0]}"
        minus = "-" * (value < 0)
        return self.figure(value) + minus if self.signs == "trailing" else minus + self.figure(value)


class DrawnDocument:
    def __init__(self, issuer: Issuer, dice: Random) -> None:
        self.issuer, self.dice, self.pages = issuer, dice, list[list[Word]]()
        self.day = datetime.date(2026, dice.choice([3, 7, 12, 12]), dice.randint(1, 28))
        self.opening = self.balance = Decimal(dice.randint(-200_000, 3_000_000)) / 100
        self.rows = [self._row(number) for number in range(1, dice.choice([3, 4, 6, 9, 14, 48]))]
        self.shift, self.has_balance = (
            dice.uniform(-0.02, 0.02) * issuer.is_scanned,
            issuer.kind in ("ledger", "account"),
        )
        widths = {"text": 0.24, "person": 0.15, "number": 0.035, "side": 0.05}
        self.spans, left = {}, 0.05
        for name in issuer.printed:
            self.spans[name] = (left, left + widths.get(name, 0.095) + dice.uniform(0, 0.008))
            left = self.spans[name][1] + 0.014
        self._draw()

    def readings(self) -> list[PageReading]:
        return [
            PageReading(status="ok", source="ocr" if self.issuer.is_scanned else "text_layer", words=w)
            for w in self.pages
        ]

    def labels(self) -> list[Row]:
        return [{name: labels[name] for name in TYPES[self.issuer.kind] if name in labels} for labels, _ in self.rows]

    def _row(self, number: int) -> tuple[Row, Row]:
        dice, issuer, before = self.dice, self.issuer, self.day
        self.day += datetime.timedelta(dice.choice([0, 0, 1, 3]))
        change, count = (
            Decimal(dice.randint(100, 400_000) * dice.choice([-1, -1, 1])) / 100,
            dice.choice([2, 8, 40, 1500]),
        )
        change, old = change.quantize(Decimal("0.01")), dice.randint(100, 90_000)
        self.balance = (self.balance + change).quantize(Decimal("0.01"))
        words = {
            "text": f"{dice.choice(THINGS.split(','))} {dice.choice(TAILS.split(','))}".strip(),
            "person": dice.choice(PEOPLE.split(",")),
            "code": f"{dice.choice(['A', 'KX-', '70'])}{dice.randint(100, 99_999)}",
        }
        numbers = {"count": count, "old": old, "new": old + count, "debit" if change < 0 else "credit": abs(change)}
        labels = words | {name: str(value) for name, value in numbers.items()}
        labels |= {"day": str(self.day), "change": str(change), "balance": str(self.balance)}
        shown = words | {name: issuer.figure(Decimal(value)) for name, value in numbers.items()}
        shown |= {
            "day": "" if issuer.dates_once and number > 1 and self.day == before else self.day.strftime(issuer.dates),
            "value day": (self.day + datetime.timedelta(dice.choice([0, 0, 1]))).strftime(issuer.dates),
            "change": issuer.figure(change) if issuer.signs == "apart" else issuer.signed(change),
            "side": "Af" if change < 0 else "Bij",
            "balance": issuer.signed(self.balance),
            "ordered": issuer.figure(Decimal(count + dice.choice([0, 0, 5]))),
            "note": dice.choice(["", "", "urgent", "see annex"]),
            "number": str(number),
        }
        return labels, shown

    def _draw(self) -> None:
        issuer, y = self.issuer, self._new_page(has_header=True)
        total = issuer.printed[-1]
        if self.has_balance:
            y = self._line(y, {"text": "Voriger Stand", total: issuer.signed(self.opening.quantize(Decimal("0.01")))})
        for _, shown in self.rows:
            if y > FOOT:
                self._write("Seite 1 - Nordwerk AG, Hafenweg 12, 20457 Hamburg", 0.05, 0.95)
                y = self._new_page(has_header=bool(issuer.repeats_header))
            y = self._line(y, shown)
        if self.has_balance:
            y = self._line(y, {"text": "Jetziger Stand", total: issuer.signed(self.balance)})
        elif issuer.has_sum and "count" in self.spans:
            counted = sum(Decimal(labels["count"]) for labels, _ in self.rows)
            first = next(name for name in issuer.printed if name not in ("count", "number"))
            y = self._line(y, {first: "Insgesamt", "count": issuer.figure(counted)})
        self._write(
            self.dice.choice(["Please check this within 14 days of receipt.", "3 parcels, 41 kg"]), 0.05, y + LINE
        )

    def _new_page(self, *, has_header: bool) -> float:
        self.pages.append([])
        self._write("Nordwerk AG", 0.05, 0.05)
        self._write(f"Datum {self.day:%d %B %Y}", 0.6, 0.08)
        self._write(f"Nummer {self.dice.randint(1000, 9999)}", 0.6, 0.095)
        return self._line(0.2, self.issuer.captions) + 0.004 if has_header else 0.16

    def _line(self, y: float, shown: Row) -> float:
        wrapped = textwrap.wrap(shown.get("text", ""), 32) if "text" in self.spans else []
        extra = max(len(wrapped) - 1, 0) * LINE
        for at, text in enumerate(wrapped):
            self._write(text, self.spans["text"][0], y + at * LINE)
        for name, (left, right) in self.spans.items():
            if name != "text" and (text := shown.get(name)):
                is_figure = name not in ("day", "value day", "person", "code", "note", "side", "number")
                x = right - len(text) * LETTER if is_figure and self.issuer.right_aligned else left
                self._write(text, x, y + extra * {"top": 0, "middle": 0.5, "foot": 1}[self.issuer.anchor])
        return y + extra + LINE + self.issuer.padding

    def _write(self, text: str, x: float, y: float) -> None:
        for word in text.split():
            across, down = (self.dice.uniform(-0.0008, 0.0008) * self.issuer.is_scanned for _ in range(2))
            left, top = x + self.shift + across, y + down
            confidence = 0.995 if self.issuer.is_scanned else None
            self.pages[-1].append(Word(word, (left, top, left + len(word) * LETTER, top + 0.011), confidence))
            x += (len(word) + 0.6) * LETTER


def schema_of(kind: str, folder: Path) -> Schema:
    columns = "".join(f"    {name}: {kind_name} | None = None\n" for name, kind_name in TYPES[kind].items())
    (folder / kind).mkdir()
    (folder / kind / "prompt.md").write_text("A table.")
    (folder / kind / "schema.py").write_text(
        "from pydantic import BaseModel\nfrom prompts.fields import *\n"
        f"class Line(BaseModel):\n{columns}class {kind.title()}(BaseModel):\n    lines: list[Line] = []\n"
    )
    return load_schema(folder / kind)


def scores(schema: Schema, issuer: Issuer, name: str) -> Iterator[Counter[str]]:
    spec, taught = schema.fields["lines"], list[TableKnowledge]()
    for serial in range(DOCUMENTS):
        document = DrawnDocument(issuer, Random(f"{name} {serial}"))
        pages, labels = document.readings(), document.labels()
        if serial < EXAMPLES:
            cells = [
                Finding(field="lines", row=n, column=c, value=v) for n, row in enumerate(labels) for c, v in row.items()
            ]
            taught[:0] = filter(None, [learn_table(spec, schema, pages, conventions_of(pages), cells)])
            continue
        cells, rows = (
            read_rows(spec, schema, pages, conventions_of(pages), {}, taught),
            defaultdict[int | None, Row](dict),
        )
        for cell in cells:
            rows[cell.row][cell.column] = cell.value or ""
        left = list(rows.values())
        for label in labels:
            same = (
                row
                for row in left
                if all(same_value(c.kind, row.get(n), label.get(n)) for n, c in spec.columns.items())
            )
            if found := next(same, None):
                left.remove(found)
        limits = [1 - TOLERANCES.get(spec.columns[cell.column].kind, DEFAULT_TOLERANCE) for cell in cells]
        is_accepted = bool(cells) and all(
            not c.doubt and c.signals["probability"] >= p for c, p in zip(cells, limits, strict=True)
        )
        is_right = not left and len(rows) == len(labels)
        yield Counter(
            tables=1,
            accepted=is_accepted,
            wrong=is_accepted and not is_right,
            hits=len(rows) - len(left),
            rows=len(rows) + len(labels),
        )


def main(seed: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        for kind in TYPES:
            schema, names = schema_of(kind, Path(folder)), (f"{seed} {kind} {index}" for index in range(ISSUERS))
            sums = sum(
                (one for name in names for one in scores(schema, Issuer(kind, Random(name)), name)), Counter[str]()
            )
            print(f"{kind}: row F1 {2 * sums['hits'] / sums['rows']:.3f},", end=" ")
            print(f"{sums['accepted']:d} of {sums['tables']} tables accepted, {sums['wrong']:d} of them wrong")


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "0")
