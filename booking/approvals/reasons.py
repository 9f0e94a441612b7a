"""Why approval keeps a voucher out of a hand-over."""

from runtime.reasons import define

WAITING = define("awaits_approval", "it waits for approval")
DECLINED = define("approval_declined", "an approver has declined it")
