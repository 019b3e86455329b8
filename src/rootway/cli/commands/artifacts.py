"""`rootway artifacts`: what is active, how it came to be, and the newest candidates."""

from datetime import datetime
from pathlib import Path

import click
import msgspec

from rootway.cli.options import config_option, json_option, open_router, state_option
from rootway.cli.output import say, say_json, say_table


@click.command("artifacts")
@config_option
@state_option
@json_option
def command(config: Path, state: str | None, as_json: bool) -> None:
    """List the receipts of every activation and rollback, and the newest candidates."""
    learning = open_router(config, state).learning
    standing, candidates, harm = learning.standing(), learning.candidates(), learning.harm()
    if as_json:
        listed = [one.to_dict(whole=False) for one in candidates]
        say_json(msgspec.structs.asdict(standing) | {"harm": harm, "candidates": listed})
        return
    if active := standing.active:
        points = ", ".join(map(str, standing.rollback_points))
        say(f"Version {active.version} is active. Rollback points: {points} (the factory baseline).")
    else:
        say("The factory baseline is active.")
    if harm:
        say(f"Since then, {harm}. `rootway rollback` undoes it.")
    if standing.frozen:
        say("Adaptation is frozen until `rootway learn --resume --reason ...`.")
    if standing.automatic:
        say(f"These activate by themselves: {', '.join(standing.automatic)}.")
    if standing.history:
        say("")
        moves = [(m.version, m.action, m.proposal or "factory", _when(m.at), m.by, m.reason) for m in standing.history]
        say_table(("version", "action", "candidate", "at", "by", "reason"), moves)
    if candidates:
        say("")
        rows = [
            (one.id, one.status, _when(one.proposal.at), one.report.past.different, ", ".join(one.report.classes))
            for one in candidates
        ]
        say_table(("candidate", "status", "built", "turns changed", "artifacts"), rows)


def _when(at: float) -> str:
    return f"{datetime.fromtimestamp(at).astimezone():%Y-%m-%d %H:%M}"
