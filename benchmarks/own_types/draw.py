"""Writes a labelled stream of six types, with their schemas: `python -m benchmarks.own_types.draw FOLDER`."""

import argparse
import datetime
import json
import tomllib
from decimal import Decimal
from pathlib import Path
from random import Random
from typing import Any

import pymupdf
from faker import Faker

TYPES = tomllib.loads(Path(__file__).with_name("types.toml").read_text("utf-8"))
OTHER = TYPES.pop("other")["fields"]
DATE_FORMS = (["%d/%m/%Y", "%m/%d/%Y", "%d %B %Y", "%Y-%m-%d"], ["%d.%m.%Y", "%d.%m.%y"])
FAKERS = (Faker("en_GB"), Faker("de_DE"))
MARGIN, WIDTH, LINE = 55, 485, 15  # Points.


class Issuer:
    """One issuer's habits: its language, captions, order of fields and way of setting them."""

    def __init__(self, kind: dict[str, Any], language: int, random: Random) -> None:
        self.kind, self.language, self.fake = kind, language, FAKERS[language]
        self.fake.seed_instance(random.random())
        self.name, self.address = self.fake.company(), self.fake.address().replace("\n", ", ")
        self.title = random.choice(kind["titles"][language].split("|"))
        self.date_form, self.font = random.choice(DATE_FORMS[language]), random.choice(["helv", "tiro", "cour"])
        self.style, self.across = random.choice(["inline", "beside", "over"]), random.choice([1, 2, 2])
        self.specs = kind["fields"] | dict(random.sample(sorted(OTHER.items()), 3)) | kind.get("columns", {})
        self.captions = {name: random.choice(spec[2 + language].split("|")) for name, spec in self.specs.items()}
        self.codes = {name: random.choice(["######", "??-#####", "####/###", "?########"]) for name in self.specs}
        never = [name for name in kind.get("optional", []) if random.random() < 0.3]
        apart = [*never, *kind.get("columns", {})]
        self.head = [
            name for name, spec in self.specs.items() if spec[1] not in ("issuer", "sum") and name not in apart
        ]
        random.shuffle(self.head)

    def value(self, name: str, random: Random) -> Any:
        fake = self.fake
        return {
            "person": lambda: f"{fake.first_name()} {fake.last_name()}",
            "company": fake.company,
            "code": lambda: fake.bothify(self.codes[name]).upper(),
            "plate": lambda: fake.license_plate(),
            "date": lambda: datetime.date(2026, 1, 1) + datetime.timedelta(random.randrange(360)),
            "money": lambda: Decimal(random.randrange(500, 250_000)).scaleb(-2),
            "measure": lambda: Decimal(random.randrange(1, 9000)).scaleb(-1),
            "count": lambda: Decimal(random.randrange(20, 30_000)),
            "words": lambda: " ".join(fake.words(random.randint(1, 3))).capitalize(),
        }[self.specs[name][1]]()

    def printed(self, value: Any) -> str:
        if isinstance(value, Decimal):
            return f"{value:,}".translate(str.maketrans(",.", ".,") if self.language else {})
        return value.strftime(self.date_form) if isinstance(value, datetime.date) else value

    def document(self, random: Random) -> tuple[bytes, dict[str, Any]]:
        """Return a PDF and its labels."""
        pdf = pymupdf.open()
        page = pdf.new_page()

        def put(text: str, x: float, y: float, size: int = 9) -> None:
            page.insert_text((MARGIN + x, y), text, fontname=self.font, fontsize=size)

        put(self.name, 0, 60, 13)
        put(self.address, 0, 76, 8)
        put(self.title, 0, 125, 16)
        shown = [name for name in self.head if name not in self.kind.get("optional", []) or random.random() < 0.7]
        values, y = {name: self.value(name, random) for name in shown}, 160.0
        for at, name in enumerate(shown):
            x, text = at % self.across * WIDTH / 2, self.printed(values[name])
            y += (2.2 if self.style == "over" else 1) * LINE * (not x)
            put(self.captions[name] + f": {text}" * (self.style == "inline"), x, y)
            if self.style != "inline":
                put(text, *((x, y + 12) if self.style == "over" else (x + 118, y)))
        columns, y = self.kind.get("columns", {}), y + 3 * LINE
        rows = [
            {name: self.value(name, random) for name in columns} for _ in range(random.randint(2, 8) * bool(columns))
        ]
        for row in [self.captions, *rows]:
            y += LINE
            for at, name in enumerate(columns):
                put(self.printed(row[name]), at * 400 / (len(columns) - 1), y)
        for name, spec in self.kind["fields"].items():
            if spec[1] == "issuer":
                values[name] = self.name
            elif spec[1] == "sum":
                values[name] = sum(row["amount"] for row in rows)
                put(self.captions[name], 270, y + 2 * LINE)
                put(self.printed(values[name]), 400, y + 2 * LINE)
        put(f"{self.name}, {self.address}", 0, 800, 6)
        labels = {name: values.get(name) for name in self.kind["fields"]}
        return pdf.tobytes(), labels | ({"lines": rows} if rows else {})


def write_schema(folder: Path, kind: dict[str, Any]) -> None:
    """Write the schema with nothing but its names, kinds and one sentence."""

    def members(specs: dict[str, list[str]]) -> str:
        return "".join(f"    {name}: {spec[0]} | None = None\n" for name, spec in specs.items())

    source = "from pydantic import BaseModel\n\nfrom prompts.fields import Amount, Date, Identifier, Name, Number\n\n\n"
    source += f"class Line(BaseModel):\n{members(kind['columns'])}\n\n" if "columns" in kind else ""
    source += f'class Paper(BaseModel):\n    """{kind["description"]}"""\n\n{members(kind["fields"])}'
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "schema.py").write_text(source + "    lines: list[Line] = []\n" * ("columns" in kind), "utf-8")
    (folder / "prompt.md").write_text(kind["description"], "utf-8")


def write(folder: Path, issuers: int, documents: int, seed: int) -> None:
    for name, kind in TYPES.items():
        write_schema(folder / "schemas" / name, kind)
    habits = {
        (name, at): Issuer(TYPES[name], at % 2, Random(f"{seed} {name} {at}"))
        for at in range(issuers)
        for name in TYPES
    }
    with (folder / "truth.jsonl").open("w", encoding="utf-8") as truth:
        for serial in range(documents):
            for (name, at), issuer in habits.items():
                file = f"{name}-{at}-{serial}.pdf"
                content, labels = issuer.document(Random(f"{seed} {file}"))
                (folder / file).write_bytes(content)
                line = {"file": file, "schema": name, "group": f"{name}-{at}", "fields": labels}
                print(json.dumps(line, ensure_ascii=False, default=str), file=truth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--issuers", type=int, default=3, help="of each type")
    parser.add_argument("--documents", type=int, default=5, help="of each issuer")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write(options.folder, options.issuers, options.documents, options.seed)
