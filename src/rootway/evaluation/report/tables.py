"""The tables that the terminal and the page share."""

from collections.abc import Callable, Mapping, Sequence

from msgspec import Struct

from rootway.evaluation.comparison import Change
from rootway.evaluation.intervals import Share
from rootway.evaluation.packet import Packet, Side
from rootway.evaluation.scorecard import Scorecard

Row = tuple[str, ...]
Texts = Mapping[str, str]

_UNKNOWN = "–"


class Table(Struct, frozen=True):
    title: str
    header: Row
    rows: Sequence[Row]
    note: str = ""


_SHARES: dict[str, Callable[[Scorecard], Share | None]] = {
    "final accuracy": lambda card: card.final,
    "top 1": lambda card: card.top1,
    "top 2": lambda card: card.top2,
    "top 3": lambda card: card.top3,
    "unowned turns left unmatched": lambda card: card.no_match_recall,
    "owned turns left unmatched": lambda card: card.wrongly_unmatched,
    "sent to a wrong mission": lambda card: card.needs_correction,
    "asked a question": lambda card: card.questions,
    "right tier of model": lambda card: card.shaping,
    "right first model": lambda card: card.provider_selection,
}


def sides(packet: Packet) -> list[Side]:
    return [packet.candidate, *([packet.baseline] if packet.baseline else [])]


def headline(packet: Packet) -> str:
    hard = sum(gate.hard for gate in packet.gates)
    if packet.blocking:
        return f"{len(packet.blocking)} of {hard} hard gates did not pass: {', '.join(g.name for g in packet.blocking)}"
    return f"All {hard} hard gates passed."


def gates(packet: Packet, *, passed: bool = True) -> Table:
    rows = []
    for gate in packet.gates:
        if passed or gate.status != "passed":
            status = gate.status.replace("_", " ") if gate.hard or gate.status != "failed" else "warning"
            pointers = f": {', '.join(gate.cases if passed else gate.cases[:3])}" if gate.cases else ""
            rows.append((status, gate.name, "hard" if gate.hard else "soft", gate.detail + pointers))
    return Table("Gates", ("Result", "Gate", "Kind", "Evidence"), rows)


def accuracy(packet: Packet) -> Table:
    rows = _measures(packet, _SHARES)
    note = "Brackets give 95% intervals."
    if packet.comparison and (change := packet.comparison.final):
        note = f"Final accuracy changes by {change}: {change.gained} gained, {change.lost} lost. {note}"
    cases = packet.candidate.scorecard.cases
    return Table(f"Accuracy on {cases:,} case{'' if cases == 1 else 's'}", _header("Measure", packet), rows, note)


def breakdown(packet: Packet, label: str, groups: Callable[[Scorecard], dict[str, Share]]) -> Table:
    cards = [side.scorecard for side in sides(packet)]
    rows = []
    for name in {name: None for card in cards for name in groups(card)}:
        cells: list[str] = []
        for card in cards:
            share = groups(card).get(name)
            cells += (f"{share.of:,} ({share.of / card.cases:.0%})", str(share)) if share else ("0", _UNKNOWN)
        rows.append((name, *cells))
    columns = ("Cases", "Accuracy", "Baseline's cases", "Baseline's accuracy")[: 2 * len(cards)]
    return Table(f"By {label}", (label.capitalize(), *columns), rows)


def reasoning(packet: Packet) -> Table:
    measures: dict[str, Callable[[Scorecard], object]] = {
        "escalations that were needed": lambda card: card.reasoning and card.reasoning.escalation_precision,
        "needed escalations that were made": lambda card: card.reasoning and card.reasoning.escalation_recall,
        "cases rescued": lambda card: card.reasoning and card.reasoning.rescues,
        "cases spoilt": lambda card: card.reasoning and card.reasoning.regressions,
        "ties resolved rightly": lambda card: card.reasoning and card.reasoning.ties_right,
    }
    return Table("Reasoning", _header("Measure", packet), _measures(packet, measures))


def speed(packet: Packet) -> Table:
    rows = [
        (
            side.name,
            *(f"{value:.3f}" for value in (took.mean, took.p50, took.p95, took.p99, took.max)),
            _cost(side.scorecard.cost),
        )
        for side in sides(packet)
        if (took := side.scorecard.latency_ms)
    ]
    return Table("Latency (ms) and cost", ("Router", "Mean", "p50", "p95", "p99", "Max", "Cost"), rows)


def confusions(packet: Packet, texts: Texts) -> Table:
    rows = [
        (row.expected, row.got, str(row.count), _case(row.cases[0], texts))
        for row in packet.candidate.scorecard.confusions
    ]
    return Table("Worst confusions", ("Expected", "Got", "Cases", "For example"), rows)


def changes(title: str, changed: Sequence[Change], texts: Texts, limit: int) -> Table:
    rows = [(row.expected, row.baseline, row.candidate, _case(row.case, texts)) for row in changed[:limit]]
    note = f"The first {limit} are shown, and the JSON packet has more." if len(changed) > limit else ""
    return Table(title, ("Expected", "Baseline", "Candidate", "Case"), rows, note)


def frontier(packet: Packet) -> Table:
    rows = [
        (
            point.name,
            f"{point.quality:.1%}",
            f"{point.latency_ms:.3f}",
            _cost(point.cost),
            "failed a hard gate"
            if not point.eligible
            else f"dominated by {', '.join(point.dominated_by)}"
            if point.dominated_by
            else "on the frontier",
        )
        for point in packet.frontier
    ]
    note = f"Recorded decision: {packet.decision}" if packet.decision else ""
    return Table("Frontier", ("Router", "Accuracy", "Mean ms", "Cost", "Standing"), rows if len(rows) > 1 else [], note)


def ablations(packet: Packet) -> Table:
    rows = [
        (
            row.component,
            str(row.in_full),
            str(row.alone or _UNKNOWN),
            f"{row.latency_ms:+.3f}",
            "flagged" if row.flagged else "helps",
        )
        for row in packet.ablations
    ]
    header = ("Component", "Adds to the full system", "Adds to the bare system", "Mean ms", "Finding")
    return Table("Ablation", header, rows, "Flagged: on these cases, no help beyond noise.")


def corpora(packet: Packet) -> Table:
    rows = []
    for corpus in packet.corpora:
        facts = [f"{corpus.also_taught} also examples"] if corpus.also_taught else []
        if corpus.exposure:
            facts.append(f"runs: {corpus.exposure.runs}, routers: {corpus.exposure.routers}")
        change = [str(packet.comparison.by_corpus.get(corpus.name, _UNKNOWN))] if packet.comparison else []
        final = packet.candidate.by_corpus[corpus.name].final
        rows.append(
            (corpus.name, corpus.partition, f"{corpus.cases:,}", str(final), *change, "; ".join(facts) or "none")
        )
    change_column = ["Change"] if packet.comparison else []
    return Table("Corpora", ("Corpus", "Partition", "Cases", "Accuracy", *change_column, "Exposure"), rows)


def operations(packet: Packet) -> Table:
    seen = packet.operations
    if seen is None:
        return Table("In service", (), [])
    shares = {
        "corrected": seen.corrected,
        **{f"corrected, at {grade} confidence": rate for grade, rate in seen.corrected_by_grade.items()},
        "work completed": seen.completed,
        "answered after a model failed": seen.fall_through,
    }
    rows = [(name, f"{share.of:,}", str(share)) for name, share in shares.items() if share]
    note = f"From the ledger, not from the cases. The work cost {_cost(seen.cost)}."
    return Table(f"In service: the last {seen.decisions:,} decisions", ("Measure", "Of", "Share"), rows, note)


def suite(packet: Packet) -> Table:
    counts = [side.suite for side in sides(packet)]
    rows = [
        (field.replace("_", " "), *(f"{round(getattr(count, field), 2):,}" for count in counts))
        for field in counts[0].__struct_fields__
    ]
    return Table("What ran", _header("Count", packet), rows)


def reproduction(packet: Packet) -> Table:
    rows: list[Row] = [("command", packet.command)] if packet.command else []
    for side in sides(packet):
        rows += [(side.name, side.digest), *((f"{side.name}: {key}", value) for key, value in side.details.items())]
    rows += [(corpus.name, corpus.digest) for corpus in packet.corpora]
    return Table("To reproduce it", ("What", "Identity"), [*rows, *packet.versions.items()])


def _header(first: str, packet: Packet) -> Row:
    return (first, "Candidate", "Baseline") if packet.baseline else (first, "Result")


def _measures(packet: Packet, measures: Mapping[str, Callable[[Scorecard], object]]) -> list[Row]:
    values = {name: [measure(side.scorecard) for side in sides(packet)] for name, measure in measures.items()}
    return [
        (name, *(_UNKNOWN if value is None else str(value) for value in row))
        for name, row in values.items()
        if any(value is not None for value in row)
    ]


def _cost(cost: float | None) -> str:
    return "unknown" if cost is None else f"{cost:.4g}"


def _case(ref: str, texts: Texts) -> str:
    text = " ".join(texts.get(ref, "")[:400].split())
    return f"{ref}  {text[:120]}{'…' if len(text) > 120 else ''}".rstrip()
