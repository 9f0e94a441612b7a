"""Why marks on a page hold a document."""

from runtime.reasons import define

STRUCK = define("struck_through", "something is struck through, and it is not clear what replaces it")
CANCELLED = define("marked_cancelled", "the document is marked as cancelled or void")
NOT_FINAL = define("marked_not_final", "the document is marked as a draft, a specimen or pro forma")
MISSPELT = define("misspelt", "some letters or accents may be misread")
CODE_ACCOUNT_DIFFERS = define("code_account_differs", "the payment QR code names another account than the print")
CODE_AMOUNT_DIFFERS = define("code_amount_differs", "the payment QR code asks for another amount than the print")
CODE_REFERENCE_DIFFERS = define("code_reference_differs", "the payment QR code gives another reference than the print")
