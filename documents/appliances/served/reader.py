"""What every OCR model behind a server has in common. A model's file adds its prompt and its notation."""

from abc import ABC, abstractmethod

import numpy as np
from pydantic import PositiveInt

from documents.appliances import reasons
from documents.appliances.protocol import Failure, Hello, Json, Request
from documents.appliances.results import PageReading, Transcription
from documents.appliances.served import guards
from documents.appliances.served.blocks import Block
from documents.appliances.served.fleet import Connection, Fleet, checked
from documents.appliances.served.page_image import PageImage
from documents.appliances.served.server import Settings

USUAL_OUTPUT = 1200  # Tokens that a page of print takes with its boxes.
MOST_OUTPUT = 8192


class ReaderSettings(Settings):
    max_pages: PositiveInt = 1  # The most that share a request, for a model that can read several.


class ServedReader(ABC):
    """The base of an OCR appliance whose model runs on a server."""

    edge = 2048  # The longest side, in pixels, that the model has a use for. Pages are drawn no larger.
    image_tokens: int  # What a page sent alone costs.
    shared_image_tokens: int | None = None  # What each of several pages costs. None: the model reads only one.

    @abstractmethod
    def prompt(self, images: list[PageImage]) -> Json:
        """Build the request for these pages: `content`, which is the user's message, and any further parameters."""

    @abstractmethod
    def parse(self, text: str) -> list[list[Block]]:
        """Return the blocks of each page in the model's answer."""

    def reading(self, blocks: list[Block], image: PageImage) -> PageReading:
        markdown = "\n\n".join(block.markdown for block in blocks)
        words = [word for block in blocks for word in block.words(image)]
        return PageReading(status="ok", markdown=markdown, words=words, aspect=image.aspect)

    def __init__(self, settings: Json) -> None:
        own = checked(ReaderSettings, settings)
        self._fleet = Fleet(own, harmless=self._body([PageImage(np.full((64, 64), 255, np.uint8))]))
        fitting = self._fleet.context // (self.shared_image_tokens + USUAL_OUTPUT) if self.shared_image_tokens else 1
        max_pages = max(min(own.max_pages, fitting), 1)
        held = own.max_in_flight * 5 // 4  # Those beyond the servers' slots are being prepared or checked.
        self.hello = Hello(model=self._fleet.model, max_in_flight=held, max_pages=max_pages, page_edge=self.edge)

    def __call__(self, request: Request) -> Transcription:
        model, pages, step = self.hello.model, [], self.hello.max_pages
        for start in range(0, len(request.paths), step):
            chunk = request.model_copy(update={"paths": request.paths[start : start + step]})
            images = [PageImage.open(path) for path in chunk.paths]
            read: dict[PageImage, list[Block]] = {}
            # A blank page is never sent: models write text for it, or leave it out of their count.
            if inked := [image for image in images if not image.is_blank]:
                body = self._body(inked)
                with self._fleet.connection(chunk) as connection:
                    model, read = self._read(connection, body, inked)
            pages += [
                self.reading(read[image], image)
                if read.get(image)
                else PageReading(status="blank", aspect=image.aspect)
                for image in images
            ]
        return Transcription(model=model, pages=pages)

    def _body(self, images: list[PageImage]) -> Json:
        body = self.prompt(images)
        # With special tokens skipped, boxes vanish and table cells fuse into plausible wrong numbers.
        return {"messages": [{"role": "user", "content": body.pop("content")}], "skip_special_tokens": False} | body

    def _read(
        self, connection: Connection, body: Json, images: list[PageImage]
    ) -> tuple[str, dict[PageImage, list[Block]]]:
        image_cost = self.image_tokens if len(images) == 1 else len(images) * (self.shared_image_tokens or 0)
        room = connection.server.context - image_cost
        if room <= 0:
            raise Failure("too_long", reasons.IMAGES_FILL_CONTEXT.format(tokens=connection.server.context))
        reply = connection.chat(body | {"max_tokens": min(room, MOST_OUTPUT * len(images))})
        guards.check_whole(reply)
        pages = self.parse(reply.text)
        if len(pages) != len(images):
            raise Failure("output", reasons.MODEL_WRONG_PAGE_COUNT.format(answered=len(pages), sent=len(images)))
        for blocks, image in zip(pages, images, strict=True):
            guards.check_page(blocks, image)
        written = ([block for block in page if block.content] for page in pages)
        return reply.model, dict(zip(images, written, strict=True))


def off_format() -> Failure:
    """Return the failure to raise for an answer that cannot be parsed."""
    return Failure("output", reasons.MODEL_OFF_FORMAT)
