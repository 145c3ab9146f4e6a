"""Small charts, laid out here and drawn as SVG by `{% chart it %}`."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal

from django_stubs_ext import StrOrPromise

LEFT, RIGHT, TOP, BOTTOM = 52, 428, 12, 200
MOST_POINTS = 400


@dataclass(frozen=True)
class Series:
    label: StrOrPromise
    points: Sequence[Sequence[float]]
    style: Literal["line", "dashed", "dots", "bars"] = "line"


@dataclass(frozen=True)
class Chart:
    title: StrOrPromise
    series: Sequence[Series]
    x_label: StrOrPromise = ""
    y_label: StrOrPromise = ""
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None


def ticks(low: float, high: float) -> list[float]:
    """Round numbers that cover the range in about four steps."""
    if math.isclose(low, high, abs_tol=1e-9):
        low, high = low - 0.5 * (abs(low) or 1), high + 0.5 * (abs(high) or 1)
    rough = (high - low) / 5
    unit = 10 ** math.floor(math.log10(rough))
    step = next(factor * unit for factor in (1, 2, 5, 10) if factor * unit >= rough * 0.999)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return [round(index * step, 12) for index in range(first, last + 1)]


def lay_out(chart: Chart) -> dict[str, Any]:
    finite = [[(x, y) for x, y in series.points if math.isfinite(x) and math.isfinite(y)] for series in chart.series]
    xs = [x for points in finite for x, _ in points] or [0]
    ys = [y for points in finite for _, y in points] or [0]
    if any(series.style == "bars" for series in chart.series):
        margin = (max(xs) - min(xs)) / max(len(set(xs)) - 1, 1) / 2
        xs, ys = [min(xs) - margin, *xs, max(xs) + margin], [0, *ys]
    x_ticks = ticks(*(chart.x_range or (min(xs), max(xs))))
    y_ticks = ticks(*(chart.y_range or (min(ys), max(ys))))

    def across(x: float) -> float:
        return round(LEFT + (x - x_ticks[0]) / (x_ticks[-1] - x_ticks[0]) * (RIGHT - LEFT), 1)

    def down(y: float) -> float:
        return round(BOTTOM - (y - y_ticks[0]) / (y_ticks[-1] - y_ticks[0]) * (BOTTOM - TOP), 1)

    drawn = []
    for series, points in zip(chart.series, finite, strict=True):
        thinned = points[:: -math.ceil(len(points) / MOST_POINTS) or -1][::-1]
        placed = [(across(x), down(y)) for x, y in thinned]
        style = "dots" if len(placed) == 1 and series.style != "bars" else series.style
        drawn.append({"label": series.label, "style": style, "path": _path(placed, style)})
    return {
        "chart": chart,
        "series": drawn,
        "x_ticks": [(across(x), f"{x:,.10g}") for x in x_ticks],
        "y_ticks": [(down(y), f"{y:,.10g}") for y in y_ticks],
    }


def _path(points: list[tuple[float, float]], style: str) -> str:
    if style == "dots":
        return "".join(f"M{x} {y}h0" for x, y in points)
    if style == "bars":
        xs = sorted({x for x, _ in points})
        half = 0.42 * min((b - a for a, b in pairwise(xs)), default=60)
        return "".join(f"M{x - half:.1f} {BOTTOM}V{y}H{x + half:.1f}V{BOTTOM}z" for x, y in points)
    return "".join(f"{'L' if index else 'M'}{x} {y}" for index, (x, y) in enumerate(points))
