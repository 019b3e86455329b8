"""`rootway replay`: prove that the record reproduces, or try another config against it."""

from pathlib import Path
from typing import Any

import click

from rootway.cli.comparisons import say_comparison
from rootway.cli.options import (
    PATH,
    config_option,
    filter_options,
    json_option,
    open_router,
    open_store,
    state_option,
    workers_option,
)
from rootway.cli.output import say, say_json


@click.command("replay")
@click.option("--against", type=PATH, help="Show what this config would have routed differently.")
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
