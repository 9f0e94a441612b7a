from extraction.management import terminal


def test_a_pipe_gets_each_value_on_one_line(capsys, monkeypatch):
    for name in ("COLUMNS", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    table, value = terminal.new_table("value", "as printed"), "DE89370400440532013000" * 4
    table.add_row(value, value)
    terminal.output().print(table)
    assert capsys.readouterr().out.count(value) == 2
