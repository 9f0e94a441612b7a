"""What one corrected table teaches: where its columns lie, which lines are rows, and what arithmetic they obey."""

from typing import Literal

from pydantic import BaseModel

from documents.appliances.results import Box

# How many of a row's lines a text takes: all, those that continue a full line, or one.
Extent = Literal["all", "wrapped", "first"]


class Stretch(BaseModel):
    """A stretch of the page's width."""

    left: float
    right: float

    @property
    def box(self) -> Box:
        return self.left, 0, self.right, 0


class Caption(Stretch):
    """A word of the table's header, as letters and digits only."""

    text: str


class Strip(Stretch):
    """One printed column. Several may fill one column of the schema, as debit and credit do."""

    column: str = ""  # Empty if the schema has no use for it.
    line: int = 0  # Where its cell begins, counted from the row's key line, which is the line with its figures.
    on_key_line: bool = True
    is_required: bool = False  # Every row of the example had it on its key line.
    is_always_given: bool = False  # Every row of the example had a value for its column, printed there or not.
    is_unseen: bool = False  # It has a heading, but was empty in the example.
    is_assumed: bool = False  # Its heading names the column, and the correction said nothing about that.
    has_figures: bool = False
    has_cents: bool = False
    has_digits: bool = False  # In every cell, as a code has.
    is_one_word: bool = False
    repeats: bool = False  # An empty cell means the same as the one above.
    prefix: str = ""  # The word that stands before the value in each row, such as "SKU".
    twin_of: str = ""  # A column whose values the example printed here as well.
    gives_sign: bool = False  # Its words are the marks of `signs`.
    signs: dict[str, int] = {}  # By the mark beside a figure, such as S or H: 1 keeps its sign and -1 turns it.
    meanings: dict[str, str] = {}  # The choice that each printed text stands for.
    extent: Extent | None = None  # None: the example did not show.


class TableKnowledge(BaseModel):
    captions: list[Caption] = []  # Empty for a table without a header.
    strips: list[Strip]
    lines_above: int | None = None  # The most lines of a row over its key line. None: the example did not show.
    widest_step: float = 0  # Between two lines of one row, in text heights.
    selection: str = "all"  # Which of the lines that look like rows are rows. See `taught.rows.SELECTIONS`.
    skipped: list[str] = []  # The letters of lines within the table that are no rows.
    endings: list[str] = []  # The letters of the lines that follow it.
    has_stray_lines: bool = False  # Such as the titles of sections.
    relations: list[str] = []  # See `taught.relations`.
    decimal_mark: str | None = None
    day_first: bool | None = None
    dates_lie_ahead: bool = False  # Of the document's own date, where they are printed without a year.
    is_faithful: bool = False  # Reading the example by this layout gives the corrected rows.
    needs_no_lesson: bool = False  # Reading the example as on first sight gives them too.
