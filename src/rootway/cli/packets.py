"""What the commands that produce an evidence packet share."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Final

import click

from rootway.cli.options import PATH
from rootway.contracts.errors import InputError

if TYPE_CHECKING:
    from rootway.evaluation import Packet

GATE_FAILED: Final = 3


def check_writable(path: Path) -> None:
    """Said before the run, which may be long and may spend a look at a holdout."""
    if path.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"{path} cannot be written; name a file in a folder that exists")


def write_report(path: Path, body: bytes) -> None:
    try:
        path.write_bytes(body)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror})") from None


def write_page(path: Path, packet: "Packet", texts: Mapping[str, str] | None = None) -> None:
    """Give `texts` only for cases from files: `rootway forget` could not reach a user's turn on a page."""
    from rootway.evaluation.report import render_html

    write_report(path, render_html(packet, texts).encode())


def _page(_context: click.Context, _option: click.Parameter, path: Path | None) -> Path | None:
    if path:
        if path.exists() and path.suffix.lower() not in (".html", ".htm"):
            raise InputError(f"{path} is not an HTML file, and would be overwritten; name one that ends in .html")
        check_writable(path)
    return path


html_option = click.option(
    "--html", type=PATH, callback=_page, help="Write the evidence packet as one page, with plots."
)
holdout_option = click.option(
    "--holdout", multiple=True, type=PATH, help="Sealed cases: only totals are shown, and uses are counted."
)
