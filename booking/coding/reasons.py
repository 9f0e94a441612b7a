"""Why a voucher cannot be booked yet. Each keeps it out of hand-overs, and leaves its status alone."""

from runtime.reasons import define

NO_TOTAL = define("coding_no_total", "it has no date, currency or total in cents that could be booked")
NO_CREDITOR = define("coding_no_creditor", "its seller has no creditor number")
BAD_CREDITOR = define("coding_bad_creditor", "its creditor number must have {digits} digits")
NO_ACCOUNT = define("coding_no_account", "nobody has said which account it goes to")
UNSURE_ACCOUNT = define("coding_unsure_account", "earlier vouchers do not make its account certain")
BAD_ACCOUNT = define("coding_bad_account", "an account must be a number of up to {digits} digits")
UNLISTED_ACCOUNT = define("coding_unlisted_account", "its account is not in the chart of accounts")
BAD_COST_CENTRE = define("coding_bad_cost_centre", "a cost centre must be up to 36 plain letters and digits")
UNLISTED_COST_CENTRE = define("coding_unlisted_cost_centre", "its cost centre is not in the list")
AUTOMATIC_MISFIT = define("coding_automatic_account", "its account is an automatic one for another tax")
UNCLEAR_TAX = define("coding_unclear_tax", "its amounts do not show which tax applies")
UNCLEAR_ORIGIN = define("coding_unclear_origin", "it is not clear in which country its tax is due")
IMPORT_VAT = define("coding_import_vat", "it mentions import VAT, whose amount a person must give")
INSURANCE_TAX = define("coding_insurance_tax", "it mentions insurance tax, which is not input VAT")
PREPAYMENT = define("coding_prepayment", "a person codes prepayments and the invoices that settle them")
UNUSUAL_KIND = define("coding_unusual_kind", "a person codes this kind of document")
NO_RATE = define("coding_no_rate", "there is no exchange rate for {currency} within {days} days before its date")
