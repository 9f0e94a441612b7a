"""Why marks on a page hold a document, in fixed sentences that quote nothing from it."""

STRUCK = "something is struck through, and it is not clear what replaces it"
CANCELLED = "the document is marked as cancelled or void"
NOT_FINAL = "the document is marked as a draft, a specimen or pro forma"
MISSPELT = "some letters or accents may be misread"
