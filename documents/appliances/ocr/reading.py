"""Reads a page's lines with the small recogniser, and passes the words that it doubts on to PP-OCR's."""

import numpy as np

from documents.appliances.ocr import doubts, lines, scripts
from documents.appliances.ocr.alphabet import UPSIDE_DOWN
from documents.appliances.ocr.lines import Read
from documents.appliances.ocr.readers import Readers
from documents.appliances.ocr.small_recognition import SmallRecogniser, picture_of, spelt, steps_of
from documents.appliances.ocr.strips import Strip


def read_all(readers: Readers, page: np.ndarray, strips: list[Strip]) -> list[Read]:
    _, small, large = readers
    strips = [part for strip in strips for part in lines.levelled(strip, page)]
    pictures = [picture_of(page, strip) for strip in strips]
    chances = small.chances(pictures)
    _turn_round(small, strips, pictures, chances)
    read = list(map(lines.measured, strips, pictures, scripts.spell(chances)))
    if large.is_default:
        found = [doubt for number, line in enumerate(read) for doubt in doubts.of_line(number, line, chances[number])]
    else:  # The operator's own model has the last word on everything.
        found = [doubts.whole(number, line, "any") for number, line in enumerate(read)]
    doubted = {doubt.line for doubt in found}
    read = [line if number in doubted else doubts.undoubted(line) for number, line in enumerate(read)]
    cuts = [doubts.cut(large, page, read[doubt.line], doubt) for doubt in found]
    seconds = large.read(cuts, only_latin=all(doubt.script == "Latin" for doubt in found))
    for doubt, second in reversed(list(zip(found, seconds, strict=True))):  # So that earlier places stay valid.
        line = read[doubt.line]
        read[doubt.line] = line._replace(spelling=doubts.settled(doubt, line.spelling, second, chances[doubt.line]))
    return list(map(lines.refined, read, pictures))


def _turn_round(
    small: SmallRecogniser, strips: list[Strip], pictures: list[np.ndarray], chances: list[np.ndarray]
) -> None:
    """Turn the lines that stand on their heads, such as one that runs down a margin, and read them again."""
    suspects = [n for n, each in enumerate(chances) if strips[n].angle < -45 or steps_of(UPSIDE_DOWN, each) > 2]
    turned = [np.ascontiguousarray(pictures[number][::-1, ::-1]) for number in suspects]
    for number, picture, its_chances in zip(suspects, turned, small.chances(turned), strict=True):
        if spelt(its_chances).legibility > 1.15 * spelt(chances[number]).legibility + 0.5:
            strips[number] = strips[number]._replace(angle=strips[number].angle + 180)
            pictures[number], chances[number] = picture, its_chances
