"""Finds what names a person: all that Search finds, misread scans, and the texts that Search does not index."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from operator import or_
from typing import Any

from django.db.models import Exists, Func, OuterRef, Q, QuerySet, TextField

from documents.appliances import media
from documents.models import ActContent, Arrival, Collection, Filing, Page, Transcript
from documents.models.parts import CoveredFiling, CoverNote
from documents.status import Status
from privacy import extension_points
from search import finding
from search.models import SearchEntry
from search.snippets import Snippet, snippets_of
from search.words import Term, key_of, terms_of, words_of

MOST_LINES = 20
ANY_ERROR_FROM = 6  # Letters. In a shorter word, only characters that look alike may stand for each other.
LONGEST_FUZZY = 40
TEXTS_AT_ONCE = 100
NOTE_COLUMNS = ("note", "reason")  # Where tables that hang from a filing keep a person's own words.
_LOOKALIKES = ["(?:m|rn)", "[o0]", "[il1]", "[s5]", "[b8]", "[z2]", "[g9]"]
_SHAPES = {shape: pattern for pattern in _LOOKALIKES for shape in re.findall(r"rn|\w", pattern)}
_IBAN = re.compile(r"[a-z]{2}\d\d[a-z0-9]{11,30}")
_JOINT = re.compile(r"(?<=[^\W\d])[-/,](?=[^\W\d])")  # As in Hans-Peter, or MEIER/HANS.


class Person:
    """Somebody as a request describes them. A text names them if it holds every word of any one line."""

    def __init__(self, terms: str) -> None:
        self.lines = lines_of(terms)
        self._spellings = [terms for line in self.lines for terms in _spellings_of(line) if terms]
        # Regular expressions, which Python and PostgreSQL read alike, for text as `words_of` has it.
        self._patterns = [_patterns(terms, _pattern_of) for terms in self._spellings]

    def is_named_in(self, *texts: str) -> bool:
        words = words_of(*texts)
        return any(all(re.search(pattern, words) for pattern in patterns) for patterns in self._patterns)

    def naming(self, texts: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
        """Yield those of the numbered texts that name the person. Most batches are ruled out as a whole."""
        rest = iter(texts)
        while batch := list(islice(rest, TEXTS_AT_ONCE)):
            if self.is_named_in(*(f"{text} <" for _, text in batch)):  # The bracket ends any markup that is open.
                yield from (each for each in batch if self.is_named_in(each[1]))

    def in_index(self, filings: QuerySet[Filing]) -> set[int]:
        """Return the ids of the filings whose search entry names the person."""
        conditions = (
            Q(
                *(Q(words__regex=trace) for trace in _patterns(terms, _trace_of)),
                *(Q(unindexed__regex=pattern) for pattern in patterns),
            )
            for terms, patterns in zip(self._spellings, self._patterns, strict=True)
        )
        # Behind a function, since the trigram index can do nothing with a pattern that allows an error anywhere.
        entries = SearchEntry.objects.alias(unindexed=Func("words", function="concat"))
        entries = entries.filter(reduce(or_, conditions, Q(pk__in=[])))
        found = [filings.filter(pk__in=entries.values("pk")), *(finding.matching(filings, line) for line in self.lines)]
        return {pk for each in found for pk in each.values_list("pk", flat=True)}


@dataclass(frozen=True)
class Found:
    filings: set[int]
    refusals: list[Arrival]
    mentions: dict[int, str]  # By filing: a sender, file name or note that names the person.


def search(collections: QuerySet[Collection], terms: str) -> Found:
    person, filings = Person(terms), Filing.objects.filter(collection__in=collections)
    arrivals = Arrival.objects.filter(collection__in=collections)
    mentions = _mentions(person, filings, arrivals)
    # A batch that was split is there as its parts, and its text is that of other people's too.
    named = person.in_index(filings.exclude(status=Status.SPLIT, document__is_container=False)) | mentions.keys()
    notes = [each for each in _cover_notes(filings, named) if person.is_named_in(_text_of(each))]
    mentions |= {note.container_id: f"{note.sender} · {note.subject}" for note in notes}

    # All that came in the person's own mail may be about them, but not all in a ZIP with other mails too.
    is_about_person = Q(filing__in=named) | Q(filing__in=mentions, filing__document__media_type=media.MAIL)
    parts = list(_parts_of(arrivals.filter(is_about_person, filing__document__is_container=True)))
    covered = CoveredFiling.objects.filter(note__in=notes).values_list("filing", flat=True)
    refusals = [each for each in arrivals.filter(filing=None).iterator() if person.is_named_in(_label_of(each))]
    return Found(
        filings={*named, *mentions, *covered, *(part.filing_id for part in parts if part.filing_id)},
        refusals=refusals + [part for part in parts if not part.filing_id],
        mentions=mentions,
    )


def unread(collections: QuerySet[Collection]) -> QuerySet[Filing]:
    """Return the filings whose text could not be searched, in whole or in part."""
    pages = Page.objects.filter(document=OuterRef("document"))
    is_read = Exists(Transcript.objects.filter(page=OuterRef("pk")).exclude(status="unreadable"))
    is_unfinished = Q(status__in=[Status.PROCESSING, Status.FAILED])
    lacks_pages = ~Q(status=Status.SPLIT) & (is_unfinished | ~Exists(pages) | Exists(pages.filter(~is_read)))
    # The first release kept no text of a mail that had attachments.
    has_note = Exists(CoverNote.objects.filter(container=OuterRef("pk")))
    lacks_its_note = Q(status=Status.SPLIT, document__media_type=media.MAIL) & ~has_note
    return Filing.objects.filter(lacks_pages | lacks_its_note, collection__in=collections)


def supplier_lists(collections: QuerySet[Collection], terms: str) -> list[str]:
    """Return the names of the collections whose supplier list names the person. No erasure reaches those."""
    person = Person(terms)
    entries = (entry for source in extension_points.master_data for entry in source(collections))
    return sorted({place for place, text in entries if person.is_named_in(text)})


def snippets(filings: list[Filing], terms: str) -> dict[int, Snippet]:
    """Return each filing's text around the first line that it holds as typed. One that was misread has none."""
    found: dict[int, Snippet] = {}
    for line in lines_of(terms):
        rest = [filing for filing in filings if filing.pk not in found]
        found |= {pk: snippet for pk, snippet in snippets_of(rest, line).items() if snippet.parts}
    return found


def lines_of(terms: str) -> list[str]:
    return [line.strip() for line in terms.splitlines() if len(key_of(line).replace(" ", "")) >= 2]


def _mentions(person: Person, filings: QuerySet[Filing], arrivals: QuerySet[Arrival]) -> dict[int, str]:
    senders = [sender for sender in arrivals.values_list("sender", flat=True).distinct() if person.is_named_in(sender)]
    sent = arrivals.filter(sender__in=senders, filing__isnull=False).values_list("filing", "sender")
    return dict(person.naming(_unindexed_texts(filings, arrivals))) | dict(sent)


def _text_of(note: CoverNote) -> str:
    return f"{note.sender}\n{note.subject}\n{note.text}"


def _label_of(refusal: Arrival) -> str:
    return f"{refusal.file_name}\n{refusal.sender}"


def _cover_notes(filings: QuerySet[Filing], found: set[int]) -> list[CoverNote]:
    """Return the mail texts that may name the person: those of the filings found, and those not in the index."""
    covered = CoveredFiling.objects.filter(note=OuterRef("pk"))
    is_unindexed = Q(container__is_restricted=True) | ~Exists(covered.filter(filing__search_entry__isnull=False))
    notes = CoverNote.objects.filter(container__in=filings)
    return list(notes.filter(is_unindexed | Exists(covered.filter(filing__in=found))))


def _parts_of(containers: QuerySet[Arrival]) -> Iterator[Arrival]:
    """Yield what came in these, at any depth."""
    parts = list(containers)
    while parts := list(Arrival.objects.filter(parent__in=parts)):
        yield from parts


def _unindexed_texts(filings: QuerySet[Filing], arrivals: QuerySet[Arrival]) -> Iterator[tuple[int, str]]:
    """Yield filings' ids with the texts that their search entries may lack."""
    came_before = Exists(Arrival.objects.filter(filing=OuterRef("filing"), pk__lt=OuterRef("pk")))
    filed = arrivals.exclude(filing=None)
    has_entry = Exists(SearchEntry.objects.filter(filing=OuterRef("filing")))
    for lacking in (came_before, ~has_entry, Q(filing__status=Status.SPLIT)):  # Apart, each is a quick join.
        yield from filed.filter(lacking).values_list("filing", "file_name").iterator()
    retyped = filings.filter(typed_transcripts__isnull=False)  # What was typed over is still stored.
    yield from retyped.values_list("pk", "typed_transcripts__markdown").iterator()
    machine_read = Transcript.objects.filter(filing=None, page__document__filings__in=retyped)
    yield from machine_read.values_list("page__document__filings", "markdown").iterator()
    yield from remarks_on(filings)


def remarks_on(filings: QuerySet[Filing]) -> Iterator[tuple[int, str]]:
    """Yield filings' ids with each note that people wrote on them, and each value that they entered or replaced."""
    for table, column in _note_columns():
        yield from table.filter(filing__in=filings).exclude(**{column: ""}).values_list("filing", column).iterator()
    for pk, changes in ActContent.objects.filter(filing__in=filings).values_list("filing", "changes").iterator():
        if values := [value for change in changes for value in _texts_in([change["old"], change["new"]])]:
            yield pk, " · ".join(dict.fromkeys(values))


def _note_columns() -> Iterator[tuple[QuerySet, str]]:
    """Yield each table and column in which people write notes on a filing.

    They are found by name, so that a new table's notes are searched without anyone having to think of it.
    """
    relations: Any = Filing._meta.get_fields(include_hidden=True)
    for relation in relations:
        if relation.auto_created and not relation.concrete and relation.field.name == "filing":
            columns = (field.name for field in relation.related_model._meta.fields if isinstance(field, TextField))
            yield from ((relation.related_model._base_manager.all(), name) for name in columns if name in NOTE_COLUMNS)


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(inner)


def _spellings_of(line: str) -> list[list[Term]]:
    """Return the terms for each way in which a search term may be printed.

    An IBAN is printed in one piece or in fours, and a double name with or without its hyphen.
    """
    whole = key_of(line).replace(" ", "")
    if _IBAN.fullmatch(whole):
        return [[(whole,)], [(four,) for four in re.findall(".{1,4}", whole)]]
    ways = [line] if "@" in line else dict.fromkeys([line, _JOINT.sub(" ", line)])
    return [terms_of(way) for way in ways]


def _patterns(terms: list[Term], pattern_of: Callable[[str], str]) -> list[str]:
    return ["|".join(map(pattern_of, term)) for term in terms]


def _pattern_of(key: str) -> str:
    """Match the key as Search does, which is also inside a longer word, or as OCR may have misread it."""
    shapes, exactly = _shapes_of(key), re.escape(key)
    if not shapes:
        return exactly
    if len(key.strip()) < ANY_ERROR_FROM:
        return f"{exactly}| {''.join(shapes)}s?( |$)"
    # One character is missing, or something else was read in its place.
    return "|".join("".join([*shapes[:place], "[^ ]{0,2}", *shapes[place + 1 :]]) for place in range(len(shapes)))


def _trace_of(key: str) -> str:
    """Match what each misreading of the key still has, which the index can find. One error leaves one half intact."""
    shapes = _shapes_of(key)
    if not shapes or len(key.strip()) < ANY_ERROR_FROM:
        return _pattern_of(key)
    middle = len(shapes) // 2
    return f"{''.join(shapes[:middle])}|{''.join(shapes[middle:])}"


def _shapes_of(key: str) -> list[str]:
    """Return a pattern for each character and its look-alikes. A key that is only matched exactly has none."""
    word = key.strip()
    is_fuzzy = re.fullmatch("[a-z0-9]+", word) and len(word) <= LONGEST_FUZZY
    return [_SHAPES.get(shape, shape) for shape in re.findall("rn|.", word)] if is_fuzzy else []
