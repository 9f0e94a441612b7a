"""PaddleOCR-VL 1.5 or later on vLLM, which spots every line of a page with its corners.

Its other tasks read one cropped element each and need a layout model, whose markdown drops headers and footers.
"""

import re

from documents.appliances import markdown
from documents.appliances.protocol import Json, serve
from documents.appliances.results import PageReading
from documents.appliances.served.blocks import Block, box_on_grid
from documents.appliances.served.page_image import PageImage
from documents.appliances.served.reader import ServedReader, off_format
from documents.appliances.served.recipe import NO_IMAGE_CACHES, Recipe

RECIPE = Recipe(
    "PaddlePaddle/PaddleOCR-VL-1.6",
    4,
    (
        *NO_IMAGE_CACHES,
        "--trust-remote-code",
        "--max-num-batched-tokens",
        "16384",
        "--mm-processor-kwargs",
        '{"max_pixels":1605632}',
    ),
    context=16384,
    revision="c5630abae1d940eafe0697512a0325494b02ab42",
)

SMALL = 1500  # The model's makers double an image that is smaller.
WRAPPER = re.compile(r"<\|(?:TEXT_(?:START|END)|LOC_(?:BEGIN|END|SEP))\|>|</s>")
CORNERS = re.compile(r"((?:<\|LOC_\d{1,4}\|>){8})")


class PaddleOcrVl(ServedReader):
    edge = 2000
    image_tokens = 2100

    def prompt(self, images: list[PageImage]) -> Json:
        content = images[0].as_content(self.edge, enlarge=2 if images[0].longest_edge < SMALL else 1)
        return {"content": [content, {"type": "text", "text": "Spotting:"}]}

    def parse(self, text: str) -> list[list[Block]]:
        *parts, rest = CORNERS.split(WRAPPER.sub("", text))
        lines, corners = parts[::2], parts[1::2]
        if rest.strip() or any("<|LOC_" in line for line in lines):
            raise off_format()
        boxes = [box_on_grid(re.findall(r"\d+", tokens), 1000) for tokens in corners]
        return [[Block(box, line) for box, line in zip(boxes, lines, strict=True)]]

    def reading(self, blocks: list[Block], image: PageImage) -> PageReading:
        """Make a page's reading. The model gives only lines, so tables and headings are found from their places."""
        words, text = markdown.compose([word for block in blocks for word in block.words(image)], image.aspect)
        return PageReading(status="ok", markdown=text, words=words, aspect=image.aspect)


if __name__ == "__main__":
    serve(PaddleOcrVl)
