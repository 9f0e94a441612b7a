"""Why a whole document waits for a person."""

from runtime.reasons import define

SEVERAL = define("several_documents", "the file seems to hold several documents")
