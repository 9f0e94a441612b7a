"""Makes up lines of text, as invoices, receipts and contracts have them."""

import random
import re
import string
from collections import defaultdict
from pathlib import Path

from faker import Faker

from documents.appliances.ocr import alphabet

DICTIONARIES = Path("/usr/share/hunspell")
# Hunspell's name for each language, with its share of the lines and a locale of Faker's.
LANGUAGES = {
    "en_US": (14, "en_GB"), "de_DE": (11, "de_DE"), "fr": (5, "fr_FR"), "es_ES": (3, "es_ES"), "it_IT": (3, "it_IT"),
    "nl": (3, "nl_NL"), "pt_PT": (2, "pt_PT"), "pl_PL": (4, "pl_PL"), "cs_CZ": (3, "cs_CZ"), "sk_SK": (3, "sk_SK"),
    "hu_HU": (3, "hu_HU"), "ro_RO": (3, "ro_RO"), "sv_SE": (2, "sv_SE"), "da_DK": (2, "da_DK"), "et_EE": (1, "fi_FI"),
    "lt_LT": (3, "lt_LT"), "lv_LV": (3, "lv_LV"), "sl_SI": (1, "sl_SI"), "hr_HR": (2, "hr_HR"), "tr_TR": (1, "tr_TR"),
    "ga_IE": (1, "en_IE"), "vi_VN": (1, "vi_VN"), "el_GR": (17, "el_GR"), "bg_BG": (13, "bg_BG"),
    "ru_RU": (2, "ru_RU"), "uk_UA": (1, "uk_UA"),
}  # fmt: skip
# Scripts that the recogniser only learns to tell from its own: Faker's locales, and ranges of code points.
_FOREIGN_LOCALES = ["ko_KR"] * 3 + ["zh_CN", "zh_TW", "ja_JP", "ja_JP", "ar_AA", "fa_IR", "he_IL", "he_IL", "th_TH"]
_FOREIGN_LOCALES += ["th_TH", "hi_IN", "hi_IN", "bn_BD", "ta_IN", "ka_GE", "ka_GE", "hy_AM", "hy_AM"]
_FOREIGN_LETTERS = [(0xAC00, 0xD7A3), (0x4E00, 0x9FA5), (0x3041, 0x3093), (0x30A1, 0x30F6), (0x1200, 0x1247)]
_FOREIGN_LETTERS += [(0x0C15, 0x0C28), (0x1780, 0x17A2), (0x0D15, 0x0D39), (0x10D0, 0x10F0), (0x0628, 0x063A)]
_WORDS_OF_A_LANGUAGE = 60_000
_FAKED = 700
_PATTERNS = [
    "#,##", "##,##", "###,##", "#.###,##", "##.###,##", "# ###,##", "#.##", "##.##", "###.##", "#,###.##", "0.00",
    "0,00", "#00.00", "#.000,00", "#'###.##", "-##.##", "-#,##", "#,##-", "(##.##)", "##%", "##,# %", "#.##%", "#",
    "#", "##", "###", "#####", "########", "000####", "#.###", "# x", "#x", "##.##.20##", "##/##/20##", "20##-##-##",
    "##/##/##", "##-##-20##", "##:##", "##:##:##", "??-####", "???####", "??#########", "?#?#?##", "####/##", "#.#",
    "??## #### #### #### ##", "+## (0)## ###-####", "0#-### ####", "(######-?)", "?####-?##/#", "****####", "(?)",
    "##.#.", "?", "??", "1##1", "11.##", "#11", "@#.##", "№ ####", "§ ##", "## m²", "##°", "Nº ###",
    "??####################", "??##????##########", "(i)", "(ii)", "(iii)", "II", "III", "IV", "(#)", "?#?##??",
]  # fmt: skip
_CURRENCIES = ["€", "€", "€", "$", "$", "£", "¥", "EUR", "USD", "CHF", "RM", "zł", "Kč", "kr", "Ft", "lei"]
_AROUND = [
    "{}:",
    "{}:",
    "{},",
    "{},",
    "{}.",
    "{}.",
    "({})",
    "{};",
    "“{}”",
    "„{}“",
    "«{}»",
    "{}’s",
    "{} –",
    "{}/",
    "{}-",
]
_AROUND += ["{}*", "{}!", "{}?", "{} &", "{} |", "• {}", "[{}]", "{} :", "l’{}", "#{}", "{} =", "{}_#"]


class Texts:
    def __init__(self, dice: random.Random, sentences: list[str]) -> None:
        self._dice, self._sentences = dice, sentences
        self._words = {language: _words_by_length(language, dice) for language in LANGUAGES}
        self._faked = {language: _faked(locale, dice) for language, (_, locale) in LANGUAGES.items()}
        self._foreign = [_foreign_words(locale, dice) for locale in _FOREIGN_LOCALES]
        self._languages = [language for language, (share, _) in LANGUAGES.items() for _ in range(share)]

    def line(self) -> str:
        dice = self._dice
        language, kind = dice.choice(self._languages), dice.random()
        if kind < 0.1 and self._sentences:
            text = dice.choice(self._sentences)
        elif kind < 0.25:
            text = dice.choice(self._faked[language])
        elif kind < 0.45:
            text = " ".join(self._figure() for _ in range(dice.choice([1, 1, 1, 2, 3])))
        elif kind < 0.46:
            text = dice.choice("-*=._") * dice.randint(3, 30)
        else:
            joint = dice.choice([" "] * 20 + ["/", "-"])
            text = joint.join(self._token(language) for _ in range(dice.choice([1, 2, 2, 3, 4, 5, 6])))
        text = _in_capitals(text) if dice.random() < 0.22 else text
        # Only Vietnamese letters are to be learnt as foreign, and no ligature or sign.
        return text if language == "vi_VN" or alphabet.FOREIGN not in alphabet.in_classes(text) else self.line()

    def foreign_words(self) -> str:
        dice = self._dice
        if dice.random() < 0.3:
            first, last = dice.choice(_FOREIGN_LETTERS)
            return "".join(chr(dice.randint(first, last)) for _ in range(dice.randint(2, 9)))
        return " ".join(dice.choices(dice.choice(self._foreign), k=dice.randint(1, 3)))[:16].strip()

    def _token(self, language: str) -> str:
        dice, kind = self._dice, self._dice.random()
        if kind < 0.14:
            return self._figure()
        if kind < 0.16:
            return "".join(dice.choices(alphabet.SIGNS + string.ascii_letters, k=dice.randint(1, 5)))
        word = dice.choice(self._words["en_US" if kind < 0.19 else language][round(dice.triangular(1, 14, 5))])
        if dice.random() < 0.15:  # Dictionaries have few of the short words that sentences are full of.
            word = word[: dice.choice([1, 1, 2, 2, 3])]
        if dice.random() < 0.06 and word.isascii():  # So that the rarest letters are met too.
            place = dice.randrange(len(word))
            word = word[:place] + dice.choice(alphabet.LATIN[52:]).lower()[0] + word[place + 1 :]
        word = word.capitalize() if dice.random() < 0.3 else word
        return dice.choice(_AROUND).format(word) if dice.random() < 0.2 else word

    def _figure(self) -> str:
        dice = self._dice
        fillings = {"#": "00011" + string.digits, "?": string.ascii_uppercase}
        figure = "".join(dice.choice(fillings.get(sign, sign)) for sign in dice.choice(_PATTERNS))
        if dice.random() < 0.15:
            return dice.choice(["", " "]).join(dice.sample([figure, dice.choice(_CURRENCIES)], 2))
        return figure


def _in_capitals(text: str) -> str:
    """Greek drops its accents in capitals."""
    return text.translate(str.maketrans("άέήίόύώΐΰΆΈΉΊΌΎΏ", "αεηιουωϊϋΑΕΗΙΟΥΩ")).upper()


def _words_by_length(language: str, dice: random.Random) -> dict[int, list[str]]:
    encoding = re.search(rb"SET (\S+)", (DICTIONARIES / f"{language}.aff").read_bytes())
    assert encoding
    entries = (DICTIONARIES / f"{language}.dic").read_text(encoding[1].decode(), "ignore").split("\n")
    words = [word for entry in entries if (word := re.split(r"[/\s]", entry)[0]).isalpha()]
    by_length = defaultdict(list)
    for word in dice.sample(words, min(len(words), _WORDS_OF_A_LANGUAGE)):
        by_length[len(word)].append(word)
    short = [word for word in words if len(word) < 4]
    return {length: (by_length[length] if length > 3 else []) or short for length in range(1, 15)}


def _foreign_words(locale: str, dice: random.Random) -> list[str]:
    words = " ".join(_faked(locale, dice)).split()
    return [word for word in words if len(word) > 1 and min(word) > "\u0530" and not any(map(str.isdigit, word))]


def _faked(locale: str, dice: random.Random) -> list[str]:
    faker = Faker(locale)
    faker.seed_instance(dice.getrandbits(32))
    makers = [faker.name, faker.company, faker.company, faker.address, faker.sentence, faker.email, faker.url]
    return [line for _ in range(_FAKED) for line in dice.choice(makers)().splitlines() if line.strip()]
