"""Why a document goes to review because of the mail or the sheets that came with it."""

from runtime.reasons import define

OTHER_ACCOUNT = define("mail_names_other_account", "the mail or a sheet that came with it names another account")
OTHER_AMOUNT = define("mail_names_other_amount", "the mail that it came with names another amount")
OTHER_DUE_DATE = define("mail_names_other_due_date", "the mail that it came with names another due date")
WITHDRAWN = define("mail_says_not_to_pay", "the mail that it came with says not to pay")
