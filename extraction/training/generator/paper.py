"""From typeset pages to a labelled sample: its readings, its truth, and its PDF or scan."""

import io
from collections import defaultdict
from dataclasses import dataclass, field
from random import Random
from typing import Any

import pymupdf

from documents.appliances.results import Box, PageReading, Word
from extraction.findings import Finding, Place, Reading
from extraction.training.generator import damage
from extraction.training.generator.blocks import Block, Run, Shape, font
from extraction.training.generator.marks import Marks, ValueTag, marked_parts, plain
from prompts.catalog import BUILT_IN, FieldSpec, load_schema


@dataclass
class DrawnPage:
    width: float
    height: float
    ink: list[Run | Shape] = field(default_factory=list)

    def put(self, block: Block, left: float, top: float) -> None:
        self.ink += block.flatten(left, top)

    @property
    def runs(self) -> list[Run]:
        return [item for item in self.ink if isinstance(item, Run)]


@dataclass
class Sample:
    """A made-up document. `pages` are what a reader would make of it, scan damage included."""

    pages: list[PageReading]
    fields: dict[str, Any]
    findings: list[Finding]  # The first place that shows each value; its other places are the `alternatives`.
    language: str
    kind: str  # The document type of an invoice, "receipt", or the kind of look-alike.
    sheets: list[DrawnPage]
    seed: int

    def pdf(self) -> bytes:
        return draw(self.sheets)

    def scan(self, dpi: int = 200) -> bytes:
        """A JPEG of a one-page document, or else a PDF of such images."""
        random = Random(self.seed)
        with pymupdf.open(stream=self.pdf()) as document:
            images = [damage.scanned(page.get_pixmap(dpi=dpi).pil_image(), random) for page in document]
        file = io.BytesIO()
        if len(images) == 1:
            images[0].save(file, "JPEG", quality=random.randint(40, 85), dpi=(dpi, dpi))
        else:
            undated = {"creationDate": None, "modDate": None}
            images[0].save(file, "PDF", save_all=True, append_images=images[1:], resolution=dpi, **undated)
        return file.getvalue()


def draw(sheets: list[DrawnPage]) -> bytes:
    with pymupdf.open() as document:
        for sheet in sheets:
            page = document.new_page(width=sheet.width, height=sheet.height)
            for shape in sheet.ink:
                if isinstance(shape, Shape):
                    _draw_shape(page, shape)
            writers: dict[tuple[float, ...], pymupdf.TextWriter] = defaultdict(lambda: pymupdf.TextWriter(page.rect))  # noqa: B023
            for run in sheet.runs:
                origin = (run.left, run.baseline)
                writers[run.style.colour].append(origin, plain(run.text) + " ", font(run.style.font), run.size)
            for colour, writer in writers.items():
                writer.write_text(page, color=colour)
        return document.tobytes(garbage=3, deflate=True, no_new_id=True)


def _draw_shape(page: pymupdf.Page, shape: Shape) -> None:
    box, grey = pymupdf.Rect(shape.box), (0.45, 0.45, 0.45)
    if shape.decoration == "shade":
        page.draw_rect(box, color=None, fill=(0.91, 0.93, 0.95))
    elif shape.decoration == "frame":
        page.draw_rect(box, color=grey, width=0.5)
    else:
        ends = (box.tl, box.tr) if shape.decoration == "over" else (box.bl, box.br)
        page.draw_line(*ends, color=grey, width=0.5)


def label(
    sheets: list[DrawnPage], marks: Marks, schema_name: str, random: Random, scan_share: float
) -> tuple[list[PageReading], dict[str, Any], list[Finding]]:
    """The readings of the sheets, and the truth about the values that are printed on them."""
    scanner = damage.Scanner(random) if random.random() < scan_share else None
    ascent = random.uniform(0.75, 0.95 if scanner else 0.85)  # Readers differ in how tall they make a word's box.
    places: dict[Place, list[Finding]] = defaultdict(list)
    unfinished: dict[int, list[tuple[str, int, Box]]] = defaultdict(list)
    pages = []
    for number, sheet in enumerate(sheets, 1):
        runs = _in_reading_order(sheet.runs)
        boxes = {id(run): _box(run, sheet, ascent, scanner) for line in runs for run in line}
        for run in sheet.runs:
            for index, letters in marked_parts(run.text):
                unfinished[index].append((letters, number, boxes[id(run)]))
                if len(unfinished[index]) == marks.all[index].length:
                    finding = _finding(marks.all[index], unfinished.pop(index))
                    places[finding.place].append(finding)
        lines = [[Word(plain(run.text), boxes[id(run)]) for run in line] for line in runs]
        pages.append(_reading(lines, sheet, scanner))
    specs = load_schema(BUILT_IN / schema_name).fields if schema_name != "other" else {}
    findings = [_best(found) for (name, _, _), found in places.items() if name in specs]
    return pages, _fields(findings, specs), findings


def _in_reading_order(runs: list[Run]) -> list[list[Run]]:
    lines: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.baseline):
        if not lines or run.baseline - lines[-1][0].baseline > 0.4 * min(run.size, lines[-1][0].size):
            lines.append([])
        lines[-1].append(run)
    return [sorted(line, key=lambda run: run.left) for line in lines]


def _box(run: Run, sheet: DrawnPage, ascent: float, scanner: damage.Scanner | None) -> Box:
    box = (run.left, run.baseline - ascent * run.size, run.left + run.width, run.baseline + 0.27 * ascent * run.size)
    left, top, right, bottom = scanner.shake(box, sheet.width) if scanner else box
    return left / sheet.width, top / sheet.height, right / sheet.width, bottom / sheet.height


def _reading(lines: list[list[Word]], sheet: DrawnPage, scanner: damage.Scanner | None) -> PageReading:
    aspect = sheet.width / sheet.height
    lines = [scanner.misread(line, aspect) for line in lines] if scanner else lines
    return PageReading.model_construct(
        status="ok",
        source="ocr" if scanner else "text_layer",
        markdown="\n".join(" ".join(word.text for word in line) for line in lines),
        words=[word for line in lines for word in line],
        aspect=aspect,
    )


def _finding(mark: ValueTag, parts: list[tuple[str, int, Box]]) -> Finding:
    page = parts[0][1]
    lefts, tops, rights, bottoms = zip(*(box for _, number, box in parts if number == page), strict=True)
    return Finding(
        field=mark.field,
        row=mark.row,
        column=mark.column,
        value=mark.value,
        derived=mark.derived,
        quote=" ".join(letters for letters, _, _ in parts),
        page=page,
        box=(min(lefts), min(tops), max(rights), max(bottoms)),
    )


def _best(found: list[Finding]) -> Finding:
    """A printed value goes before one that is derived."""
    first, *others = [finding for finding in found if not finding.derived] or found
    first.alternatives = [Reading(value=f.value, quote=f.quote, page=f.page, box=f.box) for f in others]
    return first


def _fields(findings: list[Finding], specs: dict[str, FieldSpec]) -> dict[str, Any]:
    fields: dict[str, Any] = {name: [] if spec.many else None for name, spec in specs.items()}
    for finding in findings:
        if finding.row is None:
            fields[finding.field] = finding.value
        else:
            rows = fields[finding.field]
            rows += [dict.fromkeys(specs[finding.field].columns) for _ in range(finding.row + 1 - len(rows))]
            rows[finding.row][finding.column] = finding.value
    return fields
