"""Makes up labelled invoices, till receipts and their look-alikes, to train and test on."""

from extraction.training.generator.invoice import typeset_invoice
from extraction.training.generator.paper import Sample, label
from extraction.training.generator.receipt import Till, till_voice
from extraction.training.generator.story import INVOICE_KINDS, LOOK_ALIKES, Story
from extraction.training.generator.voice import Dice

__all__ = ["Sample", "generate"]

SCANNED = {"invoice": 0.35, "receipt": 0.9, "other": 0.35}


def generate(schema_name: str, seed: int, scanned: bool | None = None, plain: bool = False) -> Sample:
    """An "invoice", a "receipt" or an "other" document. Unless `scanned` is given, the seed decides that too.

    A `plain` invoice is typed line under line, as one made without a template is.
    """
    if schema_name not in SCANNED:
        raise ValueError(f"the generator makes {', '.join(SCANNED)}, not {schema_name}")
    dice = Dice(f"{schema_name} {seed}")
    if schema_name == "receipt":
        voice, kind = till_voice(dice), "receipt"
        sheets = Till(voice).typeset()
    else:
        kind = dice.weighted(INVOICE_KINDS) if schema_name == "invoice" else dice.choice(LOOK_ALIKES)
        story = Story(dice, kind)
        voice, sheets = story.voice, typeset_invoice(story, plain)
    scan_share = SCANNED[schema_name] if scanned is None else float(scanned)
    pages, fields, findings = label(sheets, voice.mark, schema_name, dice, scan_share)
    return Sample(pages, fields, findings, voice.language, kind, sheets, seed)
