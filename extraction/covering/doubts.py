"""Why the papers that came with a document hold it, in fixed sentences that quote nothing from them."""

OTHER_ACCOUNT = "the mail or a sheet that came with it names another account"
OTHER_AMOUNT = "the mail that it came with names another amount"
OTHER_DUE_DATE = "the mail that it came with names another due date"
WITHDRAWN = "the mail that it came with says not to pay"
