"""Why an invoice's type, account or total is not explained, in fixed sentences that quote nothing from it."""

NO_TITLE = "no title says what kind of invoice this is"
TITLES_DIFFER = "the page also calls itself something else"
WORDING_OF_A_CREDIT = "the wording says that money comes back"
WORDING_OF_A_DEBT = "the wording asks for payment"
REPLACES_ANOTHER = "it may replace or reduce an earlier invoice"
NEGATIVE_INVOICE = "the total is negative, but the page is not headed as a credit note"
SIGNS_DIFFER = "the amounts do not agree in their sign"

PAY_ANOTHER_ACCOUNT = "the text asks for payment into another account"
NOT_FOR_PAYMENT = "the text says that this account is not the one to pay"
ACCOUNT_NOT_FOUND = "the text speaks of a factor or a new bank, and it is not clear which account is meant"
FURTHER_ACCOUNT = "another account is printed, and nothing says what it is for"

SUMS_DIFFER = "the sums on the page lead to another total"
EARLIER_INVOICES = "earlier invoices or advances are deducted, and their tax needs checking"
FURTHER_TOTAL = "another total is printed, and nothing explains it"
NOT_VAT = "the tax seems to be an insurance tax and not VAT"
