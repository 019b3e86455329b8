"""`rootway check`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec import Struct

from rootway.cli.options import config_option, json_option, state_option
from rootway.cli.output import say, say_json
from rootway.contracts.errors import ConfigError

if TYPE_CHECKING:
    from rootway.contracts.work import Probe
    from rootway.evaluation.confusable import Confusable
    from rootway.router import Router

_NOT_ENGLISH = (
    "the examples are not in English, but the encoder reads nothing else, so it will miss other ways of asking. "
    "Name a multilingual one in encoder.model, such as an ONNX export of paraphrase-multilingual-MiniLM-L12-v2."
)
_ENOUGH = 5
_MOST_NAMED = 10


class Findings(Struct):
    errors: list[str] = []
    warnings: list[str] = []
    missions: int = 0
    examples: int = 0
    confusable: "list[Confusable]" = []
    thin: list[str] = []
    live: "list[Probe]" = []


@click.command()
@config_option
@state_option
@json_option
@click.option("--live", is_flag=True, help="Also try each model, agent and tool. Each model gets one tiny request.")
@click.option("--strict", is_flag=True, help="Fail on warnings and on confusable missions too.")
@click.option("--schema", is_flag=True, help="Print the JSON Schema of rootway.yaml, for an editor, and stop.")
def command(config: Path, state: str | None, as_json: bool, live: bool, strict: bool, schema: bool) -> None:
    """Find mistakes in the roster, and missions that are easily confused.

    Exits with 1 on an error. The state is neither read nor changed.
    """
    if schema:
        from rootway.cli.schema import schema_text

        click.echo(schema_text(), nl=False)
        return
    try:
        findings = _examine(config, live)
    except ConfigError as error:
        findings = Findings(errors=str(error).splitlines())
    if as_json:
        say_json(findings)
    else:
        _print(findings, config)
    unready = any(not probe.ok for probe in findings.live)
    if findings.errors or unready or (strict and (findings.warnings or findings.confusable)):
        raise SystemExit(1)


def _examine(path: Path, live: bool) -> Findings:
    from rootway.config import load_config

    loaded = load_config(path)

    from rootway.contracts.reasoning import Encoders
    from rootway.evaluation.confusable import confusable_missions
    from rootway.evaluation.unanswerable import unanswerable
    from rootway.router import Router
    from rootway.routing.classifier.examples import is_foreign

    config = loaded.config
    with Router(loaded, ":memory:", background=False) as router:
        problem = router.runtime.live.encoder_problem if config.encoder.model else None
        degraded = [f"{loaded.where('encoder')}: routing runs as no-routing-reasoning. {problem}"] if problem else []
        if config.encoder.model == Encoders().model and is_foreign(config):
            degraded.append(f"{loaded.where('encoder')}: {_NOT_ENGLISH}")
        return Findings(
            warnings=[*loaded.warnings, *degraded, *unanswerable(loaded)],
            missions=len(config.missions),
            examples=sum(len(mission.examples) for mission in config.missions.values()),
            thin=[name for name, m in config.missions.items() if len(m.examples) < _ENOUGH and not m.directed_only],
            confusable=confusable_missions(loaded),
            live=_probe(router) if live else [],
        )


def _probe(router: "Router") -> "list[Probe]":
    from rootway.runtime.running.probing import probe_all

    legacy = [router.migration.probe()] if router.runtime.live.config.legacy else []
    return [*router.delivery.loop.wait(probe_all(router.delivery)), *legacy]


def _print(findings: Findings, path: Path) -> None:
    from rootway.config.problems import quoted

    for error in findings.errors:
        say(f"error: {error}", err=True)
    for warning in findings.warnings:
        say(f"warning: {warning}")
    for pair in findings.confusable:
        say(f"confusable: {' and '.join(pair.missions)} ({pair.lost} of their {pair.of} examples lean the other way)")
        for blamed in pair.examples:
            leaning = f"is in {blamed.mission} but reads like {blamed.resembles}"
            say(f"  {path}:{blamed.line}: {quoted(blamed.example)} {leaning}")
    if findings.confusable:
        say("Move an example that is misplaced, add more like one that is right, or merge the two missions.")
    if thin := findings.thin:
        names = ", ".join(thin[:_MOST_NAMED]) + (f" and {len(thin) - _MOST_NAMED} more" if thin[_MOST_NAMED:] else "")
        say(f"few examples: {names}. With fewer than {_ENOUGH}, a mission misses other ways of asking.")
    for probe in findings.live:
        say(f"{'ok' if probe.ok else 'FAILED'}: {probe.name}: {probe.detail}")
    if not findings.errors:
        failed = sum(not probe.ok for probe in findings.live)
        but = f", but {failed} of {len(findings.live)} live checks failed" if failed else ""
        say(f"{path} is valid{but}. Missions: {findings.missions}; examples: {findings.examples}.")
