"""What a clerk can reject a document as: each choice as forms and acts name it, with the reason that it gives."""

from extraction.records import reasons

REJECTIONS = {
    "rescan": reasons.REJECTED_FOR_RESCAN,
    "duplicate": reasons.REJECTED_AS_DUPLICATE,
    "not_ours": reasons.REJECTED_AS_NOT_OURS,
    "forgery": reasons.REJECTED_AS_FORGERY,
}
