"""Why pass 2 sends a document to review as a whole, whatever its values are."""

from runtime.reasons import define

UNSURE_OF_SCHEMA = define("unsure_of_schema", "it is not clear what kind of document this is")
LETTER_NEEDS_ACTION = define("letter_needs_action", "this letter names an amount of money or a deadline")
MAY_NEED_ACTION = define("may_need_action", "it is of no known type, but shows an amount of money or a deadline")
NO_TEXT = define("no_text", "no page has any text")
NO_ANSWER = define("extractor_gave_no_answer", "{extractor} gave no answer: {cause}")
PAGE_UNREADABLE = define("page_not_read", "page {page} could not be read")
PAGE_UNREADABLE_BECAUSE = define("page_not_read_because", "page {page} could not be read: {cause}")
MORE_PAGES_UNREADABLE = define("more_pages_not_read", "{count} more pages could not be read")
