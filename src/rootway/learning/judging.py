"""Replays and tests a draft against the active artifacts, and writes its evidence packet."""

from collections.abc import Sequence
from typing import Final

from msgspec import Struct
from msgspec.structs import replace

from rootway import evaluation
from rootway.config import LoadedConfig
from rootway.contracts.terms import GENERAL
from rootway.evaluation import Case, Corpus, Packet, gate, run_trial
from rootway.evaluation.case_files import load_corpora
from rootway.evaluation.comparison import UNSEEN
from rootway.evaluation.corpus import text_key
from rootway.learning import gates
from rootway.learning.artifacts import MAX_WEIGHT
from rootway.learning.bench import Bench
from rootway.learning.drafting import Draft, roster_examples, switches, without
from rootway.learning.experience import Label, chance_of, stands_alone
from rootway.learning.held_out import HeldOut, hold_out
from rootway.runtime.core import Runtime
from rootway.runtime.live import LiveState
from rootway.runtime.what_if import Comparison

_ROSTER_CASES: Final = 400
_UNLIKELY: Final = 0.02


class Verdict(Struct, frozen=True):
    draft: Draft
    """As it was judged."""
    packet: Packet
    past: Comparison


class _Fit(Struct, frozen=True):
    """A draft, fitted and put to the past turns. `met` are the labelled turns that would go where they belong."""

    draft: Draft
    state: LiveState
    past: Comparison
    was_met: set[str]
    met: set[str]


def judge_draft(runtime: Runtime, live: LiveState, draft: Draft, extra: Sequence[Corpus]) -> Verdict:
    theirs, bench = _with_configured(extra, live.loaded), Bench(runtime, live, draft.experience, draft.requests)
    bench.encode_ahead()
    fit = _fit(bench, draft)
    if suspects := _to_blame(fit):
        fit = _fit(bench, without(fit.draft, suspects))
    held_out = hold_out(bench, fit.draft)
    if gates.thread_gate(fit.past.changes, fit.draft, held_out).blocks and (suspects := switches(fit.draft)):
        fit = _fit(bench, without(fit.draft, suspects))
        held_out = hold_out(bench, fit.draft)
    own = _own_corpora(fit.draft, live)
    subjects = bench.subject("candidate", fit.state), bench.subject("active", live)
    evaluation.admit_for(subjects, (*own, *theirs), live.config)
    after, before = (run_trial(subject, (*own, *theirs)) for subject in subjects)
    rows = [
        gates.roster_gate(after, before, own[0].name),
        *gates.label_gates(fit.draft, fit.was_met, fit.met),
        *([gates.held_out_gate(held_out)] if held_out else []),
        gates.thread_gate(fit.past.changes, fit.draft, held_out),
        *gates.settled_gates(fit.past.changes, fit.draft, held_out, live.effective.eligibility.private),
    ]
    packet = evaluation.judge(after, before, live.config, extra_gates=rows, command="rootway learn")
    # The two share an encoder that remembers, so their speeds here say nothing.
    packet = replace(packet, gates=tuple(row for row in packet.gates if row.name != "not_dominated"), frontier=())
    return Verdict(fit.draft, _with_generality(packet, held_out), fit.past)


def _fit(bench: Bench, draft: Draft) -> _Fit:
    """A corrected turn that the new lessons would undo gets more weight, once, before the gates have their say."""
    was_met, state = _met(bench, bench.active, draft), bench.build(draft.learned)
    met, lessons = _met(bench, state, draft), draft.learned.lessons
    heavier = tuple(replace(one, weight=MAX_WEIGHT) if one.decision in was_met - met else one for one in lessons)
    if heavier != lessons:
        draft = replace(draft, learned=replace(draft.learned, lessons=heavier))
        state = bench.build(draft.learned)
        met = _met(bench, state, draft)
    return _Fit(draft, state, bench.past_changes(state), was_met, met)


def _to_blame(fit: _Fit) -> list[Label]:
    """Changes of subject that their words do not suggest at all, to a mission that would now draw follow-ups away."""
    torn = gates.torn_from_threads(fit.past.changes, fit.draft)
    drawing = {shift.after.destination for shift in torn} if len(torn) >= gates.BY_CHANCE else set()
    unlikely = (label for label in switches(fit.draft) if chance_of(label.record, label.mission) < _UNLIKELY)
    return [label for label in unlikely if label.mission in drawing]


def _met(bench: Bench, state: LiveState, draft: Draft) -> set[str]:
    """The labelled turns that would go where they belong, each from where its thread stood."""
    routes = bench.routes(state, map(bench.plainly, draft.labels), singly=True)
    return {label.id for label in draft.labels if routes[label.id].destination == label.mission}


def _own_corpora(draft: Draft, live: LiveState) -> tuple[Corpus, ...]:
    """The roster's examples, less those that an operator has overruled; and the labels that stand alone."""
    follow_ups = {lesson.decision for lesson in draft.learned.lessons if lesson.follows}
    requests = [label for label in draft.labels if label.id not in follow_ups]
    overruled = {text_key(draft.requests[label.id]) for label in requests}
    examples = [_case(f"example {n}", *pair) for n, pair in enumerate(roster_examples(live.config), 1)]
    examples = [case for case in examples if text_key(case.text) not in overruled] or examples
    roster = Corpus("the roster's examples", tuple(examples[:: 1 + len(examples) // _ROSTER_CASES]))
    alone = tuple(_case(one.id, draft.requests[one.id], one.mission) for one in requests if stands_alone(one.record))
    return (roster, Corpus("corrections", alone, "operator")) if alone else (roster,)


def _with_configured(extra: Sequence[Corpus], loaded: LoadedConfig) -> list[Corpus]:
    """Each file once, and sealed if it is sealed anywhere."""
    settings, folder = loaded.config.learning, loaded.path.parent
    holdouts = [folder / settings.holdout] if settings.holdout else []
    named = [*load_corpora([folder / name for name in settings.cases], holdouts, loaded.config), *extra]
    ordered = sorted(named, key=lambda corpus: corpus.sealed)
    return list({corpus.path.resolve() if corpus.path else corpus.name: corpus for corpus in ordered}.values())


def _case(ref: str, text: str, mission: str | None) -> Case:
    return Case(ref=ref, text=text, mission=None if mission == GENERAL else mission)


def _with_generality(packet: Packet, held_out: HeldOut | None) -> Packet:
    """Where no file of unseen cases says whether the gain carries over, the held-out turns do."""
    if held_out is None or packet.comparison is None or any(corpus.partition in UNSEEN for corpus in packet.corpora):
        return packet
    change = held_out.change
    verdict = gate("gain_generalizes", change.low > 0, f"{change} on turns held out from the fit", hard=False)
    return replace(
        packet,
        gates=(*(row for row in packet.gates if row.name != verdict.name), verdict),
        comparison=replace(packet.comparison, generality="generalized" if change.low > 0 else "fitted"),
    )
