"""Why a parsed value is doubted."""

from runtime.reasons import define

SIGN_BESIDE = define("sign_beside", "a minus or a mark of credit may belong to this amount")
