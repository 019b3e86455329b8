"""Carries a `forget` to the text that other processes have yet to write, however long they have been held up."""

import hmac
from collections.abc import Sequence
from itertools import takewhile
from typing import Final

import msgspec
from msgspec import Struct

from rootway.contracts.ids import first_id_at
from rootway.runtime.notices import Notices
from rootway.store import content
from rootway.store.content import Item
from rootway.store.database import Runner
from rootway.store.store import Store

_KIND: Final = "erasure"


class Erasure(Struct, frozen=True):
    """The log of changes is kept for good, so it names a thread or a user only by a keyed hash."""

    made: str
    before: str
    """Both are bounds on decisions' ids."""
    thread: str | None
    user: str | None


class Erasures:
    def __init__(self, store: Store, notices: Notices) -> None:
        self._store, self._notices = store, notices
        self._known: list[Erasure] = []
        notices.watch(_KIND, lambda entry: self._known.append(msgspec.json.decode(entry.body, type=Erasure)))

    def announce(self, thread: str | None, user: str | None, before: float | None, now: float) -> None:
        bound = first_id_at(now if before is None else min(before, now))
        self._notices.publish(_KIND, "", Erasure(first_id_at(now), bound, self._hash(thread), self._hash(user)))

    def write(self, db: Runner, items: Sequence[Item]) -> None:
        """Write what is not erased. An erasure that comes meanwhile may miss it, so that is looked for afterwards."""
        erased = self._erased_among(items)
        content.append(db, [item for item in items if item not in erased] if erased else items)
        if missed := self._erased_among(items) - erased:
            for item in missed:
                content.drop(db, item.decision, item.kind)
            content.scrub(self._store.texts, rewrite=False)

    def _erased_among(self, items: Sequence[Item]) -> set[Item]:
        if not self._notices.is_current:
            self._notices.refresh()
        oldest = min(item.decision for item in items)
        return {
            item
            for erasure in takewhile(lambda erasure: erasure.made > oldest, reversed(self._known))
            for item in items
            if item.decision < erasure.before
            and erasure.thread in (None, self._hash(item.thread))
            and erasure.user in (None, self._hash(item.end_user or item.principal))
        }

    def _hash(self, name: str | None) -> str | None:
        if name is None:
            return None
        return hmac.digest(self._store.fingerprint_key, name.encode(errors="replace"), "sha256")[:12].hex()
