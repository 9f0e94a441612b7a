import os
import time
from types import SimpleNamespace

import pymupdf
import pytest

from documents.intake import folders, taken
from documents.intake.folders import Watch
from documents.intake.sources import WatchFolder
from documents.models import Arrival, Collection, Document
from privacy import erasure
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
    return sorted(
        str(path.relative_to(folder))
        for path in folder.rglob("*")
        if not path.is_dir() and path.parent.name != taken.FOLDER
    )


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
    arrivals = Arrival.objects.values_list("file_name", "collection__name", "channel")
    assert set(arrivals) == {("a.pdf", "inbox", "folder"), ("Legal/2026/b.pdf", "legal", "folder")}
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


@pytest.fixture
def wait(monkeypatch):
    """Lets seconds pass for a watch, with a round in each, as `serve` runs it."""
    clock = SimpleNamespace(now=0)
    for module in (folders, taken):
        monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))

    def wait(watch, seconds, step=1):
        for _ in range(0, seconds, step):
            clock.now += step
            watch.look()
            work()

    return wait


def growing_pdf(folder):
    """A PDF after each of three pages. Each state begins with the one before."""
    path, states = folder / "growing.pdf", [LETTER]
    path.write_bytes(LETTER)
    for _ in range(2):
        with pymupdf.open(path) as pdf:
            pdf.new_page().insert_text((72, 90), "A further page of the letter")
            pdf.saveIncr()
        states.append(path.read_bytes())
    return states


@pytest.mark.parametrize("manner", ["holds it open", "appends", "rewrites", "replaces"])
def test_a_scanner_that_pauses_between_pages_gives_one_whole_document_under_the_defaults(
    folder, tmp_path, wait, manner
):
    watch, path, written = Watch(WatchFolder(path=folder)), folder / "scan.pdf", b""
    with path.open("wb", buffering=0) as held:
        for state in growing_pdf(tmp_path):
            if manner == "holds it open":
                held.write(state[len(written) :])
            elif manner == "appends":
                with path.open("ab") as file:
                    file.write(state[len(written) :])
            else:
                path.unlink() if manner == "replaces" else None
                path.write_bytes(state)
            written = state
            wait(watch, 17)
    wait(watch, 10)
    assert list(Document.objects.values_list("pk", "page_count")) == [(sha256(written), 3)]
    assert left_in(folder) == []


@pytest.mark.parametrize("restarts", [False, True])
def test_pages_that_come_after_a_very_long_pause_are_taken_too(folder, tmp_path, wait, restarts):
    legal = Collection.objects.create(name="legal")
    (folder / "legal").mkdir()
    watch, (first, _, whole) = Watch(WatchFolder(path=folder)), growing_pdf(tmp_path)
    with (folder / "legal/scan.pdf").open("wb", buffering=0) as held:
        held.write(first)
        wait(watch, 600, step=30)
        assert (left_in(folder), Document.objects.get().page_count) == ([], 1)
        held.write(whole[len(first) :])
    wait(Watch(WatchFolder(path=folder)) if restarts else watch, 120, step=30)
    assert Document.objects.get(filings__collection=legal, page_count=3).pk == sha256(whole)


def test_a_scan_that_was_taken_goes_after_an_hour_or_with_its_document(folder, wait):
    watch = Watch(WatchFolder(path=folder))
    (folder / "a.pdf").write_bytes(LETTER)
    (folder / "b.pdf").write_bytes(TWO_PAGES)
    wait(watch, 120, step=30)
    erasure.erase(sha256(LETTER), "asked for")
    assert [path.read_bytes() for path in (folder / taken.FOLDER).iterdir()] == [TWO_PAGES]
    wait(watch, 3900, step=300)
    assert (list((folder / taken.FOLDER).iterdir()), Arrival.objects.get().source) == ([], None)
