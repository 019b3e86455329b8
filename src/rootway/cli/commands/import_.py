"""`rootway import`"""

from pathlib import Path

import click

from rootway.cli.options import PATH, config_option, json_option
from rootway.cli.output import say, say_json
from rootway.cli.writing import write_new_roster


@click.command("import")
@click.argument("files", nargs=-1, required=True, type=PATH)
@click.option("--legacy", metavar="URL|MODULE:FUNCTION", help="The router in service, which is to keep deciding.")
@click.option("--print", "prints", is_flag=True, help="Print the roster, and write no file.")
@config_option
@json_option
def command(files: tuple[Path, ...], legacy: str | None, prints: bool, config: Path, as_json: bool) -> None:
    """Make a roster from a semantic-router file, a LiteLLM config, or both. No key is copied."""
    from rootway.migration.importing import import_files

    imported = import_files(files, legacy)
    writes = imported.missions and not prints
    if writes:
        write_new_roster(config, imported.text.encode())
    if as_json:
        say_json(imported)
        return
    for note in imported.notes:
        say(note, err=True)
    if writes:
        say(f"Wrote {config}. Missions: {imported.missions}; models: {imported.models}.")
        return
    if not imported.missions:
        say(f"There are no routes to make missions of, so no file is written. Add this to {config}:\n", err=True)
    say(imported.text, end="")
