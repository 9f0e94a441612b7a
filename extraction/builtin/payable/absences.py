"""Confirms that an invoice has no due date or no IBAN, where nothing on it could be one."""

import re

from extraction.builtin.document_text import DocumentText
from extraction.builtin.joint import Choices
from extraction.builtin.lexicon import LABEL
from extraction.builtin.payable.preferring import GUESSED, best_value, prefer
from prompts.fields import Kind

NOTHING_LIKE_IT = 0.97
LIKELY = 0.7  # The ranker must lean to an absence already.
FEWEST_IBAN_DIGITS = 12
SURE_OF_ISSUE_DATE = 0.9
CAPTIONED = 0.3  # The strength of a caption from which a date may be the due date.
_LIKE_AN_IBAN = re.compile(r"(?<![A-Za-z])[A-Z]{2} ?[\dOIl]{2}(?: ?[A-Z]{4})?(?: ?\d){10}")


def confirm_absences(document: DocumentText, choices: Choices) -> None:
    """Raise the odds of an absence that is plain, and lower those of "no IBAN" where one may have been misread."""
    if not any(option.candidate for option in choices["iban"]) and _has_a_misread_iban(document):
        prefer(choices, "iban", None, GUESSED, by_rule=True)
    for name, could_have_one in (("due_date", _could_have_a_due_date), ("iban", _could_have_an_iban)):
        if name not in choices or best_value(choices, name) or document.labelled.get(name) == LABEL:
            continue
        if choices[name][0].probability > LIKELY and not could_have_one(document, choices):
            prefer(choices, name, None, NOTHING_LIKE_IT, by_rule=True)


def _could_have_a_due_date(document: DocumentText, choices: Choices) -> bool:
    issued = best_value(choices, "issue_date")
    if not issued or choices["issue_date"][0].probability < SURE_OF_ISSUE_DATE:
        return True
    dates = [
        (cell, value) for cell in document.cells for span in document.find(Kind.DATE, cell) for value in span.values
    ]
    departures = {value for cell, value in dates if any("stay" in one.traits for one in (cell, cell.before) if one)}
    captioned = {option.value for option in choices["due_date"] if option.value and option.label > CAPTIONED}
    later = {value for _, value in dates if value > issued}
    durations = (span.values[0] for cell in document.cells for span in document.find(Kind.DURATION, cell))
    return bool((captioned | later) - departures) or any("day" in duration for duration in durations)


def _has_a_misread_iban(document: DocumentText) -> bool:
    """Say whether a long number stands on the line of an IBAN's label or the next, where a crooked scan may put it."""
    labels = (cell.row for cell in document.cells for hit in cell.hits if hit.levels.get("iban") == LABEL)
    near = (cell for at in labels for row in document.rows[max(at - 1, 0) : at + 2] for cell in row)
    return any(sum(map(str.isdecimal, cell.text)) >= FEWEST_IBAN_DIGITS for cell in near)


def _could_have_an_iban(document: DocumentText, choices: Choices) -> bool:
    has_options = any(option.candidate for option in choices["iban"])
    return has_options or "iban" in document.squashed or any(_LIKE_AN_IBAN.search(cell.text) for cell in document.cells)
