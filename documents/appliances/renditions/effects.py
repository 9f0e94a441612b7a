"""Writes the effects that change a text's meaning into the text itself: a line through it, and raised cents.

A struck character is followed by Unicode's combining stroke, which typesetting draws as a line.
"""

import re
from collections.abc import Callable, Iterable

from documents.appliances.cents import SUPERSCRIPTS
from documents.appliances.renditions.elements import Element, attribute

STROKE = "\u0336"
_WORD_STRIKES = ("{*}rPr/{*}strike", "{*}rPr/{*}dstrike")
_LINE_THROUGH = re.compile(r"text-decoration[\w-]{0,5}\s{0,9}:[^;]{0,99}line-through", re.I)
_RAISED_STYLE = re.compile(r"vertical-align\s{0,9}:\s{0,9}(super|top|text-top)", re.I)
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")  # lxml reads these in HTML, but will not write them.
_TWO_DIGITS = re.compile(r"\d\d")


def struck(text: str) -> str:
    return re.sub(r"\S", rf"\g<0>{STROKE}", text.replace(STROKE, ""))


def apply_word(root: Element, styles: Element) -> None:
    """Write a Word file's struck and raised text into its characters.

    A tracked deletion of figures is struck, as Word shows it, unless its paragraph has an insertion too.
    """
    named = {attribute(style, "styleId") for style in styles.iterfind("{*}style") if _strike_of(style)}
    for paragraph in root.iter("{*}p"):
        deletions = paragraph.findall("{*}del") if paragraph.find("{*}ins") is None else []
        for deletion in (each for each in deletions if re.search(r"\d", "".join(each.itertext()))):
            deletion.tag = "deletion"
            for text in deletion.iter("{*}delText", "{*}t"):
                text.tag, text.text = "t", struck(text.text or "")
    for run in root.iter("{*}r"):
        names = (run.find("{*}rPr/{*}rStyle"), run.getparent().find("{*}pPr/{*}pStyle")) if named else ()
        own = _strike_of(run)
        if own or (own is None and any(attribute(name, "val") in named for name in names)):
            _rewrite([run], struck)
        elif attribute(run.find("{*}rPr/{*}vertAlign"), "val") == "superscript":
            _rewrite([run], _raised)


def apply_open_document(root: Element, styles: Element) -> None:
    properties = [each for tree in (styles, root) for each in tree.iterfind(".//{*}style/{*}text-properties")]
    for effect, name, plain in ((struck, "text-line-through-style", "none"), (_raised, "text-position", "0%|sub|-")):
        having = (each for each in properties if attribute(each, name) and not re.match(plain, attribute(each, name)))
        if named := {attribute(each.getparent(), "name") for each in having}:
            _rewrite((each for each in root.iter("{*}*") if attribute(each, "style-name") in named), effect)


def apply_html(root: Element) -> None:
    rules = (rule.rpartition("{") for style in root.iter("style") for rule in (style.text or "").split("}"))
    selectors = (each for names, _, body in rules if _LINE_THROUGH.search(body) for each in names.split(","))
    classes = {selector.rpartition(".")[2].strip() for selector in selectors if "." in selector}

    def is_struck(element: Element) -> bool:
        is_styled = _LINE_THROUGH.search(element.get("style", "")) or classes & set(element.get("class", "").split())
        return element.tag in ("s", "strike", "del") or bool(is_styled)

    _rewrite(filter(is_struck, root.iter("{*}*")), struck)
    inline = root.iter("sup", "span")
    _rewrite((each for each in inline if each.tag == "sup" or _RAISED_STYLE.search(each.get("style", ""))), _raised)


def _strike_of(element: Element) -> bool | None:
    """Return whether a Word run or style is struck. None: it does not say."""
    marks = [mark for path in _WORD_STRIKES if (mark := element.find(path)) is not None]
    return any(attribute(mark, "val") not in ("0", "false", "off") for mark in marks) if marks else None


def _raised(text: str) -> str:
    return text.translate(SUPERSCRIPTS) if _TWO_DIGITS.fullmatch(text.strip()) else text


def _rewrite(elements: Iterable[Element], effect: Callable[[str], str]) -> None:
    """Changes all text within the elements, which come in document order, once."""
    done: set[Element] = set()
    for element in elements:
        for inner in () if element in done else element.iter():
            done.add(inner)
            if inner.text and isinstance(inner.tag, str):
                inner.text = effect(_NOT_XML.sub(" ", inner.text))
            if inner.tail and inner is not element:
                inner.tail = effect(_NOT_XML.sub(" ", inner.tail))
