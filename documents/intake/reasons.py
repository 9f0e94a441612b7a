"""Why a watch folder or a mailbox does not deliver a file."""

from runtime.reasons import define

NO_SUCH_COLLECTION = define("no_such_collection", "its subfolder is not the name of a collection")
IS_LINK = define("file_is_link", "it is a link, not a file")
WITHHELD = define("mail_withheld", "the mail server would not hand it over, and is asked again at each poll")
