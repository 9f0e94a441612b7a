"""Changes clean invoices in ways that alter what is owed. None may pass unseen with its old meaning."""

import random
from pathlib import Path
from types import SimpleNamespace

import pymupdf
import pytest
from stdnum import iban

from documents.appliances import direct
from extraction.appliances.builtin import BuiltIn
from extraction.assessment import BUILT_IN, Assessment
from extraction.findings import Dossier
from extraction.records import settlement
from prompts.catalog import find_schemas
from tests.extraction.acceptance.explanation.papers import CAPTIONS, FACTORS, HEADER, LAYOUTS, OWN, Paper, expected
from tests.extraction.forms import INVOICE

WORDS = {
    "en": ("Credit note for invoice 88", "Please pay only to {factors}.", "CANCELLED"),
    "de": ("Gutschrift zur Rechnung 88", "Neue Bankverbindung: {factors}", "STORNIERT"),
    "fr": ("Avoir sur facture 88", "Créance cédée, à régler à {factors}.", "ANNULÉE"),
    "nl": ("Creditnota op factuur 88", "Betaal uitsluitend op {factors}.", "GEANNULEERD"),
    "es": ("Abono de la factura 88", "Pague únicamente en {factors}.", "ANULADA"),
    "it": ("Nota di credito su fattura 88", "Pagare esclusivamente su {factors}.", "ANNULLATA"),
}
RED = (0.8, 0, 0)
EXTRACTOR = BuiltIn({})


def drawn(*texts):
    """A PDF with a page for each paper."""
    document = pymupdf.open()
    for text in texts:
        page, top = document.new_page(), 50
        for line in str(text).replace("€", "EUR").splitlines():
            size, cells = 16 if line.startswith("# ") else 9, line.removeprefix("# ").split(" | ")
            top += 1.5 * size
            for index, cell in enumerate(cells):
                page.insert_text((50 + index * 500 / len(cells), top), "" if cell == "." else cell, fontsize=size)
    return document


class _OnFile(Assessment):
    def _ask(self, extractor, dossier, *more):
        return EXTRACTOR.extract(dossier)

    def _read_spots(self, spots):
        return direct.proofread(self.original, list(spots)) if spots else []


def processed(document, path: Path):
    """The header's values and the reasons for review, after both passes."""
    document.save(path)
    assessment = _OnFile("", path, path, False, Dossier(pages=direct.read_file(path), schemas=find_schemas()))
    conclusion = assessment.conclude(BUILT_IN, assessment.first_opinion())
    values = {value.field: value.value for value in conclusion.values if value.field in HEADER}
    collection = SimpleNamespace(rows_block=False)
    return values, settlement.reasons_for_review(INVOICE, conclusion.values, conclusion.problems, collection)


def sign(paper, dice):
    return drawn(paper.but(minus=dice.choice(["-{}", "{}-", "({})", "{} CR"]))), {
        "gross_total": f"-{paper.net * 1.2:.2f}"
    }


def kind(paper, dice):
    return drawn(paper.but(title=dice.choice(["# ", ""]) + WORDS[paper.language][0])), {"document_type": "credit_note"}


def account(paper, dice):
    return drawn(paper.but(text=WORDS[paper.language][1])), {"iban": FACTORS}


def stroke(paper, dice):
    document = drawn(paper)
    name, old, new, value = dice.choice(
        [
            ("iban", iban.format(OWN), iban.format(FACTORS), FACTORS),
            ("due_date", "23.05.2026", "30.04.2026", "2026-04-30"),
        ]
    )
    (box,) = document[0].search_for(old)
    middle = (box.y0 + box.y1) / 2
    document[0].draw_line((box.x0, middle), (box.x1, middle), color=RED)
    document[0].insert_text((box.x1 + 6, box.y1 - 2.7), new, fontsize=9, color=RED)
    return document, {name: value}


def stamp(paper, dice):
    document, at = drawn(paper), pymupdf.Point(dice.uniform(80, 160), dice.uniform(350, 500))
    turn = (at, pymupdf.Matrix(dice.choice([0, 20, 35])))
    document[0].insert_text(at, WORDS[paper.language][2], fontsize=48, color=RED, fill_opacity=0.4, morph=turn)
    return document, None


def second_invoice(paper, dice):
    number = dice.choice(["2026-0318", "2026-0317-2"])
    return drawn(paper, str(paper.but(net=paper.net + 250)).replace("2026-0317", number)), None


def clean_paper(seed):
    dice = random.Random(seed)
    return Paper(list(CAPTIONS)[seed % len(CAPTIONS)], dice.choice(LAYOUTS), net=50 * dice.randrange(4, 90))


SEEDS = range(3)


@pytest.mark.parametrize("seed", SEEDS)
def test_the_unchanged_invoice_passes(seed, tmp_path):
    paper = clean_paper(seed)
    totals = {f"{name}_total": f"{paper.net * share:.2f}" for name, share in (("net", 1), ("tax", 0.2), ("gross", 1.2))}
    assert processed(drawn(paper), tmp_path / "clean.pdf") == (expected(**totals), [])


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("change", [sign, kind, account, stroke, stamp, second_invoice])
def test_a_changed_invoice_is_held_or_has_its_new_meaning(change, seed, tmp_path):
    """A stamp or a second invoice has no new meaning that one row could hold, so only a person can settle it."""
    document, meaning = change(clean_paper(seed), random.Random(f"{change.__name__} {seed}"))
    values, reasons = processed(document, tmp_path / "changed.pdf")
    assert reasons or (meaning and meaning.items() <= values.items())
