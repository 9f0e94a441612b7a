"""Why a parsed value is doubted, in fixed sentences that quote nothing from the document."""

SIGN_BESIDE = "a minus or a mark of credit may belong to this amount"
