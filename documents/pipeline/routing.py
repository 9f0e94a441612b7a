"""Picks a document's route from the configured ones."""

import hashlib
from dataclasses import dataclass

from django.conf import settings

from documents.specs import Route


@dataclass(frozen=True)
class Traits:
    """The facts by which a document's route is picked. Before pass 2, schema and quality may be unknown."""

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
    """Return the first route that fits. A route that is another's trial takes no documents of its own."""
    routes = settings.ROUTES.values()
    trials = {route.trial for route in routes}
    return next((r for r in routes if r.name not in trials and traits.fit(r)), settings.ROUTES["default"])


def named(name: str) -> Route:
    """Return the route of this name, or the default if it has been removed since the job was enqueued."""
    return settings.ROUTES.get(name, settings.ROUTES["default"])


def in_share(sha256: str, purpose: str, share: float) -> bool:
    """Say whether a document is in a sample. The draw is random over documents, and the same each time for one."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {sha256}".encode()).digest()[:4]) < share * 2**32
