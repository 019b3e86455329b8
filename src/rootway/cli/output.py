"""Printing, with users' text kept as text."""

import re
from collections.abc import Iterable, Sequence

import click
import msgspec

_TERMINAL_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _TERMINAL_CONTROLS.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def say(text: str, *, end: str = "\n", err: bool = False) -> None:
    click.echo(printable(text) + end, nl=False, err=err)


def say_json(value: object) -> None:
    click.echo(msgspec.json.encode(value))


def say_either(as_json: bool, value: object, words: str) -> None:
    if as_json:
        say_json(value)
    else:
        say(words)


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], *, empty: str = "") -> None:
    """A plain table, which stays whole in a pipe and in a narrow terminal. Without rows, `empty` stands for it."""
    lines = [header, *([_cell(value) for value in row] for row in rows)]
    if empty and len(lines) == 1:
        say(empty)
        return
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    say("\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines))


def _cell(value: object) -> str:
    text = "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
    return printable(text).replace("\n", "\\n")
