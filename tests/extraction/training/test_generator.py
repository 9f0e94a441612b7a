import io
import os
import subprocess
import sys
from decimal import Decimal

import pymupdf
import pytest
from PIL import Image
from stdnum import iban, vatin

from extraction.parsing import conventions_of, parse, squash
from extraction.training.generator import generate
from extraction.training.generator.sample import sample_invoice
from extraction.training.generator.story import INVOICE_KINDS, LOOK_ALIKES
from prompts.catalog import BUILT_IN, load_schema
from prompts.fields import Kind


@pytest.fixture(scope="module", params=["invoice", "receipt"])
def samples(request):
    return load_schema(BUILT_IN / request.param), [generate(request.param, seed, scanned=False) for seed in range(150)]


def test_a_seed_gives_the_same_document_in_any_process():
    script = (
        "from extraction.training.generator import generate\n"
        "print([generate(name, seed).pages for name in ('invoice', 'receipt', 'other') for seed in range(20)])"
    )
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": hash_seed})
        for hash_seed in "12"
    }
    assert len(outputs) == 1


def test_every_field_is_labelled_and_most_are_sometimes_absent(samples):
    schema, documents = samples
    assert all(sample.fields.keys() == schema.fields.keys() for sample in documents)
    assert all(any(sample.fields[name] for sample in documents) for name in schema.fields)
    assert any(value is None for sample in documents for value in sample.fields.values())


def test_each_quote_stands_in_its_box(samples):
    for sample in samples[1][:40]:
        for finding in sample.findings:
            left, top, right, bottom = finding.box
            words = sample.pages[finding.page - 1].words
            inside = [w.text for w in words if left <= w.box[0] <= right and top <= w.box[1] and w.box[3] <= bottom]
            assert all(part in " ".join(inside) for part in finding.quote.split()), (sample.seed, finding)


def test_printed_amounts_parse_to_their_labels(samples):
    schema, documents = samples
    for sample in documents:
        conventions = conventions_of(sample.pages)
        for finding in sample.findings:
            if finding.field in ("net_total", "gross_total", "total"):
                values = [abs(Decimal(value)) for value in parse(Kind.AMOUNT, finding.quote, conventions)]
                assert abs(Decimal(finding.value)) in values, (schema.name, sample.seed, finding)


def test_no_word_leaves_its_page_or_keeps_a_mark(samples):
    words = [word for sample in samples[1] for page in sample.pages for word in page.words]
    assert all(0 <= word.box[0] <= word.box[2] <= 1 and 0 <= word.box[1] < word.box[3] <= 1 for word in words)
    assert all(word.text and word.text.isprintable() and "{" not in word.text for word in words)


def test_the_pdf_shows_the_words_of_the_reading(samples):
    for sample in samples[1][:4]:
        with pymupdf.open(stream=sample.pdf()) as document:
            drawn = [sorted(squash(page.get_text())) for page in document]
        assert drawn == [sorted(squash(page.markdown)) for page in sample.pages]


def test_languages_and_kinds_vary():
    invoices = [generate("invoice", seed) for seed in range(150)]
    assert {sample.language for sample in invoices} == {"en", "de", "fr", "nl", "es", "it"}
    assert {sample.kind for sample in invoices} == set(INVOICE_KINDS)
    assert any(len(sample.pages) > 1 for sample in invoices)
    others = [generate("other", seed) for seed in range(80)]
    assert {sample.kind for sample in others} == set(LOOK_ALIKES)
    assert not any(sample.fields or sample.findings for sample in others)


def test_scan_damage_changes_the_words_and_not_the_truth():
    pairs = [[generate("invoice", seed, scanned) for scanned in (False, True)] for seed in range(10)]
    assert all(clean.fields == scanned.fields for clean, scanned in pairs)
    assert any(clean.pages[0].markdown != scanned.pages[0].markdown for clean, scanned in pairs)


def test_a_scan_is_an_image_of_the_page():
    sample = generate("receipt", 0)
    image = Image.open(io.BytesIO(sample.scan(dpi=100)))
    assert image.width / image.height == pytest.approx(sample.pages[0].aspect, rel=0.02)
    darkest, lightest = image.getextrema()
    assert darkest < 150 < 200 < lightest


def test_an_unknown_schema_is_refused():
    with pytest.raises(ValueError, match="not contract"):
        generate("contract", 0)


def test_the_sample_invoice_is_fixed_and_its_numbers_are_valid():
    assert sample_invoice() == sample_invoice()
    with pymupdf.open(stream=sample_invoice()) as document:
        (page,) = document
        text = page.get_text()
    assert iban.is_valid(text.split("IBAN:")[1].split("\n")[0])
    assert vatin.is_valid(text.split("VAT ID:")[1].split()[0])
