"""Which earlier turns a worker may see: its mission's, and those of a mission that the turn refers to."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec import Struct

from rootway.contracts.chat import Message
from rootway.contracts.record import Exchange
from rootway.contracts.terms import GENERAL


class Sight(Struct, frozen=True):
    missions: frozenset[str]
    private: bool
    """The turn is local_only, so it may see such turns: its reply, which may quote them, stays local too."""
    unrecognised: bool
    """It may see turns that the router has no record of."""

    def covers(self, exchange: Exchange) -> bool:
        owner = GENERAL if exchange.disposition == "no_match" else exchange.mission
        return exchange.disposition != "control" and owner in self.missions and (self.private or not exchange.private)


def visible_messages(
    earlier: Sequence[Message],
    exchanges: Sequence[Exchange],
    sight: Sight,
    fingerprint: Callable[[str], bytes],
    carried_request: Callable[[str], str | None],
) -> list[Message]:
    """Match resent history with the thread's record, message by message. `exchanges` are newest first.

    What follows a user's message shares its fate. The caller's system prompts always stay.
    """
    unmatched: defaultdict[bytes, list[Exchange]] = defaultdict(list)
    newer = None
    for exchange in exchanges:
        # The answer that follows an `/approve` is that of the request which it released.
        released = newer if exchange.disposition == "control" and newer and newer.carried else None
        if released:
            unmatched[released.fingerprint].pop()
        unmatched[exchange.fingerprint].append(released or exchange)
        newer = exchange
    # The same words may have been said twice. If either time was private, both are.
    private = {key for key, same in unmatched.items() if any(exchange.private for exchange in same)}
    groups = _by_user_message(earlier)
    kept: list[list[Message]] = []
    request = None
    for group in reversed(groups):
        key = fingerprint(group[0].text) if unmatched and group[0].role == "user" else b""
        same = unmatched.get(key)
        match = (same.pop(0) if len(same) > 1 else same[0]) if same else None
        shown = sight.covers(match) and (sight.private or key not in private) if match else sight.unrecognised
        # A request that was held is shown once, with its answer, and not also with the router's call for approval.
        shown = shown and group[0].text != request
        request = carried_request(match.id) if shown and match and match.carried else None
        if not shown:
            kept.append([message for message in group if message.role == "system"])
        else:
            kept.append([Message("user", request), *group[1:]] if request else group)
    return [message for group in reversed(kept) for message in group]


def _by_user_message(messages: Sequence[Message]) -> list[list[Message]]:
    groups: list[list[Message]] = []
    for message in messages:
        if message.role == "user" or not groups:
            groups.append([])
        groups[-1].append(message)
    return groups
