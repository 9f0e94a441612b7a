import datetime
import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError
from pydantic import ValidationError

from documents.management.arguments import collection_named
from documents.models import Filing
from exports import delimited, sheets
from exports.export import MEDIA_TYPES, Export
from extraction import schemas
from runtime import commands
from search.selection import LONGEST_QUERY, NO_SCHEMA, StatusName


class Command(commands.Command):
    help = "Write the accepted documents, or any selection, as CSV, XLSX or JSON lines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help="default: standard output")
        parser.add_argument("--format", choices=MEDIA_TYPES, help="default: by FILE's ending, else csv")
        parser.add_argument("--dialect", choices=delimited.DIALECTS, help="CSV for programs (default) or a spreadsheet")
        parser.add_argument("--table", help="in CSV, a list such as invoice_line_items in place of the documents")
        parser.add_argument("--status", choices=[*get_args(StatusName), "all"], help="default: accepted")
        parser.add_argument("--collection", help="those in this collection")
        parser.add_argument("--schema", choices=[*sorted(schemas.names()), NO_SCHEMA], help="those of this schema")
        parser.add_argument("--search", dest="q", metavar="WORDS", help="those that hold these words")
        parser.add_argument("--supplier", metavar="NAME", help="those whose issuer's name or VAT id holds this")
        for end in ("from", "to"):
            parser.add_argument(f"--amount-{end}", metavar="119.00", help="by the total on the document")
        days = {"dated": "by the date on the document", "arrived": "by the day of arrival"}
        for name, meaning in days.items():
            for end in ("from", "to"):
                parser.add_argument(f"--{name}-{end}", type=day, metavar="YYYY-MM-DD", help=meaning)

    def handle(self, *args: Any, **options: Any) -> None:
        file = None if options["file"] == Path("-") else options["file"]
        ending = file.suffix.lower().lstrip(".") if file else ""
        if ending and not options["format"] and ending not in MEDIA_TYPES:
            raise CommandError(f"End the file's name in .{', .'.join(MEDIA_TYPES)}, or give --format.")
        options["format"] = options["format"] or ending
        if options["collection"]:
            collection_named(options["collection"])
        if options["format"] == "xlsx" and not file and sys.stdout.isatty():
            raise CommandError("Name a file for the workbook.")
        try:
            export = Export.model_validate({name: value for name, value in options.items() if value})
            chunks = export.chunks(Filing.objects.in_use())
        except ValidationError:
            limits = f"A search has up to {LONGEST_QUERY} letters, and a name up to 100."
            raise CommandError(f"{limits} Write an amount as 119.00.") from None
        except sheets.NoSuchTable as error:
            raise CommandError(str(error)) from None
        if file:
            write_whole(file, chunks)
        else:
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.flush()
        if left_out := export.left_out(Filing.objects.in_use()):
            self.stderr.write(f"Left out {left_out} not accepted yet. --status all takes them too.", style_func=str)


def day(text: str) -> datetime.date:
    return datetime.date.fromisoformat(text)


def write_whole(file: Path, chunks: Iterable[bytes]) -> None:
    """Write the file whole or not at all, so that a program that watches for it never imports half of it."""
    is_regular = file.is_file() or not file.exists()
    target = file.resolve() if is_regular else file
    draft = target.with_name(f".{target.name}.{os.getpid()}") if is_regular else file
    try:
        with draft.open("wb") as output:
            if is_regular and target.exists():
                draft.chmod(target.stat().st_mode)
            output.writelines(chunks)
        if is_regular:
            draft.replace(target)
    except OSError as error:
        raise CommandError(f"{file} cannot be written: {error.strerror}.") from None
    finally:
        if is_regular:
            draft.unlink(missing_ok=True)
