"""The spine after commit: shape the work, and offer it to each permitted worker at most once."""

from typing import Final

from rootway.contracts.execution import AgentStep, CapabilityBasis, Shape
from rootway.contracts.markers import MarkerView
from rootway.contracts.missions import Duty
from rootway.contracts.work import Answer, Failure, Rejection, Said, Task
from rootway.engine.delivery.job import Done, Job
from rootway.engine.delivery.requests import (
    Adjudicate,
    Dispatch,
    Engage,
    RankAgents,
    Release,
    Stage,
    Timed,
    WriteReceipt,
)
from rootway.engine.delivery.tool_loop import NO_RECEIPT, call_directly, converse
from rootway.shaping.shape import (
    capabilities_at_stake,
    duty_of,
    effects_of_worker,
    named_in,
    permitted_agents,
    shape_of,
)

_AGENT_REST: Final = 5.0
"""Seconds after which an agent that could not be reached is worth another try."""


def shape(job: Job) -> Stage[Shape]:
    config, permit = job.state.config, job.permit
    duty = duty_of(config, permit.mission)
    choice, capability, basis = None, None, None
    if duty.agents and duty.reply is None:
        agents = permitted_agents(duty, permit)
        if job.resumed:
            agents = tuple(name for name in agents if name == job.resumed.agent)
        else:
            capability, basis = yield from _capability(job, duty)
        harmless = all(effects_of_worker(config, duty, name, permit) == "none" for name in agents)
        choice = yield RankAgents(agents, capability, duty.fallback_capability, harmless)
    job.shape = shape_of(config, permit, choice, capability, basis)
    return job.shape


def deliver(job: Job) -> Stage[Done]:
    shaped = job.shape or (yield from shape(job))
    duty = duty_of(job.state.config, job.permit.mission)
    if duty.reply is not None:
        return Done("completed", duty.reply)
    if shaped.choice is None:
        return (yield from converse(job, duty, None))
    misses: list[Done] = []
    for agent in shaped.choice.order:
        markers = yield Engage(shaped.choice, agent)
        done = yield from _try_agent(job, duty, agent, markers)
        done.agent = agent
        yield Release(done.ending, done.answer.markers if done.answer else ())
        if not done.passable:
            return done
        misses.append(done)
    return _nobody(job, shaped, misses)


def _capability(job: Job, duty: Duty) -> Stage[tuple[str | None, CapabilityBasis | None]]:
    """Declared facts first, and then at most one adjudication, whose answer is evidence only."""
    if job.capability is not None:
        return job.capability, "caller"
    options = capabilities_at_stake(job.state.config, duty)
    if len(options) < 2:
        return (options[0], "only_one") if options else (None, None)
    if named := named_in(job.request, options):
        return named, "words"
    suggested = yield Adjudicate(options)
    return (suggested, "adjudication") if suggested in options else (duty.fallback_capability, None)


def _try_agent(job: Job, duty: Duty, agent: str, markers: tuple[MarkerView, ...]) -> Stage[Done]:
    config = job.state.config
    if config.agents[agent].kind == "instructions":
        return (yield from converse(job, duty, agent))
    if config.agents[agent].kind == "tool":
        return (yield from call_directly(job, agent))
    acts = effects_of_worker(config, duty, agent, job.permit) != "none"
    if acts and not (yield WriteReceipt(agent)):
        return Done("failed", NO_RECEIPT)
    sent: Timed = yield Dispatch(agent, _task(job, markers))
    match sent.value:
        case Answer() as answer:
            job.steps.append(AgentStep(agent, "answered", sent.seconds))
            job.acted |= acts
            return Done("completed", answer.text, "success", answer=answer)
        case Rejection():
            job.steps.append(AgentStep(agent, "rejected", sent.seconds))
            return Done("failed", f"{agent} rejected the turn.", passable=not sent.streamed)
    failure: Failure = sent.value
    job.steps.append(AgentStep(agent, failure.kind, sent.seconds, failure.detail))
    reason = f"{agent} failed: {failure.detail}."
    if acts and failure.done == "unknown":
        return Done("unknown", f"{reason} It may have done the work, so that will not be tried again.", "failure")
    rest = _AGENT_REST if failure.kind in ("unreachable", "busy", "timeout") else None
    return Done("failed", reason, "busy" if failure.kind == "busy" else "failure", not sent.streamed, rest)


def _task(job: Job, markers: tuple[MarkerView, ...]) -> Task:
    decision, earlier = job.decision, job.chat.messages[: job.chat.turn_index()]
    choice = job.shape.choice if job.shape else None
    return Task(
        text=job.request,
        thread=decision.thread,
        mission=job.permit.mission,
        decision=decision.id,
        idempotency_key=job.key,
        capability=choice.capability if choice and choice.capability != choice.mission else None,
        principal=decision.principal.id,
        user=decision.principal.user,
        data=job.permit.data,
        history=tuple(Said(m.role, m.text) for m in earlier if m.role in ("user", "assistant") and m.text),
        markers=markers,
    )


def _nobody(job: Job, shape: Shape, misses: list[Done]) -> Done:
    may_wait = shape.shortfall == "defer" and not job.resumed
    if not misses:
        wanted = f" for {shape.capability}" if shape.capability else ""
        local = " A local_only turn reaches only agents with `local: true`." if shape.data == "local_only" else ""
        reason = f"No agent of {job.permit.mission} is permitted and eligible{wanted}.{local}"
        return Done("deferred" if may_wait else "failed", reason)
    wait = min((miss.retry_after for miss in misses if miss.retry_after), default=None)
    deferred = may_wait and (wait is not None or any(miss.status == "deferred" for miss in misses))
    return Done("deferred" if deferred else "failed", " ".join(miss.text for miss in misses), retry_after=wait)
