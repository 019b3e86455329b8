"""Replays and tests a draft against the active artifacts, and writes its evidence packet."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from rootway import evaluation
from rootway.config import LoadedConfig
from rootway.contracts.config import Config
from rootway.contracts.terms import GENERAL
from rootway.evaluation import Case, Corpus, Gate, Packet, Subject, Trial, gate, run_trial
from rootway.evaluation.case_files import case_files
from rootway.evaluation.comparison import Pair, gain, pairs
from rootway.evaluation.corpus import text_key
from rootway.learning.artifacts import MAX_WEIGHT, Learned
from rootway.learning.bench import Bench, destination
from rootway.learning.drafting import SETTLED, Draft, roster_examples, without_mid_thread
from rootway.learning.experience import chance_of, owner_of
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState
from rootway.runtime.replay import Comparison, Shift

_FOLDS: Final = 2
_HELD_OUT_NEEDS: Final = 10
_ROSTER_CASES: Final = 400
_ROSTER_SLACK: Final = 0.02
_TURNS_FOR_A_CORRECTION: Final = 10
_SETTLED_SLACK: Final = 0.01
_BY_CHANCE: Final = 1
"""So few turns going wrong say nothing."""
_HELD: Final = ("blocked", "authorization_required")

Direction = tuple[str | None, str | None]


class Verdict(Struct, frozen=True):
    draft: Draft
    """As it was judged."""
    packet: Packet
    past: Comparison


def judge_draft(runtime: Runtime, live: LiveState, draft: Draft, extra: Sequence[Corpus]) -> Verdict:
    bench = Bench(runtime, live, draft.requests)
    active, theirs = bench.subject("active", live), _with_configured(extra, live.loaded)
    draft, state, past = _fit_and_replay(bench, active, draft, live)
    narrower = without_mid_thread(draft)
    if narrower.new != draft.new and len(_torn(past.changes, draft)[0]) > _BY_CHANCE:
        draft, state, past = _fit_and_replay(bench, active, narrower, live)
    learned, own, candidate = draft.learned, _own_corpora(draft, live), bench.subject("candidate", state)
    evaluation.admit_for([candidate, active], (*own, *theirs), live.config)
    after, before = (run_trial(subject, (*own, *theirs)) for subject in (candidate, active))
    held_out, let_stand = _cross_validate(bench, active, learned, draft)
    gates = [
        _roster_gate(after, before, own[0].name),
        *_taught_gates(after, draft),
        *_held_out_gates(held_out, let_stand),
        _thread_gate(past.changes, draft),
        *_past_gates(past.changes, _vouchers(draft, learned, held_out), draft, live),
    ]
    packet = evaluation.judge(after, before, live.config, extra_gates=gates, command="rootway learn")
    return Verdict(draft, _with_generality(packet, held_out, let_stand), past)


def _fit_and_replay(
    bench: Bench, active: Subject, draft: Draft, live: LiveState
) -> tuple[Draft, LiveState, Comparison]:
    learned, state = _protected(bench, draft.learned, run_trial(active, _own_corpora(draft, live)[1:]))
    experience = draft.experience
    return replace(draft, learned=learned), state, bench.past_changes(state, experience.recent, experience.belonged)


def _own_corpora(draft: Draft, live: LiveState) -> tuple[Corpus, ...]:
    """The roster's examples, less those that an operator has overruled; and every label that can teach."""
    labelled = tuple(_case(label.id, draft.requests[label.id], label.mission) for label in draft.labels)
    overruled = {text_key(case.text) for case in labelled}
    examples = [_case(f"example {n}", *pair) for n, pair in enumerate(roster_examples(live.config), 1)]
    examples = [case for case in examples if text_key(case.text) not in overruled] or examples
    roster = Corpus("the roster's examples", tuple(examples[:: 1 + len(examples) // _ROSTER_CASES]))
    return (roster, Corpus("corrections", labelled, "operator")) if labelled else (roster,)


def load_corpora(cases: Iterable[Path], holdouts: Iterable[Path], config: Config) -> list[Corpus]:
    sealed = [evaluation.load_cases(file, config, "holdout") for path in holdouts for file in case_files(path)]
    return [*(evaluation.load_cases(file, config) for path in cases for file in case_files(path)), *sealed]


def _with_configured(extra: Sequence[Corpus], loaded: LoadedConfig) -> list[Corpus]:
    """Each file once, and sealed if it is sealed anywhere."""
    settings, folder = loaded.config.learning, loaded.path.parent
    holdouts = [folder / settings.holdout] if settings.holdout else []
    named = [*load_corpora((folder / name for name in settings.cases), holdouts, loaded.config), *extra]
    ordered = sorted(named, key=lambda corpus: corpus.sealed)
    return list({corpus.path.resolve() if corpus.path else corpus.name: corpus for corpus in ordered}.values())


def _case(ref: str, text: str, mission: str | None) -> Case:
    return Case(ref=ref, text=text, mission=None if mission == GENERAL else mission)


def _protected(bench: Bench, learned: Learned, before: Trial) -> tuple[Learned, LiveState]:
    """A corrected case that the new lessons would undo gets more weight, once, before the gates have their say."""
    state = bench.build(learned)
    after = run_trial(bench.subject("candidate", state), before.corpora)
    undone = {new.case.ref for new, old in pairs(after, before) if old.right and not new.right}
    lessons = tuple(replace(one, weight=MAX_WEIGHT) if one.decision in undone else one for one in learned.lessons)
    if lessons == learned.lessons:
        return learned, state
    learned = replace(learned, lessons=lessons)
    return learned, bench.build(learned)


def _cross_validate(bench: Bench, active: Subject, learned: Learned, draft: Draft) -> tuple[list[Pair], list[Pair]]:
    """Each new label, and each turn that was let stand, is routed by a fit that was not shown it."""
    if len(draft.new) < _HELD_OUT_NEEDS:
        return [], []
    labelled = [_case(label.id, draft.requests[label.id], label.mission) for label in draft.new]
    silent = [_case(r.decision.id, draft.requests[r.decision.id], owner_of(r)) for r in draft.silent]
    held_out: list[Pair] = []
    let_stand: list[Pair] = []
    for fold in range(_FOLDS):
        corpora = (
            Corpus("labelled", tuple(labelled[fold::_FOLDS]), "operator"),
            Corpus("let stand", tuple(silent[fold::_FOLDS]), "challenge"),
        )
        hidden = {text_key(case.text) for corpus in corpora for case in corpus.cases}
        shown = tuple(one for one in learned.lessons if text_key(draft.requests[one.decision]) not in hidden)
        subject = bench.subject("candidate", bench.build(replace(learned, lessons=shown)))
        after, before = run_trial(subject, corpora), run_trial(active, corpora)
        held_out += pairs(after, before, "operator")
        let_stand += pairs(after, before, "challenge")
    return held_out, let_stand


def _roster_gate(after: Trial, before: Trial, name: str) -> Gate:
    paired = list(zip(after.results[name], before.results[name], strict=True))
    lost = [new.case.ref for new, old in paired if old.right and not new.right]
    allowed = 1 + int(_ROSTER_SLACK * len(paired))
    detail = f"{len(lost)} of {len(paired)} of the roster's own examples would be misrouted; {allowed} may"
    return gate("roster_examples_hold", len(lost) <= allowed, detail, cases=lost)


def _taught_gates(after: Trial, draft: Draft) -> Iterator[Gate]:
    if new := {label.id for label in draft.new}:
        missed = [result.case.ref for result in after.of("operator") if result.case.ref in new and not result.right]
        detail = f"the classifier meets {len(new) - len(missed)} of {len(new)} new labels; memory routes the rest"
        yield gate("corrections_are_met", not missed, detail, hard=False, cases=missed)


def _held_out_gates(held_out: Sequence[Pair], let_stand: Sequence[Pair]) -> Iterator[Gate]:
    if change := gain([*held_out, *let_stand]):
        detail = (
            f"held out from the fit, {change.gained} turns come right and {change.lost} go wrong, "
            f"of {len(held_out)} labelled and {len(let_stand)} that an operator let stand"
        )
        yield gate("held_out_not_worse", change.lost - change.gained <= _BY_CHANCE, detail)


def _with_generality(packet: Packet, held_out: Sequence[Pair], let_stand: Sequence[Pair]) -> Packet:
    """Where no file of unseen cases says whether the gain carries over, the held-out labels do."""
    change = gain([*held_out, *let_stand])
    if change is None or packet.comparison is None or packet.comparison.generality != "unconfirmed":
        return packet
    verdict = gate("gain_generalizes", change.low > 0, f"{change} on turns held out from the fit", hard=False)
    return replace(
        packet,
        gates=tuple(verdict if row.name == verdict.name else row for row in packet.gates),
        comparison=replace(packet.comparison, generality="generalized" if change.low > 0 else "fitted"),
    )


def _vouchers(draft: Draft, learned: Learned, held_out: Sequence[Pair]) -> Counter[Direction]:
    """How many corrections speak for each move. Among many, only those count that the others predicted."""
    sources = {one.decision for rule in learned.rules if rule not in draft.active.rules for one, _ in rule.sources}
    fixed = {new.case.ref for new, old in held_out if new.right and not old.right}
    counted = sources | (fixed if held_out else {label.id for label in draft.new})
    moves = Counter((owner_of(label.record), label.mission) for label in draft.labels if label.id in counted)
    # A label that is changed or withdrawn takes back what it had taught.
    now = {one.decision: one.mission for one in learned.lessons}
    taken_back = (one for one in draft.active.lessons if now.get(one.decision) != one.mission)
    return moves + Counter((one.mission, now.get(one.decision)) for one in taken_back)


def _torn(shifts: Sequence[Shift], draft: Draft) -> tuple[list[str], int]:
    """The uncorrected turns that stayed with their thread and would be the first to leave it; and how many stayed."""
    stayed = {
        record.decision.id: head.last_work
        for record in draft.experience.unlabelled
        if (head := record.intake.snapshot.head).owner and head.owner == record.decision.mission
    }
    moved = {shift.decision for shift in shifts if shift.before.mission != shift.after.mission}
    return [id for id, earlier in stayed.items() if id in moved and earlier not in moved], len(stayed)


def _thread_gate(shifts: Sequence[Shift], draft: Draft) -> Gate:
    torn, stayed = _torn(shifts, draft)
    allowed = _slack(stayed)
    detail = f"{len(torn)} of {stayed} uncorrected follow-ups would leave their thread; {allowed} may"
    return gate("threads_hold", len(torn) <= allowed, detail, cases=torn)


def _slack(turns: int) -> int:
    return 2 + int(_SETTLED_SLACK * turns)


def _past_gates(shifts: Sequence[Shift], vouchers: Counter[Direction], draft: Draft, live: LiveState) -> Iterator[Gate]:
    settled = {r.decision.id: owner_of(r) for r in draft.experience.unlabelled if chance_of(r) >= SETTLED}
    moved = [
        shift
        for shift in shifts
        if shift.decision in settled
        and settled[shift.decision] == destination(shift.before) != destination(shift.after)
    ]
    reach = max(_TURNS_FOR_A_CORRECTION, int(_SETTLED_SLACK * len(settled)))
    room = Counter({direction: count * reach for direction, count in vouchers.items()})
    stray = []
    for shift in moved:
        was, now = destination(shift.before), destination(shift.after)
        direction = next((d for d in ((was, now), (was, None), (None, now)) if room[d]), None)
        if direction:
            room[direction] -= 1
        else:
            stray.append(shift)
    allowed = _slack(len(settled))
    detail = (
        f"{len(moved)} of {len(settled)} confident, uncorrected turns would move, "
        f"{len(stray)} of them in a way that no correction bears out; {allowed} may"
    )
    yield gate("settled_turns_hold", len(stray) <= allowed, detail, cases=(shift.decision for shift in stray))
    said = {(owner_of(label.record), label.mission) for label in draft.labels}
    private = live.effective.eligibility.private
    loosened = [
        shift.decision
        for shift in stray
        if (destination(shift.before), destination(shift.after)) not in said
        and (
            (shift.before.mission in private and shift.after.data != "local_only")
            or (shift.before.disposition in _HELD and shift.after.disposition == "routed")
        )
    ]
    detail = f"{len(loosened)} confident turns that were held or kept local would go free, with no correction to say so"
    yield gate("protected_turns_hold", not loosened, detail, cases=loosened)
