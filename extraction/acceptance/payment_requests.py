"""Notices that a paper which calls itself an order, a delivery note or a statement asks to be paid."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from documents.appliances.results import PageReading
from extraction.parsing import fold


def asks_for_payment(pages: Sequence[PageReading]) -> bool:
    return any(_phrases().search(fold(" ".join(word.text for word in page.words))) for page in pages)


@cache
def _phrases() -> re.Pattern[str]:
    phrases = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["phrases"]
    return re.compile(rf"\b(?:{'|'.join(re.escape(fold(phrase)) for phrase in phrases)})\b")
