"""Rows that each take a percentage of a base, such as the tax per rate: in a table, in sentences, or in the sums."""

from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from itertools import permutations

from documents.appliances.layout import union
from extraction.builtin.lexicon import AGAINST, LABEL, Lexicon
from extraction.builtin.tables.figures import CENT, HALF_CENT, Figure, TextLine
from extraction.builtin.tables.rules import Percentages, TableRules
from extraction.builtin.tables.weights import Chance
from extraction.findings import Finding, Reading

HIGHEST_RATE = 35
MOST_ROWS = 8
SMALLEST_WHOLE_AMOUNT = 100  # A smaller number without cents may be a rate or a count.
ROUNDED_BY_LINE, MOST_ROUNDING = 0.0005, 0.03  # What summing rounded lines adds: as a share, and at most.
ROUND_RATE_SLACK = 0.0101
NAME_REACH, BASE_ABOVE, BASE_BELOW = 5, 8, 3  # In lines.
GAP_IN_A_SUMMARY, GAP_IN_A_GUESS = 4, 2  # In lines.
NAME = "~name"


@dataclass
class Share:
    line: int
    rate: Figure | None
    base: Figure | None = None
    share: Figure | None = None

    @property
    def is_proven(self) -> bool:
        return bool(self.rate and self.base and self.share)


def _holds(rate: float, base: float, share: float) -> bool:
    return abs(abs(base) * rate / 100 - abs(share)) <= CENT + min(MOST_ROUNDING, abs(share) * ROUNDED_BY_LINE)


@cache
def _lexicon(rules: TableRules) -> Lexicon:
    assert rules.percentages
    lexicon, reason = Lexicon(), rules.percentages.reason
    lexicon.add(rules.percentages.names, NAME, LABEL)
    lexicon.add(rules.percentages.against, NAME, AGAINST)
    for choice, phrases in reason.phrases.items() if reason else ():
        lexicon.add(phrases, choice, LABEL)
    return lexicon


class Breakdown:
    def __init__(self, rules: TableRules, names: Percentages, lines: list[TextLine], totals: dict[str, str]) -> None:
        self.rules, self.names, self.lines = rules, names, lines
        self.hits = [_lexicon(rules).find(line.tokens) for line in lines]
        self.base_total, self.share_total = (
            float(totals[name]) if totals.get(name) else None for name in (names.base_total, names.share_total)
        )

    def findings(self) -> list[Finding]:
        candidates = [share for line in self.lines if line.figures and (share := self._on_line(line))]
        adding_up = max(self._runs_that_add_up(candidates), key=_completeness, default=[])
        confirmed = adding_up or self._single() or self._untaxed()
        shares = confirmed or _last_run([share for share in candidates if share.rate and share.rate.is_percent])
        for share in shares:
            share.base = share.base or self._base_of(share, alone=len(shares) == 1)
        groups: dict[float | None, list[Share]] = {}
        for share in shares:
            groups.setdefault(share.rate.value if share.rate else None, []).append(share)
        return [found for row, group in enumerate(groups.values()) for found in self._row(row, group, bool(confirmed))]

    def _is_named(self, index: int) -> bool:
        levels = [hit.levels[NAME] for hit in self.hits[index] if NAME in hit.levels]
        return bool(levels) and AGAINST not in levels

    def _on_line(self, line: TextLine) -> Share | None:
        figures = [figure for figure in line.figures if not figure.is_fragment]
        rates = sorted(
            (f for f in figures if 0 <= f.value <= HIGHEST_RATE and not f.is_money), key=lambda f: not f.is_percent
        )
        amounts = [
            figure
            for figure in figures
            if not figure.is_percent and (figure.has_cents or figure.value >= SMALLEST_WHOLE_AMOUNT)
        ]
        if any(hit.levels.get(NAME) == AGAINST for hit in self.hits[line.index]):
            return None
        is_near_name = any(self._is_named(index) for index in range(max(0, line.index - NAME_REACH), line.index + 1))
        for rate in rates if is_near_name else [rate for rate in rates if rate.is_percent]:
            others = [amount for amount in amounts if amount is not rate]
            # At no rate every amount would do as the base, also a unit price.
            for base, share in permutations(others if rate.value else sorted(others, key=lambda f: -abs(f.value)), 2):
                is_telling = share.value if rate.value else base.has_cents
                if base.value and is_telling and _holds(rate.value, base.value, share.value):
                    return Share(line.index, rate, base, share)
        if rates and rates[0].is_percent and amounts and self._is_named(line.index):
            after = [amount for amount in amounts if amount.box[0] > rates[0].box[0]]
            return Share(line.index, rates[0], share=after[-1]) if after else None
        return None

    def _runs_that_add_up(self, candidates: list[Share]) -> Iterator[list[Share]]:
        for start in range(len(candidates)):
            run: list[Share] = []
            for share in candidates[start : start + MOST_ROWS]:
                if run and share.line - run[-1].line > GAP_IN_A_SUMMARY:
                    break
                run = [*run, share]
                by_base = not self.share_total and self.base_total is not None  # Any taxes of zero add up to zero.
                total = self.base_total if by_base else self.share_total
                parts = [share.base if by_base else share.share for share in run]
                if total is not None and abs(abs(sum(part.value for part in parts if part)) - abs(total)) < CENT:
                    yield run

    def _single(self) -> list[Share]:
        """Make one row from the document's totals. Its rate may be printed anywhere, or nowhere."""
        if not self.share_total or not (share := self._figure_of(self.share_total)):
            return []
        base = self._figure_of(self.base_total) if self.base_total else None
        rates = [f for line in self.lines for f in line.figures if f.is_percent and 0 < f.value <= HIGHEST_RATE]
        rate = next((f for f in reversed(rates) if base and _holds(f.value, base.value, share.value)), None)
        return [Share(0, rate, base, share)]

    def _untaxed(self) -> list[Share]:
        if self.share_total or not self._reason():
            return []
        zero = next((f for line in self.lines for f in line.figures if f.is_percent and not f.value), None)
        return [Share(0, zero)]

    def _figure_of(self, value: float) -> Figure | None:
        figures = (figure for line in reversed(self.lines) for figure in line.figures)
        return next((f for f in figures if not f.is_percent and abs(abs(f.value) - abs(value)) < HALF_CENT), None)

    def _base_of(self, share: Share, alone: bool) -> Figure | None:
        rate, amount = (figure.value if figure else 0 for figure in (share.rate, share.share))
        if self.base_total and (alone or rate) and _holds(rate, self.base_total, amount):
            return self._figure_of(self.base_total)
        nearby = self.lines[max(0, share.line - BASE_ABOVE) : share.line + BASE_BELOW + 1]
        figures = (figure for line in nearby for figure in line.figures if figure.has_cents and not figure.is_percent)
        return next((figure for figure in figures if amount and _holds(rate, figure.value, amount)), None)

    def _reason(self) -> Reading | None:
        """Why nothing is charged. The schema lists the more telling reasons first."""
        for choice in self.names.reason.phrases if self.names.reason else ():
            for line, hits in zip(self.lines, self.hits, strict=True):
                for hit in (hit for hit in hits if choice in hit.levels):
                    words = line.words[hit.start : hit.end]
                    quote, box = " ".join(word.text for word in words), union(word.box for word in words)
                    return Reading(value=choice, quote=quote, page=line.page, box=box)
        return None

    def _row(self, row: int, group: list[Share], adds_up: bool) -> Iterator[Finding]:
        """Make one row from the lines of one rate: two halves of a tax on one base, or one tax on two bases."""
        names, is_proven = self.names, all(share.is_proven for share in group)
        if adds_up:
            probability = Chance.PROVEN if is_proven else Chance.HALF_PROVEN
        else:
            probability = Chance.UNCONFIRMED if is_proven else Chance.EVEN
        taxes = {share.share.value for share in group if share.share}
        halves = len(group) == 2 and len(taxes) == 1 and any(taxes)
        figures = {
            names.rate: [share.rate for share in (group if halves else group[:1])],
            names.base: [share.base for share in (group[:1] if halves else group)],
            names.share: [share.share for share in group],
        }
        signals = {"probability": probability, "settled": float(is_proven)}
        cells = {}
        for column, parts in figures.items():
            if parts[0] and all(parts):
                cells[column] = parts[0].finding(self.rules.spec.name, row, column, dict(signals))
                if len(parts) > 1:
                    cells[column] = _derived(cells[column], column, sum(Decimal(f.readings[0]) for f in parts if f))
        self._complete(cells, group[0], row)
        yield from cells.values()

    def _complete(self, cells: dict[str, Finding], share: Share, row: int) -> None:
        """Adds what follows from the rest: a round rate, the reason, and the zeros that the reason stands for."""
        names, is_charged = self.names, any(figure and figure.value for figure in (share.rate, share.share))
        if not share.rate and share.base and share.base.value and share.share and is_charged:
            rate = round(abs(share.share.value / share.base.value) * 100)
            if (
                0 < rate <= HIGHEST_RATE
                and abs(abs(share.base.value) * rate / 100 - abs(share.share.value)) < ROUND_RATE_SLACK
            ):
                cells[names.rate] = _derived(cells[names.share], names.rate, rate)
        if not names.reason:
            return
        column = names.reason.column
        if is_charged and names.rate in cells:
            cells[column] = _derived(cells[names.rate], column, names.reason.charged)
        elif not is_charged and (reason := self._reason()):
            cells[column] = Finding(
                field=self.rules.spec.name,
                row=row,
                column=column,
                signals={"probability": Chance.HALF_PROVEN},
                **dict(reason),
            )
            cells.setdefault(names.rate, _derived(cells[column], names.rate, "0"))
            cells.setdefault(names.share, _derived(cells[column], names.share, "0.00"))


def _derived(source: Finding, column: str, value: object) -> Finding:
    return source.model_copy(update={"column": column, "value": str(value), "derived": True}, deep=True)


def _completeness(run: list[Share]) -> tuple[float, ...]:
    """Rank a run of lines as the summary, which has each rate once, shows its bases, and comes last."""
    rates = {share.rate.value for share in run if share.rate}
    return len(rates) == len(run), len(rates), all(share.is_proven for share in run), run[0].line


def _last_run(candidates: list[Share]) -> list[Share]:
    run = candidates[-1:]
    for share in reversed(candidates[-MOST_ROWS:-1]):
        if run[0].line - share.line > GAP_IN_A_GUESS:
            break
        run.insert(0, share)
    return run
