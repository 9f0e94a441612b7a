import os
from argparse import ArgumentParser
from collections import Counter
from itertools import count
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError
from django.core.validators import slug_re

from booking.handovers import making, plans
from booking.handovers.package import Package, Unpackable, notes_on, policy_for_extf
from booking.handovers.statement import HandoverStatement
from booking.models import Handover, Omission
from booking.rules.actions import Refused
from documents.management.arguments import collection_named
from documents.models import Collection
from documents.models.filings import INBOX
from documents.status import Status
from exports import delimited
from exports.management.commands.export import write_whole
from runtime import commands


class Command(commands.Command):
    help = "Freeze the vouchers and amendments that a destination has not had yet, and write them as a ZIP."

    def add_arguments(self, parser: ArgumentParser) -> None:
        formats = get_args(Package.model_fields["format"].annotation)
        parser.add_argument("folder", nargs="?", type=Path, default=Path(), metavar="FOLDER", help="default: this one")
        parser.add_argument("--collection", default=INBOX, help="default: %(default)s")
        parser.add_argument("--destination", default=plans.DEFAULT_DESTINATION, help="default: %(default)s")
        parser.add_argument("--format", choices=formats, default="xlsx", help="default: %(default)s")
        parser.add_argument("--dialect", choices=delimited.DIALECTS, default="plain", help="of CSV, as in export")
        parser.add_argument("--again", type=int, metavar="NUMBER", help="write an earlier one, and make none")
        parser.add_argument("--list", action="store_true", help="list those made and what waits, and make none")

    def handle(self, *args: Any, **options: Any) -> None:
        collection, destination = collection_named(options["collection"]), options["destination"]
        destination = plans.destination_named(collection, destination)
        if not slug_re.match(destination) or len(destination) > 50:
            raise CommandError("Name the destination with up to 50 letters, digits and hyphens.")
        if options["list"]:
            self._list(collection, destination)
            return
        if options["format"] == "extf":
            _check_extf(collection)
        _make_folder(options["folder"])
        if options["again"] is not None:
            if not (earlier := collection.handovers.filter(destination=destination, number=options["again"]).first()):
                raise CommandError("There is no such hand-over. --list shows those that there are.")
            self._write(earlier, Package.model_validate(options), options["folder"])
        elif made := _hand_over(collection, destination):
            self._write(made, Package.model_validate(options), options["folder"])
        else:
            self._say("There is nothing new to hand over.")
            self._tell_of_barred(plans.HandoverPlan(collection, destination).omissions)

    def _write(self, handover: Handover, package: Package, folder: Path) -> None:
        statement, file = HandoverStatement(handover), _unused(folder / package.file_name(handover))
        try:
            write_whole(file, package.chunks(handover))
        except (CommandError, Unpackable) as error:
            raise CommandError(f"{error} The hand-over stands: write it with --again {handover.number}.") from None
        self.stdout.write(str(file))
        self._say(f"New vouchers: {len(statement.new)}. Amendments: {len(statement.amending)}.")
        for total in statement.totals:
            self._say(f"Total: {total['total_with_amendments']:f} {total['currency'] or '(no currency)'}")
        if statement.left_out:
            unsettled = sum(each.status not in (Status.ACCEPTED, Omission.BARRED) for each in statement.omissions)
            self._say(f"Left out, as still being read, in review, failed or refused: {unsettled}.")
            self._say(f"Left out, as of no known type: {statement.without_schema}.")
        self._tell_of_barred(statement.omissions)
        for note in notes_on(statement) if package.format in ("datev", "extf") else []:
            self._say(note)
        if statement.erased or statement.withheld:
            self._say(f"Missing, as erased or lost in a restore: {statement.erased}. Withheld: {statement.withheld}.")
        if statement.amending and package.format == "datev":
            self._say(f"A DATEV package holds no amendments. Send them too: --again {handover.number} --format xlsx")

    def _list(self, collection: Collection, destination: str) -> None:
        for made in collection.handovers.filter(destination=destination).order_by("number"):
            self.stdout.write(f"{made.number}\t{made.created_at:%Y-%m-%d}\t{made.size}")
        plan = plans.HandoverPlan(collection, destination)
        self._say(f"Waiting: {len(plan.new) + plan.postponed} new vouchers, {len(plan.amendments)} amendments.")
        self._tell_of_barred(plan.omissions)

    def _tell_of_barred(self, omissions: list[Omission]) -> None:
        for reason, number in Counter(each.reason for each in omissions if each.status == Omission.BARRED).items():
            self._say(f"Left out, because {reason}: {number}.")

    def _say(self, text: str) -> None:
        self.stderr.write(text, style_func=str)


def _check_extf(collection: Collection) -> None:
    """Fail before anything is frozen, since vouchers that leave without a chart get no bookings."""
    try:
        policy_for_extf(collection.pk)
    except Unpackable as error:
        raise CommandError(f"{error} Nothing was handed over.") from None


def _hand_over(collection: Collection, destination: str) -> Handover | None:
    try:
        return making.hand_over(collection, destination)
    except Refused as refusal:
        raise CommandError(str(refusal)) from None


def _unused(file: Path) -> Path:
    """Return this path, or a numbered one beside it. A package that is there may not have been imported yet."""
    copies = (file.with_stem(f"{file.stem}-copy-{number}") for number in count(1))
    return next(copy for copy in copies if not os.path.lexists(copy)) if os.path.lexists(file) else file


def _make_folder(folder: Path) -> None:
    if not folder.is_dir() and (folder.exists() or folder.suffix.lower() == ".zip"):
        raise CommandError(f"{folder} is no folder. The ZIP is named after the hand-over.")
    try:
        folder.mkdir(mode=0o700, exist_ok=True)  # Not its parents: a share that is not mounted must be an error.
    except OSError as error:
        raise CommandError(f"{folder} cannot be made: {error.strerror}.") from None
