"""Reads generated scans in many languages: `python -m benchmarks.languages`. See docs/measurements/accuracy.md.

The sentences are those of Django's translations, which no training saw. Exit 1 if a goal is missed.
"""

import argparse
import gettext
import html
import random
import re
import sys
from pathlib import Path

import django
import numpy as np
import pymupdf

from benchmarks.peers.__main__ import word_f1
from benchmarks.peers.inputs import scan
from documents.appliances.rapid import Rapid

GOAL = 0.95
OTHER_SCRIPTS = ["el", "bg"]
LATIN = "cs da de es et fi fr ga hr hu it lt lv nl pl pt ro sk sl sv".split()  # noqa: SIM905
UNKNOWN = ["ko", "ar", "he", "th", "hi", "ka", "hy"]
LINES = 30


def sentences(language: str) -> list[str]:
    found = set()
    for path in Path(django.__file__).parent.glob(f"**/locale/{language}/LC_MESSAGES/django.mo"):
        with path.open("rb") as file:
            found.update(gettext.GNUTranslations(file)._catalog.values())
    return sorted(text for text in found if 12 < len(text) < 55 and not re.search(r"[%{<\n]", text))


def scanned(lines: list[str], font: Path | str, size: float, seed: int) -> np.ndarray:
    """Scan a page of these lines. `font` is a file or one of CSS's generic families."""
    page, is_file = pymupdf.open().new_page(), isinstance(font, Path)
    css = f"@font-face {{font-family: own; src: url({font.name})}}" if is_file else ""
    css += f"* {{font-family: {'own' if is_file else font}; font-size: {size}px; line-height: 1.5}}"
    archive = pymupdf.Archive(font.parent) if is_file else None
    page.insert_htmlbox((50, 50, 560, 800), "<br>".join(map(html.escape, lines)), css=css, archive=archive)
    return np.asarray(scan(page, np.random.default_rng(seed)))


def with_figures(line: str, dice: random.Random) -> str:
    """Make a line more like an invoice's: some are in capitals, and some end in an amount."""
    if dice.random() < 0.2:
        line = line.translate(str.maketrans("άέήίόύώΆΈΉΊΌΎΏ", "αεηιουωΑΕΗΙΟΥΩ")).upper()
    return f"{line} {dice.randint(1, 999)},{dice.randint(0, 99):02} €" if dice.random() < 0.3 else line


def f1_of(rapid: Rapid, language: str, fonts: list[Path | str], pages: int) -> float:
    dice, known, texts, truths = random.Random(language), sentences(language), {}, {}
    for number in range(pages):
        lines = [with_figures(line, dice) for line in dice.sample(known, LINES)]
        picture = scanned(lines, fonts[number % len(fonts)], dice.choice([8, 9, 10, 11]), number)
        texts[str(number)], truths[str(number)] = rapid.read(picture).markdown, "\n".join(lines)
    return word_f1(texts, truths)


def noticed(rapid: Rapid, language: str, pages: int) -> int:
    """Count the German pages with one line of this language that are sent to review."""
    dice, count = random.Random(language), 0
    foreign = [line for line in sentences(language) if not re.search("[a-zA-Z]", line)]
    for number in range(pages):
        lines = [*dice.sample(sentences("de"), 8), dice.choice(foreign)]
        dice.shuffle(lines)
        count += rapid.read(scanned(lines, "sans-serif", dice.choice([9, 10, 12]), number)).status == "unreadable"
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fonts", type=Path, nargs="*", help="font files, instead of those that come with MuPDF")
    parser.add_argument("--pages", type=int, default=12, help="for Greek and Bulgarian; the others get a quarter")
    options = parser.parse_args()
    rapid, fonts = Rapid({}), options.fonts or ["sans-serif", "serif", "monospace"]
    few, met = options.pages // 4, True
    for language in OTHER_SCRIPTS + LATIN:
        f1 = f1_of(rapid, language, fonts, options.pages if language in OTHER_SCRIPTS else few)
        met &= f1 >= GOAL
        print(f"{language}: word F1 {f1:.3f}", flush=True)
    for language in UNKNOWN:
        count = noticed(rapid, language, few)
        met &= count == few
        print(f"{language}: {count} of {few} pages with one such line go to review", flush=True)
    sys.exit(not met)


if __name__ == "__main__":
    main()
