"""`rootway memory`: what is derived from history, and leaving a bad stretch out of it."""

from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_known_router, state_option
from rootway.cli.output import say, say_json, say_table
from rootway.cli.times import MOMENT
from rootway.contracts.rendering import timestamp


@click.command("memory")
@click.option(
    "--quarantine", nargs=2, type=MOMENT, metavar="SINCE UNTIL", help="Rebuild without this range of history."
)
@click.option("--lift", type=click.IntRange(1), metavar="N", help="Take back the Nth quarantine of the list.")
@click.option("--reason", default="", help="Kept with the quarantine.")
@config_option
@state_option
@json_option
def command(
    quarantine: tuple[float, float] | None,
    lift: int | None,
    reason: str,
    config: Path,
    state: str | None,
    as_json: bool,
) -> None:
    """Show the confusion pairs and affinities that history gives, with the strength of their labels."""
    router = open_known_router(config, state)
    notices = router.runtime.notices
    if lift is not None:
        if lift > len(notices.quarantines):
            raise click.BadParameter(f"there are {len(notices.quarantines)} quarantines", param_hint="--lift")
        router.quarantine(*list(notices.quarantines)[lift - 1], lift=True)
    if quarantine:
        router.quarantine(*quarantine, reason=reason)
    history = notices.rebuild()
    confusions, affinities = history.confusions(), history.affinities()
    if as_json:
        pairs = [
            {"routed_to": was, "belonged_to": right, "labels": labels} for (was, right), labels in confusions.items()
        ]
        say_json({"confusions": pairs, "affinities": affinities, "quarantines": list(notices.quarantines.values())})
        return
    if affinities:
        say("Turns by mission: corrected by an operator (strong) or a user (unreviewed), or let stand (weak).")
    say_table(
        ("mission", "strong", "unreviewed", "weak"),
        [(mission, labels.strong, labels.unreviewed, labels.weak) for mission, labels in affinities.items()],
        empty="Nothing has been derived from history yet.",
    )
    if confusions:
        say("\nMissions that were confused.")
        rows = [(*pair, labels.strong, labels.unreviewed) for pair, labels in confusions.items()]
        say_table(("routed to", "belonged to", "strong", "unreviewed"), rows)
    for number, held in enumerate(notices.quarantines.values(), 1):
        say(f"Quarantine {number}: {timestamp(held.since)} to {timestamp(held.until)} {held.reason}".rstrip())
