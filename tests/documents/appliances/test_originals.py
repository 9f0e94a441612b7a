import pytest

from documents.appliances import media, originals
from tests.support import text_pdf


def test_a_file_that_goes_away_while_it_is_opened_is_not_called_damaged(tmp_path, monkeypatch):
    """Or a store that is cut at that instant would leave a good value unconfirmed for ever."""
    (path := tmp_path / "original").write_bytes(text_pdf("A note."))
    monkeypatch.setattr(media, "of_file", lambda _: path.unlink() or media.PDF)
    with pytest.raises(FileNotFoundError), originals.opened(path):
        pass
