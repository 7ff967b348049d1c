"""Who may create a table or try a join code, and how often."""

import hmac
import ipaddress

from facedown_service import metrics
from facedown_service.caller import Caller
from facedown_service.config import Config
from facedown_service.errors import ApiError, Reason
from facedown_service.store.contract import Store
from facedown_service.tables.access import hash_token

_WINDOW_MS = 60_000


class Door:
    def __init__(self, store: Store, config: Config) -> None:
        self._store = store
        self._config = config
        self._key_hashes = [hash_token(key) for key in config.api_keys]

    def check_api_key(self, caller: Caller) -> bytes:
        """Returns the key's hash, or no bytes on a server without keys."""
        if not self._key_hashes:
            return b""
        given = hash_token(caller.token)
        if not any(hmac.compare_digest(given, known) for known in self._key_hashes):
            raise ApiError(Reason.BAD_TOKEN, 'Creating a table needs "authorization: Bearer <API key>" here.')
        return given

    async def count_creation(self, caller: Caller) -> None:
        await self._count("tables created", caller, self._config.limits.creates_per_minute, hit=True)

    async def find_table(self, join_code: str | None, caller: Caller) -> str:
        """Past the limit even a right code is refused, or guessing could go on."""
        table_id = join_code and await metrics.timed("find", self._store.find_table(join_code))
        await self._count(
            "wrong join codes", caller, self._config.limits.wrong_codes_per_minute, hit=not table_id
        )
        if not table_id:
            raise no_such_code()
        return table_id

    async def _count(self, what: str, caller: Caller, most: int, *, hit: bool) -> None:
        if self._config.sandbox:
            return
        key = f"{what}/{_client(caller.address)}"
        total, left_ms = await metrics.timed("count", self._store.count(key, int(hit), _WINDOW_MS))
        if total - int(hit) >= most:
            message = f"Too many {what} from this address: the limit is {most} a minute."
            raise ApiError(Reason.LIMIT_REACHED, message, retry_after_ms=max(left_ms, 1))


def no_such_code() -> ApiError:
    return ApiError(Reason.TABLE_NOT_FOUND, "No table has that join_code, or it has expired.")


def _client(address: str) -> str:
    """One client has a whole /64 of IPv6 addresses, and any port that a proxy may report."""
    host = address[1:].partition("]")[0] if address.startswith("[") else address
    if host.count(":") == 1:
        host = host.partition(":")[0]
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return "unknown"
    if isinstance(ip, ipaddress.IPv6Address):
        return str(ip.ipv4_mapped or ipaddress.IPv6Network((int(ip), 64), strict=False))
    return str(ip)
