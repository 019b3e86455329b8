"""Learning as one router sees it. It is made at every start, so whatever judges a candidate is imported when used."""

import logging
import threading
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Final

from msgspec import Struct

from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.learning import ArtifactClass, LowRisk
from rootway.contracts.turn import OPERATOR, Principal
from rootway.contracts.units import HOUR
from rootway.learning import adaptation
from rootway.learning.adaptation import ADAPTATION, AUTOMATIC, REVERSALS_THAT_FREEZE, Adaptation
from rootway.learning.artifacts import ARTIFACTS
from rootway.learning.controller import Activation, Controller, notice_kind, require_operator, rollback_points
from rootway.learning.errand import Errand
from rootway.learning.errors import DamagedArtifactError, FrozenError, NothingToLearnError
from rootway.learning.following import FORGOTTEN, Follower
from rootway.runtime.core import Runtime
from rootway.store import leases

if TYPE_CHECKING:
    from rootway.evaluation import Corpus
    from rootway.learning.candidates import Candidate
    from rootway.learning.inbox import Inbox, Vectors
    from rootway.learning.parts import Ladder

_WATCH_EVERY: Final = 60.0
_OSCILLATING: Final = "adaptation is frozen, because promotions keep reversing each other; review the corrections"

log = logging.getLogger("rootway")


class Standing(Struct, frozen=True):
    active: Activation | None
    rollback_points: list[int]
    frozen: bool
    automatic: list[LowRisk]
    """The classes that are allowed to activate by themselves, and have earned it."""
    history: list[Activation]


class Learner:
    def __init__(self, runtime: Runtime, *, pinned: bool = False, background: bool = True) -> None:
        """A router that is `pinned` was given its artifacts, and neither follows nor changes those of the store."""
        self._runtime = runtime
        self.controller = Controller(runtime.store.facts)
        self.paused = False
        """Set under pressure: nothing is learned in the background."""
        self._one_run = threading.Lock()
        self._vectors: Vectors | None = None
        self._follower = None if pinned else Follower(runtime, self.controller)
        runtime.texts.on_forget.append(self._forget)
        self._adaptation_moved = False
        runtime.notices.watch(notice_kind(ADAPTATION), self._note_adaptation)
        self._show_freeze()
        runtime.upkeep.every(0, self._show_freeze)
        if background and not pinned:
            self._tending = Errand(self.tend)
            runtime.upkeep.every(_WATCH_EVERY, self._start_tending, first_after=_WATCH_EVERY)

    @property
    def ladder(self) -> "Ladder":
        from rootway.learning.parts import Ladder

        return Ladder(self.controller)

    def learn(
        self,
        *,
        activate: bool = False,
        cases: "Sequence[Corpus]" = (),
        classes: Collection[ArtifactClass] | None = None,
        rule: str | None = None,
        by: Principal = OPERATOR,
    ) -> "Candidate":
        """Build, judge and store a candidate: of every class, of only `classes`, or of one proposed `rule`."""
        from rootway.learning.proposing import propose

        require_operator(by)
        with self._one_run:
            against = self.controller.version(ARTIFACTS)
            self._sync()
            candidate = propose(self._runtime, self.controller, against, by, cases, classes, rule)
        if not activate:
            return candidate
        self.activate(candidate.id, by=by)
        return self.candidate(candidate.id)

    def activate(self, id: str, *, reason: str = "", by: Principal = OPERATOR) -> Activation:
        """When it returns, this router runs under the candidate. The others on the store follow within moments."""
        from rootway.learning.proposing import check_fresh, promotions_after

        require_operator(by)
        candidate, state = self.candidate(id), self._adaptation()
        if state.frozen:
            raise FrozenError(f"{_OSCILLATING}, then run `rootway learn --resume`")
        self._sync()
        if candidate.status == "ready":
            check_fresh(self._runtime, candidate)
            earlier = promotions_after(self.controller, state.reviewed_up_to, REVERSALS_THAT_FREEZE)
            if adaptation.oscillates([*earlier, candidate.report.moves]):
                self._adapt(Adaptation(True, state.reviewed_up_to), by, f"candidate {id} reverses the last promotion")
                raise FrozenError(f"{_OSCILLATING}, then run `rootway learn --resume`")
        receipt = self.controller.activate(id, by=by, reason=reason)
        self._sync()
        return receipt

    def rollback(self, *, to: int | None = None, reason: str = "", by: Principal = OPERATOR) -> Activation:
        receipt = self.controller.rollback(ARTIFACTS, to=to, by=by, reason=reason)
        self._sync()
        return receipt

    def resume(self, reason: str, *, by: Principal = OPERATOR) -> Activation:
        """End a freeze. `reason` records what the review found."""
        if not self._adaptation().frozen:
            raise InputError("adaptation is not frozen")
        if not reason.strip():
            raise InputError("say what the review found: a freeze ends only with a reason")
        return self._adapt(Adaptation(False, self.controller.version(ARTIFACTS)), by, reason)

    def candidate(self, id: str) -> "Candidate":
        from rootway.learning.candidates import read_candidate

        proposal = self.controller.proposal(id)
        if proposal.pointer != ARTIFACTS:
            raise NotFoundError(f"{id} is a proposal for {proposal.pointer}, and no candidate of learning")
        return read_candidate(self.controller, proposal)

    def candidates(self, limit: int = 10) -> "list[Candidate]":
        """Newest first. A damaged one is named in the log and left out."""
        found = []
        for id in self.controller.proposal_ids(ARTIFACTS, limit):
            try:
                found.append(self.candidate(id))
            except DamagedArtifactError as error:
                log.warning("candidate %s cannot be shown: %s", id, error)
        return found

    def standing(self) -> Standing:
        moves, wanted = self.controller.history(ARTIFACTS), self._runtime.live.config.learning.automatic
        earned = adaptation.earned_classes(self.controller, moves, wanted) if wanted else []
        active = moves[-1] if moves and moves[-1].value else None
        return Standing(active, rollback_points(moves), self._adaptation().frozen, earned, moves)

    def inbox(self, limit: int = 10, *, by: Principal = OPERATOR) -> "Inbox":
        """What is most worth an operator's time. It quotes turns."""
        from rootway.learning.inbox import Vectors, gather_inbox

        require_operator(by)
        self._vectors = vectors = self._vectors or Vectors()
        return gather_inbox(self._runtime, self.controller, limit, vectors)

    def harm(self) -> str | None:
        """What has become more common, beyond noise, since the active artifacts were activated."""
        from rootway.learning.monitoring import harm_since

        active = self.controller.current(ARTIFACTS)
        return harm_since(self._runtime, active)[0] if active and active.action == "activate" else None

    def tend(self) -> Activation | None:
        """One round without a person: undo an automatic activation that does harm, or try the earned classes."""
        from rootway.learning.monitoring import harm_since

        runtime, standing = self._runtime, self.standing()
        if (active := standing.active) and active.action == "activate" and active.by == AUTOMATIC.id:
            harm, judged = harm_since(runtime, active)
            if harm:
                receipt = self.controller.rollback(ARTIFACTS, against=active.version, by=AUTOMATIC, reason=harm)
                log.warning("an automatic activation was rolled back: %s", harm)
                self._sync()
                return receipt
            if not judged:
                return None
        period = runtime.live.config.learning.every_hours * HOUR
        if self.paused or standing.frozen or not standing.automatic:
            return None
        if not leases.claim(runtime.store.facts, "learn", time.time(), period):
            return None
        try:
            candidate = self.learn(classes=standing.automatic, by=AUTOMATIC)
        except NothingToLearnError:
            return None
        if candidate.status != "ready" or not set(candidate.report.classes) <= set(standing.automatic):
            return None
        return self.activate(candidate.id, reason="earned automatic activation", by=AUTOMATIC)

    def catch_up(self) -> None:
        """Return once this router runs under what is active now, unless that is damaged or the router is pinned."""
        if self._follower:
            with suppress(DamagedArtifactError):
                self._follower.sync()

    def _start_tending(self) -> None:
        active = self.controller.current(ARTIFACTS)
        if self._runtime.live.config.learning.automatic or (active and active.by == AUTOMATIC.id):
            self._tending.start()

    def _sync(self) -> None:
        if self._follower is None:
            raise InputError("this router was given its own artifacts, so it cannot learn or roll back")
        self._follower.sync()

    def _adaptation(self) -> Adaptation:
        return self.controller.value(ADAPTATION, Adaptation) or Adaptation()

    def _adapt(self, state: Adaptation, by: Principal, reason: str) -> Activation:
        version = self.controller.version(ADAPTATION)
        receipt = self.controller.restrict(ADAPTATION, state, against=version, by=by, reason=reason)
        self._adaptation_moved = True
        self._show_freeze()
        return receipt

    def _show_freeze(self) -> None:
        if self._adaptation_moved:
            self._adaptation_moved = False
            if self._adaptation().frozen:
                self._runtime.modes.fail("no-learning", _OSCILLATING, "oscillation")
            else:
                self._runtime.modes.clear("no-learning", "oscillation")

    def _note_adaptation(self, _: object) -> None:
        self._adaptation_moved = True

    def _forget(self, erased: set[str]) -> None:
        self._vectors = None
        if erased and self.controller.version(ARTIFACTS):
            self._runtime.notices.publish(FORGOTTEN, "", None)
            self.catch_up()
