"""A place in the text that may hold a field's value, and the cues that hold for it."""

from dataclasses import dataclass, field
from functools import cached_property

from extraction.builtin.prose.rules import Cue, Fact
from extraction.builtin.prose.text import RunningText

_REACH = 500


@dataclass
class Mention:
    """Each property is the stretch of plain text that a cue's pattern of the same name is matched against."""

    document: RunningText
    start: int
    end: int
    values: list[str]  # Likeliest first.
    facts: set[Fact] = field(default_factory=set)
    clause_end: int | None = None

    def __post_init__(self) -> None:
        self.facts |= self.document.zone_facts(self.start)

    def cues(self, cues: dict[str, Cue]) -> frozenset[str]:
        return frozenset(name for name, cue in cues.items() if self._fits(cue))

    def _fits(self, cue: Cue) -> bool:
        if not cue.facts <= self.facts or cue.lacks & self.facts:
            return False
        return all(pattern.search(getattr(self, context)) for context, pattern in cue.patterns)

    def _slice(self, start: int, end: int) -> str:
        return self.document.plain[max(start, 0) : end]

    @cached_property
    def _sentence(self) -> range:
        return self.document.sentence(self.start, self.end, _REACH)

    @property
    def text(self) -> str:
        return self._slice(self.start, self.end)

    @property
    def before(self) -> str:
        return self._slice(max(self._sentence.start - 20, self.start - 350), self.start)

    @property
    def after(self) -> str:
        return self._slice(self.end, self.end + 200)

    @property
    def near(self) -> str:
        return self._slice(self.start - 250, self.end + 60)

    @property
    def earlier(self) -> str:
        return self._slice(self._sentence.start, self.start)

    @property
    def later(self) -> str:
        return self._slice(self.end, self._sentence.stop)

    @property
    def sentence(self) -> str:
        return self._slice(self._sentence.start, self._sentence.stop)

    @property
    def own_clause(self) -> str:
        """What follows, up to the next company."""
        return self._slice(self.end, min(self.clause_end or self._sentence.stop, self._sentence.stop))

    @cached_property
    def line(self) -> str:
        """Its line, with @ in its place."""
        line = self.document.line(self.start, self.end)
        return f"{self._slice(line.start, self.start)}@{self._slice(self.end, line.stop)}"

    @cached_property
    def above(self) -> str:
        return self.document.column(self.start, self.end, -1)

    @cached_property
    def below(self) -> str:
        return self.document.column(self.start, self.end, 1)
