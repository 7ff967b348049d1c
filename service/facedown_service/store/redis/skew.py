"""How far this machine's clock is from Redis's. Deadlines and expiry need the two to agree."""

import time

TOLERANCE_MS = 5_000
_LONGEST_SAMPLE_MS = 1_000


def steady_ms() -> int:
    return time.monotonic_ns() // 1_000_000


class Skew:
    """Carries Redis's time forward on the steady clock, so a step of ours shows before the next sample."""

    def __init__(self) -> None:
        self._offset: int | None = None

    def sample(self, redis_time: int, asked_at: int) -> None:
        """A slow answer says too little of when it was given."""
        if steady_ms() - asked_at <= _LONGEST_SAMPLE_MS:
            self._offset = redis_time - asked_at

    @property
    def problem(self) -> str | None:
        if self._offset is None:
            return None
        ahead = time.time_ns() // 1_000_000 - steady_ms() - self._offset
        if abs(ahead) <= TOLERANCE_MS:
            return None
        way = "ahead of" if ahead > 0 else "behind"
        return f"This replica's clock is {abs(ahead) // 1000} s {way} Redis's. It will write nothing."
