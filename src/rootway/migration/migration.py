"""The public face of a migration: `router.migration`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Final, get_args

from rootway.contracts.errors import InputError, NotFoundError
from rootway.contracts.legacy import Stage, Workload
from rootway.contracts.text import well_formed
from rootway.contracts.turn import OPERATOR, Principal
from rootway.contracts.work import Probe
from rootway.learning.controller import Activation, Proposal, require_operator
from rootway.learning.errors import StaleProposalError
from rootway.learning.learner import Learner
from rootway.migration import archive, checkpoint, debts, replaying
from rootway.migration.errors import MigrationError
from rootway.migration.handover import PLAN, STOP, Handover
from rootway.migration.inventory import INVENTORY, Complexity, File, Inventory
from rootway.migration.legacy import LegacyRouter
from rootway.migration.observer import Observer
from rootway.migration.plan import STAGES, WORKLOADS, Condition, Plan, Stop, Verdict, reached
from rootway.migration.receipts import receipts_of
from rootway.migration.review import Review
from rootway.migration.rollback import roll_back
from rootway.migration.switch import Switch
from rootway.migration.views import Debt, Disagreement, Promotion, Receipt, Status
from rootway.runtime.core import Runtime
from rootway.store import comparisons

if TYPE_CHECKING:
    from rootway.evaluation import Corpus, Packet
    from rootway.migration.character import Character

_PROBE: Final = "hello"
_PRUNE_EVERY: Final = 60.0


class Migration:
    """Every method waits for the store."""

    def __init__(self, runtime: Runtime, learner: Learner) -> None:
        self._runtime, self._learner = runtime, learner
        self._handover = Handover(runtime)
        self._controller, self._review = self._handover.controller, Review(runtime, self._handover)
        self.inventory = Inventory(self._controller, runtime.live.loaded.path.parent)
        self.observer = Observer(self._review.keep)
        self._switch = Switch(self._handover, self.observer, runtime.store.fingerprint_key)
        self._engaged = False

    def engage(self) -> None:
        """Put the switch on the path of every turn."""
        if not self._engaged:
            runtime, self._engaged = self._runtime, True
            runtime.route_turn = self._switch.route
            runtime.on_close += [self.observer.close, self._switch.close]
            runtime.upkeep.every(_PRUNE_EVERY, lambda: comparisons.prune(runtime.store.facts), first_after=_PRUNE_EVERY)

    def status(self) -> Status:
        disagreements = self.disagreements()
        in_force = self._handover.current()
        return Status(
            self._runtime.live.config.legacy is not None,
            in_force.version,
            in_force.stop,
            self._review.tallies(disagreements),
            [promotion.id for promotion in self.promotions()],
            self.debts(),
            self.observer.shed,
            self._review.lapsed(),
        )

    def characterize(self, *cases: File) -> "Character":
        """Measure the legacy router on files of labelled cases."""
        from rootway.migration.character import Examiner

        return Examiner(self._runtime, self._legacy()).examine(self._corpora(cases, None))[1]

    def disagreements(self) -> list[Disagreement]:
        """Under the state that rootway has now, oldest first."""
        self.observer.drain()
        return self._review.disagreements()

    def classify(
        self, decision: str, verdict: Verdict | None = None, *, mission: str | None = None, by: Principal = OPERATOR
    ) -> Disagreement:
        self.observer.drain()
        return self._review.classify(decision, verdict, mission, by)

    def classify_from(self, *cases: File, by: Principal = OPERATOR) -> list[Disagreement]:
        """Classify each disagreement without a verdict whose turn stands among these labelled cases."""
        self.observer.drain()
        return self._review.classify_from(self._corpora(cases, None), by)

    def replay(self, since: float | None = None, *, workers: int | None = None) -> replaying.Replayed:
        """Compare the routers again on the turns whose text is kept."""
        self.observer.drain()
        plan = self._handover.current().plan
        return replaying.replay(self._runtime, self._legacy(), self._review, plan, since, workers)

    def propose(
        self,
        stage: Stage,
        workloads: Sequence[Workload] = (),
        *,
        cases: Sequence[File] = (),
        holdout: File | None = None,
        reason: str = "",
        by: Principal = OPERATOR,
    ) -> Promotion:
        """Gather and store the evidence for a step forward, whether or not its gates pass."""
        from rootway.migration.promotion import Examination, classes_to_move

        require_operator(by)
        self.observer.drain()
        legacy, in_force = self._legacy(), self._handover.running()
        moving = classes_to_move(in_force.plan, stage, _checked(workloads))
        plan = self._plan(in_force.plan.moved(moving, stage))
        examination = Examination(self._runtime, legacy, self._handover, self._review, self._corpora(cases, holdout))
        packet = examination.packet(stage, moving, plan, self.inventory.items(), reason)
        return self._promotion(self._controller.propose(PLAN, plan, packet, against=in_force.version, by=by))

    def promotions(self) -> list[Promotion]:
        """Those that passed their gates and await a decision, newest first."""
        newest = {each.value: each for each in reversed(self._controller.proposals(PLAN)) if not self._staleness(each)}
        found = sorted(map(self._promotion, newest.values()), key=lambda promotion: -promotion.at)
        return [promotion for promotion in found if not promotion.blocking]

    def packet(self, promotion: str) -> "Packet":
        return self._controller.packet(self._proposal(promotion).packet)

    def accept(self, promotion: str, *, reason: str = "", by: Principal = OPERATOR) -> Receipt:
        """Hand over authority. Production and retirement need the `reason` of whoever answers for the product."""
        require_operator(by)
        self.observer.drain()
        proposal = self._proposal(promotion)
        self._handover.running()
        self._runtime.load()  # The encoder's files may have changed too.
        if staleness := self._staleness(proposal):
            raise StaleProposalError(f"{staleness} since promotion {promotion} was judged; gather the evidence again")
        is_final = self._controller.read(proposal.value, Plan).at_least("production")
        if is_final and not reason.strip() and not self._promotion(proposal).blocking:
            raise InputError(f"promotion {promotion} needs an approval in words: give a reason")
        return self._receipt(self._controller.activate(promotion, by=by, reason=reason))

    def set(
        self, stage: Stage, workloads: Sequence[Workload] = (), *, reason: str = "", by: Principal = OPERATOR
    ) -> Receipt:
        """Demote, or go to a stage that gives rootway nothing which needs evidence."""
        self._legacy()
        if stage not in STAGES:
            raise InputError(f"a stage is one of {', '.join(STAGES)}")
        in_force, named = self._handover.current(), _checked(workloads) or WORKLOADS
        for workload in named:
            at = in_force.plan.stages[workload]
            free = not reached(stage, "shadow") or (stage, at) == ("advisory", "shadow")
            if not reached(at, stage) and not free:
                raise MigrationError(f"{workload} turns are at the stage {at}; to go further, `promote` them")
        if in_force.retired and len(named) < len(WORKLOADS):
            raise MigrationError("the legacy router comes out of retirement for all classes at once")
        plan = self._plan(in_force.plan.moved(named, stage))
        return self._receipt(self._controller.restrict(PLAN, plan, against=in_force.version, by=by, reason=reason))

    def rollback(
        self,
        *,
        reason: str = "",
        force: bool = False,
        with_config: bool = False,
        with_code: bool = False,
        by: Principal = OPERATOR,
    ) -> Receipt:
        """Go back to the last plan that gave rootway less, with the artifacts and parts that it was left with.

        Without `force`, the legacy router must answer first. `with_config` also puts the roster's files back, and
        `with_code` the legacy router's.
        """
        require_operator(by)
        self._legacy()
        probe = None if force else self.probe
        moved = roll_back(
            self._runtime, self._handover, probe, by, reason, with_config=with_config, with_code=with_code
        )
        self._learner.catch_up()
        return self._receipt(moved)

    def probe(self) -> Probe:
        """Put one word to the legacy router. Any name is an answer, even one that is not mapped."""
        reply = self._legacy().ask(_PROBE, self._runtime.live.config)
        failure = reply.error if reply.name is None else None
        return Probe("the legacy router", not failure, failure or f"it answered in {reply.seconds * 1e3:,.0f} ms")

    def stop(self, condition: Condition, detail: str, *, by: Principal = OPERATOR) -> Stop | None:
        """Returns the stop that holds, which is an earlier one if there was any."""
        require_operator(by)
        self._legacy()
        if condition not in get_args(Condition):
            raise InputError(f"a stop condition is one of {', '.join(get_args(Condition))}")
        self._handover.stop(Stop(condition, well_formed(detail)), by)
        return self._handover.current().stop

    def resume(self, root_cause: str, *, by: Principal = OPERATOR) -> Receipt:
        """Each class goes back to the stage that it had."""
        if threats := [each.decision for each in self.disagreements() if each.unexplained]:
            raise MigrationError(
                f"{len(threats)} turns would still lose a protection, such as decision {threats[0]}. If rootway "
                "was right, classify them; if not, mend the roster and run `rootway migrate replay`"
            )
        return self._receipt(self._handover.resume(root_cause, by))

    def receipts(self) -> list[Receipt]:
        """Every move, stop and resumption, oldest first."""
        return receipts_of(self._handover)

    def add_debt(self, name: str, owner: str, delete_when: str, *, by: Principal = OPERATOR) -> None:
        debts.add(self._controller, Debt(name, owner, well_formed(delete_when)), by)

    def clear_debt(self, name: str, *, by: Principal = OPERATOR) -> None:
        debts.clear(self._controller, name, by)

    def debts(self) -> list[Debt]:
        return debts.register(self._controller, self._runtime.live.config.legacy, self._handover.current().plan)

    def complexity(self, *also: File) -> Complexity:
        """The inventory's code at its first scan and now. `also` names what has been written or moved to replace it."""
        return self.inventory.complexity(also, self._runtime.live.loaded.text, [debt.name for debt in self.debts()])

    def archive(self, folder: File, *cases: File) -> list[Path]:
        """Write the legacy router's answers, its code, the receipts and the classified turns to a new folder."""
        from rootway.migration.character import Examiner

        legacy = self._legacy()
        examiner = Examiner(self._runtime, legacy)
        corpora = self._corpora(cases, None)
        if any(corpus.sealed for corpus in corpora):
            raise InputError("a holdout stays sealed; archive the answers to other cases")
        character, stock = examiner.examine(corpora)[1], self.inventory.stock()
        summary = {"legacy": legacy.section, "character": character, "inventory": stock, "receipts": self.receipts()}
        sources = [self._runtime.live.loaded.path.parent / name for name in stock.files]
        regressions = archive.regression_cases(self.disagreements(), self._runtime.texts)
        return archive.write(Path(folder), summary, examiner.replies, regressions, sources)

    def _legacy(self) -> LegacyRouter:
        live = self._runtime.live
        if live.config.legacy is None:
            raise MigrationError(f"{live.loaded.path} has no `legacy` section, which names the router to replace")
        return self._switch.legacy_of(live, live.config.legacy)

    def _corpora(self, cases: Sequence[File], holdout: File | None) -> list["Corpus"]:
        from rootway.evaluation.case_files import load_corpora

        if not cases:
            raise InputError("give a file of labelled cases, with --cases")
        return load_corpora(map(Path, cases), [Path(holdout)] if holdout else [], self._runtime.live.config)

    def _plan(self, stages: dict[Workload, Stage]) -> Plan:
        return Plan(stages, checkpoint.checkpoint_of(self._controller, self._runtime.live))

    def _proposal(self, id: str) -> Proposal:
        if (proposal := self._controller.proposal(id)).pointer != PLAN:
            raise NotFoundError(f"no promotion has the id {id!r}")
        return proposal

    def _promotion(self, proposal: Proposal) -> Promotion:
        stages = self._controller.read(proposal.value, Plan).stages
        blocking = tuple(gate.name for gate in self._controller.packet(proposal.packet).blocking)
        return Promotion(proposal.id, stages, proposal.packet, blocking, proposal.by, proposal.at)

    def _staleness(self, proposal: Proposal) -> str | None:
        if proposal.against != self._handover.current().version:
            return "authority has moved"
        if (stop := self._controller.current(STOP)) and stop.at > proposal.at:
            return "the migration has been stopped"
        taken = self._controller.current(INVENTORY)
        if taken and taken.at > proposal.at and any(item.holds_back for item in self.inventory.items()):
            return "an item of the inventory has come under investigation"
        then = self._controller.read(proposal.value, Plan).checkpoint
        changed = then is None or not self._review.is_current(then.state)
        return "the config or what rootway has learned has changed" if changed else None

    def _receipt(self, move: Activation) -> Receipt:
        self._handover.current()
        return next(each for each in reversed(self.receipts()) if (each.at, each.version) == (move.at, move.version))


def _checked(workloads: Sequence[Workload]) -> tuple[Workload, ...]:
    if isinstance(workloads, str) or not set(workloads) <= set(WORKLOADS):
        raise InputError(f"give a list of workload classes; they are {', '.join(WORKLOADS)}")
    return tuple(dict.fromkeys(workloads))
