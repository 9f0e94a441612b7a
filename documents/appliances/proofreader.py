"""The appliance that reads single places of an original again, from their pixels. See docs/architecture/readers.md."""

from functools import cache, cached_property, partial
from itertools import groupby, islice, pairwise
from operator import attrgetter
from pathlib import Path

import cv2
import numpy as np
from pydantic import TypeAdapter

from documents.appliances import cents, geometry, ink, limits
from documents.appliances.ocr import overlays, raised
from documents.appliances.ocr.detection import Detector
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.recognition import Recogniser, Style
from documents.appliances.ocr.spelling import Spelling
from documents.appliances.ocr.strips import Strip
from documents.appliances.originals import OriginalPage, opened, page_of
from documents.appliances.photos import flat
from documents.appliances.protocol import Hello, Json, Request, serve
from documents.appliances.results import Proofreading, Spot, SpotReading

_SPOTS = TypeAdapter(list[Spot])
_PAGE = attrgetter("page")
_QUICK, _CAREFUL = Style(24, 0.8, 1), Style(32, 0.8, 1)  # Cut unlike the first reading, to err differently.
_SURE = 0.8  # A line with a weaker character is read again, with care.
_ROOM = 1.75  # A strip's height over that of its letters' bodies.
_MARGIN = 0.15  # In font sizes, above and below the spot.

Line = tuple[np.ndarray, Strip]


class Proofreader:
    def __init__(self, settings: Json) -> None:
        networks = Networks(settings)
        self._networks, self._recogniser = networks, Recogniser(networks)
        self.hello = Hello(model=networks.name)

    @cached_property
    def _detector(self) -> Detector:
        return Detector(self._networks)

    def __call__(self, request: Request) -> Proofreading:
        return Proofreading(readings=self.read(request.paths[0], _SPOTS.validate_python(request.options["spots"])))

    def read(self, path: Path, spots: list[Spot]) -> list[SpotReading]:
        found: dict[Spot, list[Line]] = {}  # Two fields often share a place.
        readings: dict[Spot, SpotReading] = {}
        with opened(path) as original:
            for number, on_page in groupby(sorted(dict.fromkeys(spots), key=_PAGE), _PAGE):
                flattened = cache(partial(flat.within, page_of(original, number)))
                for spot in on_page:
                    page = flattened(spot.outline)
                    if spot.is_picture:
                        readings[spot] = self._read_picture(page, spot)
                    else:
                        found[spot] = _lines_at(page, spot)
        spellings = iter(self._spell([line for lines in found.values() for line in lines]))
        readings |= {spot: _joined(list(islice(spellings, len(lines)))) for spot, lines in found.items()}
        return [readings[spot] for spot in spots]

    def _read_picture(self, page: OriginalPage, spot: Spot) -> SpotReading:
        """Read a drawing that may be a stamp, and return its text line by line."""
        canvas = geometry.turn(page.size, spot.rotation)[1]
        extent = (np.subtract(spot.box[2:], spot.box[:2]) * canvas).tolist()
        if min(extent) <= 0:
            return SpotReading(text="", confidence=0)
        window = geometry.window(page.size, spot.rotation, spot.box, 1.5 * overlays.SIDE / max(extent))
        lines = overlays.read(lambda: self._detector, self._recogniser, page.draw(*window, text=False))
        return SpotReading(text="\n".join(text for text, _ in lines), confidence=min((c for _, c in lines), default=0))

    def _spell(self, lines: list[Line]) -> list[Spelling]:
        def read(lines: list[Line], style: Style) -> list[Spelling]:
            pictures = [self._recogniser.picture(*line, style) for line in lines]
            return list(map(raised.with_superscripts, self._recogniser.read(pictures), pictures))

        quick = read(lines, _QUICK)
        again = iter(read([line for line, one in zip(lines, quick, strict=True) if one.weakest < _SURE], _CAREFUL))
        return [next(again) if one.weakest < _SURE else one for one in quick]


def _joined(lines: list[Spelling]) -> SpotReading:
    lines = [line for line in lines if line.text.strip()]
    text = cents.with_decimal_marks(" ".join(word for line in lines for word in line.text.split()))
    return SpotReading(text=text, confidence=round(min((line.weakest for line in lines), default=0), 4))


def _lines_at(page: OriginalPage, spot: Spot) -> list[Line]:
    """A picture of each line in the spot."""
    canvas = geometry.turn(page.size, spot.rotation)[1]
    left, top, right, bottom = np.clip(spot.box, 0, 1) * (*canvas, *canvas)
    if right <= left or bottom <= top:
        return []
    size = min(bottom - top, 0.025 * max(canvas))  # The font's, if this is one line.
    across, down = 0.08 * size, _MARGIN * size
    box = np.array([left - across, top - down, right + across, bottom + down])
    scale = limits.fitting_scale(box[2] - box[0], box[3] - box[1], max(36 / size, 2000 / max(canvas)))
    picture = page.draw(*geometry.window(page.size, spot.rotation, tuple(box / (*canvas, *canvas)), scale))
    if ink.is_blank(picture):
        return []
    marks = ink.marks(picture)
    paper = float(np.median(picture[~marks]))
    lines = []
    for upper, first, last, lower in _bands(marks):
        if down * scale < (first + last) / 2 < len(picture) - down * scale:
            lines.append(_framed(picture[upper:lower], first - upper, last - upper, paper))
    return lines


def _bands(marks: np.ndarray) -> list[tuple[int, int, int, int]]:
    """Find each line's pixel rows: its top, the top and bottom of its letters' bodies, and its bottom."""
    strokes = np.count_nonzero(marks[:, 1:] != marks[:, :-1], axis=1)  # Few in a rule, many in a row of letters.
    strokes = np.maximum(0, strokes - min(strokes.min(), 4))  # Less a cell's borders.
    for start, end in ink.runs(marks.mean(axis=1) > 0.85):  # A line through the letters does not part them.
        if start > 0 and end < len(strokes):
            strokes[start:end] = min(strokes[start - 1], strokes[end])
    nearby = cv2.dilate(strokes.astype(np.float32)[:, None], np.ones((49, 1), np.uint8))[:, 0]
    bodies = ink.runs(strokes > 0.15 * nearby)
    heights = bodies[:, 1] - bodies[:, 0]
    bodies = bodies[heights > 0.33 * heights.max(initial=0)].tolist()
    borders = [0]
    for (_, end), (start, _) in pairwise(bodies):
        between = strokes[end:start]
        borders.append(end + int(np.median(np.flatnonzero(between == between.min()))))
    borders.append(len(marks))
    return [(borders[index], first, last, borders[index + 1]) for index, (first, last) in enumerate(bodies)]


def _framed(line: np.ndarray, first: int, last: int, paper: float) -> Line:
    """Put the line on clean paper, so that no neighbour is read with it."""
    height = max(8, round(_ROOM * (last - first)))
    framed = cv2.copyMakeBorder(line, height, height, height // 8, height // 8, cv2.BORDER_CONSTANT, value=[paper])
    width = framed.shape[1]
    return framed, Strip(width / 2, height + (first + last) / 2, width, height)


if __name__ == "__main__":
    serve(Proofreader)
