"""The outcomes that delivery attaches to a decision, as data and in plain words."""

from typing import Any

import msgspec

from rootway.agents import choice_to_dict, explain_choice, replay_choice
from rootway.contracts.execution import AgentStep, DeliveryTrace, ModelStep, Sequel, Shape, ToolStep
from rootway.contracts.record import Outcome
from rootway.contracts.rendering import plain
from rootway.providers.chain import describe

read_trace = msgspec.json.Decoder(DeliveryTrace).decode
read_thought = msgspec.json.Decoder(tuple[ModelStep, ...]).decode

_HANDLING = {
    "direct": "a fixed reply",
    "general": "the mission's general worker",
    "specialist": "a specialist",
    "tool": "a tool, with no model",
    "combination": "a model with tools",
}


def detail_of(outcome: Outcome) -> Any:
    if outcome.kind == "thought":
        return {"steps": [_step_to_dict(step) for step in read_thought(outcome.body)]}
    if outcome.kind != "delivery":
        return msgspec.json.decode(outcome.body)
    trace = read_trace(outcome.body)
    shape: Any = trace.shape and plain(msgspec.structs.replace(trace.shape, choice=None))
    if trace.shape and trace.shape.choice:
        shape["choice"] = choice_to_dict(trace.shape.choice)
    summary = {name: getattr(trace, name) for name in ("status", "reason", "seconds", "cost")}
    return summary | {"shape": shape, "steps": [_step_to_dict(step) for step in trace.steps]}


def words_for(outcome: Outcome) -> str:
    if outcome.kind == "thought":
        return "\n".join(("The router asked a model:", *map(_step, read_thought(outcome.body))))
    if outcome.kind == "deferred":
        sequel = msgspec.json.decode(outcome.body, type=Sequel)
        if sequel.decision is None:
            return "The deferred work was dropped: it ran out of time, or was corrected or forgotten."
        return f"The deferred work ended as {sequel.status}, under decision {sequel.decision}."
    if outcome.kind != "delivery":
        return f"{outcome.kind}: {outcome.body.decode()}"
    trace = read_trace(outcome.body)
    ending = (
        f"Outcome: {trace.status}, after {trace.seconds * 1e3:,.1f} ms, at a cost of {trace.cost:.6g}. {trace.reason}"
    )
    return "\n".join((*([_shape(trace.shape)] if trace.shape else []), *map(_step, trace.steps), ending.rstrip()))


def choice_holds(outcome: Outcome) -> bool:
    """Whether the choice of agent, if there was one, comes out the same from what it recorded."""
    shape = read_trace(outcome.body).shape if outcome.kind == "delivery" else None
    return shape is None or shape.choice is None or replay_choice(shape.choice) == shape.choice


def _step_to_dict(step: ModelStep | AgentStep | ToolStep) -> dict[str, Any]:
    return {"step": step.__struct_config__.tag, **plain(step.service if isinstance(step, ModelStep) else step)}


def _shape(shape: Shape) -> str:
    receipt = "a receipt first" if shape.receipt else "no receipt"
    line = (
        f"Shape: {_HANDLING[shape.handling]}; needs {shape.needs}; effects {shape.effects}; {receipt}; "
        f"on a shortfall, {shape.shortfall.replace('_', ' ')}."
    )
    return f"{line}\n{explain_choice(shape.choice)}" if shape.choice else line


def _step(step: ModelStep | AgentStep | ToolStep) -> str:
    if isinstance(step, AgentStep):
        return f"  agent {step.agent}: {step.outcome}, in {step.seconds * 1e3:,.1f} ms. {step.detail}".rstrip()
    if isinstance(step, ToolStep):
        return f"  tool {step.tool}: {step.outcome} (governance: {step.verdict}), in {step.seconds * 1e3:,.1f} ms"
    attempts = (
        f"    {a.provider}/{a.model} {describe(a.failure) if a.failure else 'answered'}, "
        f"in {a.seconds * 1e3:,.1f} ms, costing {a.cost:.6g}"
        for a in step.service.attempts
    )
    surplus = " It is stronger than the work needs." if step.service.over_provisioned else ""
    return "\n".join((f"  {step.service.reason}{surplus}", *attempts))
