"""Lets the steps of pass 2 share what they work out: about one document until it is done, and word lists for good."""

import threading
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any, TypeVar, TypeVarTuple

MOST_RESULTS = 100  # So that a long document does not hold something for each of its pages.

_Arguments = TypeVarTuple("_Arguments")
_Result = TypeVar("_Result")
_results: ContextVar[dict[Hashable, Any] | None] = ContextVar("results_for_one_document", default=None)


@contextmanager
def one_document() -> Iterator[None]:
    """Keep the results of `once_per_document` functions until the block ends. It is a decorator too."""
    token = _results.set({})
    try:
        yield
    finally:
        _results.reset(token)


def once_per_document(function: Callable[[*_Arguments], _Result]) -> Callable[[*_Arguments], _Result]:
    """Make a function return its earlier result for the same arguments, inside `one_document`.

    Two lists are the same if they hold the same objects. Callers must not change the result.
    """

    @wraps(function)
    def remembering(*arguments: *_Arguments) -> _Result:
        results = _results.get()
        if results is None:
            return function(*arguments)
        key = (function, *(tuple(map(id, one)) if isinstance(one, list | tuple) else one for one in arguments))
        if key in results:
            return results[key][0]
        result = function(*arguments)
        if len(results) < MOST_RESULTS:
            results[key] = result, arguments  # Held, so that no other object gets one of their ids.
        return result

    return remembering


def loaded_once(function: Callable[[*_Arguments], _Result]) -> Callable[[*_Arguments], _Result]:
    """Work like `functools.cache`, but have threads wait for the first, instead of each doing the same slow work."""
    load, lock = cache(function), threading.RLock()

    @cache
    @wraps(function)
    def waiting(*arguments: *_Arguments) -> _Result:
        with lock:
            return load(*arguments)

    return waiting  # type: ignore[return-value]
