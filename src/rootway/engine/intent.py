"""Control classification: tells work from commands, and an answer from a new request."""

from typing import Final

from msgspec.structs import replace

from rootway.contracts.decision import Clarification, Control
from rootway.contracts.directives import NO_DIRECTIVES, Directives
from rootway.contracts.thread import NEW_THREAD, Head, Question, Snapshot
from rootway.engine.working import Intent

PLAIN: Final = Intent(NO_DIRECTIVES)
"""A request, and nothing else."""


def classify_turn(directives: Directives, snapshot: Snapshot) -> Intent:
    head = snapshot.head
    if directives.tentative and snapshot.orders == NEW_THREAD.orders:
        return PLAIN
    if directives.released and snapshot.orders.standing not in (None, *directives.released):
        directives = replace(directives, release=False)
    if directives.command == "approve" and directives.has_request:
        return Intent(directives, "help")  # "/approve but only half" approves nothing.
    if directives.command in ("approve", "deny") and not directives.has_request:
        return Intent(directives, directives.command, follows=None if directives.code else snapshot.held)
    if directives.command == "why":
        return Intent(directives, "why", follows=(directives.code or "").lower() or head.last_work)
    if directives.command == "help":
        return Intent(directives, "help")
    if directives.answer and snapshot.held and snapshot.held == head.latest:
        return Intent(directives, "approve" if directives.answer == "yes" else "deny", follows=snapshot.held)
    if head.question and (answered := _answer(directives, head.question, head)):
        return answered
    return _direct(directives, head)


def controls_used(intent: Intent) -> list[Control]:
    """Every command in the turn. Each crosses governance, also when a request comes with it."""
    if intent is PLAIN:
        return []
    said = intent.directives
    used: dict[Control, object] = {
        "use": said.standing,
        "release": said.release,
        "exclude": said.thread_exclusions,
        "correct": intent.corrects,
    }
    return [intent.control] if intent.control and not any(used.values()) else [c for c in used if used[c]]


def _direct(said: Directives, head: Head) -> Intent:
    if said.addressed_reply:
        return Intent(said)
    last_work = head.last_work
    if (
        last_work
        and head.last_mission
        and not said.has_request
        and head.last_mission in (said.corrected_to, said.assignment)
    ):
        return Intent(said, "correct", follows=last_work)  # It is there already, and is not done a second time.
    if said.unclear is not None:
        reason: Final = "wrong_without_target" if said.correction and last_work else "unknown_name"
        return Intent(said, clarification=Clarification(reason, said.unclear))
    if said.correction and last_work:
        if said.corrected_to:
            return Intent(said, follows=last_work, corrects=last_work, repeats=True)
        if not said.has_request:
            return Intent(said, clarification=Clarification("wrong_without_target", ()))
    if said.has_request:
        return Intent(said)
    if said.assignment:  # "Send that to billing."
        return Intent(said, follows=last_work, repeats=last_work is not None)
    controls: dict[Control, object] = {
        "use": said.standing,
        "release": said.release,
        "correct": said.correction,
        "exclude": said.exclusions or said.thread_exclusions,
        "help": said.command,
        "acknowledge": said.released,
    }
    return Intent(said, next((control for control, given in controls.items() if given), None))


def _answer(said: Directives, question: Question, head: Head) -> Intent | None:
    """What the turn means as an answer to the open question, if it is one."""
    reason = question.asked.reason
    mission = _chosen(said, question.asked.options)
    if mission is None:
        declined = reason == "repeat_effect" and said.answer == "no"
        return Intent(said, "deny") if declined else None
    bare = Directives(has_request=False)
    if reason == "wrong_without_target":
        return _direct(replace(bare, correction=True, corrected_to=mission), head)
    if reason == "repeat_effect":
        return Intent(bare, follows=head.last_work, answered=mission)
    if question.standing:
        bare = replace(bare, standing=mission)
        if not question.has_request:
            return Intent(bare, "use")
    return Intent(bare, follows=question.decision, answered=mission)


def _chosen(said: Directives, options: tuple[str, ...]) -> str | None:
    if isinstance(said.choice, str):
        return said.choice
    if said.choice is not None and options and (said.choice == -1 or 1 <= said.choice <= len(options)):
        return options[-1 if said.choice == -1 else said.choice - 1]
    if said.answer == "yes" and len(options) == 1:
        return options[0]
    return None if said.has_request else said.assignment or said.corrected_to
