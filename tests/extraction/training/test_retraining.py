import gzip
import json

import numpy as np
import pytest

from extraction.appliances.builtin import BuiltIn
from extraction.builtin import network
from extraction.calibration import CALIBRATION_FILE, MODEL_FOLDER, TRAINED_FOLDER, logistic, model_folder
from extraction.findings import Dossier
from extraction.labels import LabelError
from extraction.training import fitting
from extraction.training.calibrating import calibrate
from extraction.training.examples import TrainingMatrix, tabulate
from extraction.training.generator import generate
from extraction.training.retraining import train
from extraction.training.shipping import train_afresh
from extraction.training.word_pages import WORD_PAGES_FILE, read_word_pages
from prompts.catalog import find_schemas
from tests.extraction.forms import GERMAN, INVOICE, pages_of


def test_training_stores_a_model_in_the_home_and_leaves_the_package_alone(tmp_path):
    samples = {f"{seed}.pdf": generate("invoice", seed, scanned=False) for seed in (501, 502, 503)}
    with (tmp_path / "truth.jsonl").open("w") as truth:
        for name, sample in samples.items():
            (tmp_path / name).write_bytes(sample.pdf())
            print(json.dumps({"file": name, "schema": "invoice", "fields": sample.fields}), file=truth)
    shipped = BuiltIn({"home": str(tmp_path)}).hello.model
    lines = train([tmp_path], tmp_path / TRAINED_FOLDER, generated={"invoice": 10})
    totals = {line["file"]: float(line["fields"]["gross_total"]["value"]) for line in lines}
    assert totals == {str(tmp_path / name): float(sample.fields["gross_total"]) for name, sample in samples.items()}
    assert json.loads((model_folder(tmp_path) / CALIBRATION_FILE).read_text())["ranker"] > 0
    trained = BuiltIn({"home": str(tmp_path)})
    assert trained.hello.model != shipped == BuiltIn({}).hello.model
    answer = trained.extract(Dossier(pages=pages_of(GERMAN), schemas=find_schemas()))
    assert {one.field: one.value for one in answer.findings}["seller_name"] == "Falkner Elektro GmbH"


def test_a_model_is_made_afresh_from_made_up_documents_and_bare_words(tmp_path, monkeypatch):
    monkeypatch.setattr(fitting, "MEMBERS", 1)
    words = [[word.text, word.box] for word in pages_of(GERMAN)[0].words]
    printed = {"issue_date": "3. April 2026", "gross_total": "1.309,00", "invoice_number": "not on the page 7"}
    page = json.dumps({"words": words, "aspect": 0.7, "printed": printed})
    (tmp_path / WORD_PAGES_FILE).write_bytes(gzip.compress(page.encode()))
    (example,) = read_word_pages(tmp_path, INVOICE)
    tables = {}
    tabulate([example], tables)
    assert {family: len(table.right) for family, table in tables.items()} == {"date": 1, "number": 1}
    train_afresh([], [example], lambda step: None, {"invoice": 10}).save(tmp_path)
    assert {"number", "date", "code", "name"} <= set(network.load(tmp_path))


def test_a_document_that_cannot_be_read_is_named(tmp_path):
    (tmp_path / "a.pdf").write_text("not a PDF")
    (tmp_path / "truth.jsonl").write_text('{"file": "a.pdf", "schema": "invoice", "fields": {"iban": null}}')
    with pytest.raises(LabelError, match=r"a\.pdf: "):
        train([tmp_path], tmp_path)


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
