"""A model at work, in a bounded loop in which every tool call crosses governance."""

from typing import Any, Final

import msgspec
from msgspec.structs import replace

from rootway.contracts.chat import ChatRequest, Message, ToolCall, ToolSpec
from rootway.contracts.execution import ModelStep, ToolStep
from rootway.contracts.missions import Duty
from rootway.contracts.providers import Need, Served
from rootway.contracts.work import Failure, ToolInfo, ToolOutput
from rootway.engine.delivery.job import Done, Job, Pause
from rootway.engine.delivery.requests import (
    CallTool,
    CheckCall,
    ListTools,
    PlanModels,
    PrepareCall,
    Stage,
    Timed,
    WriteReceipt,
)
from rootway.engine.requests import READ_AUTHORITY
from rootway.providers.chain import fall_through
from rootway.shaping.shape import tools_of

NO_RECEIPT: Final = "The receipt could not be stored, so the work was not started."
_MOST_CALLS_A_ROUND: Final = 32


def serve(need: Need, request: ChatRequest, stream: bool = False) -> Stage[Served]:
    """The one way to a model, for work and for thought alike."""
    plan = yield PlanModels(need, request)
    return (yield from fall_through(plan, request, stream))


def converse(job: Job, duty: Duty, agent: str | None) -> Stage[Done]:
    """The mission's general worker, or an agent that is a model under instructions."""
    config, permit = job.state.config, job.permit
    spec = config.agents[agent] if agent else None
    instructions = "\n\n".join(filter(None, (duty.instructions, spec.instructions if spec else None)))
    request = job.chat
    if instructions:
        request = replace(request, messages=(Message("system", instructions), *request.messages))
    need = Need((spec and spec.needs) or duty.needs, permit.data, permit.providers, duty.on_shortfall)
    sources = tools_of(config, duty, agent, permit)
    if not sources:
        return _done(job, (yield from _ask(job, need, request)), [])
    listed = yield ListTools(sources)
    if isinstance(listed, Failure):
        return Done("failed", f"The tools are not available: {listed.detail}.", "failure", passable=True)
    tools: dict[str, ToolInfo] = {tool.name: tool for tool in listed if tool.access != "blocked"}
    # The caller's tools are left out: their results come in a new turn, which would not know what ours had done.
    offered = tuple(ToolSpec(tool.name, tool.description, tool.parameters) for tool in tools.values())
    request = replace(request, tools=offered, tool_choice="auto", forced_tool=None)
    return (yield from _loop(job, agent, need, request, tools))


def call_directly(job: Job, agent: str) -> Stage[Done]:
    """An agent that is one tool, with no model."""
    prepared = yield PrepareCall(agent)
    if isinstance(prepared, Failure):
        return Done("failed", f"{agent} cannot take the turn: {prepared.detail}.", "failure", passable=True)
    tool, arguments = prepared
    call = ToolCall("direct", tool.name, msgspec.json.encode(arguments).decode())
    outcome = yield from _call(job, tool, arguments, approved=bool(job.resumed and job.resumed.calls == (call,)))
    if isinstance(outcome, Done):
        outcome.pause = Pause(agent, (call,), (), 0) if outcome.status == "not_run" else None
        return outcome
    if outcome.failed:
        return Done("failed", f"The tool {tool.name} reported an error.", "failure", passable=not job.acted)
    return Done("completed", outcome.text, "success")


def _loop(job: Job, agent: str | None, need: Need, request: ChatRequest, tools: dict[str, ToolInfo]) -> Stage[Done]:
    paused = job.resumed or Pause(agent, (), (), 0)
    messages, calls, approved = list(paused.messages), paused.calls, job.resumed is not None
    said: list[str] = []
    for rounds in range(paused.rounds, job.state.config.delivery.tool_rounds + 1):
        for index, call in enumerate(calls):
            outcome = yield from _answer_call(job, tools, call, messages, approved and index == 0)
            if isinstance(outcome, Done):
                paused = Pause(agent, calls[index:], tuple(messages), rounds)
                outcome.pause = paused if outcome.status == "not_run" else None
                return outcome
            messages.append(Message("tool", outcome.text, tool_call_id=call.id))
        served = yield from _ask(job, need, replace(request, messages=(*request.messages, *messages)))
        if served.reply is None or not served.reply.tool_calls:
            return _done(job, served, said)
        calls, approved = served.reply.tool_calls[:_MOST_CALLS_A_ROUND], False
        messages.append(Message("assistant", served.reply.text, calls))
        said += filter(None, [served.reply.text])
    return Done(
        "failed", f"The model was still calling tools after {job.state.config.delivery.tool_rounds} rounds.", "failure"
    )


def _ask(job: Job, need: Need, request: ChatRequest) -> Stage[Served]:
    served = yield from serve(need, request, job.stream)
    job.steps.append(ModelStep(served.service))
    return served


def _done(job: Job, served: Served, said: list[str]) -> Done:
    reply, service = served.reply, served.service
    if reply is not None:
        text = reply.text if job.chat.output else "".join((*said, reply.text))
        return Done("completed", text, "success", tool_calls=reply.tool_calls, finish=reply.finish)
    shown = job.stream and (bool(said) or any(a.failure and a.failure.streamed for a in service.attempts))
    untouched = not (job.acted or shown or job.resumed)
    reason = service.reason
    if job.acted:
        ran = dict.fromkeys(s.tool for s in job.steps if isinstance(s, ToolStep) and s.outcome in ("done", "error"))
        reason += f" A tool had already run ({', '.join(ran)}), and will not run again."
    status: Final = "deferred" if service.status == "deferred" and untouched else "failed"
    return Done(status, reason, passable=untouched, retry_after=None if job.acted else service.retry_after)


def _answer_call(
    job: Job, tools: dict[str, ToolInfo], call: ToolCall, messages: list[Message], approved: bool
) -> Stage[ToolOutput | Done]:
    """What to tell the model, or how the run ends."""
    tool = tools.get(call.name)
    if tool is None:
        job.steps.append(ToolStep("(not offered)", "denied", "not run"))
        return ToolOutput("Error: there is no such tool.", failed=True)
    arguments = _arguments(call)
    if arguments is None or (misfit := (yield CheckCall(tool, arguments))):
        job.steps.append(ToolStep(tool.name, "not_needed", "bad arguments"))
        return ToolOutput(f"Error: {'the arguments cannot be read' if arguments is None else misfit.detail}", True)
    if tool.effects != "none" and (earlier := _earlier_output(messages, call, arguments)) is not None:
        job.steps.append(ToolStep(tool.name, "not_needed", "repeat, not run"))
        return ToolOutput(f"This call was already made in this turn, and was not made again. It gave: {earlier}")
    return (yield from _call(job, tool, arguments, approved))


def _arguments(call: ToolCall) -> dict[str, Any] | None:
    """Well-formed JSON can still hold what Python cannot, such as 1e999."""
    try:
        return msgspec.json.decode(call.arguments, type=dict[str, Any])
    except (ValueError, RecursionError):
        return None


def _earlier_output(messages: list[Message], call: ToolCall, arguments: object) -> str | None:
    """A model that takes over after a failure may ask again for what has been done."""
    same: set[str] = set()
    for message in messages:
        if message.role == "assistant":
            others = (other for other in message.tool_calls if other is not call and other.name == call.name)
            same = {other.id for other in others if _arguments(other) == arguments}
        elif message.tool_call_id in same:
            return message.text
    return None


def _call(job: Job, tool: ToolInfo, arguments: dict[str, Any], approved: bool) -> Stage[ToolOutput | Done]:
    authority = yield READ_AUTHORITY
    if authority is None:
        return Done("failed", f"What is permitted could not be checked, so {tool.name} was not called.")
    verdict = job.state.governor.rule_call(job.permit, tool.source, tool.listed_as, authority, approved).verdict
    if verdict != "allowed":
        job.steps.append(ToolStep(tool.name, verdict, "not run"))
        if verdict == "grantable":
            return Done("not_run", f"The call of {tool.name} needs approval.")
        return Done("failed", f"The policy does not allow the call of {tool.name}.")
    acts = tool.effects != "none"
    if acts and not (yield WriteReceipt(tool.name)):
        return Done("failed", NO_RECEIPT)
    called: Timed = yield CallTool(tool, arguments, f"{job.key}-{len(job.steps)}")
    outcome: ToolOutput | Failure = called.value
    if isinstance(outcome, ToolOutput):
        job.steps.append(ToolStep(tool.name, verdict, "error" if outcome.failed else "done", called.seconds))
        job.acted |= acts
        return outcome
    job.steps.append(ToolStep(tool.name, verdict, outcome.kind, called.seconds))
    if acts and outcome.done == "unknown":
        reason = f"The tool {tool.name} failed: {outcome.detail}. It may have acted, so it will not be tried again."
        return Done("unknown", reason, "failure")
    return ToolOutput(f"Error: {outcome.detail}", failed=True)
