"""Reasons as data: a code with parameters, which becomes a sentence only where it is shown.

A package defines its reasons in a module named `reasons.py`:

    TOO_LARGE = define("too_large", "it is larger than the limit of {megabytes} MB")
    refusal = TOO_LARGE.format(megabytes=50)

The code is what is stored, compared and given to programs, so it never changes. The sentence may be reworded freely.
Neither quotes a document. A plain sentence from an operator's appliance or schema check has the code `text`.
"""

import importlib
import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BaseModel, PlainSerializer, PlainValidator

Parameter = str | int | float  # The one named `cause` is always a `Reason` itself.

SENTENCES: dict[str, str] = {}  # The English sentence of each code, with its placeholders.
_unimported: list[str] = []  # Modules that define further ones.


class Reason(str):
    """A code with parameters. As a string it is its English sentence, so it can be logged and printed as it is."""

    code: str
    params: dict[str, Parameter]
    field: str  # The field of the schema that it is about. Empty: the document as a whole.

    def __new__(cls, code: str, params: Mapping[str, Parameter] | None = None, field: str = "") -> Self:
        params = {name: _parameter(name, value) for name, value in (params or {}).items()}
        sentence = _filled(_sentence_of(code), params)
        reason = super().__new__(cls, f"{field}: {sentence}" if field else sentence)
        reason.code, reason.params, reason.field = code, params, field
        return reason

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.code, self.params, self.field

    def format(self, **params: Parameter) -> "Reason":  # type: ignore[override]
        """Return this reason with its parameters filled in."""
        return Reason(self.code, params, self.field)

    def about(self, field: str) -> "Reason":
        """Return this reason as one that concerns a single field."""
        return Reason(self.code, self.params, field)

    def data(self) -> dict[str, Any]:
        """Return the JSON object in which it is stored and sent. `as_reason` reads it."""
        params = {name: value.data() if isinstance(value, Reason) else value for name, value in self.params.items()}
        return {"code": self.code, "params": params} | ({"field": self.field} if self.field else {})

    @property
    def key(self) -> str:
        """What identifies it whatever its wording: its code and parameters, as canonical JSON."""
        return json.dumps(self.data(), sort_keys=True)


def define(code: str, sentence: str) -> Reason:
    """Define a reason. Give both arguments as literals, because `makemessages` looks for these calls."""
    if SENTENCES.setdefault(code, sentence) != sentence:
        raise ValueError(f"two reasons have the code {code!r}")
    return Reason(code)


def _sentence_of(code: str) -> str:
    while code not in SENTENCES and _unimported:
        importlib.import_module(_unimported.pop())
    return SENTENCES.get(code, code)


def _parameter(name: str, value: Parameter) -> Parameter:
    return as_reason(value) if name == "cause" and isinstance(value, str) else value


def _filled(sentence: str, params: Mapping[str, object]) -> str:
    """Put the parameters into a sentence. If they do not fit it, its placeholders are left standing."""
    try:
        return sentence.format_map(params)
    except (KeyError, ValueError):
        return sentence


TEXT = define("text", "{text}")


class _ReasonData(BaseModel):
    code: str
    params: dict[str, "Parameter | _ReasonData"] = {}
    field: str = ""

    def reason(self) -> Reason:
        params = {name: p.reason() if isinstance(p, _ReasonData) else p for name, p in self.params.items()}
        return Reason(self.code, params, self.field)


def as_reason(given: str | Mapping[str, Any]) -> Reason:
    """Make a reason of a plain sentence, or of what `Reason.data` returned."""
    if isinstance(given, Reason):
        return given
    return TEXT.format(text=given) if isinstance(given, str) else _ReasonData.model_validate(given).reason()


def has_code(reason: str, *wanted: Reason) -> bool:
    """Say whether a reason is one of those wanted, whatever its parameters."""
    return isinstance(reason, Reason) and any(reason.code == one.code for one in wanted)


def _unless_empty(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda reason: "" if reason == "" else convert(reason)


# The type of a pydantic field that holds a reason, or "" for none. A field typed `str` would lose the code.
ReasonOrEmpty = Annotated[
    str,
    PlainValidator(_unless_empty(as_reason)),
    PlainSerializer(_unless_empty(lambda reason: as_reason(reason).data())),
]


def find_definitions(package: Path) -> None:
    """Note every `reasons.py` below a top-level package. It is imported at the latest when a code has no sentence."""
    found = package.rglob("reasons.py")
    _unimported.extend(".".join(path.relative_to(package.parent).with_suffix("").parts) for path in found)
    _unimported.sort(key=lambda module: -module.count("."))  # The deep ones are slow to import, so they come last.


def import_definitions() -> None:
    """Import all that `find_definitions` has noted. A process with threads must do that before it starts them."""
    while _unimported:
        importlib.import_module(_unimported.pop())
