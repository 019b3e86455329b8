"""The turns that a command was given: its argument, standard input, or lines typed at a prompt."""

import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress

from rootway.cli.output import say


def turns(words: tuple[str, ...]) -> Iterator[str]:
    if words and words != ("-",):
        yield " ".join(words)
    elif sys.stdin.isatty() and not words:
        yield from _typed()
    else:
        yield from [piped().read()] if words else filter(None, map(str.strip, piped()))


def piped() -> io.TextIOWrapper:
    source = io.BufferedReader(getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))  # type: ignore[type-var]
    return io.TextIOWrapper(source, json.detect_encoding(source.peek()), "replace")


def _typed() -> Iterator[str]:
    with suppress(ImportError):
        import readline  # noqa: F401  Gives `input` its line editing.
    say("Type a turn. /help lists the commands; Ctrl-D ends.", err=True)
    with suppress(EOFError):
        while True:
            if line := input("\n> ").strip():
                yield line
