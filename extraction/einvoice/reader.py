"""Reads the business terms of an e-invoice's XML, as text, whichever syntax it is in."""

import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from lxml import etree

from documents.appliances.protocol import Failure
from extraction.einvoice import fatturapa, ksef
from extraction.einvoice.terms import EInvoice, Terms

MAX_BYTES = 200 * 2**20  # Most of a large e-invoice is attachments in base64.
MAX_ELEMENTS = 2_000_000
MAX_ROWS = 20_000
MAX_TEXT = 100_000  # Characters in one term,
MAX_ALL_TEXT = 10_000_000  # and in all of them.

_ENVELOPE = "{http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader}StandardBusinessDocument"
_IMPLIED_TYPES = {"CreditNote": "381", "SelfBilledInvoice": "389", "SelfBilledCreditNote": "261"}
_NOT_AN_EINVOICE = "The XML is not an e-invoice in CII, UBL, FatturaPA or KSeF. Ask the sender for one, or for a PDF."
_NATIONAL = {"fatturapa": fatturapa.complete, "ksef": ksef.complete}


class NotAnEInvoice(Failure):
    def __init__(self, message: str) -> None:
        super().__init__("input", message)


def read_xml(data: bytes) -> EInvoice:
    root = _parse(data)
    if root.tag == _ENVELOPE:
        root = next((child for child in root if _syntax_of(child.tag)), root)
    if not (name := _syntax_of(root.tag)):
        raise NotAnEInvoice(_NOT_AN_EINVOICE)
    syntax = _syntaxes()[name]
    for element in root.iter(etree.Element):
        local_name = element.tag.rpartition("}")[2]
        element.tag = syntax["renamed"].get(local_name, local_name)
    terms = _terms(root, syntax["terms"], "")
    if root.tag in _IMPLIED_TYPES and terms.get("type_code", "380") == "380":
        terms["type_code"] = _IMPLIED_TYPES[root.tag]
    groups = {key: _group(root, paths, syntax, terms.get("currency", "")) for key, paths in syntax["groups"].items()}
    if not ("invoice_number" in terms or groups["totals"]):
        raise NotAnEInvoice("The e-invoice has neither a number nor totals. Ask the sender for a complete one.")
    if sum(len(text) for rows in groups.values() for row in rows for text in row.values()) > MAX_ALL_TEXT:
        raise Failure("input", f"The e-invoice has more than {MAX_ALL_TEXT:,} characters. Ask the sender to split it.")
    invoice = EInvoice(name, terms, groups)
    if name in _NATIONAL:
        _NATIONAL[name](invoice)
    return invoice


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Failure("input", f"The XML is larger than {MAX_BYTES // 2**20} MB. Ask the sender for a smaller file.")


def _parse(data: bytes) -> Any:
    if data.count(b"<") > 2 * MAX_ELEMENTS:
        raise Failure("input", f"The XML has more than {MAX_ELEMENTS:,} elements. Ask the sender to split it.")
    options: dict[str, Any] = {"resolve_entities": False, "no_network": True, "huge_tree": True}
    data = data.lstrip(b" \t\r\n")
    try:
        with suppress(_RootReached):
            etree.fromstring(data, etree.XMLParser(target=_Prolog(), **options))  # type: ignore[arg-type]
        return etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True, **options))
    except etree.XMLSyntaxError as error:  # Its own message quotes the document.
        raise NotAnEInvoice(f"The XML is malformed at line {error.lineno}. Ask the sender for a new copy.") from None


class _RootReached(Exception):
    pass


class _Prolog:
    """Stops the parser before it can read a DTD. Without one there are no entities, external or explosive."""

    def doctype(self, *_: object) -> None:
        raise NotAnEInvoice("The XML has a DOCTYPE, which no e-invoice has. Ask the sender for a standard e-invoice.")

    def start(self, tag: str, *_: object) -> None:
        if tag != _ENVELOPE and not _syntax_of(tag):
            raise NotAnEInvoice(_NOT_AN_EINVOICE)
        raise _RootReached

    def close(self) -> None:
        pass


@cache
def _syntaxes() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("syntaxes.toml").read_text("utf-8"))


def _syntax_of(tag: str) -> str | None:
    return next((name for name, syntax in _syntaxes().items() if tag in syntax["roots"]), None)


def _group(root: Any, paths: dict[str, Any], syntax: dict[str, Any], currency: str) -> list[Terms]:
    nodes = root.xpath(paths["each"], currency=currency)
    if len(nodes) > MAX_ROWS:
        raise Failure("input", f"The e-invoice has more than {MAX_ROWS:,} lines. Ask the sender to split it.")
    wanted = syntax[paths["like"]] if "like" in paths else {key: path for key, path in paths.items() if key != "each"}
    return [terms for node in nodes if (terms := _terms(node, wanted, currency))]


def _terms(node: Any, wanted: dict[str, str | list[str]], currency: str) -> Terms:
    terms = {}
    for key, paths in wanted.items():
        texts = (
            _text_at(path)(node, currency=currency).strip() for path in ([paths] if isinstance(paths, str) else paths)
        )
        if text := next(filter(None, texts), None):
            terms[key] = text
    if any(len(text) > MAX_TEXT for text in terms.values()):
        raise Failure("input", f"A text in the e-invoice has more than {MAX_TEXT:,} characters. Ask for a shorter one.")
    return terms


@cache
def _text_at(path: str) -> Any:
    return etree.XPath(f"string({path})", smart_strings=False)
