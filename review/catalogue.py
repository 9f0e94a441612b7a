"""The German catalogue. `python -m review.catalogue` adds new strings to it, drops unused ones, and compiles it."""

import ast
import io
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import django
from babel.messages import Catalog, extract, mofile, pofile
from django.utils import translation
from django.utils.translation.template import templatize

from prompts.catalog import find_schemas, load_schema

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "review/locale/de/LC_MESSAGES/django.po"
COMPILED = SOURCE.with_suffix(".mo")
HEADER = r"""# docpipe in German. After editing, run: python -m review.catalogue
msgid ""
msgstr ""
"Language: de\n"
"Content-Type: text/plain; charset=utf-8\n"
"Plural-Forms: nplurals=2; plural=(n != 1);\n"
"POT-Creation-Date: 2026-01-01 00:00+0000\n"

"""
PACKAGES = [
    "docpipe",
    "operations",
    "api",
    "accounts",
    "privacy",
    "booking",
    "review",
    "exports",
    "search",
    "extraction",
    "documents",
]
KEYWORDS = extract.DEFAULT_KEYWORDS | {"gettext_lazy": None, "gettext_noop": None, "ngettext_lazy": (1, 2)}
# Appliances and schemas know no Django, so their fixed sentences are found by where they stand.
SENTENCE_MODULES = (
    *(path.relative_to(ROOT).as_posix() for path in ROOT.glob("extraction/*/**/doubts.py")),
    "extraction/doubts.py",
    "extraction/assessment.py",
    "review/retyping.py",
)
READERS_OF_FILES = re.compile(
    r"documents/appliances/(?!served|ocr|granite|unlimited|paddle)|extraction/einvoice/reader"
)
SENTENCE_KEYWORDS = ("reason", "refusal")
_CALL = re.compile(r"""\b(?:n?gettext|_)\((?:u?'(?:[^'\\]|\\.)*'|"[^"]*"|, |count)+\)""")

Id = str | tuple[str, ...]  # A string with a plural has two.


def wanted() -> set[Id]:
    sources = [path for package in PACKAGES for path in (ROOT / package).rglob("*.py") if "training" not in path.parts]
    ids: set[Id] = {*_of_schemas(), *_of_models()}
    for path in sources:
        code = path.read_text("utf-8")
        ids.update(_marked(code) if "gettext" in code else [])
        ids.update(_sentences(ast.parse(code), path.relative_to(ROOT).as_posix()))
    for path in (ROOT / "templates").rglob("*.html"):
        # What is left of a template is Python only as far as its calls go.
        ids.update(_marked("\n".join(_CALL.findall(templatize(path.read_text("utf-8"))))))
    return ids


def read() -> Catalog:
    with SOURCE.open("rb") as file:
        return pofile.read_po(file)


def compiled(catalogue: Catalog) -> bytes:
    content = io.BytesIO()
    mofile.write_mo(content, catalogue)
    return content.getvalue()


def update() -> list[Id]:
    """Returns what still needs translating."""
    catalogue, ids = read(), wanted()
    for message in list(catalogue)[1:]:
        if message.id not in ids:
            catalogue.delete(message.id)
    for new in (one for one in ids if one not in catalogue):
        catalogue.add(new)
    with SOURCE.open("wb") as file:
        file.write(HEADER.encode())
        pofile.write_po(file, catalogue, width=120, sort_output=True, omit_header=True)
    COMPILED.write_bytes(compiled(read()))
    return untranslated(catalogue, ids)


def untranslated(catalogue: Catalog, ids: set[Id]) -> list[Id]:
    texts = {m.id: [m.string] if isinstance(m.string, str) else m.string for m in catalogue if not m.fuzzy}
    return sorted((one for one in ids if not all(texts.get(one) or [""])), key=str)


def _marked(code: str) -> Iterator[Id]:
    return (found[1] for found in extract.extract("python", io.BytesIO(code.encode()), KEYWORDS))


def _sentences(module: ast.Module, name: str) -> Iterator[str]:
    nodes = [node.value for node in module.body if name in SENTENCE_MODULES and isinstance(node, ast.Assign)]
    for call in (node for node in ast.walk(module) if isinstance(node, ast.Call)):
        nodes += [keyword.value for keyword in call.keywords if keyword.arg in SENTENCE_KEYWORDS]
        if ast.unparse(call.func) == "Failure" and call.args and ast.unparse(call.args[0]) == "'input'":
            nodes += call.args[1:]
    texts = [_text(node) for node in nodes]
    if READERS_OF_FILES.match(name):
        texts += [text for text in _literals(module) if re.fullmatch(r"[A-Z{].* .*\.", text)]
    return (text.removeprefix("{} ").removesuffix(": {}") for text in texts if re.search(r"\w \w", text))


def _literals(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Constant | ast.JoinedStr):
        yield _text(node)
    elif not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)):  # Not a docstring.
        for child in ast.iter_child_nodes(node):
            yield from _literals(child)


def _text(node: ast.AST) -> str:
    parts = node.values if isinstance(node, ast.JoinedStr) else [node]
    return "".join(str(part.value) if isinstance(part, ast.Constant) else "{}" for part in parts)


def _of_schemas() -> Iterator[str]:
    from review.sentences import english_label  # Like the models, only once Django is set up.

    for schema in map(load_schema, find_schemas().values()):
        specs = [spec for field in schema.fields.values() for spec in (field, *field.columns.values())]
        yield from map(english_label, [schema.name, *(name for spec in specs for name in (spec.name, *spec.choices))])
        yield from (spec.description for spec in schema.fields.values() if spec.description and not spec.many)
        yield from (check.message for check in schema.checks)


def _of_models() -> list[str]:
    from review.admin import named_things

    with translation.override(None):
        return [str(getattr(owner, attribute)) for owner, attribute in named_things()]


if __name__ == "__main__":
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "docpipe.settings")
    django.setup()
    if missing := update():
        sys.exit("\n".join([f"Translate these in {SOURCE}, and run this again:", *map(str, missing)]))
