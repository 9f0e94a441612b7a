"""The networks of CPU OCR. Each is loaded when it is first needed."""

from typing import NamedTuple, Self

from documents.appliances.ocr.detection import Detector, SmallDetector
from documents.appliances.ocr.networks import Networks
from documents.appliances.ocr.recognition import Recogniser
from documents.appliances.ocr.small_recognition import SmallRecogniser


class Readers(NamedTuple):
    detector: Detector  # The small one, or the operator's.
    small: SmallRecogniser
    large: Recogniser  # PP-OCR's, or the operator's.

    @classmethod
    def of(cls, networks: Networks) -> Self:
        detector = Detector(networks) if networks.chosen("det") else SmallDetector(networks)
        return cls(detector, SmallRecogniser(networks), Recogniser(networks))
