"""Showing the result of a run. The answer goes to standard output, and all else to standard error."""

from rootway.cli.output import say, say_json
from rootway.contracts.execution import UNANSWERED, Result


def succeeded(result: Result) -> bool:
    return result.status not in UNANSWERED


def report(result: Result, as_json: bool, *, streamed: bool = False) -> None:
    if as_json:
        say_json(result.to_dict())
        return
    if not succeeded(result):
        say(f"{result.status.capitalize()}: {result.text}", err=True)
    elif not streamed:
        say(result.text)
    decision = result.decision
    facts = (
        decision.mission or decision.disposition,
        result.agent,
        result.model,
        result.repeated and "first result, not run again",
    )
    say(f"[{', '.join(fact for fact in facts if fact)}; decision {decision.id}]", err=True)
