"""Why an invoice's type, account or total is not explained."""

from runtime.reasons import define

NO_TITLE = define("no_title", "no title says what kind of invoice this is")
TITLES_DIFFER = define("titles_differ", "the page also calls itself something else")
WORDING_OF_A_CREDIT = define("wording_of_a_credit", "the wording says that money comes back")
WORDING_OF_A_DEBT = define("wording_of_a_debt", "the wording asks for payment")
REPLACES_ANOTHER = define("replaces_another", "it may replace or reduce an earlier invoice")
NEGATIVE_INVOICE = define("negative_invoice", "the total is negative, but the page is not headed as a credit note")
SIGNS_DIFFER = define("signs_differ", "the amounts do not agree in their sign")

PAY_ANOTHER_ACCOUNT = define("pay_another_account", "the text asks for payment into another account")
NOT_FOR_PAYMENT = define("not_for_payment", "the text says that this account is not the one to pay")
ACCOUNT_NOT_FOUND = define(
    "account_not_found", "the text speaks of a factor or a new bank, and it is not clear which account is meant"
)
FURTHER_ACCOUNT = define("further_account", "another account is printed, and nothing says what it is for")

SUMS_DIFFER = define("sums_differ", "the sums on the page lead to another total")
EARLIER_INVOICES = define("earlier_invoices", "earlier invoices or advances are deducted, and their tax needs checking")
FURTHER_TOTAL = define("further_total", "another total is printed, and nothing explains it")
NOT_VAT = define("not_vat", "the tax seems to be an insurance tax and not VAT")
