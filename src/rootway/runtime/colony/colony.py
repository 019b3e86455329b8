"""The agents of one router: delivery asks it whom to use and tells it what happened, and operators steer it."""

import asyncio
import reprlib
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Final, get_args

import msgspec
from msgspec.structs import replace

from rootway.agents.checks import in_range
from rootway.contracts.choice import AgentChoice, Ending
from rootway.contracts.config import Config
from rootway.contracts.errors import ConfigError, InputError, NotFoundError, NotPermittedError
from rootway.contracts.markers import MarkerView
from rootway.contracts.turn import OPERATOR, Principal
from rootway.contracts.units import DAY
from rootway.environment import Placer, Roster, Work
from rootway.environment.facts import Event, EventKind, Released, Violated
from rootway.environment.markers import IMMUNE, Voice
from rootway.environment.placement import as_placement
from rootway.environment.regions import run_region
from rootway.environment.snapshots import checked_snapshot
from rootway.runtime.colony import reports
from rootway.runtime.colony.keeper import Keeper
from rootway.runtime.colony.markers import Markers, deposit, payload_expiry
from rootway.runtime.colony.payloads import ANY_TURN, is_reference

if TYPE_CHECKING:
    from rootway.runtime.core import Runtime

EVENT_KINDS: Final = tuple(kind for kind in get_args(EventKind) if kind not in ("rose", "quarantine_due"))
MAX_MARKERS_IN_A_REPLY: Final = 16
_HISTORY_POINTS: Final = 300
_YEAR: Final = 365 * DAY


class Colony:
    """Safe to share between threads. Only `choose`, `begin` and `finish` are on a turn's path, and do no I/O."""

    def __init__(self, runtime: "Runtime", config: Config) -> None:
        self._runtime = runtime
        self._adopt(Keeper(runtime, config))
        self.refused_markers = 0
        """Markers in agents' replies that were invalid or past the rate limit."""

    async def load(self) -> None:
        """The first reading of the store must not stall an event loop."""
        if not self._keeper.started:
            await asyncio.to_thread(self._keeper.start)

    def choose(
        self,
        mission: str,
        agents: Sequence[str],
        *,
        capability: str | None = None,
        fallback_capability: str | None = None,
        probe: bool = False,
    ) -> AgentChoice:
        if not self._keeper.started:
            self._keeper.start()
        with self._lock:
            return self._environment.choose(
                mission,
                agents,
                time.time(),
                capability=capability,
                fallback_capability=fallback_capability,
                probe=probe,
            )

    def begin(self, choice: AgentChoice, agent: str, decision: str) -> Work:
        with self._lock:
            return self._environment.begin(choice, agent, decision, time.time())

    async def markers_for(self, work: Work) -> tuple[MarkerView, ...]:
        now, agent = time.time(), self._keeper.config.agents.get(work.agent)
        with self._lock:
            views = self._environment.around(work, now)
        if not any(view.payload for view in views):
            return tuple(views)
        opened = partial(self._keeper.payloads.opened, now=now, private_too=bool(agent and agent.local))
        return await self._runtime.store.texts.soon(lambda: tuple(map(opened, views)))

    def finish(self, work: Work, ending: Ending, markers: Sequence[object] = ()) -> None:
        """A bad marker in a reply is dropped and counted. It never fails the reply."""
        with self._lock:
            self._environment.finish(work, ending, time.time())
        if markers:
            self._place_from_reply(work, markers)
        if ending == "failure":
            self._keeper.hurry()

    def markers_as(self, who: str | Principal, *, payloads: bool = True) -> Markers:
        """The markers as an agent, given by name, or any principal sees and changes them."""
        return Markers(self._keeper, Principal(who, "agent") if isinstance(who, str) else who, payloads=payloads)

    def agents(self) -> list[reports.AgentReport]:
        return self._reports(None)

    def agent(self, name: str) -> reports.AgentReport:
        return self._reports([name])[0]

    def regions(self) -> list[reports.RegionReport]:
        self._keeper.sync()
        with self._lock:
            return reports.region_reports(self._environment, time.time())

    def rank_paths(self, regions: Sequence[str]) -> tuple[str, ...]:
        """Order regions by their markers alone, best first, for a workflow that has to pick a branch."""
        self._keeper.sync()
        with self._lock:
            return self._environment.rank_paths(regions, time.time())

    def history(self, agent: str, seconds: float = 3600) -> dict[str, list[reports.Sample]]:
        """Weight and trust over the last `seconds`, by capability, in about 300 points each at most."""
        span = in_range("seconds", seconds, 1, 10 * _YEAR)
        since, step = int(time.time() - span), max(1, int(span / _HISTORY_POINTS))
        return {
            skill.capability: [
                reports.Sample(*row) for row in self._keeper.store.history(agent, skill.capability, since, step)
            ]
            for skill in self.agent(agent).skills
        }

    def events(self, kinds: Sequence[str] = (), agent: str | None = None, limit: int = 100) -> list[Event]:
        """The audit trail, newest first: interventions, faded markers, violations, signals and reactions."""
        if unknown := [kind for kind in kinds if kind not in EVENT_KINDS]:
            raise InputError(f"unknown kind of event {reprlib.repr(unknown[0])}: use {', '.join(EVENT_KINDS)}")
        if agent is not None:
            self._environment.roster.agent(agent)
        self._keeper.sync()
        return self._keeper.store.events(
            sorted(set(kinds or EVENT_KINDS)), agent, int(in_range("limit", limit, 1, 10_000))
        )

    def record(
        self, agent: str, capability: str, success: bool, performance: float = 1.0, by: Principal = OPERATOR
    ) -> None:
        """Tell the outcome of work that was dispatched elsewhere, or that proved good or bad only later."""
        self._operator(by)
        with self._lock:
            self._environment.record(agent, capability, success, performance, time.time())
        self._keeper.sync(durable=True)

    def report_violation(self, agent: str, by: Principal = OPERATOR) -> None:
        """The third one quarantines the agent."""
        self._apply(Violated(time.time(), agent, "reported", self._operator(by, agent)))

    def quarantine(self, agent: str, reason: str = "", by: Principal = OPERATOR) -> None:
        self._operator(by, agent)
        self._runtime.set_agent(agent, "quarantined", by, reason)

    def suspend(self, agent: str, reason: str = "", by: Principal = OPERATOR) -> None:
        self._operator(by, agent)
        self._runtime.set_agent(agent, "suspended", by, reason)

    def release(self, agent: str, reason: str = "", by: Principal = OPERATOR) -> None:
        """Lift a quarantine or suspension, forgive violations, and bring trust back up to neutral."""
        self._apply(Released(time.time(), agent, self._operator(by, agent)))
        self._runtime.set_agent(agent, "active", by, reason)

    def snapshot(self) -> dict[str, Any]:
        """The live markers, ready for JSON. It refers to their payloads, and holds none."""
        self._keeper.sync()
        with self._lock:
            snapshot = self._environment.snapshot(time.time())
        plain: dict[str, Any] = msgspec.to_builtins(snapshot)
        return plain

    def restore(self, snapshot: object, by: Principal = OPERATOR) -> None:
        """Replace every marker with those of a snapshot, each as strong as it was then."""
        placer, checked = self._operator(by), checked_snapshot(snapshot, self._environment.roster)
        sealed = {
            region: [replace(marker, voices=tuple(map(self._sealed, marker.voices))) for marker in markers]
            for region, markers in checked.markers.items()
        }
        with self._lock:
            self._environment.restore(replace(checked, markers=sealed), placer, time.time())
        self._keeper.sync(durable=True)

    def rebuild(self) -> tuple[int, bool]:
        """Fold weights, trust and markers afresh from the ledger: how many facts, and whether nothing changed."""
        with self._keeper.exchanging:
            self._keeper.sync()
            return self._keeper.ledger.rebuild()

    def sweep(self) -> None:
        """Archive faded markers now. This also happens by itself."""
        self._keeper.sync()
        self._keeper.sweep()
        self._keeper.sync()

    def forget(self, decisions: Iterable[str]) -> None:
        """Erase the payloads that came with the replies to these turns, and those that agents placed outside any."""
        with self._keeper.exchanging:
            self._keeper.payloads.forget({*decisions, ANY_TURN})

    @property
    def dropped_facts(self) -> int:
        return self._keeper.ledger.dropped

    def configure(self, config: Config) -> None:
        if config.colony.workspace != self._keeper.store.workspace:
            raise ConfigError("colony.workspace cannot change while the router runs: restart it")
        roster = Roster.of(config)
        with self._lock:
            self._keeper.config = config
            self._environment.configure(roster)

    def after_fork(self) -> None:
        """The parent keeps its thread, its locks and its unwritten facts. The child starts from the ledger."""
        self._adopt(Keeper(self._runtime, self._keeper.config))

    def close(self) -> None:
        self._keeper.close()

    def _adopt(self, keeper: Keeper) -> None:
        self._keeper, self._lock, self._environment = keeper, keeper.lock, keeper.environment
        self.markers = Markers(keeper, OPERATOR)

    def _reports(self, names: list[str] | None) -> list[reports.AgentReport]:
        self._keeper.sync()
        restricted, now = self._keeper.restricted(), time.time()
        with self._lock:
            return [
                reports.agent_report(self._environment, name, restricted.get(name, "active"), now)
                for name in names or self._environment.roster.agents
            ]

    def _place_from_reply(self, work: Work, markers: Sequence[object]) -> None:
        """Markers past the rate limit are no flood here: it is the router that keeps asking the agent to reply."""
        now, placed = time.time(), 0
        with self._lock:
            if len(markers) > max(MAX_MARKERS_IN_A_REPLY, self._keeper.config.colony.markers_per_minute):
                self._environment.apply(Violated(now, work.agent, "flood", IMMUNE))
            room = min(MAX_MARKERS_IN_A_REPLY, self._environment.room_for_markers(work.agent, now))
            for raw in markers[: max(0, room)]:
                with suppress(InputError, NotFoundError, NotPermittedError):
                    placement = as_placement(raw)
                    if placement.region == "run":
                        placement = replace(placement, region=run_region(work.mission, work.decision))
                    deposit(self._keeper, placement, Placer("agent", work.agent), work.decision)
                    placed += 1
            self.refused_markers += len(markers) - placed

    def _operator(self, by: Principal, agent: str | None = None) -> Placer:
        if not by.oversees:
            raise NotPermittedError("only an operator may do this")
        if agent is not None:
            self._environment.roster.agent(agent)
        self._keeper.sync()
        return Placer("operator", by.id)

    def _apply(self, fact: Violated | Released) -> None:
        with self._lock:
            self._environment.apply(fact)
        self._keeper.sync(durable=True)

    def _sealed(self, voice: Voice) -> Voice:
        if not voice.payload or is_reference(voice.payload):
            return voice
        reference = self._keeper.payloads.reference()
        self._keeper.payloads.hold(reference, voice.payload, None, payload_expiry(self._keeper, time.time()), True)
        return replace(voice, payload=reference)
