"""Why an erasure leaves a refusal behind."""

from runtime.reasons import define

HOLDS_ERASED = define("holds_erased", "it holds a document that was erased, so only its other parts were kept")
