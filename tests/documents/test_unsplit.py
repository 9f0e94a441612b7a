import pytest

from documents.models import Document, Filing, Part
from documents.pipeline import parts
from documents.storage.files import opened
from privacy import holds
from tests.support import deliver, processed, text_pdf, work

PAGES = [f"Dear neighbour,\nthis is letter {word} about the orchard." for word in ("one", "two", "three")]


@pytest.fixture
def clerk(member):
    return member("reviewer")


@pytest.fixture
def stack(inbox, clerk):
    filing = processed(text_pdf(*PAGES), inbox, "stack.pdf")
    parts.split(filing, [2], user=clerk)
    work()
    filing.refresh_from_db()
    return filing


def page_counts(stack):
    return [each.filing.document.page_count for each in parts.outcomes(stack.arrivals.get())]


def test_a_wrong_split_is_undone_and_made_anew(stack, clerk, client, home):
    client.force_login(clerk)
    assert "Undo the split" in client.get(f"/documents/{stack.pk}/split/", follow=True).text
    assert client.post(f"/documents/{stack.pk}/unsplit/").status_code == 302
    work()
    assert (Filing.objects.get().status, Part.objects.count(), page_counts(stack)) == ("accepted", 0, [3])
    assert [path.parent.name for path in home.rglob("original")] == [Document.objects.get().pk]

    parts.split(stack, [3], user=clerk)
    work()
    assert page_counts(stack) == [2, 1]
    done = list(stack.acts.order_by("pk").values_list("kind", "facts"))
    assert done == [("split", {"starts": [2]}), ("unsplit", {"parts": 2}), ("split", {"starts": [3]})]


def test_a_held_part_stops_the_undo_and_one_that_also_came_by_itself_stays(stack, clerk, inbox):
    first, second = parts.filings_in(stack)
    holds.set_hold(first, "lawsuit", user=clerk)
    with pytest.raises(parts.NotPossible, match="legal hold"):
        parts.unsplit(stack, user=clerk)
    assert page_counts(stack) == [1, 2]

    holds.set_hold(first, "", user=clerk)
    with opened(second.document_id) as original:
        deliver(original.read(), inbox)
    parts.unsplit(stack, user=clerk)
    assert set(Filing.objects.all()) == {stack, second}
