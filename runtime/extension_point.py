"""How a lower app calls a higher one without importing it."""

from collections.abc import Iterator
from typing import Generic, TypeVar

Extension = TypeVar("Extension")


class ExtensionPoint(Generic[Extension]):
    """A typed list that one app declares and reads. Only `docpipe.wiring` fills it."""

    def __init__(self) -> None:
        self._extensions: tuple[Extension, ...] = ()

    def add(self, *extensions: Extension) -> None:
        self._extensions += tuple(extension for extension in extensions if extension not in self._extensions)

    def __iter__(self) -> Iterator[Extension]:
        return iter(self._extensions)
