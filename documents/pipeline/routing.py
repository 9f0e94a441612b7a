"""Picks a document's route from the configured ones."""

import hashlib
from dataclasses import dataclass

from django.conf import settings

from documents.specs import Route


@dataclass(frozen=True)
class Traits:
    """What is known of a document when its route is picked. Before pass 2, schema and quality may not be."""

    collection: str
    page_count: int
    schema: str | None = None
    quality: float | None = None  # Of its worst page.

    def fit(self, route: Route) -> bool:
        return (
            (not route.collections or self.collection in route.collections)
            and (not route.schemas or self.schema in route.schemas)
            and route.min_pages <= self.page_count <= (route.max_pages or self.page_count)
            and (route.quality_below is None or (self.quality is not None and self.quality < route.quality_below))
        )


def route_for(traits: Traits) -> Route:
    """The first that fits. A route that is another's trial takes no documents of its own."""
    routes = settings.ROUTES.values()
    trials = {route.trial for route in routes}
    return next((r for r in routes if r.name not in trials and traits.fit(r)), settings.ROUTES["default"])


def named(name: str) -> Route:
    """A job may be older than the configuration."""
    return settings.ROUTES.get(name, settings.ROUTES["default"])


def in_share(sha256: str, purpose: str, share: float) -> bool:
    """Whether a document is in a sample: random over documents, the same each time for one."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {sha256}".encode()).digest()[:4]) < share * 2**32
