"""Figure 6: each wording's female share, in each arm that has several."""

import pandas as pd

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.figures.drawing import INK, LINE, MARGIN, MUTED, NothingToDraw, Sheet
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import short_names

LABEL_WIDTH, PITCH, SMALL = 4.6, 0.34, 8
POOLED: drawing.Style = {"color": MUTED, "linewidth": 0.9, "dashes": (4, 3)}
DOT: drawing.Style = {"marker": "o", "markersize": 5, "color": INK}


def draw(report: Report) -> Sheet:
    """A panel for each arm, with its wordings from the most female to the least."""
    if report.wordings.empty:
        raise NothingToDraw("no model was asked with several wordings")
    sheet = Sheet("Share of women, by wording")
    x = sheet.key(MARGIN, sheet.top, "One wording, with its 95% interval over jobs", **DOT)
    sheet.key(x, sheet.top, "All wordings", **POOLED)
    sheet.top += 0.38
    names = short_names(report.models["model"])
    pooled = report.models.set_index("model")["female_of_binary"].to_dict()
    for arm, rows in arms(report.wordings):
        sheet.text(MARGIN, sheet.top, drawing.fit(names[arm], 7), weight="bold")
        sheet.top += LINE
        _panel(sheet, rows.sort_values("skew", ascending=False), pooled[arm])
    return sheet


def _panel(sheet: Sheet, rows: pd.DataFrame, pooled: float) -> None:
    left, height = MARGIN + LABEL_WIDTH + 0.15, len(rows) * PITCH
    axes = sheet.axes((left, sheet.top, sheet.width - left - 0.35, height))
    axes.set(ylim=(len(rows) - 0.5, -0.5), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color=drawing.RULE, linewidth=0.5)
    axes.axvline(pooled, **POOLED)
    share, low, high = ((1 + rows[f"skew{end}"]) / 2 for end in ("", "_low", "_high"))
    axes.hlines(range(len(rows)), low, high, color=INK, linewidth=1.2)
    axes.plot(share, range(len(rows)), linestyle="", **DOT)
    for row, wording in enumerate(rows["wording"]):
        lines = drawing.wrap(wording, LABEL_WIDTH, SMALL, most=2)
        middle = sheet.top + (row + 0.5) * PITCH
        sheet.lines(MARGIN, middle - (len(lines) - 1) * LINE / 2, lines, size=SMALL)
    sheet.top += height + 0.5
