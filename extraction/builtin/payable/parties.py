"""Settles the parties' names and the seller's VAT id where the ranker wavers between two ways to state them."""

from extraction.builtin.candidates import Candidate
from extraction.builtin.joint import Choices
from extraction.builtin.options import Option
from extraction.builtin.payable.preferring import GUESSED, best_value, prefer
from extraction.parsing import check_digits_hold, squash
from prompts.fields import Kind

PLAUSIBLE = 0.1  # The ranker must give a company this much before it replaces a branch or a contact.
OF_A_BUSINESS = frozenset({"business", "legal_form"})
SHORTEST_BRAND = 5  # Letters that a brand and its company's name begin with.


def complete_parties(choices: Choices) -> None:
    if "seller_name" in choices:
        _prefer_legal_name(choices)
    if "buyer_name" in choices:
        _prefer_business(choices)
    if "seller_vat_id" in choices:
        _prefer_valid_vat_id(choices)


def _prefer_legal_name(choices: Choices) -> None:
    """Choose the name with a legal form over a short name or a brand of the same company, with the odds of all."""
    best, buyer = choices["seller_name"][0], best_value(choices, "buyer_name")
    named = [option for option in choices["seller_name"] if option.candidate and option.value != buyer]
    legal = [option for option in named if option.candidate and _ends_in_a_legal_form(option.candidate)]
    full = best if best in legal else next((option for option in legal if _is_short_for(best, option)), None)
    if not full or (full.probability < PLAUSIBLE and squash(best.value or "") not in squash(full.value or "")):
        return
    short = [option for option in named if option not in legal and _is_short_for(option, full)]
    if short:
        prefer(choices, "seller_name", full.candidate, sum(option.probability for option in (full, *short)))


def _prefer_business(choices: Choices) -> None:
    """Choose the business on the line under a person's name, who is only its contact."""
    best, *others = choices["buyer_name"]
    if not best.candidate or best.candidate.cell.traits & (OF_A_BUSINESS | {"given_name"}) != {"given_name"}:
        return
    for option in others:
        cell = option.candidate.cell if option.candidate else None
        if (
            cell
            and cell is best.candidate.cell.below
            and cell.traits & OF_A_BUSINESS
            and option.probability > PLAUSIBLE
        ):
            prefer(choices, "buyer_name", option.candidate, max(best.probability, option.probability))
            return


def _is_short_for(short: Option, full: Option) -> bool:
    """Whether the one name is part of the other, or opens with the same two words."""
    ours, theirs = squash(short.value or ""), squash(full.value or "")
    brand = squash(" ".join((short.value or "").split()[:2]))
    is_a_branch = len(brand) >= SHORTEST_BRAND and theirs.startswith(brand) and theirs not in ours
    return bool(ours) and (ours in theirs or is_a_branch)


def _ends_in_a_legal_form(name: Candidate) -> bool:
    cell, _, end = name.parts[-1]
    is_a_domain = "web" in cell.traits_between(name.parts[-1].start, end)
    return not is_a_domain and any("legal_form" in hit.levels and 0 <= end - hit.end <= 1 for hit in cell.classes)


def _prefer_valid_vat_id(choices: Choices) -> None:
    """Choose a VAT id with good check digits over a national tax number beside it."""
    best, *others = choices["seller_vat_id"]
    if not best.candidate or check_digits_hold(Kind.VAT_ID, best.candidate.value) is not None:
        return
    for option in others:
        valid = option.candidate
        if not (valid and check_digits_hold(Kind.VAT_ID, valid.value)):
            continue
        is_the_sellers = squash(valid.value) in squash(best.candidate.cell.text)
        if is_the_sellers or valid.value.endswith(best.candidate.value):
            prefer(choices, "seller_vat_id", valid, best.probability + option.probability)
            return
        if valid.value != best_value(choices, "buyer_vat_id"):
            best.probability = min(best.probability, GUESSED)
