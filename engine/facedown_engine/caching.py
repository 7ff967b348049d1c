"""`lru_cache` with a bound in bytes, for results whose size is up to a game or a player."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar

FunctionT = TypeVar("FunctionT", bound=Callable[..., Any])

CACHE_BYTES = 2 * 1024 * 1024
"""For each cache, as its results would be serialized."""


def bounded_cache(entries: int, size: Callable[[Any], int] = len) -> Callable[[FunctionT], FunctionT]:
    """It starts afresh once it has been given `CACHE_BYTES`, so that a hit needs no accounting.

    `size` gets a result, and must account for the arguments too where those are the larger.
    """

    def decorate(function: Callable[..., Any]) -> Any:
        given = 0

        @lru_cache(entries)
        @wraps(function)
        def cached(*arguments: Any) -> Any:
            nonlocal given
            result = function(*arguments)
            given += (added := size(result))
            if given > CACHE_BYTES:
                cached.cache_clear()
                given = added
            return result

        return cached

    return decorate
