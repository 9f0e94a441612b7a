"""The reasons for doubting a single value, which any extractor may give as a finding's `doubt`."""

from runtime.reasons import define

UNSURE = define("unsure", "this may not be the right value")
UNSURE_ABSENT = define("unsure_absent", "no value was found, but the document may have one")
NOT_LOCATED = define("not_located", "the value was not found on the page")
NOT_THE_QUOTE = define("not_the_quote", "the text on the page does not say this value")
UNPARSABLE = define("unparsable", "the text cannot be read as this kind of value")
HARD_TO_READ = define("hard_to_read", "the print is hard to read")
NOT_PROOFREAD = define("not_proofread", "the value could not be compared with the visible page")
PIXELS_DIFFER = define("pixels_differ", "the visible page differs from the text stored in the file")
SECOND_READING = define("second_reading_differs", "a second reading of the page differs")
XML_DIFFERS = define("xml_differs", "the embedded e-invoice differs from the visible page")
READERS_DIFFER = define("readers_differ", "two readers found different values")
AMBIGUOUS_DATE = define("ambiguous_date", "day and month could be either way round")
AMBIGUOUS_NUMBER = define("ambiguous_number", "the separator could mark thousands or decimals")
AMBIGUOUS = define("ambiguous", "the text can be read in more than one way")
CHECK_DIGITS = define("wrong_check_digits", "check digits do not match")
SEVERAL_VALUES = define("several_values", "the document gives more than one value")
ROWS_DO_NOT_ADD_UP = define("rows_do_not_add_up", "the rows do not add up to the total")
ROW_DOES_NOT_MULTIPLY = define("row_does_not_multiply", "quantity times price is not the amount")
PAGE_UNREADABLE = define("page_unreadable", "it may be on a page that could not be read")
