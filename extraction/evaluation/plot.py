"""Draws two charts that show whether a route's confidence can be trusted."""

from itertools import accumulate
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from extraction.evaluation.scoring import Scorecard, reliability


def draw(scorecards: dict[str, Scorecard], file: Path) -> None:
    figure = Figure(figsize=(11, 4.5), layout="constrained")
    calibration, risk = figure.subplots(1, 2)
    calibration.plot([0, 1], [0, 1], color="0.7", linestyle=":", label="ideal")
    for route, scorecard in scorecards.items():
        marks = sorted(scorecard.header_marks, key=lambda mark: -mark.confidence)
        bands = reliability(marks)
        calibration.plot([band[0] for band in bands], [band[1] for band in bands], marker="o", label=route)
        counts, errors = range(1, len(marks) + 1), accumulate(not mark.right for mark in marks)
        risk.plot([n / len(marks) for n in counts], [e / n for e, n in zip(errors, counts, strict=True)], label=route)
    calibration.set(title="Is the confidence honest?", xlabel="confidence", ylabel="share that was right")
    risk.set(title="What would accepting more cost?", xlabel="share accepted, surest first", ylabel="errors among them")
    for axes in (calibration, risk):
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(color="0.92")
        axes.legend()
    figure.savefig(file, dpi=120)
