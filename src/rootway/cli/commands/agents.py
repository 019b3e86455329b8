"""`rootway agents`: who has earned what, and the operator's word on it."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from rootway.cli.options import config_option, json_option, open_known_router, open_router, state_option
from rootway.cli.output import say_either, say_json, say_table

if TYPE_CHECKING:
    from rootway.runtime.colony import Colony
    from rootway.runtime.colony.reports import AgentReport

_CHANGES = ("quarantine", "suspend", "release", "violation")
_HEAD = ("agent", "standing", "trust", "in flight", "capability", "weight", "done", "failed", "band")


@click.command()
@click.argument(
    "action", type=click.Choice(("list", *_CHANGES, "events", "rebuild")), default="list", metavar="[ACTION]"
)
@click.argument("name", required=False)
@click.option("--reason", default="", help="Recorded with a quarantine, suspension or release.")
@click.option("--kind", "kinds", multiple=True, help="Only events of this kind.")
@click.option("--limit", default=50, show_default=True, help="The most events to show.")
@config_option
@state_option
@json_option
def command(
    action: str,
    name: str | None,
    reason: str,
    kinds: tuple[str, ...],
    limit: int,
    config: Path,
    state: str | None,
    as_json: bool,
) -> None:
    """Show the agents' weights and trust, or take one out of work.

    \b
    list [NAME]      standing, trust, load and weights (the default)
    quarantine NAME  no more work for it, on every router, from the next turn
    suspend NAME     the same, for an agent that has done nothing wrong
    release NAME     lift either, and forgive its violations
    violation NAME   record one; the third quarantines
    events [NAME]    interventions, violations, signals and faded markers
    rebuild          fold weights, trust and markers afresh from the ledger
    """
    if action in _CHANGES and name is None:
        raise click.UsageError(f"say which agent: rootway agents {action} NAME")
    colony = (open_known_router if action in _CHANGES else open_router)(config, state).colony
    if action == "events":
        _show_events(colony, kinds, name, limit, as_json)
    elif action == "rebuild":
        _rebuild(colony, as_json)
    else:
        if name is not None and action == "violation":
            colony.report_violation(name)
        elif action in _CHANGES:
            getattr(colony, action)(name, reason)
        _show_agents(colony.agents() if name is None else [colony.agent(name)], as_json)


def _show_agents(agents: list["AgentReport"], as_json: bool) -> None:
    if as_json:
        say_json({"agents": agents})
    else:
        say_table(_HEAD, (row for agent in agents for row in _rows(agent)), empty="The roster has no agents.")


def _rows(agent: "AgentReport") -> Iterator[tuple[object, ...]]:
    standing = agent.standing + (f" (violations: {agent.violations})" if agent.violations else "")
    load = f"{agent.in_flight}/{agent.capacity}" if agent.capacity else agent.in_flight
    about: tuple[object, ...] = agent.name, standing, f"{agent.trust:.2f} {agent.trust_tier}", load
    for skill in agent.skills:
        band = skill.band + (", Sentinel alert" if skill.sentinel_alert else "")
        yield *about, skill.capability, skill.weight, skill.successes, skill.failures, band
        about = ("",) * len(about)
    if not agent.skills:
        yield *about, None, None, None, None, None


def _show_events(colony: "Colony", kinds: tuple[str, ...], name: str | None, limit: int, as_json: bool) -> None:
    events = colony.events(kinds, name, limit)
    if as_json:
        say_json({"events": events})
    else:
        say_table(
            ("time", "event", "by", "agent", "region", "marker", "value", "detail"),
            (
                (f"{datetime.fromtimestamp(e.at):%F %T}", e.kind, e.by, e.agent, e.region, e.type, e.value, e.detail)
                for e in events
            ),
            empty="No events yet.",
        )


def _rebuild(colony: "Colony", as_json: bool) -> None:
    facts, same = colony.rebuild()
    outcome = "Nothing changed." if same else "The saved state differed, and was replaced."
    say_either(as_json, {"facts": facts, "same": same}, f"Folded {facts:,} facts. {outcome}")
