"""What the router itself says to the user. It names missions, and never repeats the user's words."""

from typing import Final

from rootway.contracts.authority import Approval
from rootway.contracts.config import Config
from rootway.contracts.decision import Clarification, Disposition, Ruling
from rootway.contracts.terms import GENERAL
from rootway.engine.working import Fault, WorkingRecord

HELP: Final = """\
/use MISSION    send this conversation to one mission
/use auto       go back to automatic routing
@MISSION ...    send one message to a mission
/wrong MISSION  the last message belonged to that mission
/why            explain the last decision
/approve, /deny settle a request that waits for approval"""

FAULTS: Final[dict[Fault, str]] = {
    "scorer": "The router could not read this turn, so nothing was done.",
    "authority": "The router cannot reach its store to check what is permitted, so nothing was done.",
    "durability": "The router could not store that instruction, so it has not been applied.",
    "legacy": "The legacy router gave no usable answer, so nothing was done.",
    "engine": "The router failed on this turn, so nothing was done.",
}

_MISSIONS_LISTED: Final = 12


def reply(record: WorkingRecord, disposition: Disposition, mission: str | None, ruling: Ruling) -> str | None:
    if disposition == "routed":
        return None
    if disposition == "no_match":
        return None if ruling.verdict == "allowed" else "No mission here handles that."
    if disposition == "authorization_required":
        return f"This request needs approval before {mission or GENERAL} may act on it."
    if disposition == "blocked":
        subject = f"The {mission} mission" if mission else "That command"
        if ruling.verdict == "unavailable":
            return f"{subject} is blocked, because the policy could not be evaluated."
        return f"{subject} is blocked by policy, so nothing was done."
    if record.clarification:
        return _question(record.clarification, record.state.config)
    return _control_reply(record, mission)


def approval_request(approval: Approval, what: str, in_doubt: str | None) -> str:
    """`what` is the exact request or tool call, which is shown to the user and never recorded.

    `in_doubt` is a decision that sent the very same, with an outcome that is still unknown.
    """
    warning = in_doubt and (
        f"Warning: this was sent before, as decision {in_doubt}, and whether it took effect is unknown. "
        "Find that out first, or it may be done twice.\n\n"
    )
    minutes = max(1, round((approval.expires - approval.at) / 60))
    return (
        f"{approval.mission} needs approval for:\n\n{what}\n\n{warning or ''}"
        f"Reply `/approve {approval.code}` or `/deny {approval.code}` within {minutes} minutes."
    )


def _control_reply(record: WorkingRecord, mission: str | None) -> str | None:
    control = record.intent.control
    if control in ("use", "release", "exclude") and record.intake.thread is None:
        return "This turn has no thread, so there is nothing for that to apply to."
    if control == "use":
        return f"This conversation now goes to {mission}. Say /use auto to go back to automatic routing."
    if control == "correct" and record.intent.follows:
        return f"That did go to {mission}, so it has not been sent again."
    if control == "exclude":
        excluded = ", ".join(record.orders.excluded)
        return f"Keeping {excluded} out of this conversation." if excluded else "Say that together with the request."
    if control == "help" and record.intent.directives.command == "approve":
        return "Nothing was approved: an approval takes no conditions. Send /approve alone, or make a new request."
    if control == "deny" and not (record.intent.follows or record.intent.directives.command):
        return "It will not be done again."
    fixed = {
        "release": "Routing is automatic again.",
        "correct": "There is no earlier turn here to correct.",
        "help": HELP,
        "acknowledge": "Noted. Nothing more was done.",
    }
    return fixed.get(control or "")


def _question(asked: Clarification, config: Config) -> str:
    if asked.reason == "repeat_effect":
        return (
            "That request may already have taken effect where it first went. "
            f"Should {asked.options[0]} carry it out as well? Answer yes or no."
        )
    lead = {
        "ambiguous": "That fits more than one mission about equally, and they would act differently.",
        "unknown_name": "I could not tell which mission you named.",
        "wrong_without_target": "Sorry about that.",
    }[asked.reason]
    if not asked.options:
        names = [name for name, mission in config.missions.items() if not mission.directed_only]
        more = ", …" if len(names) > _MISSIONS_LISTED else ""
        return f"{lead} Which should have it: {', '.join(names[:_MISSIONS_LISTED])}{more}?"
    lines = (
        f"{number}. {name}: {config.missions[name].description[:120]}".rstrip(": ")
        for number, name in enumerate(asked.options, 1)
    )
    return "\n".join((f"{lead} Which did you mean?", *lines))
