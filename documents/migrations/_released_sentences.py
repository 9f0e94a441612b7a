"""Turns the English sentences that the first release stored into reasons, for the migrations of each app.

The table beside this file is frozen: it holds that release's wording, whatever the code says today.
"""

import json
import re
import tomllib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from string import Formatter
from typing import Any

Json = dict[str, Any]

_BETWEEN_SENTENCES = re.compile(r"; (?!is the right model served\?)")  # One sentence has a semicolon of its own.
_ABOUT_A_FIELD = re.compile(r"([a-z][a-z0-9_]*): (.+)", re.DOTALL)
_NUMBER = re.compile(r"\d[\d,]*(\.\d+)?")


def reason_of(sentence: str) -> Json:
    """Return one sentence as a reason's JSON object. One that is not in the table gets the code `text`."""
    for code, pattern in _patterns():
        if found := pattern.fullmatch(sentence):
            return {"code": code, "params": {name: _parameter(name, text) for name, text in found.groupdict().items()}}
    return {"code": "text", "params": {"text": sentence}}


def key_of(sentence: str) -> str:
    """Return one sentence in the form of a `ReasonField`."""
    return sentence if sentence.startswith('{"code":') else json.dumps(reason_of(sentence), sort_keys=True)


def reasons_in(text: str) -> list[Json]:
    """Return a filing's reason, whose sentences are joined by semicolons, as a list of JSON objects."""
    if (whole := reason_of(text))["code"] == "job_failed":  # Its cause may have semicolons of its own.
        return [whole]
    return [_with_field(sentence) for sentence in _BETWEEN_SENTENCES.split(text) if sentence]


def convert_joined(cursor: Any, table: str) -> None:
    """Fill a table's `reasons` from its `reason`."""
    convert(cursor, table, "reason", into="reasons", conversion=_as_json_list, cast="jsonb", where="reasons = '[]'")


def convert_array(cursor: Any, table: str, column: str) -> None:
    """Convert a column that is an array of sentences."""
    cursor.execute(f"SELECT DISTINCT unnest({column}) FROM {table}")
    sentences = [sentence for (sentence,) in cursor.fetchall()]
    cursor.execute(
        f"""UPDATE {table} SET {column} = ARRAY(
                SELECT (%s::text[])[array_position(%s::text[], sentence)]
                FROM unnest({column}) WITH ORDINALITY AS listed(sentence, place) ORDER BY place)
            WHERE cardinality({column}) > 0""",
        [[key_of(sentence) for sentence in sentences], sentences],
    )


def convert(
    cursor: Any,
    table: str,
    column: str,
    *,
    into: str = "",
    conversion: Callable[[str], str] = key_of,
    cast: str = "text",
    where: str = "true",
) -> None:
    """Convert a column of sentences, in place or `into` another. Rows without a sentence are not written."""
    cursor.execute(f"SELECT DISTINCT {column} FROM {table} WHERE {column} <> '' AND {where}")
    sentences = [sentence for (sentence,) in cursor.fetchall()]
    if sentences:
        cursor.execute(
            f"""UPDATE {table} SET {into or column} = converted::{cast}
                FROM unnest(%s::text[], %s::text[]) AS given(sentence, converted)
                WHERE {column} = sentence AND {where}""",
            [sentences, [conversion(sentence) for sentence in sentences]],
        )


def _as_json_list(text: str) -> str:
    return json.dumps(reasons_in(text))


def _with_field(sentence: str) -> Json:
    reason, about = reason_of(sentence), _ABOUT_A_FIELD.fullmatch(sentence)
    return reason_of(about[2]) | {"field": about[1]} if about and reason["code"] == "text" else reason


def _parameter(name: str, text: str) -> Any:
    if name == "cause":
        return reason_of(text)
    return json.loads(text.replace(",", "")) if _NUMBER.fullmatch(text) and not re.match(r"0\d", text) else text


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    return [(code, _pattern(sentence)) for code, sentence in table.items()]


def _pattern(sentence: str) -> re.Pattern[str]:
    """Make a sentence into a pattern. A placeholder stands for one word, unless it ends the sentence."""
    parts = list(Formatter().parse(sentence))
    pattern = ""
    for number, (literal, name, _, _) in enumerate(parts, 1):
        pattern += re.escape(literal)
        if name:
            pattern += f"(?P<{name}>.+)" if number == len(parts) else rf"(?P<{name}>\S+)"
    return re.compile(pattern, re.DOTALL)
