"""Finding the paper in a photo and drawing it flat. Nothing here runs OCR."""

import cv2
import numpy as np
import pymupdf
import pytest
from PIL import ExifTags, Image

from benchmarks.photos.camera import TABLES
from documents.appliances.photos import outlines, planes
from documents.appliances.protocol import Failure
from tests.documents.appliances.drawing import encoded, parse, scan, stored
from tests.documents.appliances.photographs import photo_file, slip, taken


def flattening(photo):
    """The matrix from the photo to its flat picture, and that picture's size."""
    outline = outlines.find(photo)
    corners = np.float32(outline.corners) * np.float32(photo.shape[::-1])
    return cv2.getPerspectiveTransform(corners, np.float32(planes.corners_of(0, 0, *outline.size))), outline.size


def keeps(photo, pixels):
    """Whether these pixels of the photo are in the picture that is read."""
    if not outlines.find(photo):
        return True
    matrix, size = flattening(photo)
    flat = planes.moved(np.array(pixels, float), matrix)
    return ((flat >= 0) & (flat <= size)).all()


def print_of(paper, camera):
    return planes.moved(np.argwhere(paper < 128)[:, ::-1], camera)


def rendered(path, **options):
    answer = parse(path, action="render", pages=[1], folder=path.parent, **options)
    return np.array(Image.open(answer.paths[0])), answer.outlines.get(1)


SHOTS = {
    **{table: {"table": table} for table in TABLES},
    "leaning back": {"tilt_towards": 0, "turn": 0},
    "from the side": {"tilt_towards": 90, "turn": 0},
    "steep": {"tilt": 40},
    "turned by 45 degrees": {"turn": 45},
    "sideways": {"turn": -100},
    "thumb and shadow": {"table": "light", "thumb": True, "shadow": 0.6, "falloff": 0.5},
    "off the frame": {"margin": 0.6, "reach": 0.98},
}


@pytest.mark.parametrize("name", SHOTS)
def test_the_paper_comes_out_as_a_rectangle_of_its_own_shape(name):
    paper = slip()
    photo, camera = taken(paper, **SHOTS[name])
    corners = planes.moved(planes.corners_of(0, 0, *paper.shape[::-1]), flattening(photo)[0] @ camera)
    sides = (np.roll(corners, -1, axis=0) - corners) @ (1, 1j)
    assert np.abs((np.angle(sides, deg=True) + 45) % 90 - 45).max() < 2.5
    assert abs(sides[0] / sides[1]) == pytest.approx(paper.shape[1] / paper.shape[0], rel=0.1)
    assert keeps(photo, print_of(paper, camera))


def test_a_dark_table_is_cut_away():
    paper = slip()
    photo, camera = taken(paper)
    found = np.array(outlines.find(photo).corners) * photo.shape[::-1]
    assert np.abs(found - planes.moved(planes.corners_of(0, 0, *paper.shape[::-1]), camera)).max() < 15


def on_black_lid():
    return cv2.copyMakeBorder(slip(), 40, 500, 60, 700, cv2.BORDER_CONSTANT, value=[10])


def with_sidebar():
    page = np.array(scan())
    page[:, :100] = page[1400:] = 60
    return page


SCANS = {
    "white": lambda: np.array(scan()),
    "grey and noisy": lambda: (0.8 * slip() + np.random.default_rng(0).normal(0, 3, slip().shape)).clip(0).astype("u1"),
    "skewed, with black corners": lambda: np.array(Image.fromarray(slip()).rotate(5, Image.Resampling.BICUBIC, True)),
    "with a dark band": lambda: slip(band=True),
    "with a sidebar": with_sidebar,
    "on a black lid": on_black_lid,
    "of no text": lambda: np.tile(np.arange(256, dtype=np.uint8), (300, 2)),
    "of noise": lambda: np.random.default_rng(0).integers(0, 256, (400, 400), np.uint8),
    "of a thin strip": lambda: np.tile(np.arange(256, dtype=np.uint8), (1, 40)),
}


@pytest.mark.parametrize("kind", SCANS)
def test_a_scan_is_rendered_pixel_for_pixel(tmp_path, kind):
    pixels = SCANS[kind]()
    picture, outline = rendered(stored(tmp_path, encoded(Image.fromarray(pixels), compress_level=1)))
    assert outline is None
    assert np.array_equal(picture, pixels)


def test_three_lines_are_too_few_to_tell_a_slant_by():
    assert outlines.find(taken(slip()[160:280], table="white")[0]) is None


def test_a_black_letterhead_on_a_black_table_stays():
    photo, camera = taken(slip(band=True))
    assert outlines.find(photo)
    assert keeps(photo, planes.moved(planes.corners_of(60, 60, 450, 105), camera))


@pytest.mark.parametrize("turn", [0, 8, 35, 90])
def test_a_second_paper_stays(turn):
    second = np.array(Image.fromarray(slip()[:520]).rotate(turn, Image.Resampling.BICUBIC, True, fillcolor=60))
    both = np.full((1000, 1350), 60, np.uint8)
    both[20:965, 20:540], both[100 : 100 + len(second), 600 : 600 + second.shape[1]] = slip(), second
    photo, camera = taken(both, pixels=(1280, 1000), turn=0)
    assert keeps(photo, print_of(np.where(both < 40, 0, 255), camera))


def test_one_amount_on_a_scrap_beside_the_paper_stays():
    both = np.full((1000, 1000), 60, np.uint8)
    both[20:965, 20:540], both[700:800, 760:960] = slip(), 255
    cv2.putText(both, "12.50", (805, 762), cv2.FONT_HERSHEY_SIMPLEX, 1.1, [0], 2)
    photo, camera = taken(both, pixels=(1200, 1200), turn=0)
    assert outlines.find(photo)
    assert keeps(photo, print_of(np.where(both < 40, 0, 255), camera))


def test_ocr_gets_even_light_and_people_get_the_photos_own(tmp_path):
    path = stored(tmp_path, photo_file())
    picture, outline = rendered(path)
    view = Image.open(parse(path, action="view", page=1, outline=outline, width=300, folder=tmp_path).paths[0])

    def paper_of(grey):
        return cv2.dilate(cv2.resize(np.array(grey), (60, 100), interpolation=cv2.INTER_AREA), np.ones((7, 7)))[
            8:-8, 8:-8
        ]

    assert paper_of(picture).min() > 235
    assert np.percentile(picture, 1) < 110
    assert paper_of(view.convert("L")).min() < 0.6 * paper_of(view.convert("L")).max()


@pytest.mark.parametrize("edge", [None, 2048])
def test_a_small_slip_in_a_large_photo_keeps_its_pixels(tmp_path, edge):
    photo, camera = taken(pixels=(3000, 4000), reach=0.3, tilt=20, table="light")
    corners = planes.moved(planes.corners_of(0, 0, *slip().shape[::-1]), camera)
    picture, _ = rendered(stored(tmp_path, encoded(Image.fromarray(photo), "JPEG")), edge=edge)
    assert 1 < picture.size / cv2.contourArea(np.float32(corners)) < 1.7


def in_a_pdf(photo):
    document = pymupdf.open()
    document.new_page().insert_image((40, 60, 555, 780), stream=encoded(photo, "JPEG", quality=90))
    return document


def stored_sideways(photo):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return encoded(photo.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif, quality=90)


@pytest.mark.parametrize("wrapped", [encoded, in_a_pdf, stored_sideways])
def test_a_photo_is_flattened_in_any_wrapping(tmp_path, wrapped):
    picture, _ = rendered(stored(tmp_path, wrapped(Image.fromarray(taken()[0]))))
    rows = [cv2.resize(each[:, 30:-30], (1, 100), interpolation=cv2.INTER_AREA)[4:-4, 0] for each in (picture, slip())]
    assert np.corrcoef(*rows)[0, 1] > 0.7


def test_a_given_outline_is_used_and_none_is_looked_for(tmp_path):
    path = stored(tmp_path, photo_file())
    picture, outline = rendered(path, outlines={1: [[[0, 0], [0.5, 0], [0.5, 0.5], [0, 0.5]], [90, 120]]})
    assert (picture.shape, outline.size) == ((120, 90), (90, 120))
    picture, outline = rendered(path, outlines={1: None})
    assert (picture.shape, outline) == ((1200, 900), None)


def test_a_png_is_decoded_for_inspection_only_if_its_checksums_fail(tmp_path, monkeypatch):
    content = encoded(scan(dpi=72))
    assert parse(stored(tmp_path, content[:-12])).page_count == 1  # All pixels are there, and only its end is not.
    with pytest.raises(Failure, match="cut off"):
        parse(stored(tmp_path, content[: len(content) // 2]))
    monkeypatch.setattr("PIL.PngImagePlugin.PngImageFile.load", pytest.fail)
    assert parse(stored(tmp_path, content)).page_count == 1
