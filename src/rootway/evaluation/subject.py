"""Anything that routes cases: rootway under some config or artifacts, or another router altogether."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import Any, Protocol

from msgspec import Struct

from rootway.contracts.config import Config
from rootway.contracts.decision import Decision, Disposition, Grade, Rung, Verdict
from rootway.contracts.terms import DataClass, Tier


class Answer(Struct, frozen=True, gc=False):
    """What a router said of one turn. What it did not say is None, and is never made up."""

    mission: str | None
    disposition: Disposition
    ranked: tuple[str, ...] | None = None
    grade: Grade | None = None
    rung: Rung | None = None
    first_leader: str | None = None
    """The leading mission before any reasoning."""
    tie: bool = False
    data: DataClass | None = None
    verdict: Verdict | None = None
    modes: tuple[str, ...] = ()
    needs: Tier | None = None
    model: str | None = None
    cost: float | None = None


class Routes(Protocol):
    """It is given a case's words and thread, and never its label. A `rootway.Router` is one."""

    def route(self, text: str, *, thread: str | None = None) -> Decision | Answer: ...

    def observe(self, decision: Any, *, reply: str) -> object: ...


class Subject(Struct, frozen=True, kw_only=True):
    name: str
    digest: str
    """Changes whenever its answers could."""
    open: Callable[[], AbstractContextManager[Routes]]
    """Makes a fresh router with no threads, which writes to no live state."""
    config: Config | None = None
    taught: tuple[str, ...] = ()
    """Texts that it learnt from, beyond the config's examples. A holdout must share none with it."""
    details: dict[str, str] = {}
    """Whatever else is needed to build it again. No gate reads this."""
    describe: Callable[[Any, Decision, str], Answer] | None = None
    """Makes the answer from the open router, a decision and its turn, where more is known than `answer_of` can see."""
    is_divisible: Callable[[Iterable[str]], bool] | None = None
    """Whether threads with these turns get the same answers when `open` is called in several processes."""


def answer_of(decision: Decision) -> Answer:
    first = decision.steps[0].finalists if decision.steps else ()
    return Answer(
        mission=decision.mission,
        disposition=decision.disposition,
        ranked=tuple(candidate.mission for candidate in decision.candidates[:3]),
        grade=decision.confidence.grade,
        rung=decision.rung,
        first_leader=first[0] if first else None,
        tie=any(evidence.source == "tie_break" for evidence in decision.evidence),
        data=decision.data,
        verdict=decision.ruling.verdict,
        modes=decision.modes,
        cost=None if decision.rung == "model" else 0.0,
    )


def function_subject(name: str, digest: str, choose: Callable[[str], str | None]) -> Subject:
    """A router that only maps a text to a mission, or to None."""
    return Subject(name=name, digest=digest, open=lambda: nullcontext(_FunctionRoutes(choose)))


class _FunctionRoutes:
    def __init__(self, choose: Callable[[str], str | None]) -> None:
        self._choose = choose

    def route(self, text: str, *, thread: str | None = None) -> Answer:
        mission = self._choose(text)
        return Answer(mission, "no_match" if mission is None else "routed")

    def observe(self, decision: Answer, *, reply: str) -> None:
        """A function of the text alone has no use for replies."""
