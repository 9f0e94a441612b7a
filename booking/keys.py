"""Names and numbers in the form in which two printings of them are equal."""

import re
import unicodedata

from rapidfuzz.distance import OSA

LONGEST = 200  # Letters. A key must fit into an index.
_LEGAL_FORMS = """gmbh mbh ag kg kgaa ohg gbr ug haftungsbeschrankt ek ev eg se co cie ltd limited llc llp plc inc
    incorporated corp corporation company pty pvt sa sas sarl eurl bv nv vof srl spa sl slu ab aps oy sro"""
_FILLERS = frozenset([*_LEGAL_FORMS.split(), "and", "und", "et", "the", "firma", "fa"])
_AFTER_NAME = re.compile(rf",|\s(?:{'|'.join(_LEGAL_FORMS.split())})\b", re.IGNORECASE)
_LOOK_ALIKES = str.maketrans("OIL", "011")
# Digits, and the Cyrillic and Greek letters that pass for Latin ones in either case.
_LATIN_LOOKS = str.maketrans("015авекмнорстухіјѕԁαβεζηικμνορτυχ", "olsabekmhopctyxijsdabezhikmnoptyx")
LETTERS_PER_TYPO = 7
SHORTEST_TELLING_NAME = 5  # Letters. Shorter names differ by one, or stand inside others, by chance.


def of_code(text: str | None) -> str:
    """Return the key of an IBAN or a VAT id."""
    code = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text or "")).upper()[:LONGEST]
    return re.sub(r"(?<=\d)(MWST|TVA|IVA|MVA)$", "", code)  # Swiss and Norwegian ids are printed with and without.


def of_number(text: str | None) -> str:
    code = of_code(text).translate(_LOOK_ALIKES)
    return code.lstrip("0") or code[:1]


def of_name(text: str | None) -> str:
    """Return the key of a name, without its legal form. Müller, MUELLER and Muller are one."""
    letters = unicodedata.normalize("NFKD", (text or "").casefold().replace(".", ""))
    words = re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter)))
    telling = [word for word in words if word not in _FILLERS] or words
    return "".join(re.sub(r"(?<=[aou])e", "", word) for word in telling)[:LONGEST]


def in_latin(name: str) -> str:
    """Return a name's key with each letter that merely looks Latin replaced by the Latin one."""
    return name.translate(_LATIN_LOOKS)


def are_alike(one: str, other: str) -> bool:
    """Say whether a reader could take the names with these keys for the same seller's.

    They may differ by look-alike letters, a few typos, the order of their words, or words added at either end.
    """
    shorter, longer = sorted((in_latin(name).replace("rn", "m").replace("vv", "w") for name in (one, other)), key=len)
    if len(shorter) < SHORTEST_TELLING_NAME:
        return bool(shorter) and shorter == longer
    is_extended = longer.startswith(shorter) or longer.endswith(shorter)
    typos = max(1, len(shorter) // LETTERS_PER_TYPO)
    return is_extended or sorted(shorter) == sorted(longer) or OSA.distance(shorter, longer) <= typos


def up_to_legal_form(name: str) -> str:
    return _AFTER_NAME.split(name)[0]


def voucher_id(sha256: str) -> str:
    """Return a voucher's id. It comes from the hash, so it is the same after a restore and in every destination."""
    return f"DP-{sha256[:12].upper()}"


VOUCHER_ID_IN_SQL = "'DP-' || upper(left(f.sha256, 12))"
