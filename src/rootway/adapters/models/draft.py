"""A reply as it arrives, and the one judgement of whether it is an answer."""

import secrets
from dataclasses import dataclass, field
from typing import Final, cast

import msgspec

from rootway.contracts.chat import Finish, Reply, ToolCall, Usage
from rootway.contracts.failures import ModelFailure, ModelFailureKind
from rootway.contracts.providers import Entry

Ending = Finish | ModelFailureKind

_FINISHES: Final = frozenset({"stop", "length", "tool_calls"})
_OBJECT: Final = msgspec.json.Decoder(dict[str, msgspec.Raw])


@dataclass(slots=True)
class CallDraft:
    id: str = ""
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    signature: str | None = None


@dataclass(slots=True)
class Draft:
    """A wire format writes here what each reply or event says."""

    text: list[str] = field(default_factory=list)
    calls: list[CallDraft] = field(default_factory=list)
    open_calls: dict[int, CallDraft] = field(default_factory=dict)
    """By the position that the stream's events give them."""
    tokens: int = 0
    """Counts the events that carried output of any kind, which tells progress from keep-alives."""
    reasoned: bool = False
    refused: bool = False
    ending: Ending | None = None
    closed: bool = False
    """The stream has said that nothing follows."""
    usage: Usage | None = None
    failure: ModelFailure | None = None

    def write(self, text: str) -> None:
        self.text.append(text)
        self.tokens += 1

    def think(self) -> None:
        self.reasoned = True
        self.tokens += 1

    def open_call(self, position: int, call: CallDraft) -> CallDraft:
        self.calls.append(call)
        self.open_calls[position] = call
        self.tokens += 1
        return call


def conclude(draft: Draft, entry: Entry, usage: Usage) -> Reply | ModelFailure:
    text = "".join(draft.text)
    if failure := draft.failure or _bad_ending(draft) or _missing_output(draft, text, usage):
        return failure
    if not draft.calls:
        return Reply(text, "length" if draft.ending == "length" else "stop", (), usage)
    if draft.ending == "length":
        return ModelFailure("truncated", "a tool call hit the token limit")
    calls = tuple(_finished(call, entry) for call in draft.calls)
    if not all(call.name and parse_arguments(call) is not None for call in calls):
        return ModelFailure("invalid_output", "a tool call is malformed")
    return Reply(text, "tool_calls", calls, usage)


def parse_arguments(call: ToolCall) -> dict[str, msgspec.Raw] | None:
    try:
        return _OBJECT.decode(call.arguments or "{}")
    except (ValueError, RecursionError):
        return None


def own_signature(call: ToolCall, entry: Entry) -> str | None:
    """A call's signature if this provider made it. After a fall-through it may be another's, which is rejected."""
    maker, _, signature = (call.signature or "").rpartition(" ")
    return signature if maker == entry.provider else None


def _bad_ending(draft: Draft) -> ModelFailure | None:
    if draft.refused:
        return ModelFailure("refusal")
    if draft.ending is None:
        return ModelFailure("stream_cut", "no finish reason")
    if draft.ending not in _FINISHES:
        return ModelFailure(cast("ModelFailureKind", draft.ending), "by its finish reason")
    return None


def _missing_output(draft: Draft, text: str, usage: Usage) -> ModelFailure | None:
    if draft.calls or (text and not text.isspace()):
        return None
    spent_on_reasoning = draft.ending == "length" and (draft.reasoned or usage.reasoning)
    return ModelFailure("reasoning_exhausted" if spent_on_reasoning else "empty_output")


def _finished(call: CallDraft, entry: Entry) -> ToolCall:
    return ToolCall(
        call.id or f"call_{secrets.token_hex(12)}",
        call.name,
        "".join(call.arguments).strip() or "{}",
        call.signature and f"{entry.provider} {call.signature}",
    )
