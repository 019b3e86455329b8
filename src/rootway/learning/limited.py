"""Limited authority: a part decides a few of the threads, and no turn that may be guarded."""

import zlib
from typing import Final

from rootway.contracts.directives import NO_DIRECTIVES
from rootway.contracts.thread import Head
from rootway.contracts.turn import Turn
from rootway.evaluation.scorecard import severity_of_mission
from rootway.routing.policy import Policy
from rootway.runtime.live import LiveState

ONE_IN: Final = 10
_PLAUSIBLE: Final = Policy().private


class Limited:
    """`trusted` runs without the part, and `tried` with it. Which turns the part gets is for `trusted` alone to say."""

    def __init__(self, trusted: LiveState, tried: LiveState) -> None:
        self.trusted, self.tried = trusted, tried
        config = trusted.config
        self._guarded = frozenset(name for name in config.missions if severity_of_mission(name, config) == "high")

    def __call__(self, live: LiveState, turn: Turn, head: Head) -> LiveState:
        drawn = zlib.crc32((turn.thread or turn.text).encode(errors="replace")) % ONE_IN == 0
        # After a reload, `tried` still has the old roster.
        return self.tried if drawn and live is self.trusted and not self._may_be_guarded(turn, head) else live

    def _may_be_guarded(self, turn: Turn, head: Head) -> bool:
        if head.private or turn.data == "local_only" or head.owner in self._guarded:
            return True
        if not self._guarded:
            return False
        said, request = self.trusted.reader.read(turn.text)
        if turn.mission or said != NO_DIRECTIVES or head.question:
            return True
        return self.trusted.scorer.read(request).chance(self._guarded, self.trusted.encoder) >= _PLAUSIBLE
