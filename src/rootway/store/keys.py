"""API keys. They are entries of the change log, so every server knows of a revocation by its next request."""

import hashlib
import re
import secrets
import time
from typing import Final

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.rendering import timestamp
from rootway.contracts.terms import Role
from rootway.contracts.turn import OPERATOR, Principal
from rootway.store import changes
from rootway.store.database import Database, Runner

KIND: Final = "key"
FIRST: Final = "first"
"""The id of the operator's key that the first start makes."""
RATES: Final[dict[Role, int]] = {"operator": 600_000, "user": 6_000, "agent": 6_000, "metrics": 6_000}
"""Requests a minute, unless the key says otherwise."""

_NAME: Final = re.compile(r"\w[\w .@+-]{0,127}")


class ShownKey(Struct, frozen=True, omit_defaults=True):
    id: str
    name: str
    role: Role
    groups: tuple[str, ...]
    text: bool
    rate: int
    created: str
    revoked: str | None
    key: str | None = None
    """The secret, when the key has just been made."""


class Key(Struct, frozen=True):
    """Keys with the same principal see the same threads, which is how a key is replaced."""

    id: str
    digest: str
    principal: Principal
    reads_text: bool
    rate: int
    created: float
    revoked: float | None = None

    def shown(self, secret: str | None = None) -> ShownKey:
        who, made, ended = self.principal, timestamp(self.created), timestamp(self.revoked) if self.revoked else None
        return ShownKey(self.id, who.id, who.role, who.groups, self.reads_text, self.rate, made, ended, secret)


def digest_of(secret: bytes) -> str:
    """A fast hash is enough, because a stored key is 256 random bits."""
    return hashlib.sha256(secret).hexdigest()


def decode(entry: changes.Entry) -> Key:
    return msgspec.json.decode(entry.body, type=Key)


def listing(db: Runner) -> list[Key]:
    keys = (decode(entry) for entry in changes.since(db, 0) if entry.kind == KIND)
    return list({key.id: key for key in keys}.values())


def issue(
    db: Database, principal: Principal, *, reads_text: bool = False, rate: int | None = None, id: str | None = None
) -> tuple[Key, str]:
    """Returns the key and its secret, which is kept nowhere."""
    for name in (principal.id, *principal.groups):
        if not _NAME.fullmatch(name):
            raise InputError("a key's name or group has 1 to 128 letters, digits, spaces or any of . @ + - _")
    if reads_text and principal.role == "metrics":
        raise InputError("a metrics key cannot read text")
    if rate is not None and not 0 < rate <= 10**9:
        raise InputError("a key's rate must be from 1 to 1,000,000,000 requests a minute")
    secret = f"rw-{secrets.token_urlsafe(32)}"
    digest, rate = digest_of(secret.encode()), rate or RATES[principal.role]
    key = Key(id or secrets.token_hex(4), digest, principal, reads_text, rate, time.time())
    with db.transaction() as transaction:
        # Appending first takes the log's lock, so the check sees every other key.
        changes.append(transaction, KIND, key.id, key.created, key)
        for other in (OPERATOR, *(known.principal for known in listing(transaction) if not known.revoked)):
            if other.id == principal.id and other.role != principal.role:
                raise InputError(f"{other.id} has the role {other.role}; give this key another name")
    return key, secret


def revoke(db: Database, id_or_name: str) -> list[Key]:
    """One key by its id, or all of a principal's by its name."""
    now = time.time()
    with db.transaction() as transaction:
        named = [key for key in listing(transaction) if id_or_name in (key.id, key.principal.id)]
        if not named:
            raise NotFoundError("no key has that id or name; `rootway keys list` shows them")
        # Another caller may have revoked it a moment ago, and not every node need know that yet.
        transaction.announced = True
        revoked = [replace(key, revoked=now) for key in named if not key.revoked]
        for key in revoked:
            changes.append(transaction, KIND, key.id, now, key)
    return revoked
