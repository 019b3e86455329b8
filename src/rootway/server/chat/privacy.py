"""Text in a chat that routing does not read, and that may make a turn private. Judging it may run the encoder."""

from collections.abc import Sequence

from msgspec.structs import replace

from rootway.contracts.thread import Visit
from rootway.contracts.turn import Turn
from rootway.runtime.live import LiveState
from rootway.server.chat.conversations import Conversation
from rootway.server.chat.reading import Reading


def protected(live: LiveState, turn: Turn, reading: Reading, conversation: Conversation) -> Turn:
    """Retrieved text chooses no mission, but is protected as if it had been pasted. So is a turn that has no place."""
    follows_private = were_private(live, conversation.unplaced)
    if (follows_private and reading.continues) or (reading.retrieved and _seems_private(live, reading.retrieved)):
        return replace(turn, data="local_only")
    if follows_private:
        snapshot = replace(conversation.snapshot, head=replace(conversation.snapshot.head, private=True))
        return replace(turn, visit=Visit(snapshot, conversation.provisional))
    return turn


def were_private(live: LiveState, turns: Sequence[str]) -> bool:
    """Whether any of these earlier turns names a private mission or seems to be one's."""
    for text in turns:
        said, request = live.reader.read(text)
        named = (said.assignment, said.standing, said.corrected_to, *said.references)
        if not live.effective.eligibility.private.isdisjoint(named) or _seems_private(live, request):
            return True
    return False


def _seems_private(live: LiveState, text: str) -> bool:
    private = live.effective.eligibility.private
    return bool(private) and live.scorer.read(text).chance(private, live.encoder) >= live.effective.policy.private
