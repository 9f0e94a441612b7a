"""Recognises a sheet of standard terms by its text."""

import re
import tomllib
from pathlib import Path

OPENING_LINES = 4

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_TITLE = re.compile(rf"^\W*(\w+ ){{0,3}}({'|'.join(_WORDS['titles'])})", re.I | re.M)
_TOTAL = re.compile(rf"({'|'.join(_WORDS['totals'])})\w*\W{{0,12}}(\w{{3}}\W{{0,3}})?\d[\d.,' ]*[.,]\d\d", re.I)
# An amount in a table's column. A clause's number, such as 4.12, does not match.
_AMOUNT_IN_A_COLUMN = re.compile(
    r"(^|\|) *([^\s\d.]{1,3} ?)?[\d.,' ]{0,15}(\d,|\d{3}\.)\d\d( ?[^\s\d.]{1,3})? *(\||$)", re.M
)


def has_their_title(text: str) -> bool:
    opening = [line for line in text.splitlines() if line.strip()][:OPENING_LINES]
    return bool(_TITLE.search("\n".join(opening)))


def read_as_terms(pages: list[str]) -> bool:
    """Return whether the pages open with such a title, and each has text but no total or column of amounts."""
    return has_their_title(pages[0]) and all(
        page.strip() and not _TOTAL.search(page) and not _AMOUNT_IN_A_COLUMN.search(page) for page in pages
    )
