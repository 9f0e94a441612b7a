"""Why an e-invoice needs a person, in fixed sentences that quote nothing from it."""

IS_A_TEST = "the e-invoice is marked as a test, so it may not be owed"
NEGATIVE_CREDIT = "the credit note has a negative total, which can mean money back or money owed"
ONLY_FOR_TAX = "the e-invoice is of a type that is made out for the tax office, so it may not be owed"
UNKNOWN_TYPE = "the e-invoice does not say what kind of invoice it is"
HOLDS_MORE = "the e-invoice holds further invoices, which were not read"
PARTIAL_DISCOUNT = "the discount applies only to a part of the total"
