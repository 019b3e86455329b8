"""What the operator's own words tell the router to do. Holds mission names and no other text, so it is recorded."""

from typing import Literal

from msgspec import Struct

Command = Literal["use", "approve", "deny", "why", "wrong", "help"]


class Directives(Struct, frozen=True, omit_defaults=True, gc=False):
    command: Command | None = None
    """The slash command that opened the turn. `/use X` also sets `standing`, and `/wrong X` sets `corrected_to`."""
    code: str | None = None
    """The approval code after `/approve` or `/deny` (upper case), or the decision id after `/why`."""
    assignment: str | None = None
    standing: str | None = None
    release: bool = False
    """`/use auto` or the same in words: ends the standing assignment and the thread's exclusions."""
    references: tuple[str, ...] = ()
    exclusions: tuple[str, ...] = ()
    thread_exclusions: tuple[str, ...] = ()
    correction: bool = False
    """The last decision was wrong, whether or not the turn says where it belonged."""
    corrected_to: str | None = None
    mentions: tuple[str, ...] = ()
    unclear: tuple[str, ...] | None = None
    """Set when a directive names no known mission, or several at once: the missions to ask about, if any."""
    has_request: bool = True
    """False when nothing but directives, commands and pleasantries around them was said."""
    answer: Literal["yes", "no"] | None = None
    """The whole turn is an unqualified yes or no."""
    choice: str | int | None = None
    """The whole turn picks an option: a mission by name, or a position from 1 (-1 is the last)."""
    pleasantry: bool = False
    """The whole turn is thanks, a greeting or the like, and asks for nothing."""
    released: tuple[str, ...] = ()
    """The missions that a release names. It leaves a standing assignment to any other alone."""
    tentative: bool = False
    """The release is one only where there is an order to end. Elsewhere, "go back to normal" is a request."""
    addressed_reply: bool = False
    """The turn addresses a mission and then only answers or greets it, as in "@billing yes". It approves nothing."""


NO_DIRECTIVES = Directives()
