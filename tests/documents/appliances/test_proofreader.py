import pytest

from documents.appliances import direct, layout
from documents.appliances.proofreader import Proofreader
from documents.appliances.protocol import Failure, Request
from documents.appliances.results import Spot
from tests.documents.appliances.drawing import IBAN, TOTAL_AT, box_of, encoded, invoice, scan, stored
from tests.documents.appliances.test_text_layer import OVER_TOTAL, with_character_map


def proofread(path, *groups):
    """What the pixels say where each group of words was read."""
    reading = direct.read_file(path)[0]
    boxes = [layout.union(box_of(reading, word) for word in group.split()) for group in groups]
    spots = [Spot(page=1, box=box, rotation=reading.rotation) for box in boxes]
    return [result.text for result in direct.proofread(path, spots)]


@pytest.mark.parametrize(
    "original",
    [invoice, lambda: encoded(scan().rotate(93, resample=3, expand=True, fillcolor=255))],
    ids=["pdf", "scan"],
)
def test_the_pixels_agree_with_an_honest_reading(tmp_path, original):
    values = ["1,190.00", "20417", "40", IBAN, "Harbour Joinery Limited 14 Quay Street, Bristol"]
    assert proofread(stored(tmp_path, original()), *values) == values


def test_the_pixels_contradict_a_text_layer_that_lies(tmp_path):
    lying = with_character_map(invoice(), lambda code: ord("7") if code == ord("1") else code)
    assert proofread(stored(tmp_path, lying), "7,790.00") == ["1,190.00"]


@pytest.mark.parametrize("setting", ["dark band", "tight cell", "underline", "small print", "minus"])
def test_an_amount_is_read_in_any_setting(tmp_path, setting):
    document, amount = invoice(total=None), "-1,190.00" if setting == "minus" else "1,190.00"
    page = document[0]
    if setting == "dark band":
        page.draw_rect(OVER_TOTAL, fill=(0, 0, 0.4))
    if setting == "tight cell":
        page.draw_rect((439, 320.5, 484, 333))
    if setting == "underline":
        page.draw_line((430, 331.5), (500, 331.5))
    colour = (1, 1, 1) if setting == "dark band" else None
    page.insert_text(TOTAL_AT, amount, color=colour, fontsize=5 if setting == "small print" else 11)
    assert proofread(stored(tmp_path, document), amount) == [amount]


def test_answers_keep_the_order_of_their_spots_and_empty_places_say_nothing(tmp_path):
    document = invoice()
    document.insert_pdf(invoice(total="7,450.00"))
    path = stored(tmp_path, document)
    total = box_of(direct.read_file(path)[0], "1,190.00")
    places = [(2, total), (1, (0.1, 0.8, 0.3, 0.82)), (1, total), (2, (0.5, 0.5, 0.5, 0.5))]
    options = {"spots": [{"page": page, "box": box} for page, box in places]}
    readings = Proofreader({})(Request(paths=[path], options=options)).readings
    assert [reading.text for reading in readings] == ["7,450.00", "", "1,190.00", ""]
    assert [reading.confidence > 0.8 for reading in readings] == [True, False, True, False]
    with pytest.raises(Failure, match="no page 3"):
        direct.proofread(path, [Spot(page=3, box=total)])
