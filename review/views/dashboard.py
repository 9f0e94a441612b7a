"""The dashboard. Its charts are SVG, drawn here."""

import math
from datetime import date, timedelta
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext as _

from documents.roles import Action
from review import figures
from review.access import needs, user_of
from review.models import Outcome
from review.sentences import channel_label

PERIODS = ("7", "30", "90")


@needs(Action.READ)
def dashboard(request: HttpRequest) -> HttpResponse:
    period = request.GET["days"] if request.GET.get("days") in PERIODS else "30"
    user, first_day = user_of(request), timezone.localdate() - timedelta(int(period) - 1)
    whole, days, traits = figures.throughput(user, first_day)
    for bar in traits["quality"]:
        bar["name"] = Outcome.Quality(bar["name"]).label
    for bar in traits["source"]:
        channel, dot, origin = bar["name"].partition(" · ")
        bar["name"] = channel_label(channel) + dot + origin
    work = figures.desk_work(user, first_day)
    titles = [_("By source"), _("By input quality"), _("By reading model"), _("By extraction model")]
    context = {
        "period": period,
        "periods": PERIODS,
        "whole": whole,
        "untouched": 1 - whole.rate if whole.documents else None,
        "chart": _columns(days),
        "rates": list(zip(titles, traits.values(), strict=True)),
        "backlog": figures.backlog(user),
        "work": work,
        "error_rate": work["wrong"] / work["audited"] if work["audited"] else None,
    }
    return render(request, "review/dashboard.html", context)


def _columns(days: dict[date, figures.Tally]) -> dict[str, Any]:
    """Lay out the chart of pages per day. Places and sizes are in percent of the plot."""
    top, width = _round_up(max(tally.pages for tally in days.values())), 100 / len(days)
    columns = [
        {
            "day": day,
            "tally": tally,
            "x": (n + 0.14) * width,
            "y": 100 - 100 * tally.pages / top,
            "height": 100 * tally.pages / top,
            "doubted": 100 * tally.doubted_pages / top,
        }
        for n, (day, tally) in enumerate(days.items())
    ]
    dates = list(days)
    return {
        "columns": columns,
        "width": 0.72 * width,
        "ticks": [top, top // 2, 0],
        "dates": dates[:: (len(dates) - 1) // 2][:2] + dates[-1:],
    }


def _round_up(count: int) -> int:
    """Round up to an even number with few digits, for the top of an axis."""
    step = 2 * 10 ** max(len(str(count)) - 2, 0)
    return max(math.ceil(count / step), 1) * step
