import json
from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from extraction.evaluation import trials
from extraction.management import scorecards
from extraction.management.terminal import new_table, output
from runtime import commands


class Command(commands.Command):
    help = "Compare a trial route's records with the current ones, and both with people's corrections."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("route", help="a route that another names as its trial")
        scorecards.add_arguments(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        comparison = trials.compare(options["route"])
        if not comparison.documents:
            raise CommandError(f"The route {options['route']!r} has read no document as a trial yet.")
        cards = comparison.scorecards
        hands_off = {side: comparison.hands_off[side] for side in cards}
        if options["json"]:
            figures = {"documents": comparison.documents, "hands_off": hands_off}
            print(json.dumps(figures | {"differences": comparison.differences, "settled": scorecards.as_json(cards)}))
        else:
            untouched = ", ".join(f"{count} by {side}" for side, count in hands_off.items())
            print(f"Both read {comparison.documents} documents. Accepted untouched: {untouched}.")
            differences = new_table("where they differ", "documents")
            for name, count in comparison.differences.most_common():
                differences.add_row(name, str(count))
            output().print(differences if comparison.differences else "They agree on every value.")
            if cards[trials.CURRENT].outcomes:
                print("On the documents that people have settled:")
                scorecards.print_tables(cards)
        scorecards.plot(cards, options["plot"])
