"""How often one client may create a table or try a join code, over all replicas."""

from facedown_service.api.addresses import network_of
from facedown_service.base.config import Config
from facedown_service.base.errors import ApiError, Reason
from facedown_service.store.contract import Store
from facedown_service.store.timing import timed
from facedown_service.table.callers import Admin, Caller, Server, User

_WINDOW_MS = 60_000


class RateLimits:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config

    async def count_creation(self, caller: Caller) -> None:
        await self._count("tables created", caller, self._config.limits.creates_per_minute, hit=True)

    async def count_join_code(self, caller: Caller, *, wrong: bool) -> None:
        """Past the limit even a right code is refused, or guessing could go on."""
        await self._count("wrong join codes", caller, self._config.limits.wrong_codes_per_minute, hit=wrong)

    async def _count(self, what: str, caller: Caller, most: int, *, hit: bool) -> None:
        if self._config.sandbox or caller.has_admin_key or isinstance(caller, Admin | Server):
            return
        key = (
            f"{what}/user/{caller.id}" if isinstance(caller, User) else f"{what}/{network_of(caller.address)}"
        )
        total, left_ms = await timed("count", self._store.count(key, int(hit), _WINDOW_MS))
        if total - int(hit) >= most:
            message = f"Too many {what} from this address: the limit is {most} a minute."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=max(left_ms, 1))
