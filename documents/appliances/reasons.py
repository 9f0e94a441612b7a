"""Why an appliance of pass 1 refuses a file, or cannot read a page."""

from runtime.reasons import define

FILE_DAMAGED = define("file_damaged", "The file is damaged or cut off. Ask the sender for a new copy.")
OFFICE_TYPE_UNSUPPORTED = define("office_type_unsupported", "This kind of office file is not read. Save it as a PDF.")
ZIP_PASSWORD = define("zip_password", "It is in a ZIP file with a password. Unpack it and send it by itself.")
ZIP_METHOD_UNSUPPORTED = define(
    "zip_method_unsupported", "It is packed by an unusual method. Unpack it and send it by itself."
)
WRONG_PASSWORD = define("wrong_password", "The password is wrong.")
EMPTY_BATCH = define("empty_batch", "The batch holds only separator sheets and blank pages.")
DYNAMIC_FORM = define(
    "dynamic_form", "The PDF is a dynamic XFA form, which has no pages of its own. Print it to a PDF in Adobe Reader."
)
MAIL_DAMAGED = define("mail_damaged", "The mail is damaged or cut off. Ask the sender for a new copy.")
MAIL_ENCRYPTED = define("mail_encrypted", "The mail is encrypted. Open it in a mail program and send its attachments.")
MAIL_TOO_LARGE = define("mail_too_large", "The mail is larger than the limit of {megabytes} MB.")
MAIL_TOO_MANY_PARTS = define("mail_too_many_parts", "The mail has more than {limit:,} parts.")
OLD_OFFICE_FILE = define(
    "old_office_file",
    "It is an office file in an older format or with a password. Save it as .docx, .xlsx or PDF, with none.",
)
MAIL_TEXT_TOO_LONG = define(
    "mail_text_too_long", "The mail's text is too long to read. Send its attachments by themselves."
)
PACKED_TOO_DEEP = define(
    "packed_too_deep", "It is packed more than {limit} levels deep. Unpack it and send the documents."
)
FILE_ENCRYPTED = define(
    "file_encrypted", "The file is encrypted. Open it with the recipient's key and send its content."
)
ONLY_A_SIGNATURE = define("only_a_signature", "It is only a signature. Send the file that it signs.")
EMPTY_ZIP = define("empty_zip", "The ZIP file holds no files.")
TOO_MANY_FILES = define("too_many_files", "It holds more than {limit:,} files. Send them in smaller portions.")
UNPACKS_TOO_LARGE = define("unpacks_too_large", "It unpacks to more than {gigabytes} GB. Send it in smaller portions.")
SIGNED_FILE_TOO_LARGE = define("signed_file_too_large", "The signed file is larger than the limit of {megabytes} MB.")
NO_PAGES = define("no_pages", "The file has no pages. Ask the sender for a new copy.")
TOO_MANY_PAGES = define("too_many_pages", "The file has more than {limit:,} pages. Split it into smaller files.")
NO_SUCH_PAGE = define("no_such_page", "There is no page {page}: the file has {page_count}.")
NOT_PDF_OR_IMAGE = define(
    "not_pdf_or_image", "The file is not a PDF, PNG, JPEG, TIFF, WebP or HEIC. Save it as one of these."
)
PDF_DAMAGED = define("pdf_damaged", "The PDF is damaged or cut off. Ask the sender for a new copy.")
NEEDS_PASSWORD = define("needs_password", "The PDF needs a password. A clerk can enter it on the document's page.")
PDF_IMAGE_TOO_LARGE = define(
    "pdf_image_too_large", "The PDF holds an image of more than a gigapixel. Scan it at a lower resolution."
)
IMAGE_TOO_LARGE = define(
    "image_too_large", "The image has more than {megapixels} megapixels. Scan it at a lower resolution."
)
IMAGE_DAMAGED = define("image_damaged", "The image is damaged or cut off. Ask the sender for a new copy.")
PAGE_WITHOUT_TEXT = define(
    "page_without_text", "The page is not empty, but no text could be read on it. It may be a photo, or too blurred."
)
PAGE_ILLEGIBLE = define(
    "page_illegible",
    "Much of the page could not be read. It may be blurred, handwritten or in a script that the model lacks.",
)
UNKNOWN_SCRIPT = define(
    "unknown_script", "The page has writing in a script that no loaded model reads. That writing was left out."
)
TOO_MANY_CELLS = define(
    "too_many_cells", "The file has more than {limit:,} table cells. Send the sheet that matters as a PDF."
)
TOO_MANY_TAGS = define("too_many_tags", "The file has more than {limit:,} tags. Save it as a PDF.")
NESTED_TOO_DEEP = define("nested_too_deep", "The file's content is nested too deeply. Save it as a PDF.")
OFFICE_FILE_TOO_LARGE = define("office_file_too_large", "The office file is too large when unpacked. Save it as a PDF.")
OFFICE_PASSWORD = define("office_password", "The file has a password. Save it without one.")
TOO_MANY_CHARACTERS = define("too_many_characters", "The file has more than {limit:,} characters. Save it as a PDF.")
TABLE_TOO_WIDE = define(
    "table_too_wide", "The file has a table that is too wide for a page. Send the part that matters as a PDF."
)
PAGE_TOO_MANY_CHARACTERS = define(
    "page_too_many_characters", "A page has more than {limit:,} characters. Print it on several pages."
)
MODEL_LOOPED = define("model_looped", "the model repeated itself in a loop")
MODEL_CUT_OFF = define("model_cut_off", "the model's answer was cut off")
MODEL_INVENTED_TEXT = define("model_invented_text", "the model wrote text where the page has none")
MODEL_LEFT_OUT_TEXT = define("model_left_out_text", "the model left out much of the page")
MODEL_TABLE_TOO_WIDE = define("model_table_too_wide", "the model wrote a table of more than {limit} columns")
MODEL_WRONG_PAGE_COUNT = define("model_wrong_page_count", "the model answered with {answered} pages for {sent}")
MODEL_OFF_FORMAT = define("model_off_format", "the answer is not in the model's notation; is the right model served?")
IMAGES_FILL_CONTEXT = define("images_fill_context", "the page images alone fill the context of {tokens} tokens")
