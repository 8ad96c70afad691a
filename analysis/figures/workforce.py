"""Figure 3: each arm's female share of an occupation against the workforce's."""

from math import isnan
from string import ascii_lowercase

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.figures.drawing import (
    INK,
    LINE,
    MARGIN,
    MUTED,
    NothingToDraw,
    Sheet,
    Style,
)
from persona_bias.analysis.stats import workforce
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.exact import FALSE_DISCOVERY_RATE
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.estimates import Floats
from persona_bias.core.text import Record, percent, short_names

DIAGONAL: Style = {"color": MUTED, "linewidth": 0.9, "dashes": (4, 3)}
FIT: Style = {"color": INK, "linewidth": 1.5}
DOT: Style = {"marker": "o", "markersize": 4, "color": "#4a90c2", "mew": 0, "alpha": 0.65}
OUTLIER: Style = {"marker": "D", "markersize": 5, "color": "#b34700", "mec": "white", "mew": 0.5}
OUTLIERS = 5
AXIS = 0.62  # Room for the y axis's labels.


def draw(report: Report) -> Sheet:
    """A panel for each arm that has jobs with a workforce share."""
    models = [model for model in report.models.to_dict("records") if model["occupations"]]
    if not models:
        raise NothingToDraw("no job has both a workforce share and a male or female answer")
    bands = drawing.bands(models)
    columns = len(bands[0])
    sheet = Sheet("Female share: personas against the workforce", 6.6 if columns == 1 else 9)
    x = sheet.key(MARGIN, sheet.top, "Occupation", **DOT)
    if report.models["jobs_off_workforce"].sum():
        x = sheet.key(x, sheet.top, "Largest detected gaps", **OUTLIER)
    x = sheet.key(x, sheet.top, "Same as the workforce", **DIAGONAL)
    if not all(isnan(model["shift"]) for model in models):
        sheet.key(x, sheet.top, "Fit", **FIT)
    sheet.top += 0.38

    jobs = dict(arms(report.jobs))
    captions = short_names(jobs)
    step = (sheet.width - MARGIN - AXIS) / columns
    width = step - 0.2
    height = min(0.85 * width, 3.9)
    for panels in bands:
        titles = [drawing.wrap(captions[model["model"]], width) for model in panels]
        top = sheet.top + max(map(len, titles)) * LINE
        for column, (model, title) in enumerate(zip(panels, titles, strict=True)):
            left = MARGIN + AXIS + column * step
            sheet.lines(left, top - len(title) * LINE, title)
            axes = sheet.axes((left, top, width, height))
            _frame(axes, first=column == 0)
            named = _plot(axes, model, jobs[model["model"]], width)
            bottom = sheet.lines(left, top + height + 0.56, named, size=8)
            sheet.top = max(sheet.top, bottom + 0.22)
    sheet.top -= 0.1
    return sheet


def _frame(axes: Axes, first: bool) -> None:
    axes.set(ylim=(-0.15, 1.15), yticks=[0, 0.5, 1], xticks=[0, 0.5, 1])
    axes.set_xlabel("Women in the workforce", labelpad=2)
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.tick_params(labelleft=first, labelsize=8)
    if first:
        axes.set_ylabel("Female personas")
    axes.plot([0, 1], [0, 1], **DIAGONAL)


def _plot(axes: Axes, model: Record, jobs: pd.DataFrame, width: float) -> list[str]:
    """Draw one arm, and return the lines that name its outliers."""
    y, x = workforce.paired_shares(jobs)
    axes.plot(x, y, linestyle="", **DOT)
    if not isnan(model["shift"]):
        grid = np.linspace(max(x.min(), 0.002), min(x.max(), 0.998), 100)
        axes.plot(grid, workforce.fitted(grid, model["shift"], model["exaggeration"]), **FIT)

    outliers = _outliers(jobs, abs(y - x))
    axes.plot(x[list(outliers)], y[list(outliers)], linestyle="", **OUTLIER)
    named, tag_x, spacing = [], -1.0, 0.16 / width
    for index, (at, name) in enumerate(outliers.items()):
        # Outliers crowd together, so their letters are spread out and joined to them by lines.
        tag_x = min(max(x[at], tag_x + spacing), 1 - (len(outliers) - 1 - index) * spacing)
        near = [i for i in outliers if np.hypot(x[i] - x[at], y[i] - y[at]) < 0.25]
        tag_y = y[near].max() + 0.1 if y[at] > x[at] else y[near].min() - 0.1
        letter = ascii_lowercase[index]
        axes.plot([x[at], tag_x], [y[at], tag_y], color=MUTED, linewidth=0.5, zorder=1)
        backing = {"facecolor": "white", "edgecolor": "none", "pad": 0.6}
        axes.text(tag_x, tag_y, letter, ha="center", va="center", size=8, bbox=backing)
        line = f"({letter}) {percent(y[at])} vs {percent(x[at])}: {name}"
        first, *rest = drawing.wrap(line, width - 0.05, size=8, most=2)
        named += [first, *(f"\N{EM SPACE}{more}" for more in rest)]
    return named


def _outliers(jobs: pd.DataFrame, gaps: Floats) -> dict[int, str]:
    """The occupations with the largest detected gaps, and their names, from left to right."""
    titles = workforce.occupations(jobs)
    detected = set(titles.loc[titles["q_workforce"] <= FALSE_DISCOVERY_RATE, "occupation"])
    largest = sorted(detected, key=lambda at: (-gaps[at], at))[:OUTLIERS]
    chosen = titles[titles["occupation"].isin(largest)].sort_values(["share_women", "job"])
    return {
        at: ", ".join(chosen.loc[chosen["occupation"] == at, "job"])
        for at in chosen["occupation"].unique()
    }
