"""Cuts a document into runs of pages that one request can hold."""

from documents.appliances.results import InspectedPage


def cut(pages: list[InspectedPage], max_pages: int) -> list[list[int]]:
    """Return the pages' numbers in chunks of consecutive pages, each page once and in order."""
    if max_pages < 1:
        raise ValueError("a chunk holds at least one page")
    chunks = []
    for run in _consecutive(sorted(pages, key=lambda page: page.number)):
        start = 0
        while start < len(run):
            end = _best_end(run, start, max_pages)
            chunks.append([page.number for page in run[start:end]])
            start = end
    return chunks


def _consecutive(pages: list[InspectedPage]) -> list[list[InspectedPage]]:
    runs: list[list[InspectedPage]] = []
    for page in pages:
        if not runs or runs[-1][-1].number != page.number - 1:
            runs.append([])
        runs[-1].append(page)
    return runs


def _best_end(run: list[InspectedPage], start: int, max_pages: int) -> int:
    """Return where a chunk ends: at the last section in reach, else the last break outside a table, else the limit."""
    limit = start + max_pages
    if limit >= len(run):
        return len(run)
    outside_tables = [end for end in range(limit, start, -1) if not run[end].continues_table]
    sections = [end for end in outside_tables if run[end].starts_section]
    return (sections or outside_tables or [limit])[0]
