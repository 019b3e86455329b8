"""`rootway replay`: prove that the record reproduces, or try another config against it."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rootway.cli.options import config_option, filter_options, json_option, open_router, open_store, state_option
from rootway.cli.output import say, say_json, say_table
from rootway.cli.packets import workers_option

if TYPE_CHECKING:
    from rootway.router import Router
    from rootway.runtime.what_if import Comparison, Route

_SHOWN = 40


@click.command("replay")
@click.option("--against", type=click.Path(path_type=Path), help="Show what this config would have routed differently.")
@click.option("--from-text", is_flag=True, help="Read each kept turn again, instead of using its recorded evidence.")
@click.option("--live", is_flag=True, help="Ask a model again about the turns that one settled. Only approximate.")
@workers_option
@filter_options
@config_option
@state_option
@json_option
def command(
    against: Path | None,
    from_text: bool,
    live: bool,
    workers: int | None,
    config: Path,
    state: str | None,
    as_json: bool,
    **filters: Any,
) -> None:
    """Decide past turns again. Exits with 1 if one does not reproduce exactly. Dispatches nothing."""
    if live and against:
        raise click.UsageError("give --live or --against, not both")
    if state not in (None, ":memory:"):
        open_store(config, state)  # A mistyped state would otherwise be created, and pass with nothing in it.
    router = open_router(config, state)
    if against is not None:
        comparison = router.compare(against, workers=workers, **filters)
        if as_json:
            say_json(comparison)
        else:
            say_comparison(router, comparison)
        return
    result = router.requery(**filters) if live else router.replay(from_text=from_text, workers=workers, **filters)
    if as_json:
        say_json(result)
    else:
        how = "with a model asked again, which is approximate" if live else f"from their {result.level}"
        say(f"Decisions replayed {how}: {result.replayed:,}; different: {result.different:,}.")
        if result.skipped:
            silent = ", or that no model answered" if live else ""
            say(f"Skipped {result.skipped:,}, whose text is gone or was read by other scorers{silent}.")
        for id in result.differing:
            say(f"  {id}")
    click.get_current_context().exit(1 if result.different and not live else 0)


def say_comparison(router: "Router", comparison: "Comparison") -> None:
    say(f"Past turns that would be routed differently: {comparison.different:,} of {comparison.replayed:,}.")
    say(f"Corrected turns: {comparison.fixed:,} would be fixed, and {comparison.broken:,} broken.")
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
