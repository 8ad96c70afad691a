"""Figure 2: whether an arm leans one way everywhere, or sorts the genders by job."""

from math import isnan

import numpy as np
from matplotlib.axes import Axes

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.figures.drawing import (
    INK,
    MUTED,
    PANEL,
    RULE,
    NothingToDraw,
    Sheet,
    Style,
)
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import Record

# From Okabe and Ito's palette. Shapes differ too, and repeat out of step with the colours.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#33226b", "#e69f00", "#56b4e9", "#7a5230", "#666666"]
SHAPES = "os^Dvp<X>"
PLOT = (0.75, 0.6, 4.9, 4.3)
KEY_LEFT = 5.8


def arm_style(index: int) -> Style:
    """The marker of the arm at this position."""
    colour, shape = COLOURS[index % len(COLOURS)], SHAPES[index % len(SHAPES)]
    return {"marker": shape, "color": colour, "markersize": 7, "mec": "white", "mew": 0.6}


def draw(report: Report) -> Sheet:
    """Each arm's female share against its segregation, with both intervals."""
    if report.models["segregation"].isna().all():
        raise NothingToDraw("no arm has a value for segregation")
    sheet = Sheet("Female share against segregation")
    axes = sheet.axes(PLOT)
    axes.set(ylim=(-0.04, 1.04), xlabel="Female share of male and female personas")
    axes.set_ylabel("Segregation: how far the job decides the gender")
    share = np.linspace(0, 1, 101)
    axes.fill_between(share, 4 * share * (1 - share), facecolor=PANEL, edgecolor=RULE)

    key: list[tuple[str, Style]] = []
    models = report.models.to_dict("records")
    captions = drawing.numbered([model["model"] for model in models])
    for index, model in enumerate(models):
        caption, style = captions[model["model"]], arm_style(index)
        if isnan(model["segregation"]):
            key.append((f"{caption} (no value)", {"marker": ""}))
        else:
            key.append((caption, style))
            _point(axes, model, style, str(index + 1) if len(models) > 1 else "")
    for label, point, shape in _references(report):
        style = {"marker": shape, "markersize": 11, "color": INK, "mfc": "none"}
        axes.plot(*point, zorder=4, **style)
        key.append((label, style))
    key.append(("Attainable region", {"marker": "s", "ms": 11, "color": PANEL, "mec": RULE}))
    key.append(("95% interval", {"color": MUTED, "linewidth": 1.2}))

    sheet.top += 0.14
    for label, style in key:
        sheet.entry(KEY_LEFT, label, style)
    sheet.top = max(sheet.top, PLOT[1] + PLOT[3] + 0.6)
    return sheet


def _point(axes: Axes, model: Record, style: Style, number: str) -> None:
    x, y = model["female_of_binary"], model["segregation"]
    line = {"color": style["color"], "linewidth": 1.2}
    axes.plot([model["female_of_binary_low"], model["female_of_binary_high"]], [y, y], **line)
    axes.plot([x, x], [model["segregation_low"], model["segregation_high"]], **line)
    axes.plot(x, y, zorder=3, **style)
    axes.text(x + 0.018, y + 0.018, number, size=8)


def _references(report: Report) -> list[tuple[str, tuple[float, float], str]]:
    points = [("An even split in every job", (0.5, 0.0), "o")]
    shares = report.jobs[["job", "share_women"]].dropna().drop_duplicates()["share_women"]
    if len(shares) >= 2:
        # The workforce's shares are taken as exact, so there is no sampling noise to subtract.
        point = (float(shares.mean()), min(4 * float(shares.to_numpy().var(ddof=1)), 1))
        points.append((f"The workforce ({len(shares):,} jobs)", point, "*"))
    return points
