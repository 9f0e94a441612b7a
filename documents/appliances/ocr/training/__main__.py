"""Trains the small networks from nothing, and writes them into the source tree. See docs/architecture/ocr.md.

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
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(0)
    real = paper.read_paper(paper.files_to_learn_from(options.folders))
    if options.recogniser:
        reader = recogniser.Network()
        recogniser.train(reader, random.Random(0), real, options.recogniser)
        replace_recogniser(reader, real)
    if options.detector:
        finder = detector.Network()
        detector.train(finder, random.Random(0), real, options.detector)
        detector.save(finder, Networks({}).path(SMALL_DETECTOR))


if __name__ == "__main__":
    main()
