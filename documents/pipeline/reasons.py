"""Why a file is refused as it arrives."""

from runtime.reasons import define

EMPTY = define("empty_file", "the file is empty")
ERASED = define("erased", "it was erased, and is not stored again unless a privacy officer allows it")
UNSUPPORTED = define(
    "unsupported_file",
    "it is not a PDF, an image (PNG, JPEG, TIFF, WebP, HEIC), an e-invoice in XML, an office file, a mail or a ZIP",
)
TOO_LARGE = define("file_too_large", "it is larger than the limit of {megabytes} MB")
NOT_A_REGULAR_FILE = define("not_a_regular_file", "it is not a regular file")
CANNOT_BE_OPENED = define("file_not_opened", "it cannot be opened: {cause}")
