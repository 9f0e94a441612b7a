import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pymupdf
import pytest
from PIL import Image, ImageFilter

from documents.appliances import direct, reasons
from documents.appliances.ocr import alphabet, detection, quantisation, raised, recognition, small_recognition
from documents.appliances.ocr.lines import Read
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.readers import Readers
from documents.appliances.ocr.reading import read_all
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip
from documents.appliances.ocr.words import split, without_specks
from documents.appliances.protocol import Failure
from documents.appliances.rapid import Rapid
from documents.appliances.results import Word
from tests.documents.appliances.drawing import IBAN, encoded, ink_outside, invoice, scan, stored

AWKWARD = Path(__file__).parents[4] / "shared/corpus/awkward"


@pytest.fixture
def read(tmp_path):
    return lambda image: direct.read_file(stored(tmp_path, encoded(image)))[0]


def typeset(html):
    document = pymupdf.open()
    document.new_page(width=400, height=200).insert_htmlbox((20, 20, 380, 180), html)
    return scan(document, dpi=200)


@pytest.mark.parametrize("turn", [0, 90, 180, 270, 4, -7, 183])
def test_a_scan_is_read_upright_however_it_lay(tmp_path, turn):
    path = stored(tmp_path, encoded(scan().rotate(-turn, Image.Resampling.BICUBIC, expand=True, fillcolor=255)))
    (reading,) = direct.read_file(path)
    assert (reading.status, reading.source) == ("ok", "ocr")
    assert reading.rotation == pytest.approx(turn, abs=0.5)
    assert "| Oak shelf | 12 | 1,000.00 |\n| Brass hinge | 40 | 190.00 |" in reading.markdown
    assert IBAN in reading.markdown
    assert np.median([word.confidence for word in reading.words]) > 0.95
    assert ink_outside(path, reading) < 0.02


def test_fine_print_and_text_up_the_margin_are_read(read):
    document = invoice()
    footer = ["Registered in England under number 04471100", "Directors are listed at the registered office"] * 2
    document[0].insert_text((60, 780), footer, fontsize=5)
    document[0].insert_text((30, 600), "Printed on recycled paper", rotate=90)
    markdown = read(scan(document, dpi=300)).markdown
    assert "\n".join(footer) in markdown
    assert markdown.endswith("Printed on recycled paper")


def test_repeated_digits_survive_on_a_page_of_wide_letters(read):
    wide = "<div style='font: 14px monospace'>" + "THANK YOU FOR CALLING<br>" * 5 + "</div>"
    assert "100100000035" in read(typeset(wide + "<div style='font: 12px serif'>100100000035</div>")).markdown


@pytest.mark.parametrize("text", ["ご請求金額は月末です", "增值税专用发票", "Straße Größe façade"])
def test_other_scripts_and_accents_are_read(read, text):
    assert text in read(typeset(f"Invoice 20417<br>{text}")).markdown


@pytest.mark.parametrize(
    "lines",
    [
        ["Τιμολόγιο παροχής υπηρεσιών", "ΑΦΜ EL094019245", "ΠΛΗΡΩΤΕΟ ΠΟΣΟ 1.240,00 EUR", "ΚΑΦΕΣ ΚΑΙ ΝΕΡΟ"],
        ["Фактура за доставка на стоки", "ДДС номер BG175074752", "СУМА ЗА ПЛАЩАНЕ 1240,00 EUR", "Стока от склад"],
        ["Zażółć gęślą jaźń", "Příliš žluťoučký kůň", "Árvíztűrő tükörfúrógép", "Plătește factura în țară"],
    ],
    ids=["Greek", "Bulgarian", "eastern Latin"],
)
def test_the_scripts_of_the_eu_are_read_and_codes_stay_latin(read, lines):
    reading = read(typeset("<br>".join(lines)))
    assert (reading.status, [word.text for word in reading.words]) == ("ok", " ".join(lines).split())


@pytest.mark.parametrize("foreign", ["주식회사 한일상사", "شركة النور للتجارة", "חשבונית מס", "ใบกำกับภาษี"])
@pytest.mark.parametrize("beside", [True, False], ids=["beside English", "alone"])
def test_a_script_that_no_model_reads_is_not_guessed_and_holds_the_page(read, foreign, beside):
    english = ["Invoice 20417", "Please pay within thirty days", "Total due 1,190.00", "Seller:"] if beside else []
    reading = read(typeset("<br>".join(english) + f" {foreign}"))
    assert (reading.status, reading.reason) == ("unreadable", reasons.UNKNOWN_SCRIPT)
    assert [word.text for word in reading.words] == " ".join(english).split()


def test_a_line_printers_tight_table_is_read_row_by_row(read):
    document, rows = pymupdf.open(), [f"2{day // 4}/09 ROOM TAX   2017, 1   {22 + day % 3}.00" for day in range(24)]
    document.new_page().insert_text((60, 200), rows, fontname="cobo", fontsize=13, lineheight=0.9)
    assert [word.text for word in read(scan(document, dpi=200)).words] == " ".join(rows).split()


@pytest.mark.parametrize(("font", "size"), [("helv", 8), ("tiro", 9), ("cour", 8)])
def test_short_cells_in_narrow_columns_are_all_read(read, font, size):
    document, cells = pymupdf.open(), ["40 kg", "12 m", "2 Stk", "40 kg", "5 m", "3 Std", "12 kg", "40 Stk"] * 2
    page, rows = document.new_page(), [["Oak", "shelf", *cell.split(), "221.03"] for cell in cells]
    for number, row in enumerate(rows):
        for x, text in zip((60, 355, 375, 500), ("Oak shelf", *row[2:]), strict=True):
            page.insert_text((x, 300 + 12.5 * number), text, fontname=font, fontsize=size)
    assert [word.text for word in read(scan(document, dpi=170)).words] == [word for row in rows for word in row]


def test_a_digit_on_its_own_is_no_superscript():
    alone = Spelling("²", np.ones(1), np.array([2]), 5, " ", np.zeros(1))
    assert raised.with_superscripts(alone, np.zeros((24, 20), np.uint8)).text == "2"


def test_a_blot_with_a_foreign_looking_step_holds_no_page():
    chances = np.zeros((12, len(small_recognition.CLASSES)), np.float32)
    for steps, stand_in in [(slice(0, 8), alphabet.UNCLEAR), (slice(8, 12), alphabet.FOREIGN)]:
        chances[steps, 1 + alphabet.CHARACTERS.index(stand_in)] = 1
    small = SimpleNamespace(chances=lambda pictures: [chances] * len(pictures))
    page = np.random.default_rng(0).integers(0, 255, (40, 60), np.uint8)
    (line,) = read_all(Readers.of(Networks({}))._replace(small=small), page, [Strip(30, 20, 48, 32, 0)])
    assert set(line.spelling.text) == {alphabet.UNCLEAR}


def test_a_words_box_holds_a_last_letter_whose_hollow_is_wider_than_the_margin():
    inked = np.array([column == "#" for column in "..#############...########.....#########.."])
    spelling = Spelling("NG", np.ones(2), np.array([1, 5]), 10, "  ", np.zeros(2))
    (piece,) = split(Read(Strip(21, 16, 42, 32, 0), spelling, inked, False))
    assert round(piece.right * len(inked)) == 40


def test_a_clean_page_needs_only_the_small_networks(tmp_path):
    reading = Rapid({"cache": str(tmp_path)}).read(np.asarray(typeset("Please pay within thirty days<br>" * 6)))
    assert reading.markdown.split() == "Please pay within thirty days".split() * 6  # noqa: SIM905
    assert reading.needs_proofreading
    assert [file.name.rsplit("-", 1)[0] for file in sorted(tmp_path.iterdir())] == [
        "ocr-small-detector",
        "ocr-small-recogniser",
    ]


def test_a_reading_is_the_same_when_the_runtime_is_held_to_avx2(tmp_path):
    page = stored(tmp_path, encoded(typeset("Invoice 20417<br>增值税专用发票"), "PPM"))
    command = [sys.executable, "-P", "-m", "documents.appliances.rapid", page]
    done = subprocess.run(command, capture_output=True, check=True, env=os.environ | {"ONEDNN_MAX_CPU_ISA": "AVX2"})
    assert [word[0] for word in json.loads(done.stdout)["result"]["pages"][0]["words"]] == [
        "Invoice",
        "20417",
        "增值税专用发票",
    ]


def test_a_blurred_page_is_unreadable_and_an_empty_one_blank(read):
    assert (
        read(typeset("Please pay within thirty days<br>" * 8).filter(ImageFilter.GaussianBlur(9))).status
        == "unreadable"
    )
    paper = np.random.default_rng(0).normal(235, 6, (800, 560)).clip(0, 255).astype(np.uint8)
    paper[:, :12] = paper[300:302, 200:202] = 30  # The lid's shadow, and dust.
    reading = read(Image.fromarray(paper))
    assert (reading.status, reading.markdown) == ("blank", "")


@pytest.mark.parametrize("size", [(1, 1), (3, 2000), (2000, 3)])
def test_a_sliver_of_noise_yields_no_words(read, size):
    assert not read(Image.fromarray(np.random.default_rng(0).integers(0, 255, size, np.uint8))).words


def test_the_installed_models_are_the_calibrated_ones():
    networks = Networks({})
    assert quantisation.ranges_file(recognition.trunk(networks.read("rec"))).exists()
    assert quantisation.ranges_file(detection.with_quick_head(networks.read("det"))).exists()
    assert quantisation.ranges_file(small_recognition.with_chances(networks)).exists()


def test_models_come_from_a_folder_and_run_without_integers(tmp_path, monkeypatch):
    with pytest.raises(Failure, match="holds neither"):
        Rapid({"models": str(tmp_path)})
    (tmp_path / "own_rec.onnx").symlink_to(Networks({}).path("rec"))
    monkeypatch.setattr("platform.machine", lambda: "arm64")
    rapid = Rapid({"models": str(tmp_path)})
    assert rapid.hello.model == f"rapidocr/{tmp_path.name}"
    reading = rapid.read(np.asarray(scan()))
    assert "1,190.00" in reading.markdown
    assert not reading.needs_proofreading  # The operator's model has read every line.


def test_compiled_networks_are_cached_and_a_damaged_one_is_replaced(tmp_path):
    page = np.asarray(typeset("Invoice 20417<br>Total due 1,190.00"))
    first = Rapid({"cache": str(tmp_path)}).read(page)
    detector, recogniser = sorted(tmp_path.glob("ocr-small-*"))
    whole, written = detector.stat().st_size, recogniser.stat().st_mtime_ns
    detector.write_bytes(detector.read_bytes()[:100_000])
    assert Rapid({"cache": str(tmp_path)}).read(page) == first
    assert detector.stat().st_size > whole / 2
    assert recogniser.stat().st_mtime_ns == written


def test_the_entry_file_loads_no_telemetry_and_writes_nothing(tmp_path):
    page, home = stored(tmp_path, encoded(typeset("Invoice 20417"), "PPM")), tmp_path / "home"
    home.mkdir()
    command = [sys.executable, "-P", "-X", "importtime", "-m", "documents.appliances.rapid", page]
    done = subprocess.run(command, capture_output=True, check=True, cwd=home, env=os.environ | {"HOME": str(home)})
    assert json.loads(done.stdout)["result"]["pages"][0]["markdown"] == "Invoice 20417"
    assert b"telemetry" not in done.stderr
    assert not list(home.iterdir())


@pytest.mark.skipif(not AWKWARD.exists(), reason="needs ../shared/corpus, since no installed library writes HEIC")
def test_a_phones_heic_is_read():
    assert "thoroughly combine the flour" in direct.read_file(AWKWARD / "phone-photo.heic")[0].markdown


def test_a_doubtful_accent_goes_only_where_the_page_has_the_word_without_it():
    read = [("Invóice", 0.55), ("invoice", 0.99), ("Müller", 0.55), ("résumé", 0.95), ("resume", 0.99), ("à", 0.5)]
    words = without_specks([Word(text, (0, 0, 1, 1), confidence) for text, confidence in [*read, ("a", 0.99)]])
    assert [word.text for word in words] == ["Invoice", "invoice", "Müller", "résumé", "resume", "à", "a"]
