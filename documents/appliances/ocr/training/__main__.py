"""Trains the small networks, and writes them into the source tree. See docs/architecture/ocr.md.

python -m documents.appliances.ocr.training FOLDER…
"""

import argparse
import random
from pathlib import Path

import torch

from documents.appliances.ocr import calibration, quantisation
from documents.appliances.ocr.networks import SMALL_DETECTOR, SMALL_RECOGNISER, Networks
from documents.appliances.ocr.small_recognition import with_chances
from documents.appliances.ocr.training import detector, paper, recogniser

_CALIBRATION_BATCHES = 20


def replace_recogniser(network: recogniser.Network, real: paper.Paper) -> None:
    """Write the network, and the ranges with which it runs on 8-bit integers."""
    networks, batches = Networks({}), recogniser.Batches(random.Random(1), real)
    networks.precision = "f32"
    if networks.path(SMALL_RECOGNISER).exists():
        quantisation.ranges_file(with_chances(networks)).unlink(missing_ok=True)
    recogniser.save(network, networks.path(SMALL_RECOGNISER))
    sheets = (sheet[None] for _ in range(_CALIBRATION_BATCHES) for sheet in batches.take()[0])
    calibration.measure(networks, with_chances(networks), sheets)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="documents, with a truth.jsonl that names their issuers")
    parser.add_argument("--recogniser", type=float, default=75, help="minutes of training; 0 keeps the present one")
    parser.add_argument("--detector", type=float, default=16, help="likewise")
    parser.add_argument("--further", action="store_true", help="start from the present networks, not from nothing")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    real = paper.read_paper(paper.files_to_learn_from(options.folders))
    dice = random.Random(int(options.further))  # Further training draws other lines than the first.
    if options.recogniser:
        reader, path = recogniser.Network(), Networks({}).path(SMALL_RECOGNISER)
        recogniser.train(reader, dice, real, options.recogniser, path if options.further else None)
        replace_recogniser(reader, real)
    if options.detector:
        finder, path = detector.Network(), Networks({}).path(SMALL_DETECTOR)
        detector.train(finder, dice, real, options.detector, path if options.further else None)
        detector.save(finder, path)


if __name__ == "__main__":
    main()
