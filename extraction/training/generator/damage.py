"""What scanning does to a page: to its pixels, and, much faster, to the words that OCR would read from them."""

from random import Random

import numpy as np
from PIL import Image, ImageFilter

from documents.appliances.results import Box, Word

LOOK_ALIKES = dict(
    pair.split("=")
    for pair in [
        *("0=O", "O=0", "o=0", "1=l", "l=1", "I=l", "i=l", "5=S", "S=5", "8=B", "B=8", "6=8", "3=8", "9=0", "7=1"),
        *("2=Z", "e=c", "a=o", "m=rn", "n=h", "t=f", "r=n", "u=v", "M=H", "N=H", "D=0", "G=C", "E=F", "T=I", "R=K"),
        *(",=.", ".=,", ":=;", "/=1", "-=", "€=E", "£=f", "$=S", "%=8", "ä=a", "ö=o", "ü=u", "ß=B", "é=e", "è=e"),
    ]
)


class Scanner:
    """The faults of one scan. Most scans are nearly clean; a few are bad."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.harm = random.choice([0.002, 0.005, 0.01, 0.02, 0.04, 0.09])  # The share of words misread.
        self.gluing = random.choice([0, 0.01, 0.03, 0.12])
        self.tilt = random.gauss(0, 0.003)
        self.jitter = random.uniform(0.01, 0.06)

    def shake(self, box: Box, page_width: float) -> Box:
        left, top, right, bottom = box
        reach, chance = (bottom - top) * self.jitter * 3, self.random.random
        lift, shift = self.tilt * (left - page_width / 2), reach * (chance() - 0.5)
        return left + shift, top + lift + reach * (chance() - 0.5), right + shift, bottom + lift + shift

    def misread(self, line: list[Word], aspect: float) -> list[Word]:
        words: list[Word] = []
        for word in line:
            for read in self._read(word):
                if words and _close(words[-1], read, aspect) and self.random.random() < self.gluing:
                    read = _glued(words.pop(), read)
                words.append(read)
        return words

    def _read(self, word: Word) -> list[Word]:
        chance = self.random.random
        if chance() > self.harm:
            return [Word(word.text, word.box, 1 - chance() ** 3 * (0.02 + 2 * self.harm))]
        fault, at, confidence = chance(), self.random.randrange(len(word.text)), self.random.uniform(0.55, 0.99)
        head, letter, tail = word.text[:at], word.text[at], word.text[at + 1 :]
        if fault < 0.12:
            return []
        if fault < 0.27 and head:
            left, top, right, bottom = word.box
            cut = left + (right - left) * at / len(word.text)
            return [
                Word(head, (left, top, cut, bottom), confidence),
                Word(letter + tail, (cut, top, right, bottom), confidence),
            ]
        misread = head + ("" if fault < 0.37 else LOOK_ALIKES.get(letter, letter.swapcase())) + tail
        return [Word(misread, word.box, confidence)] if misread else []


def _close(first: Word, second: Word, aspect: float) -> bool:
    return (second.box[0] - first.box[2]) * aspect < 0.6 * (first.box[3] - first.box[1])


def _glued(first: Word, second: Word) -> Word:
    box = first.box[0], min(first.box[1], second.box[1]), second.box[2], max(first.box[3], second.box[3])
    return Word(first.text + second.text, box, min(first.confidence or 1, second.confidence or 1))


def scanned(image: Image.Image, random: Random) -> Image.Image:
    """The page askew, blurred, faded, unevenly lit and grainy."""
    image = image.convert("L").rotate(random.uniform(-1.5, 1.5), Image.Resampling.BILINEAR, fillcolor=255)
    pixels = np.asarray(image.filter(ImageFilter.GaussianBlur(random.uniform(0.3, 0.9))), dtype=np.float32)
    ink, paper = random.uniform(0, 70), random.uniform(220, 255)
    light = np.linspace(random.uniform(0.88, 1), random.uniform(0.88, 1), image.width)
    grain = np.random.default_rng(random.getrandbits(32)).normal(0, random.uniform(2, 9), pixels.shape)
    return Image.fromarray(((ink + pixels / 255 * (paper - ink)) * light + grain).clip(0, 255).astype(np.uint8))
