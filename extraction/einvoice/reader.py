"""Reads the business terms of an e-invoice's XML, as text, whichever syntax it is in."""

import tomllib
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from lxml import etree

from documents.appliances.protocol import Failure
from extraction.einvoice import fatturapa, ksef, reasons
from extraction.einvoice.terms import EInvoice, Terms

MAX_BYTES = 200 * 2**20  # Most of a large e-invoice is attachments in base64.
MAX_ELEMENTS = 2_000_000
MAX_ROWS = 20_000
MAX_TEXT = 100_000  # Characters in one term,
MAX_ALL_TEXT = 10_000_000  # and in all of them.

_ENVELOPE = "{http://www.unece.org/cefact/namespaces/StandardBusinessDocumentHeader}StandardBusinessDocument"
_IMPLIED_TYPES = {"CreditNote": "381", "SelfBilledInvoice": "389", "SelfBilledCreditNote": "261"}
_NATIONAL = {"fatturapa": fatturapa.complete, "ksef": ksef.complete}


class NotAnEInvoice(Failure):
    def __init__(self, message: str) -> None:
        super().__init__("input", message)


def read_xml(data: bytes) -> EInvoice:
    root = _parse(data)
    if root.tag == _ENVELOPE:
        root = next((child for child in root if _syntax_of(child.tag)), root)
    if not (name := _syntax_of(root.tag)):
        raise NotAnEInvoice(reasons.NOT_AN_EINVOICE)
    syntax = _syntaxes()[name]
    for element in root.iter(etree.Element):
        local_name = element.tag.rpartition("}")[2]
        element.tag = syntax["renamed"].get(local_name, local_name)
    terms = _terms(root, syntax["terms"], "")
    if root.tag in _IMPLIED_TYPES and terms.get("type_code", "380") == "380":
        terms["type_code"] = _IMPLIED_TYPES[root.tag]
    groups = {key: _group(root, paths, syntax, terms.get("currency", "")) for key, paths in syntax["groups"].items()}
    if not ("invoice_number" in terms or groups["totals"]):
        raise NotAnEInvoice(reasons.EINVOICE_INCOMPLETE)
    if sum(len(text) for rows in groups.values() for row in rows for text in row.values()) > MAX_ALL_TEXT:
        raise Failure("input", reasons.EINVOICE_TOO_MANY_CHARACTERS.format(limit=MAX_ALL_TEXT))
    invoice = EInvoice(name, terms, groups)
    if name in _NATIONAL:
        _NATIONAL[name](invoice)
    return invoice


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise Failure("input", reasons.XML_TOO_LARGE.format(megabytes=MAX_BYTES // 2**20))


def _parse(data: bytes) -> Any:
    if data.count(b"<") > 2 * MAX_ELEMENTS:
        raise Failure("input", reasons.XML_TOO_MANY_ELEMENTS.format(limit=MAX_ELEMENTS))
    options: dict[str, Any] = {"resolve_entities": False, "no_network": True, "huge_tree": True}
    data = data.lstrip(b" \t\r\n")
    try:
        with suppress(_RootReached):
            etree.fromstring(data, etree.XMLParser(target=_Prolog(), **options))  # type: ignore[arg-type]
        return etree.fromstring(data, etree.XMLParser(remove_comments=True, remove_pis=True, **options))
    except etree.XMLSyntaxError as error:  # Its own message quotes the document.
        raise NotAnEInvoice(reasons.XML_MALFORMED.format(line=error.lineno or 1)) from None


class _RootReached(Exception):
    pass


class _Prolog:
    """A parser target that refuses a DTD before it is read, so that no entity can be fetched or expanded."""

    def doctype(self, *_: object) -> None:
        raise NotAnEInvoice(reasons.XML_HAS_DOCTYPE)

    def start(self, tag: str, *_: object) -> None:
        if tag != _ENVELOPE and not _syntax_of(tag):
            raise NotAnEInvoice(reasons.NOT_AN_EINVOICE)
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
        raise Failure("input", reasons.EINVOICE_TOO_MANY_LINES.format(limit=MAX_ROWS))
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
        raise Failure("input", reasons.EINVOICE_TEXT_TOO_LONG.format(limit=MAX_TEXT))
    return terms


@cache
def _text_at(path: str) -> Any:
    return etree.XPath(f"string({path})", smart_strings=False)
