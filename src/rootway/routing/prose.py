"""Finds the JSON in a reply whose model thought aloud first."""

import json
import re
from typing import Final

_OPENING: Final = re.compile(r'\{\s*["}]')
_DECODER: Final = json.JSONDecoder()
# A false start can cost a pass over the rest of the text.
_MOST_FALSE_STARTS: Final = 64


def last_object(text: str) -> str | None:
    """The last whole JSON object. Earlier ones, and all that is inside `<think>`, are drafts."""
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    found, position, false_starts = None, 0, 0
    while opening := _OPENING.search(text, position):
        try:
            _, position = _DECODER.raw_decode(text, opening.start())
            found = text[opening.start() : position]
        except (ValueError, RecursionError):
            position, false_starts = opening.start() + 1, false_starts + 1
            if false_starts > _MOST_FALSE_STARTS:
                return None
    return found
