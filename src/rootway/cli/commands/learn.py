"""`rootway learn`: turn corrections into a candidate, judge it, and activate it."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from rootway.cli.comparisons import say_comparison
from rootway.cli.options import PATH, config_option, follow_up, json_option, open_router, state_option
from rootway.cli.output import say, say_either, say_table
from rootway.cli.packets import GATE_FAILED, holdout_option, html_option, write_page
from rootway.contracts.learning import CLASSES, ArtifactClass

if TYPE_CHECKING:
    from rootway.learning.candidates import Candidate
    from rootway.router import Router


@click.command("learn")
@click.option("--activate", is_flag=True, help="Make the candidate live if its gates pass, in running servers too.")
@click.option("--cases", multiple=True, type=PATH, help="Further labelled cases to judge it on.")
@holdout_option
@click.option("--only", multiple=True, type=click.Choice(CLASSES), help="Learn just this class of artifact.")
@click.option("--rule", metavar="ID", help="Judge one proposed rule, and nothing else.")
@click.option("--candidate", "stored", metavar="ID", help="Take a candidate that was built before.")
@click.option("--reason", default="", help="Kept in the receipt.")
@click.option("--resume", is_flag=True, help="End a freeze. Needs --reason.")
@html_option
@config_option
@state_option
@json_option
def command(
    activate: bool,
    cases: tuple[Path, ...],
    holdout: tuple[Path, ...],
    only: tuple[ArtifactClass, ...],
    rule: str | None,
    stored: str | None,
    reason: str,
    resume: bool,
    html: Path | None,
    config: Path,
    state: str | None,
    as_json: bool,
) -> None:
    """Build artifacts from operators' corrections, test them, and show which past turns would change.

    Nothing changes without --activate. Exits with 3 when a hard gate refuses the candidate.
    """
    from rootway.evaluation.case_files import load_corpora
    from rootway.learning.errors import EmptyLedgerError, NothingToLearnError

    if sum(map(bool, (only, rule, stored, resume))) > 1 or (stored and (cases or holdout)):
        raise click.UsageError(
            "give one of --only, --rule, --candidate and --resume; a stored candidate takes no cases"
        )
    router = open_router(config, state)
    learning = router.learning
    if resume:
        say_either(as_json, learning.resume(reason), "Adaptation goes on.")
        return
    try:
        if stored:
            candidate = learning.candidate(stored)
        else:
            corpora = load_corpora(cases, holdout, router.runtime.live.config)
            candidate = learning.learn(cases=corpora, classes=only or None, rule=rule)
    except EmptyLedgerError:
        raise
    except NothingToLearnError as nothing:
        answer = {"id": None, "status": "nothing_to_learn", "activated": False, "detail": str(nothing)}
        say_either(as_json, answer, f"{str(nothing).capitalize()}.")
        return
    if html:
        write_page(html, candidate.packet)
    if not as_json:
        _say_candidate(router, candidate)
    if activate and candidate.status not in ("refused", "active"):
        learning.activate(candidate.id, reason=reason)
        candidate = learning.candidate(candidate.id)
    say_either(as_json, candidate.to_dict(), f"\n{_outcome(candidate)}")
    click.get_current_context().exit(GATE_FAILED if candidate.status == "refused" else 0)


def _say_candidate(router: "Router", candidate: "Candidate") -> None:
    from rootway.evaluation.report.tables import headline

    report, learned = candidate.report, candidate.learned
    evidence = report.evidence
    changes: dict[ArtifactClass, str] = {
        "classifier": f"examples: {evidence.strong:,} from operators' labels ({report.new_labels:,} new), "
        f"{evidence.weak:,} weak",
        "rules": f"{len(learned.rules):,} in force",
        "thresholds": ", ".join(f"{row} {bar:g}" for row, bar in learned.thresholds.items()) or "the factory's",
        "calibration": f"no-match share {learned.no_match_share or 'as usual'}",
        "confusions": f"pairs that get a second look: {len(learned.confusions) // 2:,}",
        "priors": f"missions with one for ties: {len(learned.priors):,}",
    }
    say(f"Candidate {candidate.id}\n")
    say_table(("artifact", "would be"), [(name, changes[name]) for name in report.classes])
    notes = {
        "Users' corrections that wait for review in `rootway inbox`": evidence.unreviewed,
        "Corrected follow-ups, which teach nothing": report.follow_ups,
        "Corrected turns whose text is no longer kept": report.text_gone,
        "Proposed rules in `rootway inbox`": len(report.proposed_rules),
    }
    say("".join(f"{what}: {count:,}\n" for what, count in notes.items() if count))
    say_comparison(router, report.past)
    say("")
    say(f"{headline(candidate.packet).rstrip('.')}. --json and --html show every gate.")
    for gate in candidate.packet.gates:
        if gate.status != "passed" or gate.name == "held_out_not_worse":
            say(f"  {'FAILED' if gate.blocks else 'note'}: {gate.name}: {gate.detail}")


def _outcome(candidate: "Candidate") -> str:
    version = candidate.activation.version if candidate.activation else None
    return {
        "active": f"Activated as version {version}. `rootway rollback` undoes it.",
        "ready": f"To make it live: {follow_up('learn', '--candidate', candidate.id, '--activate')}",
        "refused": f"Refused by {', '.join(gate.name for gate in candidate.packet.blocking)}. Nothing has changed.",
        "stale": "The active artifacts have changed since it was judged.",
        "retired": f"It was active as version {version}.",
    }[candidate.status]
