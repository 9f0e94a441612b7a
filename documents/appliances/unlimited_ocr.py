"""Baidu's Unlimited-OCR on vLLM: one page a request, or with `max_pages` several at a lower resolution."""

import re
from collections.abc import Iterator

from documents.appliances.protocol import Json, serve
from documents.appliances.served import tables
from documents.appliances.served.blocks import Block, box_on_grid
from documents.appliances.served.page_image import PageImage
from documents.appliances.served.reader import ServedReader, off_format
from documents.appliances.served.recipe import NO_IMAGE_CACHES, Recipe

# Without this processor long documents loop on box tokens. vLLM has it up to 0.33.
NO_REPEATS = "vllm.model_executor.models.unlimited_ocr:NGramPerReqLogitsProcessor"
RECIPE = Recipe(
    "baidu/Unlimited-OCR",
    10,
    (*NO_IMAGE_CACHES, "--trust-remote-code", "--logits-processors", NO_REPEATS),
    context=32768,
    revision="8249d20b2822a7d8a4c22c8d8c9069b5ac36bda3",
    environment=(("VLLM_USE_V2_MODEL_RUNNER", "0"),),  # The default runner refuses to load that processor.
)

SHARED_EDGE = 1024
OPENING = re.compile(r"(?:<\|ref\|>([^<]*)<\|/ref\|>)?<\|det\|>([^<\[]*)(\[[^<]*)<\|/det\|>")
SPECIAL = re.compile(r"<[|｜][^<>]*[|｜]>")
TABLE = re.compile(r"(<table\b.*</table>)", re.DOTALL)


class UnlimitedOcr(ServedReader):
    edge = 2200  # At 300 dpi a page would cost three times the tokens.
    image_tokens = 1520
    shared_image_tokens = 275

    def prompt(self, images: list[PageImage]) -> Json:
        alone = len(images) == 1
        text = "<image>" * len(images) + ("document parsing." if alone else "Multi page parsing.")
        contents = [image.as_content(self.edge if alone else SHARED_EDGE) for image in images]
        return {
            "content": [{"type": "text", "text": text}, *contents],
            "vllm_xargs": {"ngram_size": 35, "window_size": 128 if alone else 1024},
        }

    def parse(self, text: str) -> list[list[Block]]:
        pages = re.split("<PAGE>|<page>", text)
        return [list(_blocks(page)) for page in (pages[1:] if pages[1:] and not pages[0].strip() else pages)]


def _blocks(page: str) -> Iterator[Block]:
    before, *parts = OPENING.split(page)
    if SPECIAL.sub("", before).strip():
        raise off_format()
    for at in range(0, len(parts), 4):
        reference, label, corners, body = parts[at : at + 4]
        numbers = re.findall(r"\d+(?:\.\d+)?", corners)
        if not numbers or len(numbers) % 4:
            raise off_format()
        box, is_title = box_on_grid(numbers, 999), "title" in (reference or label)
        for index, piece in enumerate(TABLE.split(SPECIAL.sub("", body).strip())):
            if index % 2:
                yield Block(box, rows=tables.from_html(piece))
            else:
                yield Block(box, re.sub(r"^#+ ", "", piece), heading=2 if is_title else 0)


if __name__ == "__main__":
    serve(UnlimitedOcr)
