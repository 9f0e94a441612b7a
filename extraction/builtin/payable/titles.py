"""Reads an invoice's type from what it calls itself: its title, or the caption of its own number."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from extraction.builtin.candidates import Candidate, TextSlice
from extraction.builtin.document_text import DocumentText, TextCell
from extraction.builtin.lexicon import LABEL, NUMBER_WORDS, Hit, choice_lexicon
from extraction.builtin.payable.postings import has_price, is_an_item
from extraction.builtin.payable.wording import Tokens, lexicon_of, meanings_in, phrases_in
from extraction.parsing import squash
from prompts.fields import Kind

INVOICE, CREDIT_NOTE, CORRECTIVE = "invoice", "credit_note", "corrective"
SELF_BILLED, PREPAYMENT = "self_billed", "prepayment"
PRECEDENCE = (SELF_BILLED, CREDIT_NOTE, CORRECTIVE, PREPAYMENT, INVOICE)  # Each is also called by the later names.
LARGE, VERY_LARGE = 1.2, 1.5  # In heights of the usual text.
MOST_WORDS = 12  # In a title, with its reference.
MOST_LEADING_WORDS = 3  # Before a title in large print.
SHORTEST_STEM = 5


@dataclass
class Naming:
    """A place where the document says what it is."""

    choice: str
    part: TextSlice
    is_title: bool  # Otherwise it is the caption of a number.
    is_large: bool = False


@dataclass
class DocumentType:
    candidate: Candidate
    is_disputed: bool  # The document also calls itself something else.


def document_type(document: DocumentText) -> DocumentType | None:
    """Return the type that the document names itself by, or None. A word in a sentence or a table names none."""
    cells = [cell for cell in document.cells if document.is_near_an_end(cell.page)]
    namings = [naming for cell in cells for naming in (*_titles(document, cell), *_captions(document, cell))]
    if not namings:
        return None
    page = namings[0].part.cell.page
    namings = [naming for naming in namings if naming.part.cell.page == page or naming.is_large]
    best = min(_foremost(document, namings, page), key=lambda n: (_rank(n.choice), not n.is_large, not n.is_title))
    if best.choice in (CREDIT_NOTE, INVOICE) and (mention := _self_billing(document, cells)):
        return DocumentType(Candidate(SELF_BILLED, [mention.part]), is_disputed=best.choice == INVOICE)
    return DocumentType(Candidate(best.choice, [best.part]), any(_disputes(other, best) for other in namings))


def _rank(choice: str) -> int:
    return PRECEDENCE.index(choice) if choice in PRECEDENCE else 0


def _foremost(document: DocumentText, namings: list[Naming], page: int) -> list[Naming]:
    """Return the namings that count for the document itself.

    Under a title, what follows the first price may name other papers, and so may the caption of a prepayment.
    """
    namings = [naming for naming in namings if naming.part.cell.page == page]
    first_price = _row_of_first_price(document, page)
    leading = [naming for naming in namings if naming.is_large or naming.part.cell.row <= first_price]
    if not any(naming.is_title for naming in leading):
        return namings
    return [naming for naming in leading if naming.is_title or naming.choice != PREPAYMENT]


def _row_of_first_price(document: DocumentText, page: int) -> int:
    return next(
        (cell.row for cell in document.cells if cell.page == page and has_price(document, cell)), len(document.rows)
    )


def _disputes(other: Naming, best: Naming) -> bool:
    if other.choice == best.choice:
        return False
    if other.choice == INVOICE:  # Every type has an "invoice number", and most are a kind of invoice.
        is_as_large = other.part.cell.height > 0.9 * best.part.cell.height
        return best.choice == CREDIT_NOTE and other.is_title and is_as_large
    return _rank(other.choice) < _rank(best.choice) or other.part.cell.page != best.part.cell.page


def _self_billing(document: DocumentText, cells: list[TextCell]) -> Naming | None:
    """The law asks for the mention, and allows it anywhere."""
    lexicon = choice_lexicon(document.schema, "document_type")
    for cell in cells:
        for hit in lexicon.find(cell.tokens):
            if SELF_BILLED in hit.levels and not _is_hedged(_before(cell, hit.start)):
                return Naming(SELF_BILLED, TextSlice(cell, hit.start, hit.end), is_title=False)
    return None


def _titles(document: DocumentText, cell: TextCell) -> Iterator[Naming]:
    if len(cell.words) > MOST_WORDS:
        return
    size = cell.height / document.text_height
    hits = _type_words(document, cell, size >= LARGE)
    if not hits or (size < VERY_LARGE and _is_in_a_table(document, cell, hits[0])):
        return
    first, is_large = hits[0], size >= LARGE
    if _is_part_of_a_label(cell, first, is_large):
        return
    if not (_stands_as_a_title(cell, hits, is_large) or _opens_a_subject_line(document, cell, first)):
        return
    for hit in hits:
        rest = cell.text[hit.end :]
        has_number = any(map(str.isdecimal, rest)) or rest.strip() == ":"
        is_referred_to = "reference" in meanings_in("type", [t for t in _before(cell, hit.start) if t[0] >= first.end])
        if hit is first or not (is_referred_to or (INVOICE in hit.levels and has_number)):
            is_title = is_large or not has_number or CREDIT_NOTE in hit.levels
            yield Naming(next(iter(hit.levels)), TextSlice(cell, hit.start, hit.end), is_title, is_large)


def _type_words(document: DocumentText, cell: TextCell, is_large: bool) -> list[Hit]:
    """The schema's titles, also with one letter misread, and compound words that end in a title."""
    lexicon = choice_lexicon(document.schema, "document_type")
    tokens = cell.tokens
    if document.pages[cell.page - 1].source == "ocr":
        tokens = [(start, end, lexicon.respell(word) if len(word) > 7 else word) for start, end, word in tokens]
    hits = lexicon.find(tokens)
    endings = lexicon_of("endings").phrases
    for start, end, word in tokens:
        if not word.endswith(_endings()):
            continue
        ending = max(filter(word.endswith, endings), key=len)
        if "none" not in endings[ending] and not any(hit.start <= start < hit.end for hit in hits):
            hits.append(Hit(start, end, endings[ending]))
    for hit in phrases_in("type", tokens) if is_large else ():
        is_alone = all(_is_a_number(word) for at, _, word in tokens if not _is_within(at, [hit, *hits]))
        if "large_credit" in hit.levels and is_alone and not _is_within(hit.start, hits):
            hits.append(Hit(hit.start, hit.end, {CREDIT_NOTE: LABEL}))
    return sorted(hits, key=lambda hit: hit.start)


@cache
def _endings() -> tuple[str, ...]:
    return tuple(lexicon_of("endings").phrases)


def _is_within(offset: int, hits: list[Hit]) -> bool:
    return any(hit.start <= offset < hit.end for hit in hits)


def _is_a_number(word: str) -> bool:
    return word in NUMBER_WORDS or word[0].isdecimal() or len(word) < 4


def _before(cell: TextCell, offset: int) -> Tokens:
    return [token for token in cell.tokens if token[0] < offset]


def _is_hedged(tokens: Tokens) -> bool:
    return bool(meanings_in("type", tokens) & {"denial", "condition"})


def _stands_as_a_title(cell: TextCell, hits: list[Hit], is_large: bool) -> bool:
    """Say whether the words around a type word let it be a title.

    In small print, a title has nothing before it, and only a number or a reference after it.
    """
    before = [token for token in _before(cell, hits[0].start) if token[2].isalpha()]
    leads = [hit for hit in phrases_in("type", before) if "lead" in hit.levels]
    strangers = [token for token in before if not _is_within(token[0], leads)]
    if _is_hedged(strangers) or "reference" in meanings_in("type", strangers[-1:]):
        return False
    if is_large or cell.text.isupper():
        return len(strangers) <= MOST_LEADING_WORDS
    is_second_language = cell.text[: hits[0].start].rstrip().endswith(("/", "-", "–", "|"))
    after = [token for token in cell.tokens if token[0] >= hits[0].end]
    ends_there = not after or _is_a_number(after[0][2]) or _is_within(after[0][0], hits)
    refers = any("reference" in hit.levels and hit.start == after[0][0] for hit in phrases_in("type", after))
    is_a_sentence = len(after) > 3 and cell.text.endswith((".", ",")) and not cell.has_digit
    has_one_more_word = len(after) == 1 or cell.text[hits[0].end :].lstrip().startswith(("/", "-", "–", "(", ":"))
    return (not strangers or is_second_language) and (ends_there or refers or has_one_more_word) and not is_a_sentence


def _opens_a_subject_line(document: DocumentText, cell: TextCell, hit: Hit) -> bool:
    """Say whether "credit note" opens a subject line, as in "Partial credit note for damaged goods"."""
    before = _before(cell, hit.start)
    is_a_sentence = cell.text[0].islower() or cell.text.endswith((".", ","))
    if CREDIT_NOTE not in hit.levels or is_a_sentence or len(before) > 1 or meanings_in("type", before) - {"lead"}:
        return False
    return cell.row < _row_of_first_price(document, cell.page)


def _is_in_a_table(document: DocumentText, cell: TextCell, hit: Hit) -> bool:
    """Whether the word heads a column of amounts, or describes a row of one."""
    row = document.rows[cell.row]
    if is_an_item(document, cell):
        return INVOICE not in hit.levels or cell.height < LARGE * document.text_height
    has_unit = any(span.start >= hit.end for span in document.find(Kind.CURRENCY, cell)) and not cell.has_digit
    among_headings = len(row) > 2 and any("column" in other.traits for other in row) and not cell.has_digit
    over_amounts = len(row) > 2 and cell.below is not None and has_price(document, cell.below)
    return has_unit or among_headings or over_amounts


def _is_part_of_a_label(cell: TextCell, hit: Hit, is_large: bool) -> bool:
    """Say whether a type word is part of a label, as in "invoice date". A large "Invoice no. 7" is a title."""
    for label in cell.hits:
        covers = label.start <= hit.start < label.end and hit.end <= label.end
        fields = {name for name, level in label.levels.items() if level == LABEL}
        is_longer = (label.start, label.end) != (hit.start, hit.end)
        if covers and fields and (is_longer or "invoice_number" in fields or "issue_date" in fields):
            return not (is_large and label.start == hit.start and (cell.has_digit or "invoice_number" in fields))
    return False


def _captions(document: DocumentText, cell: TextCell) -> Iterator[Naming]:
    """The type word inside a label of the document's own number, as in "Gutschriftsnummer"."""
    phrases = choice_lexicon(document.schema, "document_type").phrases
    for hit in (hit for hit in cell.hits if hit.levels.get("invoice_number") == LABEL):
        before = _before(cell, hit.start)
        is_in_a_sentence = any(word.isalpha() and word.islower() for word in cell.text[: hit.start].split()[-1:])
        if is_in_a_sentence or meanings_in("type", before[-1:]) & {"reference", "denial", "condition"}:
            continue
        label = squash(cell.text[hit.start : hit.end])
        stems = {key: key[: max(len(key) - 1, SHORTEST_STEM)] for key in phrases}
        choices = {choice for key, stem in stems.items() if stem in label for choice in phrases[key]}
        if label.startswith(("credit", "kredit")):
            choices.add(CREDIT_NOTE)
        if choices and ((choice := min(choices, key=_rank)) == INVOICE or not is_an_item(document, cell)):
            yield Naming(choice, TextSlice(cell, hit.start, hit.end), is_title=False)


def statements(document: DocumentText) -> set[str]:
    """What the wording says outright: a `credit`, a `demand` for payment, or the `replacement` of another paper."""
    said = {"credit"} if _opening_mentions_a_credit(document) else set()
    for cell in (cell for cell in document.cells if cell.page <= document.last_page_of_figures):
        for hit in phrases_in("type", cell.tokens):
            sentence_start = cell.text.rfind(". ", 0, hit.start)
            before = [token for token in _before(cell, hit.start) if token[0] > sentence_start]
            if not _is_hedged(before):
                said.update(hit.levels)
    return said & {"credit", "demand", "replacement"}


def _opening_mentions_a_credit(document: DocumentText) -> bool:
    """Say whether a credit note is mentioned over the first price, which hardly any invoice does."""
    lexicon = choice_lexicon(document.schema, "document_type")
    for row in document.rows[: _row_of_first_price(document, page=1)]:
        for cell in (cell for cell in row if cell.page == 1):
            for hit in (hit for hit in lexicon.find(cell.tokens) if CREDIT_NOTE in hit.levels):
                if not _is_hedged(_before(cell, hit.start)) and not _is_in_a_table(document, cell, hit):
                    return True
    return False
