"""Times the erasure of single documents in a home that `benchmarks.corpus` has filled. It erases 20 of them.

DOCPIPE_HOME=FOLDER python -m benchmarks.erasure
"""

# ruff: noqa: E402 (models can be imported only once Django is set up)

import os
import statistics
import time

import django

os.environ["DJANGO_SETTINGS_MODULE"] = "docpipe.settings"
django.setup()

from documents.models import Collection, Document
from operations import database
from privacy import erasure
from privacy.requests import people

ERASED = 20

if __name__ == "__main__":
    with database.opened("benchmark"):
        count, seconds = Document.objects.count(), []
        for sha256 in list(
            Document.objects.filter(filings__legal_hold=None).order_by("pk").values_list("pk", flat=True)[:ERASED]
        ):
            start = time.perf_counter()
            assert erasure.erase(sha256, "benchmark")
            seconds.append(time.perf_counter() - start)
        print(f"erasing one among {count}: median {statistics.median(seconds):.3f} s, slowest {max(seconds):.3f} s")
        start = time.perf_counter()
        people.search(Collection.objects.all(), "Gertrud Rosenthaler\nLindenallee 12\nDE89 3704 0044 0532 0130 99")
        print(f"searching for a person by name, address and IBAN: {time.perf_counter() - start:.3f} s")
