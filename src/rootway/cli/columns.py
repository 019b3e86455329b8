"""Plain tables, which stay whole in a pipe and in a narrow terminal."""

from collections.abc import Iterable, Sequence

from rootway.cli.output import printable, say


def say_columns(head: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    lines = [list(head), *([_cell(value) for value in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        say("  ".join(map(str.ljust, line, widths)).rstrip())


def _cell(value: object) -> str:
    text = "-" if value is None else f"{value:.2f}" if isinstance(value, float) else str(value)
    return printable(text).replace("\n", "\\n")
