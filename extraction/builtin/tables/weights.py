"""The points and probabilities by which a table is read on first sight. They were set by hand on labelled invoices."""

from typing import Final


class Fit:
    """Points for a figure as the cell of one column."""

    CENTS_IN_AN_AMOUNT: Final = 0.5
    NO_CENTS_IN_AN_AMOUNT: Final = -0.7
    CURRENCY_BY_AN_AMOUNT: Final = 0.3
    WHOLE_NUMBER: Final = 0.4
    CURRENCY_BY_A_NUMBER: Final = -0.8
    KEY_AT_THE_RIGHT_EDGE: Final = 0.4
    FRAGMENT: Final = -0.6
    ROW_NUMBER: Final = -1.2
    IN_PLACE: Final = 1.5
    OUT_OF_PLACE: Final = -1.2
    IN_PROSE: Final = -1.3
    UNDER_ITS_LABEL: Final = 2.0
    UNDER_ITS_HINT: Final = 0.8
    FAR_FROM_ITS_HEADING: Final = 0.5  # A factor on the two above.
    UNDER_AN_UNKNOWN_HEADING: Final = -0.6
    UNDER_A_RIVAL_HEADING: Final = -1.4
    UNDER_THE_WRONG_HEADING: Final = -2.2
    IN_THE_COLUMN_THAT_ADDS_UP: Final = 3.0
    EMPTY_CELL: Final = 0.9
    IMPOSSIBLE: Final = -9.0
    WORTH_TRYING: Final = -2.4
    CONVINCING_ALONE: Final = 1.0  # Needed in a column that no product bears out.


class Proof:
    """Points for three figures as the count, price and amount of one row."""

    EXACT: Final = 3.5  # The product holds as printed.
    ADJUSTED: Final = 2.6  # It holds after a discount or tax on the line, or with a price per hundred.
    SECOND_READING: Final = -0.1  # It holds only if a separator is read the other way.
    FACTOR_OF_ONE: Final = -0.6  # Any repeated amount passes for such a product.
    COUNT_BEFORE_PRICE: Final = 0.15
    COUNT_HAS_FEWER_DECIMALS: Final = 0.45
    PRICE_IS_THE_AMOUNT: Final = 1.0
    PRICE_BEFORE_AMOUNT: Final = 0.3
    PRICE_AFTER_AMOUNT: Final = -1.0
    AT_MOST: Final = EXACT + COUNT_BEFORE_PRICE + COUNT_HAS_FEWER_DECIMALS + PRICE_BEFORE_AMOUNT
    GAIN_FROM_A_NEIGHBOUR: Final = 1.0  # Needed to take cells from another line when no product proves them.


class Merit:
    """Points for a run of rows as the document's table."""

    MEETS_TOTAL: Final = 3.0
    MEETS_PRINTED_SUM: Final = 2.5
    LONE_BARE_ROW: Final = 0.55  # A factor on the two above.
    ALL_ROWS_PROVEN: Final = 2.5
    PER_KNOWN_HEADING: Final = 0.6
    HEADING_FOR_TEXT: Final = 0.9
    ALL_ROWS_NAMELESS: Final = -1.5
    LEAST: Final = 1.5
    AMPLE: Final = 5.0  # With so much, tables without a header are not tried.


class Likeness:
    """Points for a run of words as the description of a row. Each letter counts one."""

    MOST_LETTERS: Final = 30
    UNDER_ITS_LABEL: Final = 30
    UNDER_ITS_HINT: Final = 6
    UNDER_ANOTHER_HEADING: Final = 0.25  # A factor.
    LEAST: Final = 4


class Chance:
    """The probability that a cell is right."""

    PROVEN: Final = 0.99
    CONFIRMED_TEXT: Final = 0.95
    HALF_PROVEN: Final = 0.9
    LIKELY: Final = 0.85
    UNCONFIRMED: Final = 0.7
    GUESSED: Final = 0.6
    EVEN: Final = 0.5
