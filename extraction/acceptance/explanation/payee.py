"""Checks the account: it is the one that the page asks for, and every other IBAN on the page is explained."""

from itertools import pairwise

from extraction.acceptance.explanation import reasons
from extraction.acceptance.explanation.found_values import FoundValues
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.payable.accounts import (
    PAYABLE,
    Account,
    AccountRole,
    announces_another_account,
    printed_accounts,
    to_be_paid,
)
from extraction.builtin.payable.titles import SELF_BILLED
from extraction.parsing import check_digits_hold, find_all
from prompts.fields import Kind

SAME_BLOCK = 6  # Lines between two banks of one list.
BLOCK_GAP = 2.5  # Text heights of space that end a list.
LETTERHEAD, FOOTER = 0.15, 0.85  # Shares of the page's height.
LAST_LINES = 5
CAPTION_GAP = 1.5  # Text heights between a bank's name and the account under it.


def doubt_about_account(document: DocumentText, answer: FoundValues) -> str:
    iban, is_self_billed = answer.value("iban"), answer.value("document_type") == SELF_BILLED
    accounts = printed_accounts(document, answer.value("currency"), is_self_billed=is_self_billed)
    chosen = next((account for account in accounts if account.iban == iban), None)
    best = to_be_paid(accounts)
    if chosen and chosen.role not in PAYABLE:
        return reasons.NOT_FOR_PAYMENT
    if best and best[0].role in (AccountRole.ONLY, AccountRole.REQUESTED) and chosen not in best:
        return reasons.PAY_ANOTHER_ACCOUNT
    if _is_redirect_unclear(document, accounts, chosen):
        return reasons.ACCOUNT_NOT_FOUND
    others = (account for account in accounts if account is not chosen)
    if not all(_is_explained(document, account, chosen) for account in others):
        return reasons.FURTHER_ACCOUNT
    return (
        reasons.FURTHER_ACCOUNT if _in_running_text(document) - {account.iban for account in accounts} - {iban} else ""
    )


def _is_redirect_unclear(document: DocumentText, accounts: list[Account], chosen: Account | None) -> bool:
    """Say whether a factor or a new bank is announced without a clear account.

    A lone IBAN after the notice may be the letterhead's, while the new account is given in another form.
    """
    if chosen and chosen.role is AccountRole.ONLY:
        return chosen.is_inferred and len(accounts) == 1
    return announces_another_account(document)


def _is_explained(document: DocumentText, account: Account, chosen: Account | None) -> bool:
    if account.role not in PAYABLE:
        return True
    if not chosen or account.role in (AccountRole.ONLY, AccountRole.UNKNOWN):
        return False
    if chosen.role is AccountRole.ONLY:
        return True
    if any(_are_listed_together(document, one, other) for one in account.places for other in chosen.places):
        return _has_caption(document, account) and _has_caption(document, chosen)
    # The letterhead's bank, where the text names another. Two bare accounts in two places are a riddle.
    is_stationery = any(_is_stationery(document, place) for place in account.places)
    is_chosen_stationery = any(_is_stationery(document, place) for place in chosen.places)
    return (
        account.role is AccountRole.LISTED
        and is_stationery
        and (is_chosen_stationery or chosen.role is AccountRole.REQUESTED)
    )


def _are_listed_together(document: DocumentText, one: TextCell, other: TextCell) -> bool:
    first, last = sorted((one.row, other.row))
    if one.page != other.page or last - first > SAME_BLOCK:
        return False
    return all(lower[0].gap_below(upper[0]) < BLOCK_GAP for upper, lower in pairwise(document.rows[first : last + 1]))


def _has_caption(document: DocumentText, account: Account) -> bool:
    """Whether a word such as a bank's name goes with it. A bare IBAN beside another may be written in to replace it."""
    cell, start, end = account.candidate.parts[0]
    ibans = document.find(Kind.IBAN, cell)
    opening = max((span.end for span in ibans if span.end <= start), default=0)
    closing = next((span.start for span in ibans if span.start >= end), len(cell.text))
    if any(map(str.isalpha, cell.text[opening:start] + cell.text[end:closing])):
        return True
    above = cell.above if cell.above and cell.gap_below(cell.above) < CAPTION_GAP else None
    neighbours = (cell.before, cell.after, above) if not opening else ()
    return any(other and other.letters > 2 and not document.find(Kind.IBAN, other) for other in neighbours)


def _is_stationery(document: DocumentText, cell: TextCell) -> bool:
    following = document.rows[cell.row + LAST_LINES : cell.row + LAST_LINES + 1]
    is_last = not following or following[0][0].page != cell.page
    return cell.box[1] < LETTERHEAD or cell.box[1] > FOOTER or (is_last and bool(cell.before or cell.after))


def _in_running_text(document: DocumentText) -> set[str]:
    """Every good IBAN, also one that wraps or that stands on a page which the document holds only in part."""
    texts = (" ".join(word.text for word in page.words) for page in document.pages)
    found = {span.values[0] for text in texts for span in find_all(Kind.IBAN, text, document.conventions)}
    return {iban for iban in found if check_digits_hold(Kind.IBAN, iban)}
