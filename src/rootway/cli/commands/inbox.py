"""`rootway inbox`: where a few labels would do the most good."""

from pathlib import Path

import click

from rootway.cli.options import config_option, json_option, open_router, state_option
from rootway.cli.output import say, say_json, say_table

_QUOTED = 70


@click.command("inbox")
@click.option("--limit", type=int, default=10, show_default=True, help="Of each kind.")
@config_option
@state_option
@json_option
def command(limit: int, config: Path, state: str | None, as_json: bool) -> None:
    """Show users' corrections to review, the turns most worth labelling, missing missions and proposed rules."""
    inbox = open_router(config, state).learning.inbox(limit)
    if as_json:
        say_json(inbox)
        return
    if inbox.reviews:
        say("Users' corrections. They steer nobody else until you repeat or overrule them.")
        rows = [(one.decision, one.was, one.mission, one.by, _brief(one.text)) for one in inbox.reviews]
        say_table(("decision", "was", "they say", "by", "turn"), rows)
        say("")
    if inbox.turns:
        say("The turns most worth labelling.")
        say_table(
            ("decision", "went to", "chance", "options", "turn"),
            [
                (t.decision, t.mission or t.disposition, t.chance, ", ".join(t.options), _brief(t.text))
                for t in inbox.turns
            ],
        )
        say("")
    if inbox.reviews or inbox.turns:
        say("Answer with: rootway correct DECISION MISSION\n")
    for cluster in inbox.clusters:
        say(f"A missing mission? {cluster.size:,} unmatched turns on one subject: {', '.join(cluster.keywords)}")
        say("".join(f"  - {_brief(example)}\n" for example in cluster.examples))
    if inbox.rules:
        say("Proposed rules. Judge one with: rootway learn --rule ID")
        say_table(
            ("id", "phrase", "mission", "corrections"),
            [(r.id, r.phrase, r.mission, len(r.decisions)) for r in inbox.rules],
        )
    if not (inbox.reviews or inbox.turns or inbox.clusters or inbox.rules):
        say("Nothing waits for you.")


def _brief(text: str | None) -> str:
    return "(text not kept)" if text is None else " ".join(text.split())[:_QUOTED]
