"""From the small recogniser's chances to words, and what becomes of them beside PP-OCR's reading."""

import numpy as np
import pytest

from documents.appliances.ocr import scripts
from documents.appliances.ocr.alphabet import CHARACTERS, FOREIGN, HAN, in_classes
from documents.appliances.ocr.merging import merged
from documents.appliances.ocr.networks import SMALL_RECOGNISER, Networks
from documents.appliances.ocr.small_recognition import CLASSES, SmallRecogniser, picture_of, spelt
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip
from documents.appliances.results import DISPUTED
from tests.documents.appliances.drawing import scan


def chances_of(*steps):
    """Each step is a character, "" for the blank, or a mapping of those to their chances."""
    chances = np.zeros((len(steps), len(CLASSES)), np.float32)
    for row, step in zip(chances, steps, strict=True):
        for character, chance in ({step: 1} if isinstance(step, str) else step).items():
            row[CLASSES.tolist().index(character)] = chance
    return chances


def printed(text):
    return chances_of(*(step for character in in_classes(text) for step in (character, "")))


def spelling(text, **unsure):
    confidences = np.array([unsure.get(f"at{index}", 0.99) for index in range(len(text))])
    return Spelling(text, confidences, 2 * np.arange(len(text)), 2 * len(text), " " * len(text), np.zeros(len(text)))


def test_the_shipped_recogniser_was_trained_on_this_alphabet():
    model = Networks({}).read(SMALL_RECOGNISER)
    assert model.get_rt_info(["framework", "characters"]).astype(str) == CHARACTERS


def test_a_line_is_read_alike_wherever_it_lies_on_the_sheets():
    line = picture_of(np.asarray(scan(dpi=300)), Strip(692, 1734, 907, 65))
    readings = SmallRecogniser(Networks({})).chances([line] * 12)
    assert {spelt(each).text for each in readings} == {"Please pay within thirty days to our account"}


@pytest.mark.parametrize(
    ("steps", "text", "weakest"),
    [
        (["1", {"2": 0.6, "": 0.4}, {"2": 0.99, "": 0.01}, ""], "12", 0.99),
        (["1", {"2": 0.6, "7": 0.4}, ""], "12", 0.6),
        (["1", "", {"": 0.7, ".": 0.3}, "", "2"], "12", 0.7),
        (["0", {"0": 0.6, "": 0.4}, "0"], "0", 0.6),
        (["0", {"": 0.6, "0": 0.4}, "0"], "00", 0.6),
    ],
    ids=["spread over steps", "a rival", "nearly a point", "nearly doubled", "nearly single"],
)
def test_confidence_falls_only_where_the_text_could_be_another(steps, text, weakest):
    read = spelt(chances_of(*steps))
    assert (read.text, read.weakest) == (text, pytest.approx(weakest, abs=0.01))


@pytest.mark.parametrize(
    "lines",
    [
        ["Τιμολόγιο", "ΚΑΙ ΤΟ ΠΟΣΟ", "IBAN GR16", "ΑΦΜ EL094019245"],
        ["Фактура", "СТОКА от склада", "BG175074752", "Total EUR"],
        ["Invoice TAX", "COPY", "Παπαδόπουλος ΑΕ"],
    ],
)
def test_letters_that_look_alike_take_the_script_of_their_neighbours(lines):
    assert [each.text for each in scripts.spell([printed(line) for line in lines])] == lines


def test_a_lone_cyrillic_letter_on_a_latin_page_is_doubted():
    assert [each.weakest for each in scripts.spell([printed("Total"), printed("Oгder")])] == [1, 0]


def test_other_scripts_have_a_stand_in_for_each_run():
    assert in_classes("Seller: 주식회사 한일 – 发票") == f"Seller: {FOREIGN} - {HAN}"


@pytest.mark.parametrize(
    ("small", "large", "text", "weakest"),
    [
        (spelling("2016", at3=0.6), spelling("2018"), "2018", 0.99),
        (spelling("26/05", at0=0.7), spelling("267/05", at2=0.55), "26/05", 0.99),
        (spelling("2016", at0=0.7), spelling("2018"), "2018", DISPUTED),
        (spelling("Baťa", at2=0.7), spelling("Bata"), "Baťa", 0.7),
    ],
    ids=["the large one is surer", "the small one is surer", "both are sure", "an eastern accent"],
)
def test_two_readings_are_merged_letter_by_letter(small, large, text, weakest):
    assert (merged(small, large).text, merged(small, large).weakest) == (text, weakest)
