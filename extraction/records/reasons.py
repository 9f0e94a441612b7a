"""The reasons that come from what people did with a filing, and from its being gone."""

from runtime.reasons import define

REJECTED_FOR_RESCAN = define("rejected_for_rescan", "rejected in review: it needs to be scanned again")
REJECTED_AS_DUPLICATE = define("rejected_as_duplicate", "rejected in review: it is a duplicate")
REJECTED_AS_NOT_OURS = define("rejected_as_not_ours", "rejected in review: it is not meant for us")
REJECTED_AS_FORGERY = define("rejected_as_forgery", "rejected in review: it is forged")
REOPENED = define("reopened", "a person reopened it")
RESTRICTED = define("restricted", "its use is restricted")
DELETED = define("deleted", "it was deleted")
NO_PART_LEFT = define("no_part_left", "none of its parts is left")
