"""A packet as plain text."""

from rootway.evaluation.packet import Packet
from rootway.evaluation.report import tables
from rootway.evaluation.report.tables import Table, Texts

_CHANGES = 10


def render_text(packet: Packet, texts: Texts | None = None) -> str:
    """`texts` gives the words of cases by their `ref`. It is asked only for cases that are not sealed."""
    texts = texts or {}
    parts = [
        tables.accuracy(packet),
        tables.breakdown(packet, "confidence", lambda card: card.by_grade),
        tables.breakdown(packet, "rung", lambda card: card.by_rung),
        tables.breakdown(packet, "kind", lambda card: card.by_kind),
        tables.confusions(packet, texts),
        tables.changes("Regressions", packet.comparison.regressions if packet.comparison else (), texts, _CHANGES),
        tables.corpora(packet),
        tables.speed(packet),
        tables.frontier(packet),
        tables.ablations(packet),
        tables.operations(packet),
        tables.gates(packet, passed=False),
    ]
    return "\n\n".join([*(_aligned(table) for table in parts if table.rows), tables.headline(packet)])


def _aligned(table: Table) -> str:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    return "\n".join([table.title, *lines, *([f"  {table.note}"] if table.note else [])])
