"""The names of the schemas, for this app, which lies below the one that keeps them."""

from collections.abc import Callable

from django.conf import settings

from runtime.extension_point import ExtensionPoint

# Each names schemas beyond those in folders. It is not in `extension_points`, because the models need it.
sources = ExtensionPoint[Callable[[], list[str]]]()


def known() -> list[str]:
    return sorted({*settings.SCHEMAS, *(name for source in sources for name in source())})
