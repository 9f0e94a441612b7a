"""The legal forms that end companies' names."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal


@cache
def legal_forms(also: Literal["in_sentences", "on_letterheads"] | None = None) -> tuple[str, ...]:
    """Return the forms as they are printed: those that count everywhere, and those of the group `also`."""
    groups = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return (*groups["everywhere"], *groups.get(also or "", ()))
