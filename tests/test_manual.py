"""The manual's links and source paths lead somewhere, and its first hour goes as it says."""

import re
from pathlib import Path

from extraction.training.generator.sample import sample_invoice
from runtime.reasons import SENTENCES
from tests.support import ROOT, processed

README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").rglob("*.md"))
SOURCE_FOLDERS = {path.parent.name for path in ROOT.glob("*/__init__.py")} | {"deploy", "templates", ".ci"}


def prose_of(page: Path) -> str:
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.+)", prose_of(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[Path, str]]:
    """Return the file and the anchor of each relative link."""
    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{page.name}: {target}#{anchor}"
        for page in [README, ROOT / "CHANGELOG.md", *PAGES]
        for target, anchor in links_of(page)
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    assert broken == []


def test_every_source_path_exists():
    named = {
        path
        for page in [README, *PAGES]
        for path in re.findall(r"`([\w.]+/[\w./-]*)`", prose_of(page))
        if path.partition("/")[0] in SOURCE_FOLDERS
    }
    assert "docpipe/wiring.py" in named
    assert {path for path in named if not (ROOT / path).exists()} == set()


def test_every_page_is_linked_from_another():
    linked = {target for page in [README, *PAGES] for target, _ in links_of(page) if target != page}
    assert set(PAGES) - linked == set()


def test_the_five_functions_are_where_the_architecture_says():
    steps = re.findall(r"(?m)^\| \d\. `(\w+)` \| `(\S+)` \|", prose_of(ROOT / "docs/architecture/overview.md"))
    assert len(steps) == 5
    assert [name for name, path in steps if f"\ndef {name}(" not in (ROOT / path).read_text("utf-8")] == []


def test_the_first_hour_accepts_one_invoice_and_asks_about_the_date_of_the_other(inbox):
    assert processed(sample_invoice(), inbox).status == "accepted"
    second = processed((ROOT / "docs/second-invoice.pdf").read_bytes(), inbox)
    assert second.status == "review"
    assert "issue_date: day and month could be either way round" in second.reason


def test_every_page_that_the_source_names_exists():
    sources = (path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*.py"))
    named = {page for path in sources for page in re.findall(r"docs/[\w/-]+\.md", path.read_text("utf-8"))}
    assert named
    assert {page for page in named if not (ROOT / page).exists()} == set()


def test_every_reason_code_is_listed():
    listed = set(re.findall(r"`(\w+)`", (ROOT / "docs/integrators/reasons.md").read_text("utf-8")))
    assert SENTENCES.keys() - listed == set()
