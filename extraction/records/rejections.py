"""The reasons for which a clerk rejects a document: the code in forms and acts, and the sentence in its ruling."""

from django.utils.translation import gettext_noop

REJECTIONS = {
    "rescan": gettext_noop("rejected in review: it needs to be scanned again"),
    "duplicate": gettext_noop("rejected in review: it is a duplicate"),
    "not_ours": gettext_noop("rejected in review: it is not meant for us"),
    "forgery": gettext_noop("rejected in review: it is forged"),
}
