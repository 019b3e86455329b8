"""A packet as one HTML file that loads nothing and runs nothing."""

from collections.abc import Callable, Iterator
from html import escape
from importlib import resources

import msgspec

from rootway.contracts.text import well_formed
from rootway.evaluation.intervals import Share
from rootway.evaluation.packet import Packet
from rootway.evaluation.report import tables
from rootway.evaluation.report.plots import frontier_plot, interval_plot
from rootway.evaluation.report.tables import Row, Table, Texts
from rootway.evaluation.scorecard import Scorecard

_CHANGES = 50
_PLOTTED_ROWS = 30
_BREAKDOWNS: dict[str, Callable[[Scorecard], dict[str, Share]]] = {
    "confidence": lambda card: card.by_grade,
    "rung": lambda card: card.by_rung,
    "severity": lambda card: card.by_severity,
    "kind": lambda card: card.by_kind,
}


def render_html(packet: Packet, texts: Texts | None = None) -> str:
    """`texts` gives the words of cases by their `ref`. It is asked only for cases that are not sealed."""
    style = resources.files(__package__).joinpath("page.css").read_text(encoding="utf-8")
    subjects = escape(" against ".join(side.name for side in tables.sides(packet)))
    body = "\n".join(_sections(packet, texts or {}))
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Evidence packet: {subjects}</title>
<style>{style}</style>
</head>
<body>
<h1>Evidence packet</h1>
<p>{subjects} · {escape(packet.at)}</p>
<div class="verdict {"failed" if packet.blocking else "passed"}">{escape(tables.headline(packet))}</div>
{body}
</body>
</html>
"""
    return well_formed(page)


def _sections(packet: Packet, texts: Texts) -> Iterator[str]:
    cards = [side.scorecard for side in tables.sides(packet)]
    yield _section(tables.gates(packet), statuses=True)
    headline = {"final": "final", "top 1": "top1", "top 2": "top2", "top 3": "top3"}
    rows = [(label, [getattr(card, field) for card in cards]) for label, field in headline.items()]
    yield _section(tables.accuracy(packet), interval_plot("Accuracy", rows))
    changes = packet.comparison.by_corpus.items() if packet.comparison else ()
    plot = interval_plot("Change in final accuracy, in points", [(name, [change]) for name, change in changes])
    yield _section(tables.corpora(packet), plot)
    for label, groups in _BREAKDOWNS.items():
        rows = [(name, [groups(card).get(name) for card in cards]) for name in groups(cards[0])]
        plot = interval_plot(f"Final accuracy by {label}", rows) if 1 < len(rows) <= _PLOTTED_ROWS else ""
        yield _section(tables.breakdown(packet, label, groups), plot)
    yield _section(tables.reasoning(packet))
    yield _section(tables.speed(packet))
    yield _section(tables.frontier(packet), frontier_plot(packet.frontier))
    plot = interval_plot("Points that each adds", [(row.component, [row.in_full]) for row in packet.ablations])
    yield _section(tables.ablations(packet), plot)
    yield _section(tables.confusions(packet, texts))
    if packet.comparison:
        yield _section(tables.changes("Regressions", packet.comparison.regressions, texts, _CHANGES))
        yield _section(tables.changes("Improvements", packet.comparison.improvements, texts, _CHANGES))
    yield _section(tables.operations(packet))
    yield _section(tables.suite(packet))
    yield _section(tables.reproduction(packet))
    for side in tables.sides(packet):
        if side.config:
            config = escape(msgspec.json.format(msgspec.json.encode(side.config)).decode())
            yield f"<details><summary>Config of {escape(side.name)}</summary><pre>{config}</pre></details>"


def _section(table: Table, plot: str = "", *, statuses: bool = False) -> str:
    if not table.rows:
        return ""
    header = "".join(f"<th>{escape(cell)}</th>" for cell in table.header)
    rows = "".join(_row(row, statuses) for row in table.rows)
    note = f"<p>{escape(table.note)}</p>" if table.note else ""
    return (
        f'<section><h2>{escape(table.title)}</h2>{plot}<div class="scroll"><table><thead><tr>{header}</tr></thead>'
        f"<tbody>{rows}</tbody></table></div>{note}</section>"
    )


def _row(row: Row, starts_with_status: bool) -> str:
    status = f' class="{escape(row[0].replace(" ", "-"))}"' if starts_with_status else ""
    return f"<tr><td{status}>" + "</td><td>".join(map(escape, row)) + "</td></tr>"
