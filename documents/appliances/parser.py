"""The appliance that opens originals: it inspects, renders for OCR and draws views.

See docs/architecture/readers.md.
"""

from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, PositiveInt, TypeAdapter

from documents.appliances import markdown, regions, rendering
from documents.appliances.containers.pieces import Separators
from documents.appliances.originals import Original, opened, page_of
from documents.appliances.photos import flat
from documents.appliances.protocol import Hello, Request, serve
from documents.appliances.results import InspectedPage, Inspection, Outline, Rendered, Written

MODEL = f"text-layer/pymupdf-{version('pymupdf')}"


class Inspect(BaseModel):
    action: Literal["inspect"] = "inspect"
    first: PositiveInt = 1
    last: PositiveInt | None = None
    folder: Path | None = None  # For collages. Without it, a page whose text layer lacks more than a logo needs OCR.

    def run(self, original: Original) -> Inspection:
        last = min(self.last or original.page_count, original.page_count)
        # One page earlier, to see whether a table runs on into the first.
        pages = [self._inspected(original, number) for number in range(max(1, self.first - 1), last + 1)]
        for before, page in zip([None, *pages], pages, strict=False):
            _link(before, page)
        return Inspection(
            model=MODEL,
            page_count=original.page_count,
            has_attachments=original.has_attachments,
            pages=[page for page in pages if page.number >= self.first],
        )

    def _inspected(self, original: Original, number: int) -> InspectedPage:
        page = original.page(number).inspect()
        if page.collage and self.folder and number >= self.first:
            path = self.folder / f"collage-{number}.pgm"
            rendering.write_pgm(page.collage.picture, path)
            page.collage.picture, page.collage.path = None, str(path)
        elif page.collage:
            page.reading, page.collage = regions.without_ocr(page.collage), None
        return page


class Render(BaseModel):
    action: Literal["render"]
    pages: list[PositiveInt]
    folder: Path
    edge: PositiveInt | None = None  # The longest side that the reader has use for, in pixels.
    outlines: dict[int, Outline | None] = {}  # By page number. On other pages, a photo's paper is looked for.

    def run(self, original: Original) -> Rendered:
        rendered = Rendered(paths=[])
        for number in self.pages:
            page, path = page_of(original, number), self.folder / f"page-{number}.pgm"
            if number in self.outlines:
                outline = self.outlines[number]
                picture = rendering.for_ocr(flat.within(page, outline), self.edge)
            else:
                picture, outline = rendering.flattened_for_ocr(page, self.edge)
            rendering.write_pgm(picture, path)
            rendered.paths.append(str(path))
            if outline:
                rendered.outlines[number] = outline
        return rendered


class View(BaseModel):
    action: Literal["view"]
    page: PositiveInt
    rotation: float = 0
    outline: Outline | None = None
    width: PositiveInt = 1600
    folder: Path

    def run(self, original: Original) -> Written:
        path = self.folder / f"view-{self.page}.jpg"
        rendering.write_view(flat.within(page_of(original, self.page), self.outline), self.rotation, self.width, path)
        return Written(paths=[str(path)])


class FindSeparators(BaseModel):
    action: Literal["separators"]
    pages: list[PositiveInt]
    barcodes: list[str]

    def run(self, original: Original) -> Separators:
        from documents.appliances.containers.sheets import is_separator  # Most files never need its libraries.

        return Separators(pages=[page for page in self.pages if is_separator(page_of(original, page), self.barcodes)])


_Action = Inspect | Render | View | FindSeparators
_ACTION: TypeAdapter[_Action] = TypeAdapter(Annotated[_Action, Field(discriminator="action")])


def _link(before: InspectedPage | None, page: InspectedPage) -> None:
    """Say how a page follows on from the one before. A running head or foot may stand between them."""
    if page.reading is None:
        return
    opening = page.reading.markdown.split("\n\n")[:4]
    closing = before.reading.markdown.split("\n\n")[-4:] if before and before.reading else []
    widths = {width for block in closing if (width := markdown.table_columns(block)) > 2}
    page.starts_section |= opening[0].startswith("#")
    page.continues_table = not page.starts_section and any(markdown.table_columns(b) in widths for b in opening)


class Parser:
    hello = Hello(model=MODEL)

    def __call__(self, request: Request) -> BaseModel:
        action = _ACTION.validate_python({"action": "inspect", **request.options})
        with opened(request.paths[0]) as original:
            return action.run(original)


if __name__ == "__main__":
    serve(lambda settings: Parser())
