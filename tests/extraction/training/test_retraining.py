import json

import numpy as np
import pytest

from extraction.builtin import network
from extraction.calibration import CALIBRATION_FILE, MODEL_FOLDER, logistic
from extraction.labels import LabelError
from extraction.training import fitting
from extraction.training.calibrating import calibrate
from extraction.training.examples import TrainingMatrix
from extraction.training.generator import generate
from extraction.training.retraining import train


def test_one_call_stores_a_model_and_cross_validates(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "MEMBERS", 1)
    samples = {f"{seed}.pdf": generate("invoice", seed, scanned=False) for seed in (501, 502, 503)}
    with (tmp_path / "truth.jsonl").open("w") as truth:
        for name, sample in samples.items():
            (tmp_path / name).write_bytes(sample.pdf())
            print(json.dumps({"file": name, "schema": "invoice", "fields": sample.fields}), file=truth)
    lines = train([tmp_path], folder=tmp_path, generated={"invoice": 50})
    currencies = {line["file"]: line["fields"]["currency"]["value"] for line in lines}
    assert currencies == {str(tmp_path / name): sample.fields["currency"] for name, sample in samples.items()}
    assert {"number", "date", "code", "name"} <= set(network.load(tmp_path))
    assert json.loads((tmp_path / CALIBRATION_FILE).read_text())["ranker"] > 0


def test_a_document_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "a.pdf").write_text("not a PDF")
    (tmp_path / "truth.jsonl").write_text('{"file": "a.pdf", "schema": "invoice", "fields": {"iban": null}}')
    with pytest.raises(LabelError, match=r"a\.pdf: "):
        train([tmp_path], folder=tmp_path)


def test_an_issuer_that_is_left_out_teaches_nothing():
    table = TrainingMatrix(columns={"a": 0, "b": 1})
    for group, right in [("one", [True, False])] * 100 + [("other", [False, True])] * 100:
        table.blocks.append(np.eye(2, dtype=np.float32))
        table.right.append(np.array(right))
        table.groups.append(group)
    preferred = [fitting.fit(table, {group}).score([{"a": 1}, {"b": 1}]).argmax() for group in ("other", "one")]
    assert preferred == [0, 1]


def test_calibration_brings_a_ranker_that_is_too_sure_down_to_its_hit_rate():
    weights = calibrate([({"ranker": 6.0}, number % 10 > 0) for number in range(500)])
    assert logistic(6 * weights["ranker"]) == pytest.approx(0.9, abs=0.01)


def test_the_shipped_model_is_numbers_and_the_names_of_features():
    with np.load(MODEL_FOLDER / "ranker.npz", allow_pickle=False) as arrays:
        texts = [text for name in arrays if arrays[name].dtype.kind != "f" for text in arrays[name].tolist()]
    assert texts and all(text.replace(".", "_").replace("~", "").isidentifier() and text.islower() for text in texts)
