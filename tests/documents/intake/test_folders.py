import os
import time

import pytest

from documents.intake.folders import Watch
from documents.intake.sources import WatchFolder
from documents.models import Arrival, Collection, Document
from tests.packing import locked, mail_of, zip_of
from tests.support import scan_of, sha256, text_pdf, work

LETTER = text_pdf("A letter about apples")
TWO_PAGES = text_pdf("A letter", "about apples")


@pytest.fixture
def folder(inbox, home):
    (home / "inbox").mkdir()
    return home / "inbox"


def watching(folder, **options):
    return Watch(WatchFolder(path=folder, quiet_seconds=0.001, **options))


def rounds(watch, *, working=True):
    for _ in range(3):
        watch.look()
        time.sleep(0.002)
        if working:
            work()


def left_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir())


@pytest.mark.parametrize(
    "content",
    [
        TWO_PAGES,
        scan_of(LETTER, "JPEG", dpi=40),
        scan_of(TWO_PAGES, "TIFF", dpi=40),
        zip_of({"a": LETTER}),
        mail_of(attachments={"a": LETTER}).as_bytes(),
    ],
    ids=["pdf", "jpeg", "tiff", "zip", "mail"],
)
def test_a_file_copied_in_ten_slow_pieces_is_read_once_and_whole(folder, content):
    watch, step = watching(folder), len(content) // 10 + 1
    for start in range(0, len(content), step):
        assert not Arrival.objects.exists()
        with (folder / "scan").open("ab") as file:
            file.write(content[start : start + step])
        rounds(watch, working=False)  # Each pause is longer than the quiet time.
    assert Arrival.objects.get().sha256 == sha256(content)


def test_a_file_is_left_alone_while_it_changes_even_if_it_opens(folder):
    (folder / "scan.pdf").write_bytes(LETTER)
    rounds(Watch(WatchFolder(path=folder, quiet_seconds=1000)))
    assert not Arrival.objects.exists()


def test_subfolders_are_collections_and_what_was_read_leaves_the_folder(folder):
    Collection.objects.create(name="legal")
    for name in ("a.pdf", "Legal/2026/b.pdf", "legal/c.pdf.part", ".hidden/d.pdf", "Thumbs.db"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(LETTER)
    rounds(watching(folder))
    arrivals = Arrival.objects.values_list("file_name", "collection__name", "channel", "source")
    assert set(arrivals) == {("a.pdf", "inbox", "folder", None), ("Legal/2026/b.pdf", "legal", "folder", None)}
    assert left_in(folder) == [".hidden/d.pdf", "Thumbs.db", "legal/c.pdf.part"]


def test_refused_files_move_aside_with_their_reasons(folder, tmp_path):
    (folder / "typo").mkdir()
    (tmp_path / "private.pdf").write_bytes(TWO_PAGES)
    (folder / "link.pdf").symlink_to(tmp_path / "private.pdf")
    odd_name = os.fsdecode(b"caf\xe9.txt")
    contents = {"a.pdf": LETTER[:300], "typo/a.pdf": LETTER, "locked.pdf": locked(LETTER, "x"), odd_name: b"words"}
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    rounds(watching(folder, patience_seconds=0.001))
    aside = {path.read_bytes(): path for path in (folder / "_refused").iterdir()}
    causes = ["cut off", "not the name of a collection", "password", "not a PDF", "a link"]
    for content, cause in zip([*contents.values(), TWO_PAGES], causes, strict=True):
        assert cause in aside[content].with_name(f"{aside[content].name}.reason.txt").read_text()
    assert len(left_in(folder)) == 2 * Arrival.objects.count() == 10
    assert not Document.objects.filter(pk__in=[sha256(LETTER), sha256(TWO_PAGES)]).exists()


def test_a_restart_between_the_commit_and_the_removal_doubles_nothing(folder):
    (folder / "a.pdf").write_bytes(LETTER)
    rounds(watching(folder), working=False)
    assert (left_in(folder), Arrival.objects.count()) == (["a.pdf"], 1)
    rounds(watching(folder))
    assert (left_in(folder), Arrival.objects.count()) == ([], 1)


def test_a_file_that_replaces_one_already_taken_is_not_removed_in_its_place(folder):
    watch = watching(folder)
    (folder / "a.pdf").write_bytes(LETTER)
    rounds(watch, working=False)
    work()
    (folder / "a.pdf").write_bytes(TWO_PAGES)
    rounds(watch)
    assert set(Document.objects.values_list("pk", flat=True)) == {sha256(LETTER), sha256(TWO_PAGES)}


def test_a_share_that_is_away_is_reported_once_and_read_when_it_is_back(folder, caplog):
    watch = watching(folder / "share")
    rounds(watch)
    (folder / "share").mkdir()
    (folder / "share/a.pdf").write_bytes(LETTER)
    rounds(watch)
    assert (len(caplog.records), Arrival.objects.count()) == (1, 1)
