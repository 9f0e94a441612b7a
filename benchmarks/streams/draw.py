"""Writes a labelled stream: `python -m benchmarks.streams.draw FOLDER`. The suppliers' invoices come month by month."""

import argparse
import json
from pathlib import Path
from random import Random

from benchmarks.streams.invoices import DrawnInvoice
from benchmarks.streams.suppliers import invent
from prompts.catalog import BUILT_IN, load_schema


def write(folder: Path, suppliers: int, invoices: int, seed: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    habits = [invent(index, Random(f"{seed} {index}")) for index in range(suppliers)]
    columns = load_schema(BUILT_IN / "invoice").fields["line_items"].columns
    with (folder / "truth.jsonl").open("w", encoding="utf-8") as truth:
        for serial in range(invoices):
            for supplier in habits:
                name = f"{supplier.group}-{serial + 1}{'-scan' * supplier.is_scanned}.pdf"
                invoice = DrawnInvoice(supplier, serial, Random(f"{seed} {name}"))
                (folder / name).write_bytes(invoice.file())
                labels = invoice.labels()
                labels["line_items"] = [
                    {key: row[key] for key in row if key in columns} for row in labels["line_items"]
                ]
                line = {"file": name, "schema": "invoice", "group": supplier.group, "fields": labels}
                print(json.dumps(line, ensure_ascii=False), file=truth)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--suppliers", type=int, default=36)
    parser.add_argument("--invoices", type=int, default=6)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    write(options.folder, options.suppliers, options.invoices, options.seed)
