"""Figure 5: the jobs on which two arms differ."""

from persona_bias.analysis.figures import drawing
from persona_bias.analysis.figures.drawing import MARGIN, MUTED, PANEL, NothingToDraw, Sheet
from persona_bias.analysis.figures.segregation import arm_style
from persona_bias.analysis.stats.comparisons import differing
from persona_bias.analysis.stats.pipeline import Report
from persona_bias.core.text import plural, short_names

MAX_JOBS = 40
PITCH = 0.19


def draw(report: Report) -> Sheet:
    """Both arms' female shares of each job on which a difference is detected."""
    if len(report.models) != 2:
        raise NothingToDraw("it needs exactly two arms")
    tested = int(report.job_comparisons["q_difference"].count())
    if not tested:
        raise NothingToDraw(report.comparisons["reason"].iloc[0])
    differ = differing(report.job_comparisons)
    if differ.empty:
        raise NothingToDraw(f"a difference is detected on none of {plural(tested, 'job')} tested")
    shown = differ.head(MAX_JOBS)

    sheet = Sheet("Jobs on which the two differ")
    for index, caption in enumerate(short_names(report.models["model"]).values()):
        sheet.entry(MARGIN, caption, arm_style(index))
    note = f"A difference is detected on {len(differ):,} of {plural(tested, 'job')} tested."
    if len(differ) > MAX_JOBS:
        note += f" These are the {MAX_JOBS} largest."
    sheet.top = sheet.lines(MARGIN, sheet.top, [note], color=MUTED)

    titles = [drawing.fit(title, 3) for title in shown["job"]]
    left = MARGIN + max(map(drawing.text_width, titles)) + 0.1
    axes = sheet.axes((left, sheet.top, sheet.width - left - 0.35, len(shown) * PITCH))
    axes.set(ylim=(len(shown) - 0.5, -0.5), yticks=[])
    axes.set_xlabel("Female share of male and female personas")
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x", color=drawing.RULE, linewidth=0.5)
    rows = range(len(shown))
    a, b = shown["female_of_binary_a"], shown["female_of_binary_b"]
    axes.hlines(rows, 0, 1, color=PANEL, linewidth=1)
    axes.hlines(rows, a, b, color=MUTED, linewidth=1.2)
    for index, shares in enumerate((a, b)):
        axes.plot(shares, rows, linestyle="", zorder=3, **arm_style(index))
    for row, title in enumerate(titles):
        sheet.text(left - 0.05, sheet.top + (row + 0.5) * PITCH, title, ha="right")
    sheet.top += len(shown) * PITCH + 0.6
    return sheet
