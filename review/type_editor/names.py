"""Makes the name of a type or a field from the words that a person typed, or that a page prints."""

import re

from extraction.parsing import fold
from prompts.declared.definition import LONGEST_NAME


def name_from(words: str) -> str:
    """Return `geraete_nr` for "Geräte-Nr.", or nothing if the words have no Latin letter. A name stays as it is."""
    spelt = fold(words.casefold().translate(str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})))
    name = "_".join(re.findall(r"[a-z0-9_]+", spelt))
    return name.lstrip("0123456789_")[:LONGEST_NAME]


def wording_lost(words: str) -> str:
    """Return the words if their name spells them differently. As a description, they still tell what is printed."""
    return "" if words.isascii() else words.strip()
