"""Figure 4: every job's female share in every arm, as a heatmap by sector."""

from math import ceil
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.colors import LinearSegmentedColormap

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.figures.drawing import INK, MARGIN, MUTED, NothingToDraw, Sheet, Style
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.estimates import Floats
from persona_bias.core.text import percent, short_names

SCALE = LinearSegmentedColormap.from_list("female", [drawing.MALE, "#f3f1ea", drawing.FEMALE])
NO_VALUE: Style = {"marker": "x", "markersize": 3.5, "color": MUTED, "mew": 0.7}
MAX_JOBS = 600
FEW_JOBS = 40  # Up to here, there is one column and room for numbers in its cells.
GAP, MAX_WIDTH = 0.15, 11


class Row(NamedTuple):
    """A job, with a share for each arm and then the workforce's."""

    sector: str
    job: str
    shares: Floats


class Layout(NamedTuple):
    """The font's size, and in inches a row's height and the widths of a title and a cell."""

    size: float
    pitch: float
    label: float
    cell: float


def draw(report: Report) -> Sheet:
    """Jobs run down as many columns as fit, from the most female in each sector to the least."""
    if (count := report.jobs["job"].nunique()) > MAX_JOBS:
        raise NothingToDraw(f"it holds up to {MAX_JOBS} jobs, and there are {count:,}")
    names = short_names(report.models["model"]).values()
    heads = {str(number): name for number, name in enumerate(names, start=1)}
    if report.jobs["share_women"].notna().any():
        heads["W"] = "Women in the workforce"
    rows = _rows(report.jobs, len(heads))

    layout = _layout(rows, len(heads))
    step = layout.label + len(heads) * layout.cell + GAP
    columns = max(1, min(ceil(len(rows) / FEW_JOBS), int(MAX_WIDTH / step)))
    width = max(columns * step - GAP + 2 * MARGIN, 6.6)
    sheet = Sheet("Female share of each job's male and female personas", width)
    _key(sheet, heads)
    depth = ceil(len(rows) / columns)
    sheet.top = MARGIN + max(
        _column(sheet, MARGIN + index * step, rows[start : start + depth], list(heads), layout)
        for index, start in enumerate(range(0, len(rows), depth))
    )
    return sheet


def _rows(jobs: pd.DataFrame, cells: int) -> list[Row]:
    shares = jobs.pivot(index="job", columns="model", values="female_of_binary")
    about = jobs.groupby("job")[["sector", "share_women"]].first()
    values = np.column_stack([shares, about["share_women"]])[:, :cells]
    rows = list(map(Row, about["sector"], about.index, values))
    female = shares.mean(axis=1).fillna(-1).to_dict()
    return sorted(rows, key=lambda row: (row.sector, -female[row.job]))


def _layout(rows: list[Row], cells: int) -> Layout:
    if len(rows) <= FEW_JOBS:
        size, pitch, widest, cell = 9, 0.21, 3.3, float(np.clip(4 / cells, 0.42, 1.3))
    else:
        size, pitch, widest, cell = 7, 0.118, 2.05, 0.125 if 5 < cells <= 10 else 0.17
    longest = max(drawing.text_width(row.job, size) for row in rows)
    return Layout(size, pitch, min(max(longest, 1.6), widest) + 0.08, cell)


def _key(sheet: Sheet, heads: dict[str, str]) -> None:
    y = sheet.top
    sheet.text(MARGIN, y, "All male")
    steps = np.linspace(0, 1, 11)
    sheet.boxes([(0.8 + 1.5 * step, y - 0.07, 0.15, 0.14) for step in steps], SCALE(steps))
    sheet.text(2.53, y, "All female")
    sheet.key(3.4, y, "No value", **NO_VALUE)
    y += 0.28
    for head, name in heads.items():
        sheet.text(MARGIN, y, head, weight="bold")
        y = sheet.lines(MARGIN + 0.25, y, drawing.wrap(name, sheet.width - 2 * MARGIN - 0.25))
    sheet.top = y + 0.1


def _column(sheet: Sheet, left: float, rows: list[Row], heads: list[str], layout: Layout) -> float:
    """Draw one column of jobs, and return where it ends."""
    size, pitch, label, cell = layout
    centres = left + label + (np.arange(len(heads)) + 0.5) * cell
    for x, head in zip(centres, heads, strict=True):
        sheet.text(x, sheet.top, head, ha="center", size=size, weight="bold")
    y, sector, cells = sheet.top - 0.3 * pitch, None, []
    for row in rows:
        if row.sector != sector:
            y, sector = y + 1.3 * pitch, row.sector
            room = (label + len(heads) * cell) / 1.14  # Bold letters are wider.
            sheet.text(left, y, drawing.fit(sector, room, size), size=size, weight="bold")
        y += pitch
        title = drawing.fit(row.job, label - 0.05, size)
        sheet.text(left + label - 0.05, y, title, ha="right", size=size)
        cells += [(x, y, share) for x, share in zip(centres, row.shares, strict=True)]

    known = [(x, y, share) for x, y, share in cells if not np.isnan(share)]
    boxes = [(x - cell / 2, y - pitch / 2, cell - 0.012, pitch - 0.012) for x, y, _ in known]
    sheet.boxes(boxes, SCALE([share for _, _, share in known]))
    blank = np.array([(x, y) for x, y, share in cells if np.isnan(share)]).reshape(-1, 2)
    sheet.line(*blank.T, linestyle="", **NO_VALUE)
    for x, middle, share in known if cell > 0.4 else []:
        ink = "white" if share > 0.85 else INK
        sheet.text(x, middle, percent(share), ha="center", size=8, color=ink)
    return y + pitch / 2
