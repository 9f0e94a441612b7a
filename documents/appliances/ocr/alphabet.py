"""The characters of docpipe's own recogniser. Letters that look the same in several scripts share one class."""

import re
import string

HAN = "\u6f22"  # Stands for a run of Chinese or Japanese, which PP-OCR reads.
FOREIGN = "\ufffd"  # Stands for a run of letters of any other script.
UNCLEAR = "\u2592"  # Stands for a line of logo, scribble or smudge.
UPSIDE_DOWN = "\u21c5"  # Stands for a line too.
STAND_INS = HAN + FOREIGN + UNCLEAR + UPSIDE_DOWN

LATIN = (
    string.ascii_letters
    + "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏÑÒÓÔÕÖØÙÚÛÜÝÞßàáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿ"
    + "ĀāĂăĄąĆćĊċČčĎďĐđĒēĖėĘęĚěĞğĠġĢģĦħĪīĮįİıĶķĹĺĻļĽľŁłŃńŅņŇňŐőŒœŔŕŘřŚśŞşŠšŤťŪūŮůŰűŲųŸŹźŻżŽžȘșȚț"
)
GREEK = "ΓΔΘΛΞΠΣΦΨΩΆΈΉΊΌΎΏαβγδεζηθικλμνξπρςστυφχψωάέήίύώϊϋΐΰ"
CYRILLIC = "БДЖЗИЙЛУЦЧШЩЪЫЬЭЮЯЄбвгджзийклмнптфцчшщъыьэюяє"
SIGNS = string.digits + string.punctuation + "€£¥§°±×«»•©®™№²³½ºª"
CHARACTERS = LATIN + GREEK + CYRILLIC + SIGNS + STAND_INS + " "

# For each script, its letters that have no class of their own, and the classes that they share.
SHARED_GREEK = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧΪΫοό", "ABEZHIKMNOPTYXÏŸoó", strict=True))
SHARED_CYRILLIC = dict(zip("АВЕКМНОРСТХГПФЁаеорсухёІіЇї", "ABEKMHOPCTXΓΠΦËaeopcyxëIiÏï", strict=True))
_SHARED_SIGNS = dict(zip("’‘‚´“”„–—−·µÐŢţ\u00a0", "'','\"\"\"---•μĐȚț ", strict=True))
_TO_CLASSES = str.maketrans(SHARED_GREEK | SHARED_CYRILLIC | _SHARED_SIGNS)
_HAN_RUN = re.compile("[\u3000-\u30ff\u3400-\u9fff]+(?: [\u3000-\u30ff\u3400-\u9fff]+)*")
_FOREIGN_RUN = re.compile(f"[^{re.escape(CHARACTERS)}]+(?: [^{re.escape(CHARACTERS)}]+)*")


def in_classes(text: str) -> str:
    """Write a text as the recogniser should read it."""
    return " ".join(_FOREIGN_RUN.sub(FOREIGN, _HAN_RUN.sub(HAN, text.translate(_TO_CLASSES))).split())
