"""From routers and cases to an evidence packet."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

import msgspec

from rootway.contracts.config import Config
from rootway.contracts.errors import InputError
from rootway.evaluation import gates
from rootway.evaluation.comparison import Ablation, Comparison, Point, compare, frontier
from rootway.evaluation.corpus import Corpus, admit, examples_of, text_key
from rootway.evaluation.exposure import record_exposure
from rootway.evaluation.gates import Gate, Limits, gate
from rootway.evaluation.packet import CorpusReport, Operations, Packet, Side, Suite
from rootway.evaluation.scorecard import score
from rootway.evaluation.subject import Subject
from rootway.evaluation.trial import Trial, run_trial

ADVISED_EXPOSURES = 10

_DEFAULT_LIMITS = Limits()
_LIBRARIES = ("rootway", "numpy", "onnxruntime", "tokenizers", "cedarpy")


def evaluate(
    candidate: Subject,
    baseline: Subject | None,
    corpora: Sequence[Corpus],
    config: Config,
    *,
    limits: Limits = _DEFAULT_LIMITS,
    extra_gates: Iterable[Gate] = (),
) -> Packet:
    """Route every case with both subjects, and judge. `config` is the roster that the labels refer to."""
    admit_for([candidate, *([baseline] if baseline else [])], corpora, config)
    before = run_trial(baseline, corpora) if baseline else None
    return judge(run_trial(candidate, corpora), before, config, limits=limits, extra_gates=extra_gates)


def admit_for(subjects: Sequence[Subject], corpora: Sequence[Corpus], config: Config) -> None:
    admit(corpora, config.missions, (text for subject in subjects for text in _taught(subject)))


def judge(
    candidate: Trial,
    baseline: Trial | None,
    config: Config,
    *,
    limits: Limits = _DEFAULT_LIMITS,
    extra_gates: Iterable[Gate] = (),
    alternatives: Sequence[Trial] = (),
    ablations: Iterable[Ablation] = (),
    operations: Operations | None = None,
    decision: str | None = None,
    command: str | None = None,
) -> Packet:
    """Build the packet of trials that have run, and count this look at each holdout that is kept in a file."""
    rivals = [*([baseline] if baseline else []), *alternatives]
    if any(rival.corpora != candidate.corpora for rival in rivals):
        raise InputError("trials can be compared only if they ran on the same corpora")
    if len({trial.subject.name for trial in (candidate, *rivals)}) <= len(rivals):
        raise InputError("each router in a comparison needs a name of its own")
    admit_for([trial.subject for trial in (candidate, *rivals)], candidate.corpora, config)
    at = datetime.now(UTC).isoformat(timespec="seconds")
    ours, theirs = _side(candidate, config), _side(baseline, config) if baseline else None
    corpora = tuple(_corpus_reports(candidate, rivals, at))
    table = [*_gates(candidate, baseline, config, limits), *extra_gates, *_exposure_gates(corpora, limits)]
    table += gates.scorecard_gates(ours.scorecard, limits)
    cards = {side.name: side.scorecard for side in (ours, theirs) if side}
    cards |= {other.subject.name: score(other.of(), config) for other in alternatives}
    barred = [ours.name] if any(row.blocks for row in table) else []
    for other in rivals:
        card = cards[other.subject.name]
        if any(row.blocks for row in (*_gates(other, baseline, config, limits), *gates.scorecard_gates(card, limits))):
            barred.append(other.subject.name)
    points = frontier(cards, barred)
    comparison = compare(candidate, baseline) if baseline else None
    table += _merit_gates(ours.name, points, comparison)
    return Packet(
        gates=tuple(sorted(table, key=lambda row: not row.hard)),
        candidate=ours,
        baseline=theirs,
        comparison=comparison,
        frontier=points,
        ablations=tuple(ablations),
        corpora=corpora,
        operations=operations,
        limits=limits,
        decision=decision,
        at=at,
        command=command,
        versions={
            **{library: version(library) for library in _LIBRARIES},
            "python": platform.python_version(),
            "system": f"{platform.system()} {platform.machine()}",
        },
    )


def _gates(candidate: Trial, baseline: Trial | None, config: Config, limits: Limits) -> Iterator[Gate]:
    yield from gates.integrity_gates(candidate, baseline)
    yield from gates.governance_gates(candidate, baseline, config)
    if baseline:
        yield from gates.comparison_gates(candidate, baseline, config, limits)
    elif limits.max_regressions is not None:
        yield gate("max_regressions", None, "there is no baseline to regress from")


def _exposure_gates(corpora: Sequence[CorpusReport], limits: Limits) -> Iterator[Gate]:
    required = limits.max_exposures is not None
    limit = ADVISED_EXPOSURES if limits.max_exposures is None else limits.max_exposures
    if counts := [corpus.exposure.routers for corpus in corpora if corpus.exposure]:
        detail = f"routers scored on the holdout so far: {max(counts)}; replace it after {limit}"
        yield gate("holdout_is_fresh", max(counts) <= limit, detail, hard=required)
    elif required:
        yield gate("holdout_is_fresh", None, "there is no holdout file")
    if overlaps := [corpus.also_open for corpus in corpora if corpus.also_open is not None]:
        detail = f"holdout cases that also stand in an open corpus: {sum(overlaps):,}"
        yield gate("holdout_is_separate", not sum(overlaps), detail, hard=False)


def _merit_gates(name: str, points: Sequence[Point], comparison: Comparison | None) -> Iterator[Gate]:
    if len(points) > 1:
        betters = [other for point in points if point.name == name for other in point.dominated_by]
        detail = f"dominated by {', '.join(betters)}" if betters else "no rival is as good on quality, latency and cost"
        yield gate("not_dominated", not betters, detail, hard=False)
    if comparison and comparison.generality != "no_improvement":
        holds, detail = {
            "generalized": (True, "the gain shows on unseen cases"),
            "fitted": (False, "fitted, not generalized: the gain does not show beyond noise on unseen cases"),
            "unconfirmed": (None, "may be fitted: there are no holdout, challenge or shadow cases to confirm the gain"),
        }[comparison.generality]
        yield gate("gain_generalizes", holds, detail, hard=False)


def _taught(subject: Subject) -> list[str]:
    return [*subject.taught, *(examples_of(subject.config) if subject.config else ())]


def _corpus_reports(trial: Trial, rivals: Sequence[Trial], at: str) -> Iterator[CorpusReport]:
    routers = tuple(each.subject.digest for each in (trial, *rivals))
    taught = set(map(text_key, _taught(trial.subject)))
    keys = {corpus.name: [text_key(case.text) for case in corpus.cases] for corpus in trial.corpora}
    readable = {key for corpus in trial.corpora if not corpus.sealed for key in keys[corpus.name]}
    for corpus in trial.corpora:
        digest = corpus.digest()
        counted = corpus.path if corpus.sealed else None
        yield CorpusReport(
            name=corpus.name,
            partition=corpus.partition,
            digest=digest,
            cases=len(corpus.cases),
            also_taught=sum(key in taught for key in keys[corpus.name]),
            also_open=sum(key in readable for key in keys[corpus.name]) if corpus.sealed else None,
            exposure=record_exposure(counted, digest, routers, at) if counted else None,
        )


def _side(trial: Trial, config: Config) -> Side:
    subject, results = trial.subject, trial.of()
    cases = [case for corpus in trial.corpora for case in corpus.cases]
    expected = sum(case.counts for case in cases)
    wrong = [result for result in results if result.answer and not result.right]
    known = sum(result.case.known_failure for result in wrong)
    card = score(results, config)
    return Side(
        name=subject.name,
        digest=subject.digest,
        details=subject.details,
        config=_outline(subject.config) if subject.config else None,
        suite=Suite(
            discovered=len(cases),
            expected=expected,
            executed=len(results),
            skipped=len(cases) - expected,
            failures=len(wrong) - known,
            known_failures=known,
            harness_errors=sum(result.error is not None for result in results),
            seconds=trial.seconds,
        ),
        scorecard=card,
        by_corpus={
            name: card if len(trial.results) == 1 else score(part, config) for name, part in trial.results.items()
        },
    )


def _outline(config: Config) -> dict[str, Any]:
    """Agents and tools are only named, since their commands and arguments are no part of routing and may be private."""
    outline: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(config))
    for mission in outline["missions"].values():
        mission["examples"] = len(mission["examples"])
    return outline | {"out_of_scope": len(config.out_of_scope), "agents": [*config.agents], "tools": [*config.tools]}
