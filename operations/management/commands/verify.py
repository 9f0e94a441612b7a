from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from documents.models import Document
from documents.storage import files, integrity
from runtime import commands


class Command(commands.Command):
    help = "Compare the rows with the stored files and their hashes, and print each finding. Exit 1 if one remains."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--quick", action="store_true", help="compare names only, without reading the files")
        parser.add_argument("--remove-orphans", action="store_true", help="delete drafts and files without a document")
        parser.add_argument("--yes", action="store_true", help="do not ask")
        parser.add_argument(
            "--put-back", nargs="+", type=Path, default=[], metavar="FILE", help="first store these originals anew"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            self._verify(options)
        except files.Unavailable as error:
            raise CommandError(f"The check stopped, because {error.message}. See `docpipe doctor`.") from None

    def _verify(self, options: dict[str, Any]) -> None:
        for path in options["put_back"]:
            _put_back(path)
        found = []
        for finding in integrity.findings(hashes=not options["quick"]):
            print(finding, flush=True)
            found.append(finding)
        litter, documents = {finding.sha256 for finding in found if finding.is_litter}, Document.objects.count()
        if litter and options["remove_orphans"]:
            question = f"The database has {documents} documents. Delete what {len(litter)} other hashes have stored?"
            commands.confirm(question, already=options["yes"])
            for sha256 in litter:
                integrity.remove_litter(sha256)
            print(f"Removed the orphans and drafts of {len(litter)} hashes.")
            found = [finding for finding in found if not finding.is_litter]
        if found:
            fixes = dict.fromkeys(map(_fix, found))
            raise CommandError(" ".join([f"Findings: {len(found)}.", *fixes]))
        print(f"Rows and files agree. Documents: {documents}.")


def _put_back(path: Path) -> None:
    try:
        with path.open("rb") as content:
            sha256 = integrity.put_back(content)
    except OSError as error:
        raise CommandError(f"{path} was not put back: {error.strerror}.") from None
    if not sha256:
        raise CommandError(f"{path} is not the original of any document.")
    print(f"Put back the original of {sha256}.")


def _fix(finding: integrity.Discrepancy) -> str:
    if finding.is_litter:
        return "If this is the right database, --remove-orphans deletes the files that have no document."
    if finding.name == files.ORIGINAL:
        return "Take lost originals from a backup or their sender, and name them after --put-back."
    return "Reading a document again, with `docpipe reprocess`, makes its rendition anew."
