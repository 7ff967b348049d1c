"""Randomness as a keyed hash of a seed and a counter: unpredictable, and the same everywhere."""

import hashlib
import hmac
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def seed_hash(seed: str) -> str:
    """The commitment to a seed that players may see before the seed itself."""
    return hashlib.sha256(f"facedown/commit/{seed}".encode()).hexdigest()


class Rng:
    """One stream of draws. Streams with different labels tell nothing about each other."""

    __slots__ = ("_key", "_label", "draws")

    def __init__(self, seed: str, label: str, draws: int = 0) -> None:
        self._key = seed.encode()
        self._label = label
        self.draws = draws

    def below(self, bound: int) -> int:
        """A number from 0 to `bound - 1`. Reducing 256 bits leaves no measurable bias."""
        digest = hmac.digest(self._key, f"facedown/{self._label}/{self.draws}".encode(), "sha256")
        self.draws += 1
        return int.from_bytes(digest) % bound

    def choice(self, items: Sequence[T]) -> T:
        return items[self.below(len(items))]

    def sample(self, items: Iterable[T], count: int) -> list[T]:
        """`count` of the items, each drawn from those that remain."""
        remaining = list(items)
        return [remaining.pop(self.below(len(remaining))) for _ in range(count)]

    def shuffled(self, items: Sequence[T]) -> list[T]:
        return self.sample(items, len(items))
