"""Small SVG plots, which need no script and no other file."""

import math
from collections.abc import Callable, Sequence
from html import escape

from rootway.evaluation.comparison import Point
from rootway.evaluation.intervals import Difference, Share

Span = Share | Difference
Scale = Callable[[float], float]

_WIDTH, _LEFT, _RIGHT, _ROW = 720, 190, 690, 30
_SERIES = ("candidate", "baseline")
_LABEL_CHARACTERS = 26


def interval_plot(title: str, rows: Sequence[tuple[str, Sequence[Span | None]]]) -> str:
    """A dot and its 95% interval for each row and series. Differences are drawn about a line at zero."""
    spans = [span for _, series in rows for span in series if span]
    if not spans:
        return ""
    signed = isinstance(spans[0], Difference)
    ends = [*(end for span in spans for end in (span.low, span.high)), *([0.0] if signed else [])]
    ticks = _ticks(min(ends) * 100, max(ends) * 100)
    x = _scale(ticks, _LEFT, _RIGHT)
    bottom = len(rows) * _ROW + 8
    marks = [_line(x(tick), 0, x(tick), bottom, "zero" if signed and not tick else "grid") for tick in ticks]
    marks += [_text(x(tick), bottom + 16, f"{tick:+g}" if signed else f"{tick:g}%", "middle") for tick in ticks]
    for index, (label, series) in enumerate(rows):
        middle = (index + 0.5) * _ROW + 4
        marks.append(_text(_LEFT - 14, middle + 4, label, "end"))
        for place, span in enumerate(series):
            if span:
                y = middle + (place - (len(series) - 1) / 2) * 10
                marks.append(_line(x(span.low * 100), y, x(span.high * 100), y, _SERIES[place]))
                marks.append(_dot(x(span.value * 100), y, _SERIES[place], f"{label}: {span}"))
    return _figure(title, bottom + 24, marks, _SERIES if len(rows[0][1]) > 1 else ())


def frontier_plot(points: Sequence[Point]) -> str:
    if len(points) < 2:
        return ""
    bottom = 230
    across = _ticks(0, max(point.latency_ms for point in points) * 1.15)
    qualities = [point.quality * 100 for point in points]
    up = _ticks(max(0, min(qualities) - 1), min(100, max(qualities) + 1))
    x, y = _scale(across, 60, _RIGHT), _scale(up, bottom, 24)
    marks = [_line(60, y(tick), _RIGHT, y(tick), "grid") + _text(50, y(tick) + 4, f"{tick:g}%", "end") for tick in up]
    marks += [_text(x(tick), bottom + 20, f"{tick:g} ms", "middle") for tick in across]
    labelled: list[tuple[float, float]] = []
    for point in sorted(points, key=lambda point: -point.quality):
        style = "barred" if not point.eligible else "dominated" if point.dominated_by else "frontier"
        left, top = x(point.latency_ms), y(point.quality * 100)
        label_top = max([top + 4, *(other + 14 for beside, other in labelled if abs(beside - left) < 170)])
        labelled.append((left, label_top))
        marks += [_dot(left, top, style, point.name), _text(left - 10, label_top, point.name, "end")]
        if left < 220:
            marks[-1] = _text(left + 10, label_top, point.name, "start")
    title = "Final accuracy against mean latency; up and left is better"
    return _figure(title, bottom + 30, marks, ("frontier", "dominated", "barred"))


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers that enclose the range."""
    rough = (high - low) / 6 or 1.0
    unit = 10 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    first = math.floor(low / step)
    return [round(n * step, 10) for n in range(first, max(math.ceil(high / step), first + 1) + 1)]


def _scale(ticks: Sequence[float], start: float, end: float) -> Scale:
    return lambda value: start + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (end - start)


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line class="{style}" x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}"/>'


def _dot(x: float, y: float, style: str, tip: str) -> str:
    return f'<circle class="{style}" cx="{x:.1f}" cy="{y:.1f}" r="4"><title>{escape(tip)}</title></circle>'


def _text(x: float, y: float, words: str, anchor: str) -> str:
    short = words if len(words) <= _LABEL_CHARACTERS else "…" + words[1 - _LABEL_CHARACTERS :]
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(short)}</text>'


def _figure(title: str, height: float, marks: Sequence[str], legend: Sequence[str]) -> str:
    keys = "".join(f' <span class="{name}">● {name}</span>' for name in legend)
    return (
        f"<figure><figcaption>{escape(title)}{keys}</figcaption>"
        f'<svg role="img" aria-label="{escape(title)}" viewBox="0 0 {_WIDTH} {height}">{"".join(marks)}</svg></figure>'
    )
