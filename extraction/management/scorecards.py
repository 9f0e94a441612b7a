"""Prints the scores of `evaluate` and `compare` as tables or JSON."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from extraction.evaluation.scoring import Scorecard
from extraction.management.terminal import new_table, output

HEADINGS = {"wrong_accepted": "wrong of\naccepted", "calibration_error": "calibration\nerror"}


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--plot", type=_picture, metavar="FILE", help="draw calibration and risk (.png, .svg or .pdf)")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def as_json(scorecards: dict[str, Scorecard]) -> dict[str, Any]:
    return {route: card.overall() | {"fields": card.by_field()} for route, card in scorecards.items()}


def print_tables(scorecards: dict[str, Scorecard]) -> None:
    """Print the scores as tables, with the routes side by side."""
    by_field = [card.by_field() for card in scorecards.values()]
    overall = [card.overall() for card in scorecards.values()]
    if by_field[0]:
        names = list(next(iter(by_field[0].values())))[1:]
        fields = new_table(" / ".join(scorecards), "labels", *(HEADINGS.get(name, name) for name in names))
        for field, figures in by_field[0].items():
            cells = (" / ".join(_number(route[field][name]) for route in by_field) for name in names)
            fields.add_row(field, str(figures["labels"]), *cells)
        output().print(fields)
    totals = new_table("", *scorecards)
    for name in overall[0]:
        totals.add_row(name.replace("_", " "), *(_number(route[name]) for route in overall))
    output().print(totals)


def plot(scorecards: dict[str, Scorecard], file: Path | None) -> None:
    if file:
        from extraction.evaluation.plot import draw  # Importing matplotlib takes half a second.

        draw(scorecards, file)


def _number(figure: float | None) -> str:
    return "–" if figure is None else str(figure) if isinstance(figure, int) else f"{figure:.3f}"


def _picture(name: str) -> Path:
    path = Path(name)
    if path.suffix.lower() not in (".png", ".svg", ".pdf") or not path.parent.is_dir():
        raise ArgumentTypeError("name a .png, .svg or .pdf file in a folder that exists")
    return path
