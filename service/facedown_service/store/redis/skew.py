"""How far this machine's clock is from Redis's. Deadlines and expiry need the two to agree."""

import time

TOLERANCE_MS = 5_000
_LONGEST_SAMPLE_MS = 1_000
_SETTLE_MS = 1_000
"""A clock that has been put right still counts as wrong for this long: a draft may bear the wrong time."""


def steady_ms() -> int:
    return time.monotonic_ns() // 1_000_000


class Skew:
    """Carries Redis's time forward on the steady clock, so a step of ours shows before the next sample."""

    def __init__(self) -> None:
        self._offset: int | None = None
        self._problem, self._wrong_until = "", 0

    def sample(self, redis_time: int, asked_at: int) -> None:
        """A slow answer says too little of when it was given."""
        if steady_ms() - asked_at <= _LONGEST_SAMPLE_MS:
            self._offset = redis_time - asked_at

    @property
    def problem(self) -> str | None:
        if self._offset is None:
            return None
        steady = steady_ms()
        ahead = time.time_ns() // 1_000_000 - steady - self._offset
        if abs(ahead) > TOLERANCE_MS:
            gap = f"{abs(ahead) // 1000} s {'ahead of' if ahead > 0 else 'behind'}"
            self._problem = f"This replica's clock is {gap} Redis's. It will write nothing."
            self._wrong_until = steady + _SETTLE_MS
        return self._problem if steady < self._wrong_until else None
