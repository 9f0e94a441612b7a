from hypothesis import given
from hypothesis import strategies as st

from documents.appliances import layout, markdown
from documents.appliances.results import Word


def typed(text):
    """Words where a typewriter would put them on a square page."""
    words = []
    for row, line in enumerate(text.split("\n")):
        column = 0
        for part in line.split(" "):
            if part:
                words.append(Word(part, (column / 100, row / 50, (column + len(part)) / 100, (row + 0.85) / 50)))
            column += len(part) + 1
    return words


def composed(text):
    return markdown.compose(typed(text), 1)[1]


@given(st.permutations(typed("Net total     100.00\nTax at 19%     19.00")))
def test_lines_and_segments_do_not_depend_on_the_order_of_words(words):
    cells = [[segment.text for segment in line.segments] for line in layout.lines(words, 1)]
    assert cells == [["Net total", "100.00"], ["Tax at 19%", "19.00"]]


def test_a_table_keeps_wrapped_and_empty_cells():
    page = "Item        Qty   Sum\nOak shelf   2     80.00\nwaxed\nDelivery          5.00\n\nThank you for the order"
    assert composed(page).split("\n") == [
        "| Item | Qty | Sum |",
        "| --- | --- | --- |",
        "| Oak shelf | 2 | 80.00 |",
        "| waxed |  |  |",
        "| Delivery |  | 5.00 |",
        "",
        "Thank you for the order",
    ]


def test_columns_of_running_text_are_read_one_after_the_other():
    left, right = ([f"line {n} of the {side} column" for n in range(5)] for side in ("first", "other"))
    title = "A title that runs across both of the columns"
    page = "\n".join([title, *(f"{a}    {b}" for a, b in zip(left, right, strict=True))])
    words, text = markdown.compose(typed(page), 1)
    assert text.split() == [word.text for word in words] == " ".join([title, *left, *right]).split()


def test_numbered_clauses_are_no_table():
    assert composed("1.    The term is two years.\n(a)   It renews.") == "1. The term is two years.\n(a) It renews."


def test_a_documents_text_opens_no_markup():
    assert composed("# 12 <img src=x> ![a](b)") == r"\# 12 \<img src=x> ![a]\(b)"
    assert composed("a|b    c\nd      e").startswith(r"| a\|b | c |")


@given(st.lists(st.tuples(*[st.floats(0, 0.8)] * 2, *[st.floats(0, 0.2)] * 2), max_size=40))
def test_no_word_is_lost_or_doubled(places):
    words = [Word(f"w{n}x", (x, y, x + width, y + height)) for n, (x, y, width, height) in enumerate(places)]
    ordered, text = markdown.compose(words, 0.7)
    assert sorted(ordered) == sorted(words)
    assert all(text.count(word.text) == 1 for word in words)
