"""Measures the ranges for `quantisation` on pages it draws: `python -m documents.appliances.ocr.calibration`."""

import random
import string
from collections.abc import Iterable

import cv2
import numpy as np
import pymupdf

from documents.appliances.ocr import detection, quantisation, recognition
from documents.appliances.ocr.networks import Model, Networks, as_input

_FONTS = ["helv", "hebo", "tiro", "tibo", "tiit", "cour", "cobo", "china-s"]
_ALPHABETS = [string.ascii_lowercase + "aeiouäéñ", string.ascii_uppercase, string.digits + ".,", string.printable[:94]]
_HAN = "".join(map(chr, range(0x4E00, 0x6000)))


def _page(chance: random.Random) -> np.ndarray:
    """Draw a page of random words, as it would come from a scanner of random quality."""
    page = pymupdf.open().new_page()
    top = 30.0
    while top < 800:
        font, size = chance.choice(_FONTS), chance.choice([7, 8, 9, 10, 10, 12, 18])
        alphabets = [_HAN] if font == "china-s" else _ALPHABETS
        words = ("".join(chance.choices(chance.choice(alphabets), k=chance.randint(1, 9))) for _ in range(8))
        text = " ".join(list(words)[: chance.randint(1, 8)])
        page.insert_text((chance.uniform(20, 200), top), text, fontname=font, fontsize=size)
        if chance.random() < 0.2:
            page.draw_line((20, top + 3), (570, top + 3))
        top += size * chance.uniform(1.2, 3)
    pixmap = page.get_pixmap(dpi=chance.choice([120, 200, 300]), colorspace=pymupdf.csGRAY)
    pixels: np.ndarray = np.frombuffer(pixmap.samples, np.uint8).reshape(pixmap.height, pixmap.width) / 255
    ink, paper = chance.choice([(0, 255), (0, 255), (40, 230), (130, 250), (30, 150), (255, 20)])
    pixels = cv2.GaussianBlur(pixels, (0, 0), chance.uniform(0.2, 1.2)) * (paper - ink) + ink
    pixels = pixels + np.random.default_rng(chance.getrandbits(32)).normal(0, chance.choice([0, 3, 10]), pixels.shape)
    return pixels.clip(0, 255).astype(np.uint8)


def measure(networks: Networks, model: Model, inputs: Iterable[np.ndarray]) -> None:
    """Write the ranges that the model's layers see on these inputs."""
    taps = [layer.input_value(0) for layer in quantisation.layers(model)]
    network = networks.compile(Model(taps, model.get_parameters()[:1]))
    seen = []
    for batch in inputs:
        network.infer(batch)
        outputs = [tensor.data for tensor in network.output_tensors]
        seen.append([np.concatenate([f(out, (0, 2, 3)) for out in outputs]) for f in (np.min, np.max, np.mean)])
    lows, highs, means = np.transpose(seen, (1, 0, 2))
    np.save(quantisation.ranges_file(model), np.array([lows.min(0), highs.max(0), means.mean(0)], np.float16))


def main() -> None:
    networks, chance = Networks({}), random.Random(0)
    networks.integers, networks.precision = False, "f32"
    pages, detector = [_page(chance) for _ in range(18)], detection.Detector(networks)
    sheets = []
    for page in pages:
        strips = detector.find(page)
        for style in (recognition.Style(32, 0.75, chance.uniform(0.7, 1.1)), recognition.Style(32, 0.9, 1.25)):
            pictures = [style.picture(page, strip) for strip in chance.sample(strips, 8)]
            sheets.append(as_input(np.hstack(pictures)[:, :1536]))
    measure(networks, recognition.trunk(networks.read("rec")), sheets)
    copies = (as_input(detection.shrunk(page, chance.uniform(700, 1400) / len(page))) for page in pages)
    measure(networks, detection.with_quick_head(networks.read("det")), copies)


if __name__ == "__main__":
    main()
