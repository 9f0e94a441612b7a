"""Why an e-invoice needs a person, or is refused."""

from runtime.reasons import define

IS_A_TEST = define("einvoice_is_a_test", "the e-invoice is marked as a test, so it may not be owed")
NEGATIVE_CREDIT = define(
    "negative_credit_note", "the credit note has a negative total, which can mean money back or money owed"
)
ONLY_FOR_TAX = define(
    "einvoice_only_for_tax", "the e-invoice is of a type that is made out for the tax office, so it may not be owed"
)
UNKNOWN_TYPE = define("einvoice_unknown_type", "the e-invoice does not say what kind of invoice it is")
HOLDS_MORE = define("einvoice_holds_more", "the e-invoice holds further invoices, which were not read")
PARTIAL_DISCOUNT = define("partial_discount", "the discount applies only to a part of the total")

# Refusals.
NOT_AN_EINVOICE = define(
    "not_an_einvoice",
    "The XML is not an e-invoice in CII, UBL, FatturaPA or KSeF. Ask the sender for one, or for a PDF.",
)
EINVOICE_INCOMPLETE = define(
    "einvoice_incomplete", "The e-invoice has neither a number nor totals. Ask the sender for a complete one."
)
EINVOICE_TOO_MANY_CHARACTERS = define(
    "einvoice_too_many_characters", "The e-invoice has more than {limit:,} characters. Ask the sender to split it."
)
XML_TOO_LARGE = define("xml_too_large", "The XML is larger than {megabytes} MB. Ask the sender for a smaller file.")
XML_TOO_MANY_ELEMENTS = define(
    "xml_too_many_elements", "The XML has more than {limit:,} elements. Ask the sender to split it."
)
XML_MALFORMED = define("xml_malformed", "The XML is malformed at line {line}. Ask the sender for a new copy.")
XML_HAS_DOCTYPE = define(
    "xml_has_doctype", "The XML has a DOCTYPE, which no e-invoice has. Ask the sender for a standard e-invoice."
)
EINVOICE_TOO_MANY_LINES = define(
    "einvoice_too_many_lines", "The e-invoice has more than {limit:,} lines. Ask the sender to split it."
)
EINVOICE_TEXT_TOO_LONG = define(
    "einvoice_text_too_long", "A text in the e-invoice has more than {limit:,} characters. Ask for a shorter one."
)
EINVOICE_TOO_LONG_TO_SHOW = define(
    "einvoice_too_long_to_show", "The e-invoice has more than {limit:,} lines of text. Ask the sender to split it."
)
