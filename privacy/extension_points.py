"""What other features hold about people, or send them to. `docpipe.wiring` lists what fills each."""

from collections.abc import Callable, Iterable
from typing import Any

from django.contrib.auth.models import User
from django.db.models import QuerySet

from documents.models import Collection
from runtime.extension_point import ExtensionPoint

# Each yields the entries of these collections' master data, as a collection's name and the entry's text.
master_data = ExtensionPoint[Callable[[QuerySet[Collection]], Iterable[tuple[str, str]]]]()
# Each gets a collection and the users who may see it, and adds recipients to its record of processing.
recipients = ExtensionPoint[Callable[[Collection, QuerySet[User]], dict[str, Any]]]()
