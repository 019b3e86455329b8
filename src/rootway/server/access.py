"""Who is calling, what their key lets them do, and how often."""

import os
import time
from typing import Final, Literal

from rootway.contracts.terms import Role
from rootway.contracts.turn import OPERATOR, Principal
from rootway.runtime.core import Runtime
from rootway.server.errors import ApiError
from rootway.store import keys
from rootway.store.changes import Entry
from rootway.store.keys import Key

Permission = Literal["public", "any", "turn", "judge", "text", "monitor", "operate"]

KEY_VARIABLE: Final = "ROOTWAY_API_KEY"
NEEDS: Final[dict[Permission, str]] = {
    "public": "no key",
    "any": "any key",
    "turn": "an operator's, a user's or an agent's key",
    "judge": "an operator's or a user's key",
    "text": "a key that may read text",
    "monitor": "a metrics key, or an operator's that names no end user",
    "operate": "an operator's key that names no end user",
}

_ROLES: Final[dict[Permission, tuple[Role, ...]]] = {
    "turn": ("operator", "user", "agent"),
    "judge": ("operator", "user"),
    "monitor": ("metrics",),
    "operate": (),
}


def permits(key: Key, principal: Principal, permission: Permission) -> bool:
    if permission == "text":
        return key.reads_text
    return permission not in _ROLES or principal.role in _ROLES[permission] or principal.oversees


def operator_secret() -> bytes:
    return os.fsencode(os.environ.get(KEY_VARIABLE, "")).strip()


class Keyring:
    """This process's copy of the keys. Call `refresh` before trusting it."""

    def __init__(self, runtime: Runtime, secret: bytes) -> None:
        """`secret`, when given, is the operator's key, in place of the one that the first start made."""
        self._runtime = runtime
        self._by_id: dict[str, Key] = {}
        self._by_digest: dict[str, Key] = {}
        self._allowances: dict[str, tuple[float, float]] = {}
        self._replaced = keys.FIRST if secret else None
        if secret:
            # The id follows the secret, so that sessions opened with an earlier one end.
            id = f"env-{runtime.fingerprint(secret.hex()).hex()}"
            self._keep(Key(id, keys.digest_of(secret), OPERATOR, True, keys.RATES["operator"], time.time()))
        runtime.notices.watch(keys.KIND, self._notice)
        if runtime.store.facts.reading_holds:
            runtime.upkeep.every(0, runtime.notices.stay_current)

    async def refresh(self) -> None:
        if not self._runtime.notices.is_current:
            await self._runtime.store.facts.soon(self._runtime.notices.refresh)

    def by_secret(self, secret: bytes) -> Key | None:
        return self._by_digest.get(keys.digest_of(secret))

    def by_id(self, id: str) -> Key | None:
        return self._by_id.get(id)

    def charge(self, key: Key, requests: int = 1, *, paid: int = 0) -> None:
        """A token bucket that holds one minute's requests. `paid` of them have been charged already."""
        now = time.monotonic()
        left, at = self._allowances.get(key.id, (key.rate, now))
        left = min(key.rate, left + paid + (now - at) * key.rate / 60)
        if left < requests:
            message = f"this key may make {key.rate:,} requests a minute"
            raise ApiError(429, "rate_limit_exceeded", message, retry_after=(requests - left + paid) * 60 / key.rate)
        self._allowances[key.id] = (left - requests, now)

    def _notice(self, entry: Entry) -> None:
        key = keys.decode(entry)
        if earlier := self._by_id.pop(key.id, None):
            del self._by_digest[earlier.digest]
        if not key.revoked and key.id != self._replaced:
            self._keep(key)

    def _keep(self, key: Key) -> None:
        self._by_id[key.id] = self._by_digest[key.digest] = key
