"""The appliance that reads single places of an original again, from their pixels. See docs/architecture/readers.md."""

from collections.abc import Callable
from functools import cache, partial
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter

from documents.appliances import cents, geometry
from documents.appliances.ocr import overlays, raised, scripts
from documents.appliances.ocr.alphabet import in_classes
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.readers import Readers
from documents.appliances.ocr.recognition import Style
from documents.appliances.ocr.small_recognition import picture_of
from documents.appliances.ocr.spelling import Spelling, is_latin
from documents.appliances.ocr.spots import SpotLine, lines_of
from documents.appliances.originals import OriginalPage, opened, page_of
from documents.appliances.photos import flat
from documents.appliances.protocol import Hello, Json, Request, serve
from documents.appliances.results import Proofreading, Spot, SpotReading

_SPOTS = TypeAdapter(list[Spot])
_PAGE = attrgetter("page")
# How lines are shown to PP-OCR's recogniser: first, and again where it is unsure.
_ON_PRINT = Style(24, 0.8, 1), Style(32, 0.8, 1)
_ON_SCANS = Style(32, 0.8, 0.8), Style(32, 0.95, 1.3)
_CLINGING = ",.;:\"'()$€£"
_SURE = 0.8  # A line with a weaker character is read again, with care.


class Proofreader:
    def __init__(self, settings: Json) -> None:
        networks = Networks(settings)
        self._readers = Readers.of(networks)
        self.hello = Hello(model=networks.name)

    def __call__(self, request: Request) -> Proofreading:
        return Proofreading(readings=self.read(request.paths[0], _SPOTS.validate_python(request.options["spots"])))

    def read(self, path: Path, spots: list[Spot]) -> list[SpotReading]:
        found: dict[Spot, list[SpotLine]] = {}  # Two fields often share a place.
        readings: dict[Spot, SpotReading] = {}
        with opened(path) as original:
            for number, on_page in groupby(sorted(dict.fromkeys(spots), key=_PAGE), _PAGE):
                flattened = cache(partial(flat.within, page_of(original, number)))
                for spot in on_page:
                    page = flattened(spot.outline)
                    if spot.is_picture:
                        readings[spot] = self._read_picture(page, spot)
                    else:
                        found[spot] = lines_of(page, spot)
        readings |= self._spell(found)
        return [readings[spot] for spot in spots]

    def _read_picture(self, page: OriginalPage, spot: Spot) -> SpotReading:
        """Read a drawing that may be a stamp, and return its text line by line."""
        canvas = geometry.turn(page.size, spot.rotation)[1]
        extent = (np.subtract(spot.box[2:], spot.box[:2]) * canvas).tolist()
        if min(extent) <= 0:
            return SpotReading(text="", confidence=0)
        window = geometry.window(page.size, spot.rotation, spot.box, 1.5 * overlays.SIDE / max(extent))
        lines = overlays.read(self._readers, page.draw(*window, text=False))
        return SpotReading(text="\n".join(text for text, _ in lines), confidence=min((c for _, c in lines), default=0))

    def _spell(self, found: dict[Spot, list[SpotLine]]) -> dict[Spot, SpotReading]:
        """Read the spots. The small recogniser may bear out a text layer, but not OCR's words, which are its own."""
        of_layers = {spot: lines for spot, lines in found.items() if spot.stated and not spot.lines}
        by_small = _by_spot(self._by_small, of_layers) if self._readers.large.is_default else {}
        readings = {
            spot: reading
            for spot, reading in by_small.items()
            if (reading.confidence >= _SURE and _is_stated(spot, reading)) or scripts.is_greek_or_cyrillic(spot.stated)
        }
        for styles, is_scanned in (_ON_PRINT, False), (_ON_SCANS, True):
            due = {s: lines for s, lines in found.items() if s not in readings and bool(s.lines) == is_scanned}
            readings |= self._with_care(styles, due)
        differing = {s: lines for s, lines in found.items() if s.lines and not _is_stated(s, readings[s])}
        for spot, reading in _by_spot(self._by_small, differing).items():
            readings[spot].is_read_twice = _letters(reading.text) == _letters(readings[spot].text)
        return readings

    def _with_care(self, styles: tuple[Style, Style], due: dict[Spot, list[SpotLine]]) -> dict[Spot, SpotReading]:
        """Read the spots with PP-OCR's recogniser, and again each line that leaves a doubt."""
        only_latin = all(spot.stated and all(map(is_latin, spot.stated)) for spot in due)
        lines = [(spot, line) for spot, its_lines in due.items() for line in its_lines]
        spellings = self._by_large(styles[0], only_latin, [line for _, line in lines])
        readings = _joined_by_spot(spellings, due)
        again = [n for n, (spot, _) in enumerate(lines) if _needs_care(spot, readings[spot], spellings[n])]
        seconds = self._by_large(styles[1], only_latin, [lines[number][1] for number in again])
        for number, second in zip(again, seconds, strict=True):
            spellings[number] = second
        return _joined_by_spot(spellings, due)

    def _by_small(self, lines: list[SpotLine]) -> list[Spelling]:
        pictures = [picture_of(line.picture, line.strip) for line in lines]
        spellings = [scripts.spell([chances])[0] for chances in self._readers.small.chances(pictures)]
        return list(map(raised.with_superscripts, spellings, pictures))

    def _by_large(self, style: Style, only_latin: bool, lines: list[SpotLine]) -> list[Spelling]:
        large = self._readers.large
        pictures = [
            large.picture(line.picture, line.strip, style._replace(stretch=style.stretch * line.stretch))
            for line in lines
        ]
        return list(map(raised.with_superscripts, large.read(pictures, only_latin=only_latin), pictures))


def _by_spot(
    read: Callable[[list[SpotLine]], list[Spelling]], found: dict[Spot, list[SpotLine]]
) -> dict[Spot, SpotReading]:
    return _joined_by_spot(read([line for lines in found.values() for line in lines]), found)


def _joined_by_spot(spellings: list[Spelling], found: dict[Spot, list[SpotLine]]) -> dict[Spot, SpotReading]:
    remaining = iter(spellings)
    return {spot: _joined(list(islice(remaining, len(lines)))) for spot, lines in found.items()}


def _needs_care(spot: Spot, reading: SpotReading, line: Spelling) -> bool:
    """Return whether to read one line of a spot again. Against a text layer a sure reading stands, whatever it says."""
    if _is_stated(spot, reading):
        return False
    if not spot.lines:
        return reading.confidence < _SURE
    return len(spot.lines) == 1 or _letters(line.text) not in _letters(spot.stated)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, in_classes(text))).casefold()


def _is_stated(spot: Spot, reading: SpotReading) -> bool:
    """Return whether the reading is what the words state. A comma or a currency's sign may cling to either end."""
    stated, seen = (in_classes(text).replace(" ", "").strip(_CLINGING) for text in (spot.stated, reading.text))
    return bool(stated) and stated == seen


def _joined(lines: list[Spelling]) -> SpotReading:
    lines = [line for line in lines if line.text.strip()]
    text = cents.with_decimal_marks(" ".join(word for line in lines for word in line.text.split()))
    return SpotReading(text=text, confidence=round(min((line.weakest for line in lines), default=0), 4))


if __name__ == "__main__":
    serve(Proofreader)
