"""The blocks of a Word, Excel or OpenDocument file: running heads, then the body, then running feet."""

import posixpath
import re
from collections.abc import Iterator
from zipfile import ZipFile

from lxml import etree

from documents.appliances import media, reasons
from documents.appliances.containers import archives
from documents.appliances.protocol import Failure
from documents.appliances.renditions import effects, markup
from documents.appliances.renditions.blocks import Block
from documents.appliances.renditions.elements import Element, attribute
from documents.appliances.renditions.markup import Walk

MAX_MARKUP_BYTES = 50 * 2**20
MAX_PACKAGE_BYTES = 500 * 2**20


def blocks_of(package: ZipFile) -> Iterator[Block]:
    kind, entries = archives.type_of(package), package.infolist()
    if kind == media.ZIP or any(map(archives.obstacle, entries)):
        raise Failure("input", reasons.FILE_DAMAGED)
    markup_bytes = sum(entry.file_size for entry in entries if entry.filename.endswith((".xml", ".rels")))
    if markup_bytes > MAX_MARKUP_BYTES or sum(entry.file_size for entry in entries) > MAX_PACKAGE_BYTES:
        raise Failure("input", reasons.OFFICE_FILE_TOO_LARGE)
    try:
        if kind == media.EXCEL:
            from documents.appliances.renditions import workbooks

            yield from workbooks.blocks_of(package)
        else:
            yield from _of_word(package) if kind == media.WORD else _of_open_document(package, kind)
    except (etree.XMLSyntaxError, KeyError):
        raise Failure("input", reasons.FILE_DAMAGED) from None


def _parse(package: ZipFile, name: str) -> Element:
    if package.getinfo(name).file_size > MAX_MARKUP_BYTES:
        raise Failure("input", reasons.FILE_DAMAGED)
    return markup.parse(package.read(name), etree.XMLParser(resolve_entities=False, no_network=True))


def _packed(package: ZipFile, name: str) -> bytes | None:
    return package.read(name) if name in package.NameToInfo else None


def _of_word(package: ZipFile) -> Iterator[Block]:
    main = next(name for name in package.namelist() if re.fullmatch(r"word/document2?\.xml", name))
    body, targets = _parse(package, main), _targets(package, main)
    styles = _styles(package, "word/styles.xml")

    def blocks(name: str, root: Element) -> list[Block]:
        pictures = _targets(package, name)
        effects.apply_word(root, styles)
        return Walk(markup.WORD, lambda key: _packed(package, pictures.get(key, ""))).blocks(root)

    def running(reference: str) -> list[Block]:
        names = dict.fromkeys(targets[attribute(each, "id")] for each in body.iterfind(f".//{{*}}{reference}"))
        parts = [blocks(name, _parse(package, name)) for name in names]
        return [block for index, part in enumerate(parts) if part not in parts[:index] for block in part]

    yield from running("headerReference")
    yield from blocks(main, body)
    if (notes := "word/footnotes.xml") in package.NameToInfo:
        yield from blocks(notes, _parse(package, notes))
    yield from running("footerReference")


def _styles(package: ZipFile, name: str) -> Element:
    return _parse(package, name) if name in package.NameToInfo else etree.Element("none")


def _targets(package: ZipFile, name: str) -> dict[str, str]:
    folder, base = posixpath.split(name)
    if (relations := f"{folder}/_rels/{base}.rels") not in package.NameToInfo:
        return {}
    return {
        attribute(each, "Id"): posixpath.normpath(posixpath.join(folder, attribute(each, "Target"))).lstrip("/")
        for each in _parse(package, relations).iterfind("{*}Relationship")
    }


def _of_open_document(package: ZipFile, kind: str) -> Iterator[Block]:
    if b"encryption-data" in (_packed(package, "META-INF/manifest.xml") or b""):
        raise Failure("input", reasons.OFFICE_PASSWORD)
    walk = Walk(markup.OPEN_DOCUMENT, lambda name: _packed(package, name))
    styles, content = _styles(package, "styles.xml"), _parse(package, "content.xml")
    for root in (styles, content):
        effects.apply_open_document(root, styles)

    def running(*names: str) -> list[Block]:
        found = styles.iter(*(f"{{*}}{name}" for name in names))
        if kind != media.OPEN_TEXT:
            return []  # A sheet's heads are placeholders.
        return [block for each in found for block in walk.blocks(each)]

    yield from running("header", "header-first")
    for body in content.iterfind("{*}body"):
        yield from walk.blocks(body)
    yield from running("footer", "footer-first")
