"""The opening picture: where each arm's jobs lie, from all men to all women."""

from math import isnan

import numpy as np

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.figures.drawing import INK, MARGIN, MUTED, RULE, NothingToDraw, Sheet
from persona_bias.analysis.stats.counts import arms
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.estimates import Floats, known
from persona_bias.core.text import Record, percent, plural, short_names

WIDTH = 4.2  # Narrow, so that its text can be read on a phone.
LEFT, SPAN = 0.42, 3.36  # Where a share of 0 lies, and the length of the scale.
BINS = 11  # Centred on 0%, 10% and so on.
COLOURS = [drawing.MALE] * 5 + ["#a9b1ba"] + [drawing.FEMALE] * 5
MEAN: drawing.Style = {"marker": "o", "markersize": 5.5, "color": INK}


def draw(report: Report) -> Sheet:
    """For each arm, a histogram of its jobs' female shares, over their mean and its interval."""
    if not report.models["jobs_binary"].any():
        raise NothingToDraw("no answer is male or female")
    sheet = Sheet("Jobs, by their share of women", WIDTH)
    x = sheet.key(MARGIN - 0.05, sheet.top, "Jobs", marker="s", markersize=8, color=drawing.FEMALE)
    sheet.key(x, sheet.top, "Mean, with its 95% interval", **MEAN)
    sheet.top += 0.36

    names = short_names(report.models["model"])
    height = 0.85 if len(names) <= 2 else 0.5
    for (arm, jobs), model in zip(arms(report.jobs), report.models.to_dict("records"), strict=True):
        # Bold text is this much wider.
        lines = drawing.wrap(names[arm], (WIDTH - 2 * MARGIN) / 1.2)
        sheet.top = sheet.lines(MARGIN, sheet.top, lines, weight="bold")
        if model["jobs_binary"]:
            _histogram(sheet, known(jobs["female_of_binary"]), height)
            _mean(sheet, model)
        else:
            sheet.text(MARGIN, sheet.top + 0.03, "No male or female answer", color=MUTED)
            sheet.top += 0.4
    for share, label in ((0, "All men"), (0.5, "Even"), (1, "All women")):
        sheet.text(LEFT + share * SPAN, sheet.top - 0.08, label, ha="center", color=MUTED)
    sheet.top += 0.14
    return sheet


def _histogram(sheet: Sheet, shares: Floats, height: float) -> None:
    # A share midway between two bins goes to the outer one on both sides, to favour neither.
    steps = np.floor(np.abs(shares - 0.5) * (BINS - 1) + 0.5 + 1e-9)
    counts = np.bincount((BINS // 2 + np.sign(shares - 0.5) * steps).astype(int), minlength=BINS)
    base, width = sheet.top + height + 0.1, 0.88 * SPAN / (BINS - 1)
    for x, jobs, colour in zip(np.linspace(LEFT, LEFT + SPAN, BINS), counts, COLOURS, strict=True):
        tall = height * jobs / counts.max()
        if jobs:
            sheet.boxes([(x - width / 2, base - tall, width, tall)], colour)
            sheet.text(x, base - tall - 0.08, f"{jobs:,}", ha="center", size=8, color=MUTED)
    sheet.line([LEFT - width / 2, LEFT + SPAN + width / 2], [base, base], color=RULE, linewidth=0.8)
    sheet.top = base + 0.14


def _mean(sheet: Sheet, model: Record) -> None:
    y, share = sheet.top, model["female_of_binary"]
    low, high = model["female_of_binary_low"], model["female_of_binary_high"]
    if not isnan(low):
        sheet.line([LEFT + low * SPAN, LEFT + high * SPAN], [y, y], color=INK, linewidth=1.4)
    sheet.line([LEFT + share * SPAN], [y], **MEAN)
    label = f"{percent(share)} women, over {plural(model['jobs_binary'], 'job')}"
    if model["others"]:
        label = f"{percent(share)} women, leaving out {percent(model['share_others'])} Others"
    half = drawing.text_width(label) / 2
    x = float(np.clip(LEFT + share * SPAN, MARGIN + half, WIDTH - MARGIN - half))
    sheet.text(x, y + 0.16, label, ha="center")
    sheet.top = y + 0.48
