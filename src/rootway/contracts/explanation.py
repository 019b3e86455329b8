"""A decision in plain words."""

from typing import Final

from rootway.contracts.decision import Decision, EvidenceClass, Rung, Step
from rootway.contracts.evidence import Evidence
from rootway.contracts.rendering import timestamp

_SOURCES: Final = {
    "approval": "an approval of the held request",
    "assignment": "the user assigned it",
    "correction": "the user corrected the last route",
    "answer": "the user answered the router's question",
    "requested": "the caller asked for this mission",
    "standing": "the thread's standing assignment",
    "reference": "the user referred to the mission",
    "exclusion": "the user ruled out",
    "mention": "only mentioned, which decides nothing",
    "rule": "a reviewed rule",
    "lexical": "the turn's words",
    "continuity": "the thread's mission",
    "hint": "history warns against",
    "history": "an earlier correction of this same turn",
    "tie_break": "history broke a tie",
    "semantic": "the turn's meaning, by the encoder",
    "model": "a model's cited verdict",
    "legacy": "the legacy router chose",
    "traffic": "the share of turns that no mission owns, by which the chances above are weighed",
}
_RUNGS: Final[dict[Rung, str]] = {
    "intuition": "the fast path",
    "memory": "memory",
    "encoder": "the encoder",
    "model": "a model",
}
_GROUNDS: Final[dict[EvidenceClass, str]] = {
    "authoritative": ", on an instruction",
    "deterministic": ", on the turn's wording",
    "contextual": ", on the thread",
    "historical": ", on history",
    "probabilistic": ", on an estimate of its meaning",
    "none": "",
}
_VERDICTS: Final = {
    "allowed": "allowed it",
    "grantable": "will allow it once it is approved",
    "denied": "denied it",
    "unavailable": "could not establish authority, so nothing may run",
    "not_needed": "had nothing to rule on, since nothing acts",
}


def explain(decision: Decision) -> str:
    confidence, who = decision.confidence, decision.principal
    doubt = ", accepted in spite of doubt" if confidence.uncertain else ""
    reasons = f" ({', '.join(decision.ruling.reasons)})" if decision.ruling.reasons else ""
    grounds = _GROUNDS[confidence.evidence_class]
    failed = decision.disposition == "router_failure"
    governance = "No permit was given" if failed else f"Governance {_VERDICTS[decision.ruling.verdict]}"
    origin = [f"from {who.id}", who.user and f"for user {who.user}", decision.thread and f"in thread {decision.thread}"]
    lines = [
        _headline(decision),
        f"Decision {decision.id} at {timestamp(decision.at)}, {' '.join(filter(None, origin))}.",
        decision.follows and f"It follows decision {decision.follows}.",
        decision.also and f"The turn also holds a request for {decision.also}.",
        f"Confidence: {confidence.grade}{grounds}{doubt}.",
        decision.evidence and "Evidence:",
        *(f"  {_evidence(evidence)}" for evidence in decision.evidence),
        decision.steps and "Stages:",
        *(f"  {_step(decision.steps, index)}" for index in range(len(decision.steps))),
        decision.override and f"A lower tier prevailed under the policy's override row {decision.override}.",
        f"{governance}{reasons}. Consequence: {decision.consequence}. Data class: {decision.data}.",
        decision.mandate and str(decision.mandate),
        decision.modes and f"Degraded: {', '.join(decision.modes)}.",
        f"Effective state: {decision.state}.",
    ]
    return "\n".join(line for line in lines if isinstance(line, str) and line)


def _headline(decision: Decision) -> str:
    leader = decision.candidates[0] if decision.candidates else None
    because = f", because of {_SOURCES[leader.source]}" if leader else ""
    if leader and decision.confidence.evidence_class == "authoritative":
        because = f": {_SOURCES[leader.source]}"
    answered = ", so it is for general" if decision.ruling.verdict == "allowed" else ""
    headlines = {
        "routed": f"Routed to {decision.mission}{because}.",
        "no_match": f"No mission owns this turn{answered}.",
        "control": f"A command to the router: {decision.control} {decision.mission or ''}".rstrip() + ".",
        "authorization_required": f"For {decision.mission or 'general'}{because}. It needs approval.",
        "blocked": f"For {decision.mission}{because}. It is blocked." if decision.mission else "A blocked command.",
        "clarification_required": f"The router asked: {decision.message}",
        "router_failure": f"The router failed. {decision.message}",
    }
    return headlines[decision.disposition]


def _evidence(evidence: Evidence) -> str:
    if evidence.strengths:
        chances = [f"{m} {s:.0%}" for m, s in list(zip(evidence.missions, evidence.strengths, strict=True))[:3]]
        subject = ", ".join((*chances, f"no mission {evidence.unowned:.0%}"))
    elif evidence.source == "traffic":
        subject = f"{evidence.unowned:.0%}"
    else:
        subject = ", ".join(evidence.missions) or "no mission"
    if evidence.source == "legacy" and evidence.opposes:
        return f"the legacy router gave no usable answer ({evidence.note})"
    details = [evidence.note.replace("_", " "), f"{evidence.age:.0f} s old" if evidence.age >= 1 else ""]
    noted = f" ({', '.join(filter(None, details))})" if any(details) else ""
    return f"{_SOURCES[evidence.source]}: {subject}{noted}"


def _step(steps: tuple[Step, ...], index: int) -> str:
    step, why = steps[index], steps[index].row.replace("_", " ")
    ranking = ", ".join(step.finalists) or "no candidates"
    if index:
        ranking += " (unchanged)" if step.finalists == steps[index - 1].finalists else " (changed the ranking)"
    if index + 1 < len(steps):
        return f"{_RUNGS[step.rung]}: {ranking}. Escalated to {_RUNGS[steps[index + 1].rung]}: {why}."
    return f"{_RUNGS[step.rung]}: {ranking}. Settled here, with no further escalation: {why}."
