"""Why a value that memory chose, or argues against, waits for a person."""

from runtime.reasons import define

TAUGHT_ONCE = define("taught_once", "only one earlier document says that this is the value")
TAUGHT_OTHERWISE = define("taught_otherwise", "earlier documents of this issuer were settled differently")
