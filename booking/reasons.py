"""The reasons that the booking rules give for holding a voucher back, withdrawing it or leaving it out."""

from runtime.reasons import define

DUPLICATE = define("duplicate", "it seems to be a duplicate of another document")
NEW_IBAN = define("new_iban", "this seller's IBAN is new")
UNLISTED_IBAN = define("unlisted_iban", "the supplier list does not have this IBAN for this seller")
CHANGED = define("changed_since_handover", "it has changed since its hand-over, which needs a reason")
OTHER_BUYER = define("other_buyer", "it is addressed to another buyer")
LARGE = define("above_limit", "the amount is above this collection's limit")
UNWANTED = define("unwanted_type", "it is none of the document types that this collection is for")
DISPUTED = define("disputed_reading", "a new reading differs from what was handed over")
LEFT_BEFORE = define(
    "handed_over_before", "it was handed over with other values, which a restore or an erasure has removed"
)
CORRECTS = define("corrects_earlier", "a corrected invoice may replace its original or adjust it")
INCLUDES = define("includes_prepayment", "a final invoice may include a prepayment invoice")
LIKE_REJECTED = define("like_rejected", "a document like it was rejected as forged, replaced or not meant for us")
WAS_LIKE_ANOTHER = define(
    "was_like_another", "it looked like a duplicate of a document whose values have changed since"
)
SPLIT = define("withdrawn_as_split", "it was split into several documents")
REPLACED = define("rejected_as_replaced", "rejected in review: a corrected invoice replaces it")
REINSTATED = define("reinstated", "its withdrawal was taken back")
NO_SCHEMA = define("no_row", "it is none of the document types, so it has no row")
