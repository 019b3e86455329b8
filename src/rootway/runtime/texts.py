"""Reading, carrying on and erasing users' text."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Final

from rootway.contracts.decision import Decision
from rootway.contracts.errors import InputError, StoreError, StoreUnavailableError
from rootway.contracts.ids import time_of
from rootway.runtime.checks import check_id
from rootway.runtime.erasures import Erasures
from rootway.runtime.upkeep import TICK
from rootway.store import approvals, content, derived
from rootway.store.content import Item

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

WRITE_LAG: Final = 1.0
"""Seconds within which another process on the store has written an ordinary record."""


class Texts:
    def __init__(self, runtime: "Runtime") -> None:
        self._runtime = runtime
        self._erasures = Erasures(runtime.store, runtime.notices)
        runtime.recorder.write_texts = self._erasures.write
        self.on_forget: list[Callable[[set[str]], None]] = []
        """Told which decisions lost their text, so that whatever was derived from it goes too."""

    def of(self, decision: str) -> dict[str, bytes]:
        """All that is kept of one decision, by kind."""
        unwritten = self._runtime.recorder.unwritten_texts()
        queued = {item.kind: item.body for item in unwritten if item.decision == decision}
        return queued | content.get(self._runtime.store.texts, decision)

    def request_of(self, decision: str) -> str | None:
        """What that decision was asked to carry out."""
        kept = self.of(decision)
        while not kept and self._runtime.live.config.retention.text_days and may_be_unwritten(decision):
            time.sleep(TICK)
            kept = self.of(decision)
        request = kept.get("request", kept.get("turn"))
        return None if request is None else request.decode()

    def add(self, decision: Decision, kind: str, text: str) -> None:
        if self._runtime.live.config.retention.text_days:
            self._runtime.recorder.add_text(Item.of(decision, kind, text.encode(errors="replace")))

    def carry_on(self, decision: Decision, addition: str | None) -> str | None:
        """The request of the decision that this one follows, with what the user has now added."""
        try:
            earlier = self.request_of(decision.follows or "")
        except StoreError:
            return None
        if earlier is None:
            return None
        request = f"{earlier}\n\n{addition}" if addition else earlier
        self.add(decision, "request", request)
        return request

    def forget(self, thread: str | None, user: str | None, before: float | None) -> int:
        """Erase the text that matches every given filter from the disk. Returns how many decisions had some."""
        if (thread, user, before) == (None, None, None):
            raise InputError("say what to forget: a thread, a user or an age")
        for id, what in ((thread, "a thread's id"), (user, "a user's id")):
            if id is not None:
                check_id(id, what)
        runtime, store = self._runtime, self._runtime.store
        if not store.in_memory:
            time.sleep(4 * TICK)  # Other processes write out what they hold, so that it is counted.
        if not runtime.recorder.flush():
            raise StoreUnavailableError("text that waits for the store could not be erased; try again")
        now = time.time()
        self._erasures.announce(thread, user, before, now)
        erased = content.erase(store.texts, thread, user, before)
        derived.sweep(store.texts)
        for approval in approvals.pending(store.facts, now):
            if approval.id in erased:
                approvals.settle(store.facts, approval.id, "cancelled", "forget", now)
        for notify in self.on_forget:
            notify(erased)
        if not store.in_memory:
            content.scrub(store.texts, rewrite=True)
        return len(erased)


def may_be_unwritten(decision: str) -> bool:
    return 0 <= time.time() - (time_of(decision) or 0) < WRITE_LAG
