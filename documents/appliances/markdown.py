"""A page's words in reading order, and as markdown with headings and tables."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from statistics import median

from documents.appliances import layout
from documents.appliances.layout import Line, Segment
from documents.appliances.results import Word

Span = tuple[float, float]

_LIST_MARKER = re.compile(r"\(?(\d{1,2}(\.\d{1,2})*[.)]|\d{1,2}(\.\d)+|[A-Za-z][.)]|[ivx]{1,4}[.)])|[•·▪●○■*–-]")
_MARKUP = re.compile(r"(?=[#>|`~<(])(?:^[#>|]|^[`~](?=[`~]{2})|<(?=[A-Za-z/!?])|(?<=\])\()")
_MAX_COLUMNS = 40


def compose(words: Sequence[Word], aspect: float) -> tuple[list[Word], str]:
    """The words in reading order, and their markdown."""
    if not words:
        return [], ""
    size = _text_height(words) or 0.01
    level, asides = _set_apart(words, aspect, size)
    ordered, blocks = [], []
    for column in _columns(layout.lines(level, aspect), size / aspect):
        ordered += [word for line in column for word in line.words]
        blocks += _blocks(column, size, aspect)
    if asides:
        blocks.append(escape(" ".join(word.text for word in asides)))
    return ordered + asides, "\n\n".join(blocks)


def table_columns(block: str) -> int:
    """How many columns a block of this module's markdown has, or 0 when it is no table."""
    return block.split("\n")[1].count("---") if block.startswith("|") else 0


def _text_height(words: Sequence[Word]) -> float:
    return median(word.box[3] - word.box[1] for word in words)


def _set_apart(words: Sequence[Word], aspect: float, size: float) -> tuple[list[Word], list[Word]]:
    """Separate the words in lines from those in none: watermarks, and text that runs up a margin."""
    level: list[Word] = []
    asides: list[Word] = []
    for word in words:
        left, top, right, bottom = word.box
        width, height = (right - left) * aspect, bottom - top
        is_turned = height > width and len(word.text) > 2 and height * len(word.text) > 6 * width
        if asides and not is_turned:  # A short word is known by the turned one that it lines up with.
            is_turned = abs(left - asides[-1].box[0]) + abs(right - asides[-1].box[2]) < 0.002
        (asides if is_turned or height > 6 * size else level).append(word)
    return level, asides


def escape(text: str) -> str:
    """Escape one line of a document, so that it opens no heading, table, tag or link."""
    return _MARKUP.sub(r"\\\g<0>", text)


def _columns(lines: list[Line], em: float, depth: int = 3) -> Iterator[list[Line]]:
    """Yield stretches of lines in reading order. Only running text is split into columns: a table keeps its rows."""
    gutter = _gutter(lines, em) if depth else None
    if gutter is None:
        yield lines
        return
    whole: list[Line] = []
    for crosses, group in groupby(lines, lambda line: any(s.box[0] < gutter < s.box[2] for s in line.segments)):
        stretch = list(group)
        sides = [] if crosses else [_side(stretch, gutter, left=left) for left in (True, False)]
        if sides and all(map(_is_running_text, sides)):
            yield whole
            whole = []
            for side in sides:
                yield from _columns(side, em, depth - 1)
        else:
            whole += stretch
    yield whole


def _is_long(segment: Segment) -> bool:
    return len(segment.words) >= 4 and segment.box[2] - segment.box[0] > 0.18


def _gutter(lines: list[Line], em: float) -> float | None:
    """Find the gap between two columns of text: just left of where most long segments start, off the margin."""
    margin = min((line.box[0] for line in lines), default=0)
    starts = [s.box[0] for line in lines for s in line.segments if _is_long(s) and s.box[0] > margin + 0.2]
    if len(starts) < 4:
        return None
    common = Counter(round(start / em) for start in starts).most_common(1)[0][0]
    return min(start for start in starts if abs(start / em - common) <= 1) - 0.4 * em


def _side(lines: list[Line], gutter: float, *, left: bool) -> list[Line]:
    parts = ([s for s in line.segments if (s.box[0] < gutter) == left] for line in lines)
    return [layout.line_of(part) for part in parts if part]


def _is_running_text(lines: list[Line]) -> bool:
    parts = [segment for line in lines for segment in line.segments]
    long = [len(segment.words) for segment in parts if _is_long(segment)]
    return len(long) >= 4 and sum(long) >= 0.75 * sum(len(segment.words) for segment in parts)


def _blocks(lines: list[Line], size: float, aspect: float) -> list[str]:
    blocks: list[str] = []
    start, in_paragraph = 0, False
    while start < len(lines):
        end, spans = _table_from(lines, start, size, 0.5 * size / aspect)
        if end > start:
            blocks.append(_table(lines[start:end], spans))
            start, in_paragraph = end, False
            continue
        line = lines[start]
        text, scale = escape(line.text), _text_height(line.words) / size
        is_heading = scale > 1.3 and len(line.segments) == 1 and len(text) < 100 and any(map(str.isalpha, text))
        if is_heading:
            blocks.append(("# " if scale > 1.7 else "## ") + text)
        elif in_paragraph and line.box[1] - lines[start - 1].box[3] < 0.8 * size:
            blocks[-1] += "\n" + text
        else:
            blocks.append(text)
        start, in_paragraph = start + 1, not is_heading
    return blocks


def _has_cells(line: Line) -> bool:
    count = len(line.segments)
    return 2 < count <= _MAX_COLUMNS or (count == 2 and not _LIST_MARKER.fullmatch(line.segments[0].text))


def _table_from(lines: list[Line], start: int, size: float, gutter: float) -> tuple[int, list[Span]]:
    """Where the table that opens at `start` ends, and its columns. It ends at `start` if there is none."""
    if not _has_cells(lines[start]):
        return start, []
    spans = columns = _merged([], lines[start], gutter)
    end = last_row = start
    for index in range(start + 1, len(lines)):
        line = lines[index]
        distance = (line.box[1] - lines[index - 1].box[3]) / size
        grown = _merged(spans, line, gutter)
        most = max(len(spans), len(line.segments))
        if distance > 3 or index - last_row > 12 or not max(2, 0.7 * most) <= len(grown) <= _MAX_COLUMNS:
            break
        if _has_cells(line):
            spans = columns = grown
            end, last_row = index + 1, index
        elif len(grown) >= len(spans):
            spans = grown
            if end == index and distance < 0.6 and len(spans) > 2:  # A wrapped cell of the last row.
                end, columns = index + 1, grown
        else:
            break
    return end, columns


def _merged(spans: list[Span], line: Line, gutter: float) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted([*spans, *((s.box[0], s.box[2]) for s in line.segments)]):
        if merged and left - merged[-1][1] < gutter:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _table(lines: list[Line], spans: list[Span]) -> str:
    borders = [(before[1] + after[0]) / 2 for before, after in pairwise(spans)]
    rows = []
    for line in lines:
        cells: list[list[str]] = [[] for _ in spans]
        for segment in line.segments:
            cells[bisect(borders, segment.box[0])].append(segment.text)
        rows.append([" ".join(cell) for cell in cells])
    return pipe_table(rows)


def pipe_table(rows: Sequence[Sequence[str]]) -> str:
    """Write rows as a markdown table, headed by the first. They must have equal lengths and one-line cells."""
    lines = ["|" + "|".join(escape(f" {cell} ").replace("|", "\\|") for cell in row) + "|" for row in rows]
    return "\n".join([lines[0], "|" + " --- |" * len(rows[0]), *lines[1:]])
