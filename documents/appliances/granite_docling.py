"""IBM's granite-docling on vLLM: one page a request, answered in DocTags."""

import re
from collections.abc import Iterator

from documents.appliances.protocol import Json, serve
from documents.appliances.served import tables
from documents.appliances.served.blocks import Block, box_on_grid
from documents.appliances.served.page_image import PageImage
from documents.appliances.served.reader import ServedReader, off_format
from documents.appliances.served.recipe import NO_IMAGE_CACHES, Recipe

RECIPE = Recipe(
    "ibm-granite/granite-docling-258M",
    3,
    (*NO_IMAGE_CACHES, "--limit-mm-per-prompt", '{"image":1}'),
    context=8192,
    revision="cfc93c2fafd4b19bc7ea2f4206d4579d0ab9de6a",
)

# Whatever has a box opens with its name and four coordinates, also inside a list, a picture or a table.
OPENING = re.compile(r"<(\w+)>" + r"<loc_(\d{1,4})>" * 4)
TAG = re.compile(r"</?[a-z_]+\d*>|<_[^<>]{1,30}_>|<\|\w+\|>")


class GraniteDocling(ServedReader):
    edge = 2048  # What the model's processor scales to. With less, it invents sentences.
    image_tokens = 1150  # A square page. A4 costs 878.

    def prompt(self, images: list[PageImage]) -> Json:
        return {"content": [images[0].as_content(self.edge), {"type": "text", "text": "Convert this page to docling."}]}

    def parse(self, text: str) -> list[list[Block]]:
        if "</doctag>" not in text:
            raise off_format()
        return [list(_blocks(page)) for page in text.split("<page_break>")]


def _blocks(page: str) -> Iterator[Block]:
    before, *parts = OPENING.split(page)
    if TAG.sub("", before).strip():
        raise off_format()
    for at in range(0, len(parts), 6):
        name, *corners, body = parts[at : at + 6]
        box = box_on_grid(corners, 500)
        if "<nl>" in body:
            yield Block(box, rows=[[_plain(cell) for cell in row] for row in tables.from_otsl(body)])
        else:
            level = 1 if name == "title" else 2 if name.startswith("section_header") else 0
            yield Block(box, _plain(body), heading=level)


def _plain(text: str) -> str:
    return TAG.sub(" ", text).strip()


if __name__ == "__main__":
    serve(GraniteDocling)
