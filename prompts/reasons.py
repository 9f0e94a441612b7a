"""The reasons that the checks of the shipped schemas give when they fail."""

from runtime.reasons import define

TOTALS_DO_NOT_ADD_UP = define("totals_do_not_add_up", "net and tax do not add up to the gross total")
DUE_BEFORE_ISSUE = define("due_before_issue", "the due date is before the issue date")
IMPLAUSIBLE_ISSUE_DATE = define("implausible_issue_date", "the issue date is far in the future or in the past")
IMPLAUSIBLE_DUE_DATE = define("implausible_due_date", "the due date is years after the issue date")
OLD_BALANCE_DUE = define("old_balance_due", "the amount due is more than the total, and may include an old balance")
TAX_LINES_MISS_TAX_TOTAL = define("tax_lines_miss_tax_total", "the tax lines do not add up to the tax total")
TAX_LINES_MISS_NET_TOTAL = define("tax_lines_miss_net_total", "the tax lines do not add up to the net total")
BALANCES_DO_NOT_ADD_UP = define("balances_do_not_add_up", "the transactions do not lead to the closing balance")
