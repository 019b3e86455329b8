"""`rootway replay`: prove that the record reproduces, or try another config against it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rootway.cli.options import config_option, filter_options, json_option, open_router, open_store, state_option
from rootway.cli.output import say, say_json, say_table

if TYPE_CHECKING:
    from rootway.router import Router
    from rootway.runtime.what_if import Comparison, Route

_SHOWN = 40

workers_option = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: by the size of the job, and the cores]"
)


@click.command("replay")
@click.option("--against", type=click.Path(path_type=Path), help="Show what this config would have routed differently.")
@click.option("--from-text", is_flag=True, help="Read each kept turn again, instead of using its recorded evidence.")
@workers_option
@filter_options
@config_option
@state_option
@json_option
def command(
    against: Path | None, from_text: bool, config: Path, state: str | None, as_json: bool, **filters: Any
) -> None:
    """Decide past turns again. Exits with 1 if one does not reproduce exactly. Dispatches and records nothing."""
    if state not in (None, ":memory:"):
        open_store(config, state)  # A mistyped state would otherwise be created, and pass with nothing in it.
    router = open_router(config, state)
    if against is not None:
        comparison = router.compare(against, **filters)
        if as_json:
            say_json(comparison)
        else:
            say_comparison(router, comparison)
        return
    result = router.replay(from_text=from_text, **filters)
    if as_json:
        say_json(result)
    else:
        say(f"Replayed {result.replayed:,} decisions from their {result.level}: {result.different:,} different.")
        if result.skipped:
            say(f"Skipped {result.skipped:,}, whose text is gone or was read by other scorers.")
        for id in result.differing:
            say(f"  {id}")
    click.get_current_context().exit(1 if result.different else 0)


def say_comparison(router: "Router", comparison: "Comparison") -> None:
    say(f"Of {comparison.replayed:,} past turns, {comparison.different:,} would be routed differently.")
    say(f"That would fix {comparison.fixed:,} corrected turns and break {comparison.broken:,}.")
    if comparison.skipped:
        say(f"{comparison.skipped:,} more could not be tried, because their text is no longer kept.")
    shown = sorted(comparison.changes, key=lambda shift: shift.label or "unlabelled")[:_SHOWN]
    rows = [
        (
            s.decision,
            _words(s.before),
            _words(s.after),
            s.label or "",
            " ".join((router.runtime.texts.request_of(s.decision) or "")[:60].split()),
        )
        for s in shown
    ]
    if rows:
        say_table(("decision", "was", "would be", "correction", "turn"), rows)
    if comparison.different > len(rows):
        say("--json lists them all.")


def _words(route: "Route") -> str:
    notes = [note for note in (route.disposition, route.data) if note not in ("routed", "any")]
    return ", ".join(filter(None, (route.mission, *notes)))
