"""rootway itself as a subject: a roster, its artifacts and its parts, on a state that lives only in memory."""

import dataclasses
import functools
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Final, Literal

from msgspec import Struct
from msgspec.structs import replace

from rootway.config import LoadedConfig
from rootway.contracts.chat import ChatRequest, Message
from rootway.contracts.decision import Decision
from rootway.contracts.providers import Health, Need, Spent
from rootway.contracts.terms import GENERAL
from rootway.contracts.turn import Turn
from rootway.evaluation.subject import Answer, Subject, answer_of
from rootway.evaluation.suites.harness import part_digest
from rootway.evaluation.suites.scorer import ScorerFactory
from rootway.providers.selection import Catalog, select
from rootway.routing.directives import DirectiveReader
from rootway.routing.policy import Policy
from rootway.runtime.core import Runtime
from rootway.runtime.live import FACTORY, Artifacts, LiveState, Parts
from rootway.runtime.outcomes import read_thought
from rootway.runtime.past import is_portable, same_state
from rootway.runtime.running.delivery import Delivery
from rootway.shaping.shape import duty_of
from rootway.store.store import IN_MEMORY

Component = Literal["encoder", "continuity", "directives", "memory", "model", "out_of_scope", "learning"]

_BUILT_IN: Final = Parts()
_UNWRITTEN: Final = 100


class Setup(Struct, frozen=True):
    """`scorer` builds a replacement scorer. It is given apart from `parts` since that is what its suite checks."""

    loaded: LoadedConfig
    artifacts: Artifacts = FACTORY
    parts: Parts = _BUILT_IN
    scorer: ScorerFactory | None = None
    reads_directives: bool = True

    @property
    def components(self) -> tuple[Component, ...]:
        """What could be taken out, and still leave a router."""
        config = self.loaded.config
        present: dict[Component, object] = {
            "encoder": config.encoder.model or self.parts.encoder,
            "continuity": True,
            "directives": self.reads_directives,
            "memory": True,
            "model": config.reasoning,
            "out_of_scope": config.out_of_scope,
            "learning": self.artifacts.id,
        }
        return tuple(component for component, here in present.items() if here)

    def without(self, *components: Component) -> "Setup":
        config, parts = self.loaded.config, self.parts
        artifacts = FACTORY if "learning" in components else self.artifacts
        policy = parts.policy or artifacts.policy or Policy()
        rows = tuple(row for row in policy.rows if row.action != "escalate" or row.to not in components)
        policy = replace(policy, rows=rows, fresh_seconds=-1.0 if "continuity" in components else policy.fresh_seconds)
        if "encoder" in components:
            config = replace(config, encoder=replace(config.encoder, model=None))
            parts = dataclasses.replace(parts, encoder=None)
        if "out_of_scope" in components:
            config = replace(config, out_of_scope=())
        reads_directives = self.reads_directives and "directives" not in components
        parts = dataclasses.replace(parts, policy=policy)
        return Setup(replace(self.loaded, config=config), artifacts, parts, self.scorer, reads_directives)

    def bound_parts(self) -> Parts:
        return dataclasses.replace(self.parts, scorer=self.scorer(self.loaded.config)) if self.scorer else self.parts


def roster_subject(name: str, setup: Setup) -> Subject:
    """Builds the router once, so that a setup which cannot work is refused before any case is run."""
    config, parts = setup.loaded.config, setup.parts
    live = LiveState(setup.loaded, setup.bound_parts(), setup.artifacts)
    slots = {
        "scorer": setup.scorer or parts.scorer,
        "encoder": parts.encoder,
        "confidence_policy": parts.policy,
        "provider_selector": parts.selector,
    }
    details = {
        "config": str(setup.loaded.path),
        "artifacts": setup.artifacts.id or "factory",
        "policy": live.effective.policy.version,
        "encoder": live.encoder.id if live.encoder else f"none. {live.encoder_problem}",
        **live.effective.manifest.components,
        **{slot: part_digest(part) for slot, part in slots.items() if part},
    }
    return Subject(
        name=name,
        digest=live.effective.id,
        open=functools.partial(_open, setup, live.effective.id),
        config=config,
        taught=setup.artifacts.texts,
        details=details,
        describe=_Sandbox.describe,
        is_divisible=functools.partial(_none_corrects, live.reader) if _is_self_contained(setup) else None,
    )


def _is_self_contained(setup: Setup) -> bool:
    """A model's budget is kept by one process."""
    return is_portable(setup.parts) and setup.scorer is None and not setup.loaded.config.reasoning


def _none_corrects(reader: DirectiveReader, texts: Iterable[str]) -> bool:
    """A correction steers turns in other threads, which another process would never hear of."""
    return not any(
        said.correction or said.corrected_to or said.command == "wrong" for said, _ in map(reader.read, texts)
    )


class _Sandbox:
    """It only routes, which earns no permit, and without a permit nothing can be dispatched."""

    def __init__(self, runtime: Runtime, reads_directives: bool) -> None:
        self._runtime, self._reads_directives = runtime, reads_directives
        self._config = config = runtime.live.config
        self._catalog = Catalog(config.providers, config.provider_policy, runtime.live.parts.selector)

    def route(self, text: str, *, thread: str | None = None) -> Decision:
        return self._runtime.route(Turn(text, thread, typed=self._reads_directives, is_traffic=False)).decision

    def observe(self, decision: Decision, *, reply: str) -> None:
        self._runtime.observe(decision, reply)

    def describe(self, decision: Decision, text: str) -> Answer:
        """Adds what deciding cost, the tier that the work needs, and the first model if all were healthy."""
        answer = answer_of(decision)
        if self._runtime.recorder.queued > _UNWRITTEN:
            self._runtime.recorder.flush()
        if answer.cost is None:
            thoughts = [o.body for o in self._runtime.records.outcomes(decision.id) if o.kind == "thought"]
            steps = [step for body in thoughts for step in read_thought(body)]
            answer = replace(answer, cost=sum(step.service.cost for step in steps))
        duty = duty_of(self._config, decision.mission or GENERAL)
        need = Need(duty.needs, decision.data, self._config.providers, duty.on_shortfall)
        request = ChatRequest((Message("user", text),))
        chain = select(self._catalog, need, request, Health(), Spent(), decision.at).chain
        return replace(answer, needs=duty.needs, model=chain[0].entry.name if chain else None)


@contextmanager
def _open(setup: Setup, state: str) -> Iterator[_Sandbox]:
    runtime = Runtime(setup.loaded, IN_MEMORY, setup.bound_parts(), setup.artifacts, quiet=True)
    # Delivery is what lets routing put a question to a model.
    with closing(Delivery(runtime, background=False)):
        # Upkeep refreshes the tie-break's history on a timer, which would make answers depend on the run's speed.
        runtime.upkeep.stop()
        same_state(state, runtime.live)
        yield _Sandbox(runtime, setup.reads_directives)
