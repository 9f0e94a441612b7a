from extraction.builtin import network


def test_the_model_id_changes_with_the_code(tmp_path, monkeypatch):
    monkeypatch.setattr(network, "SOURCES", (tmp_path,))
    (tmp_path / "rules.py").write_text("LIMIT = 1")
    before = network.version()
    (tmp_path / "rules.py").write_text("LIMIT = 2")
    assert network.version() != before
