"""Catches what a generative reader gets wrong while its server reports success."""

import re

import numpy as np

from documents.appliances import reasons
from documents.appliances.protocol import Failure
from documents.appliances.served.blocks import Block
from documents.appliances.served.page_image import PageImage
from documents.appliances.served.server import Reply

LOOP_TURNS = 12
LOOP_CHARACTERS = 200  # A shorter run of repeats is an account number or a row of zeros.
LONGEST_TURN = 600
INK_PER_CHARACTER = 3  # Pixels. Six-point print has about ten.
BOX_SLACK = 0.01
MOST_LEFT_OUT = 0.5  # Of the ink, which includes the rules, shading and logos that a model rightly skips.

_NO_LETTER = re.compile(r"[\W_]+")


def loops(text: str) -> bool:
    codes = np.frombuffer(_NO_LETTER.sub("", text).encode("utf-32-le"), np.uint32)
    return any(
        b"\1" * max(period * (LOOP_TURNS - 1), LOOP_CHARACTERS) in (codes[period:] == codes[:-period]).tobytes()
        for period in range(1, min(len(codes) // LOOP_TURNS, LONGEST_TURN) + 1)
    )


def check_whole(reply: Reply) -> None:
    if reply.finish == "repetition":
        raise Failure("output", reasons.MODEL_LOOPED)
    if reply.finish != "stop":
        raise Failure("output", reasons.MODEL_CUT_OFF)


def check_page(everything: list[Block], image: PageImage) -> None:
    """Raise if the model's reading of a page loops, invents text or leaves much out.

    Loops are looked for in the text without its boxes, because each turn can have new coordinates.
    """
    blocks = [block for block in everything if block.content]
    texts = [block.content for block in blocks]
    twice = len({(block.box, text) for block, text in zip(blocks, texts, strict=True)}) < len(blocks)
    if twice or loops(" ".join(texts)):
        raise Failure("output", reasons.MODEL_LOOPED)
    lengths = [len(_NO_LETTER.sub("", text)) for text in texts]
    inks = [image.ink(block.box, BOX_SLACK) for block in blocks]
    for length, ink in [*zip(lengths, inks, strict=True), (sum(lengths), image.ink())]:
        if ink < length * INK_PER_CHARACTER:
            raise Failure("output", reasons.MODEL_INVENTED_TEXT)
    # A picture may hold letters that nobody misses, but a page that is taken for one has not been read.
    accounted = [block.box for block in everything] if blocks else []
    if image.has_writing_outside(accounted, BOX_SLACK, MOST_LEFT_OUT):
        raise Failure("output", reasons.MODEL_LEFT_OUT_TEXT)
