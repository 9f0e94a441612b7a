"""The word lists of `words.toml`."""

import tomllib
from pathlib import Path

from extraction.memo import loaded_once
from extraction.parsing import squash


@loaded_once
def listed(name: str) -> frozenset[str]:
    """One list, with each phrase reduced to its bare letters."""
    lists = tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8"))
    return frozenset(map(squash, lists[name]))
