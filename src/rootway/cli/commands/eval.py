"""`rootway eval`"""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from rootway.cli.options import PATH, config_option, json_option, open_store, state_option, workers_option
from rootway.cli.output import printable, say, say_json
from rootway.cli.packets import GATE_FAILED, check_writable, holdout_option, html_option, write_page, write_report
from rootway.contracts.errors import InputError, NotFoundError

if TYPE_CHECKING:
    from rootway.config import LoadedConfig
    from rootway.contracts.config import Config
    from rootway.evaluation import Corpus, Packet, Subject, Trial
    from rootway.evaluation.rosters import Setup
    from rootway.store.store import Store

_SHARE = click.FloatRange(0, 1)


@click.command()
@click.argument("cases", nargs=-1, type=PATH)
@config_option
@state_option
@json_option
@holdout_option
@click.option(
    "--baseline",
    metavar="FILE|active|factory",
    help="Compare with another roster, the one in service, or this one without what it has learnt.",
)
@click.option("--alternative", multiple=True, type=PATH, help="A further roster to place on the frontier.")
@click.option("--ablate", is_flag=True, help="Measure what each component adds. Runs the cases a dozen times.")
@click.option("--packet", "packet_path", type=PATH, help="Write the evidence packet as JSON.")
@html_option
@click.option("--decision", help="Record in the packet why you choose this candidate.")
@click.option("--min-accuracy", type=_SHARE, help="Require this final accuracy, such as 0.9.")
@click.option("--max-drop", type=_SHARE, help="How far accuracy may fall below the baseline's.  [default: 0.01]")
@click.option("--max-regressions", type=click.IntRange(0), help="How many cases may go from right to wrong.")
@click.option("--max-p95-ms", type=click.FloatRange(0), help="Require this latency.")
@click.option("--max-cost", type=click.FloatRange(0), help="The most that routing all the cases may cost.")
@click.option("--max-exposures", type=click.IntRange(1), help="How many routers a holdout may have judged.")
@click.option("--encoding", help="Of case files that are not Unicode, such as cp1252.")
@workers_option
def command(
    cases: tuple[Path, ...],
    config: Path,
    state: str | None,
    as_json: bool,
    holdout: tuple[Path, ...],
    baseline: str | None,
    alternative: tuple[Path, ...],
    ablate: bool,
    packet_path: Path | None,
    html: Path | None,
    decision: str | None,
    encoding: str | None,
    workers: int | None,
    **limits: Any,
) -> None:
    """Score the roster on labelled CASES: JSON Lines or CSV files, or folders of them.

    Nothing is dispatched, and the ledger and threads are not written to. Exits with 0 when every hard gate
    passes, 3 when one does not, and 1 when the input cannot be used.
    """
    from rootway import evaluation
    from rootway.config import load_config
    from rootway.evaluation import ablating, in_service
    from rootway.evaluation.rosters import roster_subject

    loaded = load_config(config)
    store = _existing_store(config, state)
    setup = _as_it_would_run(loaded, store)
    roster = loaded.config
    corpora = _load_corpora(cases, holdout, roster, encoding)
    _check_outputs(
        [packet_path, html],
        [config, Path(baseline) if baseline else None, *alternative, *(corpus.path for corpus in corpora)],
    )
    candidate = roster_subject("candidate", setup)
    rivals = [roster_subject("baseline", _baseline(baseline, loaded, store))] if baseline else []
    rivals += [roster_subject(str(path), _as_it_would_run(load_config(path), store)) for path in alternative]
    evaluation.admit_for([candidate, *rivals], corpora, roster)
    if roster.encoder.model and (encoder := candidate.details["encoder"]).startswith("none"):
        say(f"warning: encoder: {encoder}", err=True)

    def run(subject: "Subject", chosen: "Sequence[Corpus]") -> "Trial":
        return _run(subject, chosen, workers)

    trial, *others = (run(subject, corpora) for subject in (candidate, *rivals))
    ablations = list(ablating.ablate(setup, trial, run)) if ablate else []
    packet = evaluation.judge(
        trial,
        others.pop(0) if baseline else None,
        roster,
        limits=evaluation.Limits(**{name: value for name, value in limits.items() if value is not None}),
        alternatives=others,
        ablations=ablations,
        operations=in_service.operations(store) if store else None,
        decision=decision,
        command=_command_line(),
    )
    _publish(packet, corpora, as_json, packet_path, html)
    if packet.blocking:
        raise SystemExit(GATE_FAILED)


def _existing_store(config: Path, state: str | None) -> "Store | None":
    """A roster that has never run has no state, and eval makes none."""
    try:
        return open_store(config, state)
    except NotFoundError:
        if state not in (None, ":memory:"):
            say(f"note: nothing has been recorded in {state}, so the roster is scored as it is written", err=True)
        return None


def _as_it_would_run(loaded: "LoadedConfig", store: "Store | None") -> "Setup":
    from rootway.evaluation.rosters import Setup
    from rootway.learning.active import active_artifacts

    return Setup(loaded, active_artifacts(store, loaded.config)) if store else Setup(loaded)


def _baseline(name: str, candidate: "LoadedConfig", store: "Store | None") -> "Setup":
    from rootway.config import load_config
    from rootway.evaluation.in_service import active_roster

    if name == "factory":
        return _as_it_would_run(candidate, None)
    if name != "active":
        return _as_it_would_run(load_config(Path(name)), store)
    if store is None:
        raise NotFoundError("there is no state, and so no active roster to compare with; --state names one")
    return _as_it_would_run(active_roster(store, candidate), store)


def _load_corpora(
    cases: Sequence[Path], holdouts: Sequence[Path], config: "Config", encoding: str | None
) -> "list[Corpus]":
    from rootway.evaluation.case_files import load_corpora
    from rootway.evaluation.corpus import admit

    if not cases and not holdouts:
        raise click.UsageError("name a file of cases")
    try:
        "text".encode(encoding or "utf-8")
    except LookupError:
        raise click.BadParameter("no such encoding; try cp1252", param_hint="--encoding") from None
    corpora = load_corpora(cases, holdouts, config, encoding)
    admit(corpora, config.missions, ())
    return corpora


def _check_outputs(outputs: Sequence[Path | None], inputs: Sequence[Path | None]) -> None:
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        if path.resolve() in taken:
            raise InputError(f"{path} is already used by this run and would be overwritten; name another file")
        check_writable(path)
        taken.add(path.resolve())


def _run(subject: "Subject", corpora: "Sequence[Corpus]", workers: int | None) -> "Trial":
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    from rootway.evaluation import run_trial

    total = sum(len(corpus.cases) for corpus in corpora)
    with Progress(console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(escape(printable(subject.name)), total=total)
        return run_trial(subject, corpora, workers=workers, progress=lambda done: bar.advance(task, done))


def _command_line() -> str:
    """The command as given, less the state, whose URL may hold a password."""
    context = click.get_current_context()
    words = ["rootway", "eval"]
    for parameter in context.command.params:
        given = context.params.get(parameter.name or "")
        if given is None or given is False or parameter.name == "state":
            continue
        flag = parameter.opts[:1] if isinstance(parameter, click.Option) else []
        for value in given if isinstance(given, tuple) else [given]:
            words += flag if value is True else [*flag, str(value)]
    return shlex.join(words)


def _publish(
    packet: "Packet", corpora: "Sequence[Corpus]", as_json: bool, packet_path: Path | None, html: Path | None
) -> None:
    from rootway.evaluation.report import render_text

    texts = {case.ref: case.text for corpus in corpora if not corpus.sealed for case in corpus.cases}
    if as_json:
        say_json(packet)
    else:
        say(render_text(packet, texts))
    if packet_path:
        write_report(packet_path, msgspec.json.format(msgspec.json.encode(packet)) + b"\n")
    if html:
        write_page(html, packet, texts)
