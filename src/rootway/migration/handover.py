"""Keeps one router under the plan that holds now, and makes the moves that need no evidence."""

import logging
import threading
from contextlib import suppress
from typing import Final

from msgspec.structs import replace

from rootway.contracts.errors import InputError
from rootway.contracts.text import well_formed
from rootway.contracts.turn import Principal
from rootway.learning.controller import BASELINE, Activation, Controller, notice_kind, rollback_points
from rootway.learning.errors import DamagedArtifactError, NothingToRollBackError, StaleProposalError
from rootway.migration.errors import MigrationError, StoppedError
from rootway.migration.plan import INSTALLED, Checkpoint, InForce, Plan, Stop
from rootway.runtime.core import Runtime

PLAN: Final = "migration"
STOP: Final = "migration-stop"
"""A pointer of its own, so that no rollback lifts a stop."""
WATCHDOG: Final = Principal("migration", "operator")

log = logging.getLogger("rootway")


class Handover:
    """Every method waits for the store."""

    def __init__(self, runtime: Runtime) -> None:
        self.controller = Controller(runtime.store.facts)
        self._notices = runtime.notices
        self._in_force = InForce(INSTALLED, BASELINE, None)
        self._noticed = self._read = 0
        self._lock = threading.Lock()
        for pointer in (PLAN, STOP):
            self._notices.watch(notice_kind(pointer), self._take_note)

    def current(self) -> InForce:
        self._notices.refresh()
        return self.as_noticed()

    @property
    def last_known(self) -> InForce:
        return self._in_force

    def as_noticed(self) -> InForce:
        """For a caller that has just brought the notices up to date."""
        if self._read != (noticed := self._noticed):
            in_force = self._load()
            with self._lock:
                if noticed > self._read:
                    self._in_force, self._read = in_force, noticed
        return self._in_force

    def running(self) -> InForce:
        in_force = self.current()
        if stop := in_force.stop:
            raise StoppedError(
                f"the migration is stopped by {stop.condition}: {stop.detail}. "
                "`rootway migrate resume --root-cause TEXT` records why it happened"
            )
        return in_force

    def stop(self, stop: Stop, by: Principal = WATCHDOG) -> Activation | None:
        """None when it was stopped already: the first cause is the one to explain."""
        version = self.controller.version(STOP)
        if self.current().stop:
            return None
        with suppress(StaleProposalError):  # Another router has just stopped it.
            receipt = self.controller.restrict(STOP, stop, against=version, by=by, reason=stop.detail)
            log.warning("the migration is stopped by %s: %s", stop.condition, stop.detail)
            return receipt
        return None

    def resume(self, root_cause: str, by: Principal) -> Activation:
        version, stop = self.controller.version(STOP), self.current().stop
        if stop is None:
            raise MigrationError("the migration is not stopped")
        if not (isinstance(root_cause, str) and root_cause.strip()):
            raise InputError("resuming needs the root cause of the stop; a retry that passed is none")
        explained = replace(stop, root_cause=well_formed(root_cause))
        return self.controller.restrict(STOP, explained, against=version, by=by, reason=root_cause)

    def rollback_point(self) -> tuple[int, Plan, Checkpoint | None]:
        """The newest earlier plan that gives rootway less, so that no demotion is undone; and how it was left."""
        moves, plan = self.controller.history(PLAN), self.current().plan
        later: Plan | None = plan
        for version in rollback_points(moves):
            earlier = self.plan_at(moves[version - 1].value if version else None)
            if earlier and (earlier.is_below(plan) or (version == BASELINE and plan is INSTALLED)):
                return version, earlier, later.checkpoint if later else None
            later = earlier
        raise NothingToRollBackError("nothing to roll back: no earlier plan gave rootway less than it has now")

    def plan_at(self, address: str | None) -> Plan | None:
        """None when it is damaged."""
        with suppress(DamagedArtifactError):
            return self.controller.read(address, Plan) if address else INSTALLED
        return None

    def _load(self) -> InForce:
        plan, version = INSTALLED, BASELINE
        try:
            if receipt := self.controller.current(PLAN):
                version = receipt.version
                plan = self.controller.read(receipt.value, Plan) if receipt.value else INSTALLED
            return InForce(plan, version, self.controller.value(STOP, Stop))
        except DamagedArtifactError as error:
            log.warning("the migration is stopped by state_corruption: %s", error)
            return InForce(plan, version, Stop("state_corruption", str(error)))

    def _take_note(self, _: object) -> None:
        self._noticed += 1
