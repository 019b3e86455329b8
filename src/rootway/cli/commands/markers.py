"""`rootway markers`: read, place and remove markers, and save or restore them all."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from rootway.cli.options import config_option, json_option, open_known_router, open_router, state_option
from rootway.cli.output import say_json, say_table
from rootway.contracts.errors import InputError
from rootway.contracts.markers import WORKSPACE, MarkerView

if TYPE_CHECKING:
    from rootway.runtime.colony import Colony

_MAX_SNAPSHOT_BYTES = 256 << 20
_HEAD = ("region", "type", "intensity", "steering", "half-life", "from", "tags", "payload")
_USAGE = {
    "list": ("[REGION]", (0, 1)),
    "place": ("TYPE REGION", (2,)),
    "remove": ("TYPE REGION", (2,)),
    "regions": ("", (0,)),
    "snapshot": ("> FILE", (0,)),
    "restore": ("FILE", (1,)),
}


@click.command()
@click.argument("action", type=click.Choice(_USAGE), default="list", metavar="[ACTION]")
@click.argument("arguments", nargs=-1)
@click.option("--type", "kind", default="*", help="List only this type, or a family such as 'danger.*'.")
@click.option("--tag", "tags", multiple=True, help="A tag to place, or to list by.")
@click.option("--limit", default=200, show_default=True, help="The most markers to list.")
@click.option("--intensity", type=float, help="From 0.05 to 1.  [default: 0.5, or 0.2 more than it has]")
@click.option("--half-life", type=float, help="Seconds.  [default: by type]")
@click.option("--permanent", is_flag=True, help="It never fades.")
@click.option("--payload", default="{}", help="A JSON object.")
@config_option
@state_option
@json_option
def command(
    action: str,
    arguments: tuple[str, ...],
    kind: str,
    tags: tuple[str, ...],
    limit: int,
    payload: str,
    config: Path,
    state: str | None,
    as_json: bool,
    **strength: Any,
) -> None:
    """Read, place and remove markers.

    \b
    list [REGION]       the live markers, strongest first (the default)
    place TYPE REGION   for example: place danger.error_prone agent/ada
    remove TYPE REGION
    regions             every region, and who may use it
    snapshot            print the live markers as JSON
    restore FILE        replace every marker with those of a snapshot
    """
    usage, counts = _USAGE[action]
    if len(arguments) not in counts:
        raise click.UsageError(f"write it as: rootway markers {action} {usage}")
    if action == "list" and len(tags) > 1:
        raise click.UsageError("list takes one --tag")
    colony = (open_known_router if action in ("place", "remove") else open_router)(config, state).colony
    if action == "list":
        region = arguments[0] if arguments else WORKSPACE
        _show(colony.markers.read(region, type=kind, tag=tags[0] if tags else None, limit=limit), as_json)
    elif action == "place":
        _show([colony.markers.place(*arguments, tags=tags, payload=_json("--payload", payload), **strength)], as_json)
    elif action == "remove":
        colony.markers.remove(*arguments)
        _show(colony.markers.read(arguments[1], nested=False), as_json)
    elif action == "regions":
        _show_regions(colony, as_json)
    elif action == "snapshot":
        say_json(colony.snapshot())
    else:
        from rootway.config.files import read_text

        colony.restore(_json(arguments[0], read_text(Path(arguments[0]), limit=_MAX_SNAPSHOT_BYTES)))
        _show(colony.markers.read(limit=limit), as_json)


def _json(source: str, text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{source} is not JSON: {error}") from None


def _show(markers: list[MarkerView], as_json: bool) -> None:
    if as_json:
        say_json({"markers": markers})
    else:
        say_table(_HEAD, map(_row, markers), empty="No markers.")


def _row(marker: MarkerView) -> tuple[object, ...]:
    half_life = "permanent" if marker.half_life is None else f"{marker.half_life:g} s"
    payload = msgspec.json.encode(marker.payload).decode() if marker.payload else ""
    notes = ", ".join(marker.sources), ", ".join(marker.tags), payload if len(payload) <= 60 else f"{payload[:59]}…"
    return marker.region, marker.type, marker.current_intensity, marker.steering, half_life, *notes


def _show_regions(colony: "Colony", as_json: bool) -> None:
    regions = colony.regions()
    if as_json:
        say_json({"regions": regions})
        return
    say_table(
        ("region", "inside", "open to", "markers", "health"),
        (
            (
                r.id,
                r.parent,
                "all agents" if r.members is None else ", ".join(r.members) or None,
                len(r.heat),
                "stressed" if r.stressed else "",
            )
            for r in regions
        ),
    )
