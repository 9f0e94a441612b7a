"""The OCR appliance for a CPU, on RapidOCR's PP-OCR models. See docs/reading.md."""

import re

import numpy as np
from PIL import Image

from documents.appliances import geometry, ink, markdown
from documents.appliances.detection import Detector, Strip
from documents.appliances.networks import Networks
from documents.appliances.protocol import Hello, Json, Request, serve
from documents.appliances.recognition import Recogniser, Spelling
from documents.appliances.results import PageReading, Transcription, Word


class Rapid:
    def __init__(self, settings: Json) -> None:
        networks = Networks(settings)
        self.detector, self.recogniser = Detector(networks), Recogniser(networks)
        self.hello = Hello(model=f"rapidocr/{networks.path('rec').stem}")

    def __call__(self, request: Request) -> Transcription:
        pages = [self.read(np.asarray(Image.open(path).convert("L"))) for path in request.paths]
        return Transcription(model=self.hello.model, pages=pages)

    def read(self, page: np.ndarray) -> PageReading:
        strips, turns = [] if ink.is_blank(page) else self.detector.find(page), 0
        if sum(s.height for s in strips if s.height > 2 * s.width) > sum(
            s.width for s in strips if s.width > 2 * s.height
        ):
            page, turns = np.ascontiguousarray(np.rot90(page)), 1
            strips = self.detector.find(page)
        if not strips:
            return PageReading(status="blank", aspect=page.shape[1] / page.shape[0])
        sample = [s.cut(page) for s in sorted(strips, key=lambda s: abs(s.width / s.height - 8))[:5]]
        sure = np.mean([s.confidence for s in self.recogniser.read(sample)])
        if (
            sure < 0.93
            and np.mean([s.confidence for s in self.recogniser.read([c[::-1, ::-1] for c in sample])]) > sure
        ):
            page, turns = np.ascontiguousarray(page[::-1, ::-1]), turns + 2
            strips = self.detector.find(page)
        long = [s.angle for s in strips if s.width > 4 * s.height]
        skew = round(float(np.median(long)), 2) if long else 0
        strips = [s if s.width > 3 * s.height else s._replace(angle=skew) for s in strips]
        skew = skew if abs(skew) > 0.2 else 0
        matrix, canvas = geometry.turn(page.shape[::-1], skew)
        words = []
        for strip, spelling in zip(strips, self.recogniser.read([s.cut(page) for s in strips], 0.9), strict=True):
            if spelling.confidence > 0.5:
                words += _words(strip, spelling, matrix, canvas)
        aspect = canvas[0] / canvas[1]
        words, text = markdown.compose(words, aspect)
        return PageReading(status="ok", markdown=text, words=words, aspect=aspect, rotation=90 * turns + skew)


def _words(strip: Strip, spelling: Spelling, matrix: np.ndarray, canvas: geometry.Size) -> list[Word]:
    words = []
    places = spelling.places * strip.width
    half = np.median(np.diff(places)) / 2 if len(places) > 1 else strip.height / 4
    for match in re.finditer(r"\S+", spelling.text):
        left, right = max(0, places[match.start()] - half), min(strip.width, places[match.end() - 1] + half)
        ends = geometry.moved(
            geometry.moved(np.array([[left, strip.height / 2], [right, strip.height / 2]]), strip.matrix()), matrix
        )
        y = ends[:, 1].mean()
        box = np.array([[ends[0, 0], y - 0.38 * strip.height, ends[1, 0], y + 0.38 * strip.height]])
        words.append(
            Word(
                match[0],
                geometry.fractions(box, canvas)[0],
                round(float(spelling.confidences[match.start() : match.end()].min()), 4),
            )
        )
    return words


if __name__ == "__main__":
    serve(Rapid)
