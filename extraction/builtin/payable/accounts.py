"""Reads what an invoice says about each account that it prints, and which of them is to be paid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from rapidfuzz.distance import Levenshtein

from extraction.builtin.candidates import Candidate, typed_candidates
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import tokens_of
from extraction.builtin.payable.postings import is_an_item
from extraction.builtin.payable.wording import meanings_in, phrases_in
from extraction.parsing import check_digits_hold, find_all
from prompts.fields import Kind

MOST_PLACES = 200  # Of accounts that are looked at, from both ends of the document.
MOST_LINES = 5  # Of a paragraph, over an account.
LINE_GAP, GAP_AFTER_COLON = 1.0, 3.0  # In text heights.
MISREAD_CHARACTERS = 3
PROSE_WORDS = 4  # So many words in lower case make a sentence.
_SENTENCE_END = re.compile(r"(?<=[^\W\d_]{4}|.. [A-Z]|. [A-Z]{2}| [A-Z]{3}|...\d)[.!] +(?=[^\W\d_])|\n")
_CLAUSE_END = re.compile(r"[,;.!(]")


class AccountRole(Enum):
    """What the words around an account say about it. Where its places differ, the earliest of these counts."""

    RETIRED = auto()
    YOURS = auto()  # The addressee's, such as the one that is debited.
    SET_APART = auto()  # The issuer's, for other money or another currency.
    ONLY = auto()  # A factor's, a new one, or the only one that settles the debt.
    REQUESTED = auto()  # A sentence asks to pay into it.
    LISTED = auto()  # Among bank details, with no sentence about it.
    UNKNOWN = auto()  # In a sentence that is not understood.


_ROLES = {
    "retired": AccountRole.RETIRED,
    "yours": AccountRole.YOURS,
    "set_apart": AccountRole.SET_APART,
    "exclusive": AccountRole.ONLY,
    "redirect": AccountRole.ONLY,
}
PAYABLE = (AccountRole.ONLY, AccountRole.REQUESTED, AccountRole.LISTED, AccountRole.UNKNOWN)


@dataclass
class Account:
    candidate: Candidate  # The place that gives it its role.
    role: AccountRole
    is_inferred: bool = False  # The role comes from an earlier sentence of the paragraph.
    places: list[TextCell] = field(default_factory=list)

    @property
    def iban(self) -> str:
        return self.candidate.value


def printed_accounts(document: DocumentText, currency: str | None, *, is_self_billed: bool) -> list[Account]:
    """Each IBAN once, in reading order. On a self-billed invoice the addressee is the one who is paid."""
    candidates = typed_candidates(document, Kind.IBAN)
    if len(candidates) > MOST_PLACES:
        candidates = candidates[: MOST_PLACES // 2] + candidates[-MOST_PLACES // 2 :]
    valid = {candidate.value for candidate in candidates if check_digits_hold(Kind.IBAN, candidate.value)}
    accounts: dict[str, Account] = {}
    for candidate in candidates:
        account = _account_at(document, candidate)
        if candidate.value not in valid and not _is_meant_as_an_account(account, valid):
            continue
        if is_self_billed and account.role is AccountRole.YOURS:
            account.role = AccountRole.ONLY
        known = accounts.setdefault(candidate.value, account)
        known.places.append(candidate.cell)
        if account.role.value < known.role.value:
            known.candidate, known.role, known.is_inferred = candidate, account.role, account.is_inferred
    _set_debited_apart(list(accounts.values()))
    _set_other_currencies_apart(document, list(accounts.values()), currency)
    return list(accounts.values())


def to_be_paid(accounts: list[Account]) -> list[Account]:
    """The accounts that have the best claim to the payment."""
    best = next((role for role in PAYABLE if any(account.role is role for account in accounts)), None)
    return [account for account in accounts if account.role is best]


def announces_another_account(document: DocumentText) -> bool:
    """Whether the invoice itself, and not its general conditions, speaks of a factor or a new bank."""
    cells = (cell for cell in document.cells if cell.page <= document.last_page_of_figures)
    for cell in cells:
        if "redirect" in meanings_in("accounts", cell.tokens) and not (cell.after and is_an_item(document, cell)):
            return True
    return False


def _is_meant_as_an_account(account: Account, valid: set[str]) -> bool:
    """Say whether a code with bad check digits is an account, and no mandate or misreading of a good IBAN."""
    if any(Levenshtein.distance(account.iban, iban) <= MISREAD_CHARACTERS for iban in valid):
        return False
    cell, start, _ = account.candidate.parts[0]
    caption = cell.text[:start][-12:] or (cell.before.text if cell.before else "")
    return not valid or account.role in (AccountRole.ONLY, AccountRole.REQUESTED) or "iban" in caption.lower()


def _account_at(document: DocumentText, candidate: Candidate) -> Account:
    *earlier, before = _SENTENCE_END.split(_text_before(document, candidate))
    after = _SENTENCE_END.split(_text_after(document, candidate))[0]
    *clauses, own_clause = _CLAUSE_END.split(before)
    roles_before = [role for role in _roles(" ".join(clauses)) if role is not AccountRole.RETIRED] + _roles(own_clause)
    roles_after = _roles(after)
    if AccountRole.RETIRED in _roles(_CLAUSE_END.split(after)[0])[:1] and not {"and", "und", "et"} & set(
        after.split()[:1]
    ):
        return Account(candidate, AccountRole.RETIRED)
    if roles := roles_before[::-1] or [role for role in roles_after if role is not AccountRole.RETIRED]:
        return Account(candidate, roles[0])
    if any("redirect" in meanings_in("accounts", tokens_of(sentence)) for sentence in earlier):
        return Account(candidate, AccountRole.ONLY, is_inferred=True)
    if "request" in meanings_in("accounts", tokens_of(f"{before} {after}")):
        return Account(candidate, AccountRole.REQUESTED)
    is_prose = sum(word.islower() and word.isalpha() for word in f"{before} {after}".split()) >= PROSE_WORDS
    return Account(candidate, AccountRole.UNKNOWN if is_prose else AccountRole.LISTED)


def _roles(text: str) -> list[AccountRole]:
    return [_ROLES[name] for hit in phrases_in("accounts", tokens_of(text)) for name in hit.levels if name in _ROLES]


def _text_before(document: DocumentText, candidate: Candidate) -> str:
    """The paragraph up to the account, from the account before it on."""
    cell, start, _ = candidate.parts[0]
    texts: list[str] = []
    for text in (cell.text[:start], *_lines_before(cell)):
        others = [
            span
            for span in find_all(Kind.IBAN, text, document.conventions)
            if check_digits_hold(Kind.IBAN, span.values[0])
        ]
        if others and (texts and not _is_running_text(text)):
            break
        texts.append(text[others[-1].end :] if others else text)
        if others:
            break
    return " ".join(reversed(texts))


def _lines_before(cell: TextCell) -> Iterator[str]:
    """The caption to the left of a cell, and the lines over the two."""
    if (caption := cell.before) and not caption.has_digit and _is_a_caption(caption):
        yield caption.text
        cell = caption
    for _ in range(MOST_LINES):
        upper = cell.above
        if not upper or cell.gap_below(upper) > (GAP_AFTER_COLON if upper.text.endswith(":") else LINE_GAP):
            return
        if _is_running_text(upper.text) and upper.text.endswith(".") and (cell.before and cell.after):
            return  # The columns of a footer, under the letter's last sentence.
        if upper.after and upper.text.endswith(":"):
            yield upper.after.text
        is_complete = upper.has_digit and not _is_running_text(upper.text) and not upper.text.endswith((":", ","))
        yield f"{upper.text}\n" if is_complete else upper.text  # As "Your account: 4471" is.
        cell = upper


def _is_a_caption(cell: TextCell) -> bool:
    return cell.text.endswith(":") or bool(meanings_in("accounts", cell.tokens))


def _is_running_text(text: str) -> bool:
    return sum(word.islower() for word in text.split()) >= PROSE_WORDS


def _text_after(document: DocumentText, candidate: Candidate) -> str:
    """The rest of the account's sentence. Nothing if another account follows in it, since the words may be its."""
    cell, _, end = candidate.parts[-1]
    text, lower = cell.text[end:], cell.below
    if lower and lower.gap_below(cell) < LINE_GAP and lower.text[0].islower():
        text = f"{text} {lower.text}"
    others = find_all(Kind.IBAN, text, document.conventions)
    if not others:
        return text
    clauses = _CLAUSE_END.split(text[: others[0].start])
    return clauses[0] if len(clauses) > 1 else ""


def _set_debited_apart(accounts: list[Account]) -> None:
    """The account on the line that speaks of a direct debit, where another is left for the seller."""
    payable = [account for account in accounts if account.role in PAYABLE]
    for account in payable if len(payable) > 1 else ():
        cells = (cell for cell in (account.candidate.cell.before, account.candidate.cell) if cell)
        if account.role is not AccountRole.ONLY and any(
            "debit" in meanings_in("accounts", cell.tokens) for cell in cells
        ):
            account.role = AccountRole.YOURS


def _set_other_currencies_apart(document: DocumentText, accounts: list[Account], currency: str | None) -> None:
    """Mark as set apart the accounts that are captioned with another currency than the invoice's."""
    marked = [(account, _currencies_beside(document, account.candidate.cell)) for account in accounts]
    if any(currency in currencies for account, currencies in marked if account.role in PAYABLE):
        for account, currencies in marked:
            if currencies and currency not in currencies and account.role in PAYABLE:
                account.role = AccountRole.SET_APART


def _currencies_beside(document: DocumentText, cell: TextCell) -> set[str]:
    neighbours = (other for other in (cell.before, cell.above) if other and not other.has_digit)
    for other in (cell, *neighbours):
        if spans := document.find(Kind.CURRENCY, other):
            return {span.values[0] for span in spans}
    return set()
