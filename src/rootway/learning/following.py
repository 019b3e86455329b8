"""Keeps one router under the active artifacts, as they are activated, rolled back, forgotten or quarantined."""

import logging
import threading
import time
from typing import TYPE_CHECKING, Final

from rootway.learning.active import assemble, read_sources, usable_sources
from rootway.learning.artifacts import ARTIFACTS, NOTHING, PARTS, Learned
from rootway.learning.controller import Controller, notice_kind, rollback_points
from rootway.learning.errand import Errand
from rootway.learning.errors import DamagedArtifactError
from rootway.learning.wording import Wording
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState, Parts
from rootway.store import content

if TYPE_CHECKING:
    from rootway.learning.limited import Limited

FORGOTTEN: Final = "forgotten"
_POLL: Final = 0.25
EXPIRY_CHECK: Final = 60.0
_RETRY: Final = 5.0

log = logging.getLogger("rootway")


class Follower:
    """The new state is built aside and swapped in whole, so turns go on under the old one meanwhile."""

    def __init__(self, runtime: Runtime, controller: Controller) -> None:
        self._runtime, self._controller = runtime, controller
        self._learned = NOTHING
        self._given_parts = runtime.live.parts
        self._limited: Limited | None = None
        self._sources: set[str] = set()
        self._quarantines = runtime.notices.quarantines
        self._due = float("inf")
        self._lock = threading.Lock()
        self._errand = Errand(self.sync)
        for kind in (notice_kind(ARTIFACTS), notice_kind(PARTS), FORGOTTEN):
            runtime.notices.watch(kind, self._take_note)
        try:
            self.sync()
        except DamagedArtifactError:
            self._fall_back()
        runtime.upkeep.every(_POLL, self._look)

    def sync(self) -> None:
        """Return once this router runs under what is active now. If that is damaged, it raises and stays as it is."""
        runtime = self._runtime
        with self._lock:
            self._due = retry = time.monotonic() + _RETRY
            runtime.notices.refresh()
            self._due, self._quarantines = retry, runtime.notices.quarantines
            on_trial = self._follow_ladder()
            try:
                learned = self._controller.value(ARTIFACTS, Learned) or NOTHING
            except DamagedArtifactError as error:
                runtime.modes.fail("no-learning", f"{error}; `rootway rollback` leaves it", "artifacts")
                self._adopt(self._learned)
                self._limit(on_trial)
                raise
            self._adopt(learned)
            self._limit(on_trial)
            runtime.modes.clear("no-learning", "artifacts")
            if self._due == retry:
                self._due = time.monotonic() + EXPIRY_CHECK if self._sources else float("inf")

    def _adopt(self, learned: Learned) -> None:
        runtime = self._runtime
        usable = [lesson.decision for lesson in usable_sources(learned, runtime.notices.is_quarantined)]
        if learned == self._learned and content.with_turns(runtime.store.texts, usable) == self._sources:
            return
        wording = Wording(runtime.store.texts, runtime.live.config)
        requests = read_sources(learned, wording, runtime.notices.is_quarantined)
        runtime.replace_state(artifacts=assemble(learned, requests, runtime.store))
        self._learned, self._sources = learned, set(requests)

    def _follow_ladder(self) -> Parts | None:
        """Returns the parts for turns under limited authority, if some part has just that."""
        if self._given_parts == Parts() or not self._controller.version(PARTS):
            return None
        from rootway.learning.parts import Ladder

        ladder, cause = Ladder(self._controller), "not all that were given have production authority"
        try:
            trusted = ladder.permitted(self._given_parts, "production_authority")
            tried = ladder.permitted(self._given_parts, "limited_authority")
        except DamagedArtifactError as error:
            trusted, tried, cause = Parts(), Parts(), str(error)
        if self._limited and self._limited.tried.parts != tried:
            self._limit(None)
        if trusted != self._runtime.live.parts:
            self._runtime.replace_state(parts=trusted)
            if trusted != self._given_parts:
                log.warning("the ladder puts built-in parts in place: %s", cause)
        return tried if tried != trusted else None

    def _limit(self, parts: Parts | None) -> None:
        runtime, live = self._runtime, self._runtime.live
        if parts is None:
            runtime.state_for = runtime.on_trial = self._limited = None
        elif self._limited is None or self._limited.trusted is not live:
            from rootway.learning.limited import Limited

            limited = Limited(live, LiveState(live.loaded, parts, live.artifacts))
            runtime.recorder.add_state(limited.tried.effective)
            runtime.on_trial = limited.tried
            runtime.state_for = self._limited = limited

    def _fall_back(self) -> None:
        """A router that starts has no state to keep, so it takes the nearest sound one."""
        try:
            moves = self._controller.history(ARTIFACTS)
        except DamagedArtifactError:
            return
        for version in filter(None, rollback_points(moves)):
            try:
                self._adopt(self._controller.read(moves[version - 1].value or "", Learned))
            except DamagedArtifactError as error:
                log.warning("%s", error)
            else:
                break

    def _take_note(self, _: object) -> None:
        self._due = 0.0

    def _look(self) -> None:
        notices = self._runtime.notices
        notices.refresh()
        reloaded = (limited := self._limited) and limited.trusted is not self._runtime.live
        if reloaded or self._due <= time.monotonic() or notices.quarantines is not self._quarantines:
            self._errand.start()
