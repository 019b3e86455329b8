"""Reading a text file that a user wrote."""

import json
from pathlib import Path

from rootway.config.problems import Problems

MEGABYTE = 2**20


def read_text(path: Path, *, limit: int, encoding: str | None = None) -> str:
    """The text of a Unicode file of at most `limit` bytes, with every line ended by `\\n`."""
    problems = Problems(path)
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise problems.fatal(0, f"cannot be read ({error.strerror}); check the path") from None
    if len(data) > limit:
        raise problems.fatal(0, f"is larger than the limit of {limit // MEGABYTE} MB")
    try:
        text = data.decode(encoding or json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise problems.fatal(line, f"this is not {error.encoding.upper()} text; save the file as UTF-8") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")
