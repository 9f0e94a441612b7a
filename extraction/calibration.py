"""Turns the evidence for a value into the probability that it is right, whichever route found it."""

import json
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from extraction import memory_evidence
from extraction.labels import LOOSE_KINDS
from prompts.fields import Kind

MODEL_FOLDER = Path(__file__).parent / "builtin" / "model"
TRAINED_FOLDER = "model"  # In the home.
CALIBRATION_FILE = "calibration.json"
CERTAIN = 0.9995  # No evidence makes a reading surer than this.
PAYMENT_CODE_ODDS = 20.0  # Assumed, since no labelled document has a code.
MISREAD = 0.4  # The chance that a character is wrong, as a share of the OCR's doubt about it.

Weights = Mapping[str, float]

# No labelled answers of a language model exist to fit these on, so they are cautious assumptions.
LLM_LOCATED = 0.8
LLM_ABSENT = 0.7
LLM_ODDS = {
    "check_passed": 12.0,
    "check_digits": 8.0,
    "labelled": 8.0,
    "agreed": 6.0,
    "payment_code": PAYMENT_CODE_ODDS,
}
FAMILIES = {
    Kind.AMOUNT: "number",
    Kind.NUMBER: "number",
    Kind.DATE: "date",
    Kind.DURATION: "date",
    Kind.IDENTIFIER: "code",
    Kind.IBAN: "code",
    Kind.VAT_ID: "code",
    Kind.CURRENCY: "currency",
    Kind.NAME: "name",
    Kind.TEXT: "text",
    Kind.ADDRESS: "address",
    Kind.CHOICE: "choice",
}


def model_folder(home: Path | str | None) -> Path:
    """Return the folder of the model that `train` stored in this home, or else that of the shipped one."""
    trained = Path(home or "", TRAINED_FOLDER)
    return trained if home and (trained / CALIBRATION_FILE).is_file() else MODEL_FOLDER


@cache
def stored_weights(folder: Path = MODEL_FOLDER) -> Weights:
    return json.loads((folder / CALIBRATION_FILE).read_text("utf-8"))


def logit(probability: float) -> float:
    bounded = min(max(probability, 1 - CERTAIN), CERTAIN)
    return math.log(bounded / (1 - bounded))


def logistic(score: float) -> float:
    return min(1 / (1 + math.exp(min(-score, 50))), CERTAIN)


def terms_of(kind: Kind, absent: bool, signals: Mapping[str, float]) -> dict[str, float]:
    """Return the terms that the calibration weighs for a value of the built-in ranker."""
    family = "absent" if absent else FAMILIES[kind]
    return {
        "bias": 1.0,
        "ranker": logit(signals["ranker"]),
        f"ranker.{family}": logit(signals["ranker"]) / 4,
        "faintness": signals.get("faintness", 0.0),
        "ranker.faintness": signals.get("faintness", 0.0) * logit(signals["ranker"]) / 4,
        "ranker.text_layer": signals.get("text_layer", 0.0) * logit(signals["ranker"]) / 4,
        "text_layer": signals.get("text_layer", 0.0),
        "label_without_value": absent * signals.get("label", 0.0),
        "ocr_doubt.loose" if kind in LOOSE_KINDS else "ocr_doubt": min(10 * (1 - signals.get("ocr", 1.0)), 3),
        "check_passed": signals.get("check_passed", 0.0),
        "check_digits": signals.get("check_digits", 0.0),
        "repeated": signals.get("repeated", 0.0),
        "rates_agree": signals.get("rates_agree", 0.0),
        "rows_agree.absent" if absent else "rows_agree": signals.get("rows_agree", 0.0),
        "legal_form": signals.get("legal_form", 0.0),
    }


def probability(kind: Kind, absent: bool, signals: Mapping[str, float], weights: Weights | None = None) -> float:
    if signals.get("xml"):
        return CERTAIN
    if signals.get("llm"):
        return _of_language_model(absent, signals)
    if "ranker" in signals:
        weights = weights or stored_weights()
        score = sum(weights.get(name, 0) * term for name, term in terms_of(kind, absent, signals).items())
        score += math.log(PAYMENT_CODE_ODDS) * signals.get("payment_code", 0.0)
        score += memory_evidence.log_odds(score, signals, weights)
        return min(logistic(score), 1.0 if kind in LOOSE_KINDS else _legible(signals))
    by_rule = min(signals.get("probability", 0.5), CERTAIN)
    remembered = memory_evidence.log_odds(logit(by_rule), signals, weights)
    return logistic(logit(by_rule) + remembered) if remembered else by_rule


def _of_language_model(absent: bool, signals: Mapping[str, float]) -> float:
    """The model's own confidence can only lower this. The OCR's bounds it: both extractors read the same text."""
    score = logit(LLM_ABSENT if absent else LLM_LOCATED)
    score += sum(math.log(odds) for name, odds in LLM_ODDS.items() if signals.get(name))
    score += max(logit(signals.get("agreed", 0.0)), 0) / 2
    own = signals.get("llm_confidence", 1.0)
    return min(logistic(score), _legible(signals), own if own < 0.7 else 1.0)


def _legible(signals: Mapping[str, float]) -> float:
    """Return the chance that OCR read the characters right. A second print or a check rules out a misreading."""
    witnessed = any(signals.get(name) for name in ("repeated", "check_passed", "check_digits", "payment_code"))
    return 1.0 if witnessed or memory_evidence.is_witnessed(signals) else 1 - MISREAD * (1 - signals.get("ocr", 1.0))
