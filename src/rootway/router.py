"""The public face of rootway."""

import os
import time
import weakref
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypedDict, Unpack

from msgspec.structs import replace

from rootway.config import LoadedConfig, load_config
from rootway.contracts.authority import Approval
from rootway.contracts.chat import ChatRequest
from rootway.contracts.decision import Decision
from rootway.contracts.errors import InputError
from rootway.contracts.execution import Ask, Receipt, ReceiptState, Result
from rootway.contracts.record import Correction
from rootway.contracts.terms import Access
from rootway.contracts.turn import OPERATOR, Principal, Turn
from rootway.learning.learner import Learner
from rootway.runtime.checks import check_principal, check_seconds, check_text
from rootway.runtime.colony import Colony
from rootway.runtime.core import Runtime
from rootway.runtime.live import FACTORY, Artifacts, Parts
from rootway.runtime.notices import Quarantine
from rootway.runtime.running.delivery import Delivery
from rootway.runtime.running.stream import Stream
from rootway.store.ledger import Query
from rootway.store.store import default_state

if TYPE_CHECKING:
    from rootway.learning.candidates import Candidate
    from rootway.learning.controller import Activation
    from rootway.migration.migration import Migration
    from rootway.runtime.account import Account
    from rootway.runtime.replay import Replay
    from rootway.runtime.what_if import Comparison

StatePath = str | os.PathLike[str]

_BATCH = 32
_MOST_THREADS = 4


class RunOptions(TypedDict, total=False):
    mission: str | None
    user: str | None
    principal: Principal
    typed: bool
    capability: str | None
    idempotency_key: str | None
    chat: ChatRequest | None
    """Your own messages, images, tools, schema and sampling options. The last user message is the turn."""


class Filters(TypedDict, total=False):
    """Which past decisions are meant. Times are seconds since 1970, and `before` and `after` are ids."""

    mission: str | None
    disposition: str | None
    thread: str | None
    principal: str | None
    user: str | None
    since: float | None
    until: float | None
    before: str | None
    after: str | None


class Router:
    """Decides which mission owns each turn, does the work, and keeps the proof. Safe to share between threads."""

    def __init__(
        self,
        loaded: LoadedConfig,
        state: StatePath | None = None,
        *,
        parts: Parts | None = None,
        artifacts: Artifacts = FACTORY,
        background: bool = True,
        lazy: bool = False,
    ) -> None:
        """Without `background`, this router leaves deferred work to others on the same state.

        A `lazy` one loads its models only when it first decides, so it opens quickly to gate, correct or forget.
        """
        if not isinstance(loaded, LoadedConfig):
            raise InputError("Router takes a loaded config; for a path, use Router.from_file(path)")
        self.runtime = Runtime(loaded, state or default_state(loaded.path), parts or Parts(), artifacts, lazy=True)
        self.delivery = Delivery(self.runtime, background=background)
        self._close = weakref.finalize(self, self.delivery.close)
        try:
            self.learning = Learner(self.runtime, pinned=artifacts is not FACTORY, background=background)
            if loaded.config.legacy:
                self.migration.engage()
            if not lazy:
                self.runtime.load()  # Only now is it known what has been learned.
        except BaseException:
            self.close()
            raise

    @classmethod
    def from_file(
        cls, path: StatePath = "rootway.yaml", state: StatePath | None = None, *, parts: Parts | None = None
    ) -> Self:
        """`state` is a folder, ":memory:" or a PostgreSQL URL; by default `.rootway` beside the file."""
        return cls(load_config(Path(path)), state, parts=parts)

    @cached_property
    def migration(self) -> "Migration":
        """The handover from the router that the `legacy` section names."""
        from rootway.migration.migration import Migration

        return Migration(self.runtime, self.learning)

    @property
    def colony(self) -> Colony:
        """The agents: their weights and trust, their markers, and quarantine."""
        return self.runtime.colony

    def route(
        self,
        text: str,
        thread: str | None = None,
        *,
        mission: str | None = None,
        user: str | None = None,
        principal: Principal = OPERATOR,
        typed: bool = True,
    ) -> Decision:
        """Decide and record; dispatch nothing. Pass `typed=False` for text that is not the user's own words."""
        return self.runtime.route(self._turn(text, thread, mission, user, principal, typed)).decision

    async def aroute(
        self,
        text: str,
        thread: str | None = None,
        *,
        mission: str | None = None,
        user: str | None = None,
        principal: Principal = OPERATOR,
        typed: bool = True,
    ) -> Decision:
        return (await self.runtime.decide(self._turn(text, thread, mission, user, principal, typed))).decision

    def route_many(self, texts: Iterable[str], *, principal: Principal = OPERATOR) -> list[Decision]:
        """Route turns that share no thread, in order. The encoder, which is most of the work, runs on every core."""
        if isinstance(texts, str):
            raise InputError("route_many takes a list of turns; for one turn, use route")
        turns = (replace(self._turn(text, None, None, None, principal, True), is_traffic=False) for text in texts)
        batches = iter(lambda: list(islice(turns, _BATCH)), [])
        with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
            routed = pool.map(lambda batch: [self.runtime.route(turn).decision for turn in batch], batches)
            return [decision for batch in routed for decision in batch]

    def run(self, text: str, thread: str | None = None, **options: Unpack[RunOptions]) -> Result:
        """Decide, and do the work. It returns for every disposition."""
        return self.delivery.loop.wait(self.delivery.run(*self._request(text, thread, **options)))

    async def arun(self, text: str, thread: str | None = None, **options: Unpack[RunOptions]) -> Result:
        return await self.delivery.run(*self._request(text, thread, **options))

    def astream(self, text: str, thread: str | None = None, **options: Unpack[RunOptions]) -> Stream:
        turn, ask = self._request(text, thread, **options)
        return Stream(lambda emit: self.delivery.run(turn, ask, emit))

    def approve(self, decision: Decision | str, *, by: Principal = OPERATOR) -> Result:
        """Run a held request once, under a new decision. Takes the decision, its id, or the approval's code."""
        return self.delivery.loop.wait(self.aapprove(decision, by=by))

    async def aapprove(self, decision: Decision | str, *, by: Principal = OPERATOR) -> Result:
        return await self.delivery.settling.approve(_id_of(decision), by)

    def deny(self, decision: Decision | str, *, by: Principal = OPERATOR) -> Approval:
        return self.delivery.settling.deny(_id_of(decision), by)

    def approvals(self, *, by: Principal = OPERATOR) -> list[Approval]:
        """The requests that wait for an approval."""
        return self.runtime.approvals.pending(by)

    def receipts(self, state: ReceiptState | None = "unknown", limit: int = 100) -> list[Receipt]:
        """The newest receipts: by default, those whose outcome an operator has to find out."""
        return self.delivery.receipts.newest(state, limit)

    def settle(self, decision: Decision | str, state: ReceiptState, *, by: Principal = OPERATOR) -> None:
        """Say whether an unknown outcome was `confirmed` or `failed`."""
        self.delivery.receipts.settle(_id_of(decision), state, by)

    def deferred_result(self, decision: Decision | str) -> Result | None:
        """What came of deferred work; None while it still waits."""
        return self.delivery.deferrals.result_of(_id_of(decision))

    def observe(self, decision: Decision, reply: str) -> None:
        """Tell the router what was answered, when you did the work yourself."""
        if not isinstance(decision, Decision):
            raise InputError(f"observe takes the Decision that route returned, not {type(decision).__name__}")
        self.runtime.observe(decision, reply)

    def account(self, decision: Decision | str | None = None, *, by: Principal = OPERATOR) -> "Account":
        """A past decision, by default the last, with all that has been attached to it since."""
        from rootway.runtime.account import account_of

        records = self.runtime.records
        return account_of(self.runtime, records.last(by) if decision is None else records.get(_id_of(decision), by))

    def explain(self, decision: Decision | str | None = None) -> str:
        """Why a past turn went where it did, in plain words."""
        return self.account(decision).explain()

    def decisions(self, *, limit: int | None = 50, **filters: Unpack[Filters]) -> Iterator[Decision]:
        """The newest decisions, or with `limit=None` all of them from the oldest."""
        query, records = _query_of(filters), self.runtime.records
        pages = records.pages(query, OPERATOR) if limit is None else [records.newest(query, OPERATOR, limit)]
        return (record.decision for page in pages for record in page)

    def correct(self, decision: Decision | str, mission: str | None, *, by: Principal = OPERATOR) -> Correction:
        """Record where a turn belonged (None: to no mission) and move its thread. Dispatches nothing."""
        return self.runtime.corrections.correct(_id_of(decision), mission, by)

    def gate(self, mission: str, access: Access, *, reason: str = "", by: Principal = OPERATOR) -> None:
        """Block a mission or make it need approval, at once and on every router of this state. `open` lifts that."""
        self.runtime.gate(mission, access, by, reason)

    def replay(self, *, from_text: bool = False, workers: int | None = None, **filters: Unpack[Filters]) -> "Replay":
        """Decide past turns again from their recorded evidence, or from their text, and count any that differ."""
        from rootway.runtime.replay import replay

        return replay(self.runtime, _query_of(filters), from_text, workers)

    def requery(self, **filters: Unpack[Filters]) -> "Replay":
        """Ask a model again about the turns that one settled. It is approximate, and the calls are paid for."""
        from rootway.runtime.replay import requery

        return requery(self.runtime, _query_of(filters))

    def compare(
        self, config: LoadedConfig | StatePath, *, workers: int | None = None, **filters: Unpack[Filters]
    ) -> "Comparison":
        """Which past turns another config would route differently. Changes nothing."""
        from rootway.runtime.what_if import compare

        loaded = config if isinstance(config, LoadedConfig) else load_config(Path(config))
        return compare(self.runtime, loaded, _query_of(filters), workers)

    def learn(self, *, activate: bool = False, by: Principal = OPERATOR) -> "Candidate":
        """Build and judge artifacts from the ledger. With `activate`, make them live if the gates pass."""
        return self.learning.learn(activate=activate, by=by)

    def rollback(self, *, to: int | None = None, reason: str = "", by: Principal = OPERATOR) -> "Activation":
        """Restore the artifacts that were active before, or version `to` (0 is the factory baseline)."""
        return self.learning.rollback(to=to, reason=reason, by=by)

    def forget(self, *, thread: str | None = None, user: str | None = None, older_than: float | None = None) -> int:
        """Erase from the disk the text that matches every filter (`older_than` in seconds), and count its turns."""
        if older_than is not None:
            check_seconds(older_than, "older_than")
            if older_than < 0:
                raise InputError("older_than cannot be negative; 0 is everything")
        return self.runtime.texts.forget(thread, user, None if older_than is None else time.time() - older_than)

    def quarantine(self, since: float, until: float, *, reason: str = "", lift: bool = False) -> None:
        """Derive nothing from this range of history (seconds since 1970) any more. The ledger keeps it."""
        self.runtime.quarantine(Quarantine(since, until, OPERATOR.id, reason, bool(lift)))

    def reload(self) -> None:
        """Read the config again. Each turn sees the old or the new, whole; a broken one raises, and the old stays."""
        loaded = load_config(self.runtime.live.loaded.path)
        if loaded.config.legacy:
            self.migration.engage()
        self.runtime.replace_state(loaded)

    def close(self) -> None:
        """Write out the record and release the store."""
        self._close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(
        self,
        text: str,
        thread: str | None,
        *,
        mission: str | None = None,
        user: str | None = None,
        principal: Principal = OPERATOR,
        typed: bool = True,
        capability: str | None = None,
        idempotency_key: str | None = None,
        chat: ChatRequest | None = None,
    ) -> tuple[Turn, Ask]:
        check_text(text)
        if not (chat is None or isinstance(chat, ChatRequest)):
            raise InputError(f"chat must be a rootway.ChatRequest, not {type(chat).__name__}")
        return self._turn(text, thread, mission, user, principal, typed), Ask(chat, capability, idempotency_key)

    def _turn(
        self, text: str, thread: str | None, mission: str | None, user: str | None, principal: Principal, typed: bool
    ) -> Turn:
        if not self._close.alive:
            raise InputError("this router is closed")
        if user is not None:
            if principal is not OPERATOR:
                check_principal(principal)
            principal = replace(principal, user=user)
        return Turn(text, thread, principal, mission, "any", typed)


def _query_of(filters: Filters) -> Query:
    for name in ("since", "until"):
        if (moment := filters.get(name)) is not None:
            check_seconds(moment, name)
    return Query(**filters)


def _id_of(decision: Decision | str) -> str:
    return decision.id if isinstance(decision, Decision) else decision
