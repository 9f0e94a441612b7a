"""Prints results for people at a terminal. A document's text is never read as markup or as a control sequence."""

import os
import re
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from extraction.records.results import Json

COLOURS = {"accepted": "green", "review": "yellow", "refused": "red", "failed": "red", "processing": "blue"}
COLOURS["split"] = "blue"
MOST_SUMMARY_FIELDS = 6
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def output() -> Console:
    """Return a console for stdout. For a pipe or a file it is wide, since 80 columns would break an IBAN in two."""
    console = Console()
    return console if console.is_terminal or "COLUMNS" in os.environ else Console(width=200)


def plain(text: object, style: str = "") -> Text:
    return Text(_CONTROL.sub("\ufffd", "" if text is None else str(text)), style)


def print_document(console: Console, result: Json) -> None:
    console.print(_name(result, "bold"), _status(result))
    for reason in result["reasons"]:
        console.print(plain(reason["text"], COLOURS[result["status"]]))
    facts = {name: result[name] for name in ("sha256", "schema", "pages", "ocr_model", "extraction_model")}
    for name, fact in facts.items():
        if fact:
            console.print(plain(f"{name}: {fact}", "dim"), soft_wrap=True)
    if result["fields"]:
        table = new_table("field", "value", "sure", "page", "as printed")
        for name, leaf in _leaves(result["fields"]):
            if leaf["value"] is not None or not leaf["accepted"]:
                sure = plain(f"{leaf['confidence']:.0%}", "green" if leaf["accepted"] else "yellow")
                table.add_row(name, _value(leaf), sure, plain(leaf["page"]), plain(leaf["quote"], "dim"))
        console.print(table)
    for name, rows in result["fields"].items():
        if isinstance(rows, list) and rows and not _is_leaf(rows[0]):
            table = new_table(name, *rows[0])
            for number, row in enumerate(rows, 1):
                table.add_row(str(number), *map(_value, row.values()))
            console.print(table)
    if result.get("markdown"):
        console.print(plain(result["markdown"]), soft_wrap=True)


def print_summary(console: Console, results: list[Json]) -> None:
    table = new_table("file", "hash", "status", "values, or what is wrong")
    for result in results:
        found = [leaf for _, leaf in _leaves(result["fields"]) if leaf["value"] is not None]
        totals = [leaf for name, leaf in _leaves(result["fields"]) if name.endswith("total") and leaf in found][-1:]
        shown = [*[leaf for leaf in found if leaf not in totals][:MOST_SUMMARY_FIELDS], *totals]
        lines = [Text(" · ").join(map(_value, shown))] if shown else []
        lines += [plain(result["reason"], "dim")] if result["reason"] else []
        status = Text("\n").join([_status(result), plain(result["schema"], "dim")][: 1 + bool(result["schema"])])
        table.add_row(_name(result), plain((result["sha256"] or "")[:8]), status, Text("\n").join(lines))
    console.print(table)
    statuses = [result["status"] for result in results]
    counts = ", ".join(f"{statuses.count(status)} {status}" for status in COLOURS if status in statuses)
    console.print(f"{counts}. A ? marks a doubtful value. For all of one document: docpipe show HASH", highlight=False)


def new_table(*headers: str) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for header in headers:
        table.add_column(header, overflow="fold", no_wrap=header in ("hash", "status", "sure", "page"))
    return table


def _name(result: Json, style: str = "") -> Text:
    return plain(" › ".join(filter(None, (result["file"], result.get("part")))), style)


def _status(result: Json) -> Text:
    return plain(result["status"], COLOURS[result["status"]])


def _value(leaf: Json) -> Text:
    text = "–" if leaf["value"] is None else leaf["value"]
    return plain(text) if leaf["accepted"] else plain(f"{text} ?", "yellow")


def _is_leaf(node: Json) -> bool:
    return isinstance(node.get("accepted"), bool)


def _leaves(fields: Json) -> Iterator[tuple[str, Json]]:
    """Yield each value with its field's name, except the cells of tables."""
    for name, node in fields.items():
        for item in node if isinstance(node, list) else [node]:
            if _is_leaf(item):
                yield name, item
