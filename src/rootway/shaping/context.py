"""Which earlier turns a worker may see: its mission's, and those of a mission that the turn refers to."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence

from msgspec import Struct

from rootway.contracts.chat import Message
from rootway.contracts.record import RESUMED, Exchange
from rootway.contracts.terms import GENERAL


class Sight(Struct, frozen=True):
    missions: frozenset[str]
    private: bool
    """The turn is local_only, so it may see such turns: its reply, which may quote them, stays local too."""
    unrecognised: bool
    """It may see turns that the router has no record of."""

    def covers(self, exchange: Exchange) -> bool:
        is_ours = exchange.disposition != "control" and _owner(exchange) in self.missions
        return is_ours and (self.private or not exchange.private)


def as_protected_now(exchange: Exchange, corrected_to: Mapping[str, str], private: Container[str]) -> Exchange:
    """A corrected turn leaves its old mission's history. Any turn has the protection that its mission has now."""
    if mission := corrected_to.get(exchange.id):
        exchange = exchange._replace(mission=mission, disposition="routed")
    return exchange._replace(private=1) if _owner(exchange) in private else exchange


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
    if sight.unrecognised and all(sight.covers(exchange) and not exchange.carried for exchange in exchanges):
        return list(earlier)
    by_words = _by_words(exchanges)
    # The same words may have been said twice. If either time was private, both are.
    private = () if sight.private else {key for key, same in by_words.items() if any(e.private for _, e in same)}
    kept: list[Message] = []
    request, newer = None, -1
    for group in _groups(earlier, sight.unrecognised):
        key = fingerprint(group[0].text) if by_words and group[0].role == "user" else b""
        shown, match = sight.unrecognised, None
        if same := by_words.get(key):
            # An exchange vouches for one message, and only in the order in which they were said.
            while len(same) > 1 and same[-1][0] <= newer:
                same.pop()
            age, match = same[-1]
            shown = (shown or age > newer) and sight.covers(match) and key not in private
            newer = max(newer, age)
        # A request that was held is shown once, with its answer, and not also with the router's call for approval.
        shown = shown and group[0].text != request
        request = carried_request(match.id) if shown and match and match.carried else None
        if request:
            group[0] = Message("user", request)
        kept += reversed(group) if shown else [message for message in reversed(group) if message.role == "system"]
    return kept[::-1]


def _owner(exchange: Exchange) -> str | None:
    return GENERAL if exchange.disposition == "no_match" else exchange.mission


def _by_words(exchanges: Sequence[Exchange]) -> dict[bytes, list[tuple[int, Exchange]]]:
    """For the words of each turn, the exchanges that answered them and their ages, oldest first."""
    found: defaultdict[bytes, list[tuple[int, Exchange]]] = defaultdict(list)
    age = len(exchanges)
    while (age := age - 1) >= 0:
        turn = answer = exchanges[age]
        # The answer that follows an `/approve` is that of the request which it released.
        if turn.disposition == "control" and age and exchanges[age - 1].carried == RESUMED:
            answer = exchanges[age := age - 1]
        found[turn.fingerprint].append((age, answer))
    return found


def _groups(messages: Sequence[Message], join_replies: bool) -> Iterator[list[Message]]:
    """Each user's message with what follows it, newest first. A reply after a reply may have lost its request."""
    end = len(messages)
    for start in range(end - 1, -1, -1):
        role = messages[start].role
        if role == "user" or not start or (not join_replies and role == messages[start - 1].role == "assistant"):
            yield list(messages[start:end])
            end = start
