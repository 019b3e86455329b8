"""Showing the past turns that another config, or a candidate, would route differently."""

from typing import TYPE_CHECKING

from rootway.cli.output import say, say_table

if TYPE_CHECKING:
    from rootway.router import Router
    from rootway.runtime.what_if import Comparison, Route

_SHOWN = 40


def say_comparison(router: "Router", comparison: "Comparison") -> None:
    say(f"Past turns that would be routed differently: {comparison.different:,} of {comparison.replayed:,}.")
    say(f"Corrected turns: {comparison.fixed:,} would be fixed, and {comparison.broken:,} broken.")
    if comparison.skipped:
        say(f"{comparison.skipped:,} more could not be tried, because their text is no longer kept.")
    shown = sorted(comparison.changes, key=lambda shift: shift.label or "unlabelled")[:_SHOWN]
    rows = [
        (
            s.decision,
            _words(s.before),
            _words(s.after),
            s.label or "",
            " ".join((router.runtime.texts.request_of(s.decision) or "")[:60].split()),
        )
        for s in shown
    ]
    if rows:
        say_table(("decision", "was", "would be", "correction", "turn"), rows)
    if comparison.different > len(rows):
        say("--json lists them all.")


def _words(route: "Route") -> str:
    notes = [note for note in (route.disposition, route.data) if note not in ("routed", "any")]
    return ", ".join(filter(None, (route.mission, *notes)))
